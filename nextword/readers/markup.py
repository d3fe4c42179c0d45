"""The prose of HTML and Markdown: a passage for each paragraph, heading, list item or cell."""

import html
import re
from collections import Counter
from html.parser import HTMLParser

_SILENT = {"title", "script", "style", "nav", "noscript", "template", "svg", "math", "select",
           "button", "textarea", "iframe", "rt"}  # fmt: skip
_INLINE = {"a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em",
           "font", "i", "img", "ins", "kbd", "mark", "q", "ruby", "s", "samp", "small", "span",
           "strong", "sub", "sup", "time", "tt", "u", "var", "wbr"}  # fmt: skip
_CODE_MARKS = re.compile(r"[{}=<>$#\\/|]|\w[(_.]\w|\(\)")
_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w\"'# -]+[:=]).*?\n(\1|\.\.\.)\s", re.DOTALL
)


class _Prose(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.passages: list[str] = []
        self._text: list[str] = []
        self._open: list[str] = []  # elements, outermost first
        self._open_counts: Counter[str] = Counter()
        self._silent = 0  # how many of them hold no prose
        self._in_pre = self._is_code = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open.append(tag)
        self._open_counts[tag] += 1
        if tag in _SILENT:
            self._silent += 1
        elif self._in_pre and tag in ("code", "samp"):
            self._is_code = True
        elif tag == "br":
            self._text.append("\n")
        elif tag not in _INLINE and not self._in_pre:
            self.end_passage()
            self._in_pre = tag == "pre"

    def handle_endtag(self, tag: str) -> None:
        while self._open_counts[tag]:  # an element's end also ends those left open inside it
            closed = self._open.pop()
            self._open_counts[closed] -= 1
            self._silent -= closed in _SILENT
            if closed == tag:
                break
        if tag == "pre" or not (tag in _INLINE or tag in _SILENT or tag == "br" or self._in_pre):
            self.end_passage()

    def handle_data(self, data: str) -> None:
        if not self._silent:
            self._text.append(data)

    def end_passage(self) -> None:
        text = "".join(self._text)
        if not self._in_pre:
            self.passages.append(" ".join(text.split()))
        elif not self._is_code and len(_CODE_MARKS.findall(text)) < 0.01 * len(text):
            # Books keep verse, and Project Gutenberg its markers, in <pre>.
            self.passages += [" ".join(part.split()) for part in re.split(r"\n\s*\n", text)]
        self._text, self._in_pre, self._is_code = [], False, False


def read_html(text: str) -> list[str]:
    parser = _Prose()
    parser.feed(text)
    parser.close()
    parser.end_passage()
    return [passage for passage in parser.passages if passage]


def read_markdown(text: str) -> list[str]:
    from markdown_it import MarkdownIt

    body = _FRONT_MATTER.sub("", "\n".join(text.splitlines()) + "\n")
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    # A tag that is only mentioned, and never closed, must not silence the rest.
    markdown.add_render_rule("html_inline", lambda *_: " ")
    markdown.add_render_rule(
        "html_block",
        lambda _, tokens, n, *rest: "".join(
            f"<p>{html.escape(p)}</p>" for p in read_html(tokens[n].content)
        ),
    )
    return read_html(markdown.render(body))
