"""How many keys the suggestions save. docs/typing.md gives the rule."""

from collections.abc import Callable, Iterable

import regex

from nextword.completion.autocomplete import Autocomplete, window_start
from nextword.models.model import Model

SHOWN = 5
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['-][\p{L}\p{N}][\p{L}\p{N}\p{M}]*)*")


def savings(text: str, suggest: Callable[[int], Iterable[str]]) -> float:
    """Type `text`. `suggest(n)` gives the words on offer once n characters are typed."""
    without_help = with_help = 0
    for match in _WORD.finditer(text):
        word = match[0].casefold()
        offers = (map(str.casefold, suggest(n)) for n in range(*match.span()))
        keys = next((n for n, offer in enumerate(offers, 1) if word in offer), len(match[0]) + 1)
        without_help += len(match[0]) + 1
        with_help += keys
    return 1 - with_help / without_help if without_help else 0.0


def keystroke_savings(model: Model, text: str) -> float:
    text, typing = model.vocabulary.tokenizer.tidy(text), Autocomplete(model)
    return savings(
        text, lambda n: [s.word for s in typing.suggest(text[window_start(n) : n], SHOWN)]
    )
