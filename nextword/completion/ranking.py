"""From a probability for every word to the few that are worth suggesting."""

from dataclasses import dataclass

import numpy as np

from nextword.network.arrays import Array
from nextword.text.tokenizer import Tokenizer
from nextword.text.writing import capitalized, starts_sentence


@dataclass(frozen=True)
class Suggestion:
    word: str
    probability: float


def largest(values: Array, count: int) -> Array:
    """The indices of the `count` largest values, largest first."""
    cut = len(values) - min(count, len(values))
    chosen = (
        np.flatnonzero(values >= np.partition(values, cut)[cut]) if cut else np.arange(len(values))
    )
    return chosen[np.argsort(-values[chosen], kind="stable")[:count]]


def longer_first(fitting: Array, typed_id: int | None, count: int) -> Array:
    """The ids `fitting`, without the word as typed if longer ones can fill `count` places."""
    chosen: Array = fitting[fitting != typed_id] if typed_id and len(fitting) > count else fitting
    return chosen


def in_capitals(typed: str) -> bool:
    """Whether a word is being typed ALL IN CAPITALS. One letter cannot tell."""
    return len(typed) > 1 and typed.isupper()


def opens_sentence(tokenizer: Tokenizer, before: str) -> bool:
    """Whether the word that follows `before`, as it was typed, is the first of a sentence."""
    return starts_sentence(tokenizer.tidy(before[-100:]))


def dressed(tokenizer: Tokenizer, word: str, before: str, typed: str = "") -> str:
    """`word` with the capitals of what was `typed`, of a sentence's start, or of its usual form."""
    if tokenizer.verbatim:
        return word
    if in_capitals(typed):
        return word.upper()
    if not typed:
        return capitalized(word) if opens_sentence(tokenizer, before) else word
    if word.isupper() and len(word) > 1 and typed.istitle() and len(typed) > 1:
        word = word.lower()
    opening = word if word[0].isupper() or not typed.islower() else dressed(tokenizer, word, before)
    own = "".join(a if a.isupper() else b for a, b in zip(typed, opening, strict=False))
    return own + opening[len(own) :]
