"""The screen of `nextword type`."""

import asyncio
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from prompt_toolkit import Application
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import AnyFormattedText, StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.output import create_output
from prompt_toolkit.widgets import TextArea

from nextword.completion.autocomplete import Autocomplete
from nextword.completion.edits import AFTER, Completion
from nextword.config import TOP
from nextword.errors import OutputError
from nextword.models.model import Model
from nextword.text.tokenizer import END
from nextword.views.style import fit, safe

_HELP = f"Tab takes the first, Alt+1 to {TOP} or F1 to F{TOP} any. Ctrl+D saves and ends."
_STRIP = 8  # bars for each gate
_LEVELS = "▁▂▃▄▅▆▇█"
_PAUSE = 0.25  # seconds between looks for a change
_ENDING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGQUIT")]


class Typewriter:
    """Edits `text`. `on_change` is given it soon after each change, and may raise `OutputError`."""

    def __init__(self, model: Model, text: str, on_change: Callable[[str], None]) -> None:
        self._typing, self._tokenizer = Autocomplete(model), model.vocabulary.tokenizer
        self._on_change, self._warning = on_change, ""
        self._area = TextArea(prompt="> ", dont_extend_height=True)
        self._area.document = Document(text)  # with the cursor at its end
        self._spaced: Document | None = None  # as it was just after an automatic space

    @property
    def text(self) -> str:
        """What is written, without an automatic space that no word has followed."""
        document = self._area.document
        if document != self._spaced:
            return document.text
        return document.text_before_cursor[:-1] + document.text_after_cursor

    def run(self) -> bool:
        """Let the user type, and say whether they finished. The screen goes to standard error."""
        lines: list[AnyFormattedText] = [self._suggestion_line, self._gates, self._help]
        windows = [Window(FormattedTextControl(each), dont_extend_height=True) for each in lines]
        application: Application[bool] = Application(
            Layout(HSplit([self._area, Window(height=1), *windows])),
            key_bindings=self._keys(),
            output=create_output(sys.stderr),
            erase_when_done=True,
        )

        def leave() -> None:
            if application.future and not application.future.done():
                application.exit(result=False)

        def start() -> None:
            loop = asyncio.get_running_loop()
            for each in _ENDING_SIGNALS:
                signal.signal(each, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(leave))
            application.create_background_task(self._watch(application))

        with suppress(EOFError, OSError):  # the terminal has gone
            return application.run(pre_run=start, set_exception_handler=False)
        return False

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()
        keys.add("tab")(lambda _: self._take(0))
        for n in range(TOP):
            for key in [("escape", str(n + 1)), (f"f{n + 1}",)]:
                keys.add(*key)(lambda _, n=n: self._take(n))
        for mark in [*" .,;:!?)]}%/\"'-’”»…—।؟،", "enter"]:
            keys.add(mark)(self._punctuate)
        for end in ("c-d", "c-c"):
            keys.add(end)(lambda event: event.app.exit(result=True))
        keys.add("c-q")(lambda event: event.app.exit(result=False))
        return keys

    async def _watch(self, application: Application[bool]) -> None:
        told = self._area.text
        while True:
            await asyncio.sleep(_PAUSE)
            if told != self._area.text:
                told, self._warning = self._area.text, ""
                try:
                    self._on_change(told)
                except OutputError as error:
                    self._warning = f"No draft is being kept. {error}"
                    application.invalidate()

    def _suggestions(self) -> list[Completion]:
        text, cursor = self._area.text, self._area.buffer.cursor_position
        return self._typing.suggest(text[:cursor], after=text[cursor : cursor + AFTER])

    def _take(self, index: int) -> None:
        buffer = self._area.buffer
        for taken in self._suggestions()[index : index + 1]:
            buffer.delete(taken.replace_after)
            buffer.delete_before_cursor(taken.replace)
            buffer.insert_text(taken.insert + " " * taken.space_after)
            self._spaced = buffer.document if taken.space_after else None

    def _punctuate(self, event: KeyPressEvent) -> None:
        """The automatic space gives way to a typed one, and to a mark that clings to its word."""
        buffer, mark = self._area.buffer, event.data.replace("\r", "\n")
        if buffer.document == self._spaced:
            tokenizer, before = self._tokenizer, buffer.document.text_before_cursor[:-1]
            clings = tokenizer.tidy(mark)[0] in f" {tokenizer.joiners}"
            if clings or not tokenizer.gap(before, tokenizer.tidy(mark)[0]):
                buffer.delete_before_cursor()
        self._spaced = None
        buffer.insert_text(mark)

    def _suggestion_line(self) -> StyleAndTextTuples:
        parts: StyleAndTextTuples = []
        for n, each in enumerate(self._suggestions(), 1):
            style = "bold reverse" if n == 1 else "bold"
            parts += [("", f"{n} "), (style, fit(each.word, 24)), ("", "  ")]
        return parts

    def _gates(self) -> StyleAndTextTuples:
        """Each gate's mean for the last word, and its spread over the units from low to high."""
        self._suggestions()
        token, gates = self._typing.last_step()
        parts: StyleAndTextTuples = [("", fit("(start)" if token == END else token, 12) + ":")]
        for name, values in gates.items():
            sizes = sorted(abs(values).tolist())
            spread = (sizes[(2 * n + 1) * len(sizes) // (2 * _STRIP)] for n in range(_STRIP))
            strip = "".join(_LEVELS[min(7, int(size * 8))] for size in spread)
            parts += [("", f" {name} {abs(values).mean():.2f} "), ("fg:#4292c6", strip)]
        return parts

    def _help(self) -> StyleAndTextTuples:
        return [("bold", safe(self._warning))] if self._warning else [("italic", _HELP)]
