"""The screen of `nextword type`."""

import sys

from prompt_toolkit import Application
from prompt_toolkit.formatted_text import AnyFormattedText, StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.output import create_output
from prompt_toolkit.widgets import TextArea

from nextword.completion.autocomplete import Autocomplete
from nextword.completion.ranking import Suggestion
from nextword.config import TOP
from nextword.text.tokenizer import END, Tokenizer, is_unspaced
from nextword.text.writing import spaced
from nextword.views.style import fit

_HELP = f"Tab takes the first; Alt+1 to Alt+{TOP} or F1 to F{TOP} take any; Ctrl+D ends."
_STRIP = 8  # bars for each gate
_LEVELS = "▁▂▃▄▅▆▇█"


class Typewriter:
    def __init__(self, typing: Autocomplete, tokenizer: Tokenizer) -> None:
        self._typing, self._tokenizer = typing, tokenizer
        self._area = TextArea(prompt="> ", dont_extend_height=True)
        self._taken: str | None = None  # the text as it was just after a suggestion was taken

    def run(self) -> str:
        """Let the user type, and return the text. The screen goes to standard error."""
        keys = KeyBindings()
        keys.add("tab")(lambda _: self._take(0))
        for n in range(TOP):
            for key in [("escape", str(n + 1)), (f"f{n + 1}",)]:
                keys.add(*key)(lambda _, n=n: self._take(n))
        for mark in ".,;:!?":
            keys.add(mark)(self._punctuate)
        for end in ("c-d", "c-c"):
            keys.add(end)(lambda event: event.app.exit())

        lines: list[AnyFormattedText] = [self._suggestions, self._gates, [("italic", _HELP)]]
        windows = [Window(FormattedTextControl(each), dont_extend_height=True) for each in lines]
        application: Application[None] = Application(
            Layout(HSplit([self._area, Window(height=1), *windows])),
            key_bindings=keys,
            output=create_output(sys.stderr),
            erase_when_done=True,
        )
        application.run()
        return self._area.text

    def _offers(self) -> list[Suggestion]:
        return self._typing.suggest(self._area.document.text_before_cursor)

    def _take(self, index: int) -> None:
        words, buffer = [each.word for each in self._offers()], self._area.buffer
        if index < len(words):
            unfinished = self._tokenizer.unfinished_length(buffer.document.text_before_cursor)
            buffer.delete_before_cursor(unfinished)
            word = (
                words[index]
                if unfinished
                else spaced(buffer.document.text_before_cursor, words[index])
            )
            buffer.insert_text(word if is_unspaced(words[index]) else f"{word} ")
            self._taken = buffer.document.text_before_cursor

    def _punctuate(self, event: KeyPressEvent) -> None:
        """A mark typed straight after a suggestion takes the place of its space."""
        buffer = self._area.buffer
        before = buffer.document.text_before_cursor
        if before == self._taken and before.endswith(" ") and not self._tokenizer.verbatim:
            buffer.delete_before_cursor()
        buffer.insert_text(event.data)

    def _suggestions(self) -> StyleAndTextTuples:
        parts: StyleAndTextTuples = []
        for n, each in enumerate(self._offers(), 1):
            style = "bold reverse" if n == 1 else "bold"
            parts += [("", f"{n} "), (style, fit(each.word, 24)), ("", "  ")]
        return parts

    def _gates(self) -> StyleAndTextTuples:
        """Each gate's mean for the last word, and its spread over the units from low to high."""
        self._offers()
        token, gates = self._typing.last_step()
        parts: StyleAndTextTuples = [("", fit("(start)" if token == END else token, 12) + ":")]
        for name, values in gates.items():
            sizes = sorted(abs(values).tolist())
            spread = (sizes[(2 * n + 1) * len(sizes) // (2 * _STRIP)] for n in range(_STRIP))
            strip = "".join(_LEVELS[min(7, int(size * 8))] for size in spread)
            parts += [("", f" {name} {abs(values).mean():.2f} "), ("fg:#4292c6", strip)]
        return parts
