"""Whether the cursor of a Markdown document is in code, where words of prose are no help.

Parsing the whole document would take too long for a key. Only fences reach far, so those are
followed from the top, and the rest is judged by the lines nearby.
"""

import re

from markdown_it import MarkdownIt

_FENCE = re.compile(r"(?:[ \t>]|[-*+] |\d+[.)] )*(`{3,}(?!.*`)|~{3,})(.*)")
_NEW_BLOCK = re.compile(r"\s*(?:[-*+] |\d+[.)] |#|\||```|~~~|$)")
_BACKTICKS = re.compile(r"(\\?)(`+)")
_INDENTS = ("    ", "\t")
_NEARBY = 100  # lines
_BLOCKS = MarkdownIt("commonmark").disable("inline")


def is_in_code(above: list[str], line: str) -> bool:
    """`above` are the lines above the cursor, and `line` is its own as far as the cursor."""
    nearby = [*above[-_NEARBY:], line]
    return _is_fenced(above, line) or _is_indented(nearby) or _is_in_backticks(nearby)


def _is_fenced(above: list[str], line: str) -> bool:
    opening = ""
    for each in [each for each in above if "`" in each or "~" in each]:
        if fence := _FENCE.match(each):
            if not opening:
                opening = fence[1]
            elif fence[1].startswith(opening) and not fence[2].strip():
                opening = ""
    return bool(opening or _FENCE.match(line))


def _is_indented(lines: list[str]) -> bool:
    """An indented line is code, unless it goes on with a paragraph or an item of a list."""
    if not lines[-1].startswith(_INDENTS):
        return False
    start = max((n for n, line in enumerate(lines) if line[:1].strip()), default=0)
    return _BLOCKS.parse("".join(lines[start:]) + "x")[-1].type == "code_block"


def _is_in_backticks(lines: list[str]) -> bool:
    start = max((n for n, line in enumerate(lines) if _NEW_BLOCK.match(line)), default=0)
    start += start < len(lines) - 1 and bool(_FENCE.match(lines[start]))
    opening = ""
    for escape, run in _BACKTICKS.findall("".join(lines[start:])):
        if not opening:
            opening = run[len(escape) :]
        elif run == opening:
            opening = ""
    return bool(opening)
