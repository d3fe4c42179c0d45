"""How many keys the suggestions save. docs/typing.md gives the rule."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import regex

from nextword.completion.autocomplete import Autocomplete
from nextword.completion.context import CHARACTER_STRIDE, window_start
from nextword.models.model import Model

SHOWN = 5
WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['’-][\p{L}\p{N}][\p{L}\p{N}\p{M}]*)*")


class Savings(NamedTuple):
    """The share of keys that suggestions save, from 0 to 1."""

    plain: float  # a suggestion counts whatever its capitals and apostrophes
    exact: float  # it counts only if it is written just as the text has it


def savings(text: str, suggest: Callable[[int], Iterable[str]]) -> Savings:
    """Type `text`. `suggest(n)` gives the suggestions once n characters are typed."""
    unaided = plain = exact = 0
    for match in WORD.finditer(text):
        word, all_keys = match[0], len(match[0]) + 1
        plain_keys = exact_keys = all_keys
        for keys, typed in enumerate(range(*match.span()), 1):
            shown = list(suggest(typed))
            if _loosely(word) in map(_loosely, shown):
                plain_keys = min(plain_keys, keys)
            if word in shown:
                exact_keys = keys
                break
        unaided, plain, exact = unaided + all_keys, plain + plain_keys, exact + exact_keys
    return Savings(1 - plain / unaided, 1 - exact / unaided) if unaided else Savings(0.0, 0.0)


def keystroke_savings(model: Model, text: str) -> Savings:
    typing = Autocomplete(model)

    def suggest(n: int) -> list[str]:
        # Leaving out whole strides that are not read changes nothing, and saves copying them.
        start = window_start(n - CHARACTER_STRIDE, CHARACTER_STRIDE)
        return [each.word for each in typing.suggest(text[start:n], SHOWN)]

    return savings(text, suggest)


def _loosely(word: str) -> str:
    return word.casefold().replace("’", "'")
