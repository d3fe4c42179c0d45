"""Which words to offer as one word is typed, letter by letter."""

from typing import NamedTuple

import numpy as np

from nextword.completion.ranking import (
    Suggestion,
    dressed,
    in_capitals,
    largest,
    longer_first,
    opens_sentence,
)
from nextword.models.model import Model
from nextword.network.arrays import Array

_OTHER_CASE = 0.1  # the chance that a word is typed without its usual capital, or with one
_CASE_MEMORY = 500  # characters with no capital, after which a small letter tells nothing
_OVERLOOKED = 0.05  # the chance that someone types on although their word is on offer


class NewWord(NamedTuple):
    """A word of the text so far that the model lacks."""

    id: int
    form: str
    position: int  # of its first use


class _Offer(NamedTuple):
    word: str
    probability: float


class Offers:
    """The suggestions for the word that follows `before`, given `probabilities` by id."""

    def __init__(
        self, model: Model, probabilities: Array, new: dict[str, NewWord], before: str
    ) -> None:
        self._model, self._vocabulary = model, model.vocabulary
        self._tokenizer = model.vocabulary.tokenizer
        self._probabilities, self._new, self._before = probabilities, new, before
        self._typed, self._top = "", 0
        self._shown: list[list[_Offer]] = []  # before each letter of `_typed`, and after the last

    def after(self, typed: str, top: int, *, repeat: bool) -> list[Suggestion]:
        """The offers once `typed` is there. With `repeat`, none counts as passed over."""
        offers = self._choose(typed, top, set()) if repeat else self._letter_by_letter(typed, top)
        return [
            Suggestion(dressed(self._tokenizer, word, self._before, typed), probability)
            for word, probability in offers
        ]

    def _letter_by_letter(self, typed: str, top: int) -> list[_Offer]:
        """As if asked before each letter, so that the answer does not depend on earlier calls."""
        shown = self._shown
        while shown and not (top == self._top and typed.startswith(self._typed[: len(shown) - 1])):
            shown.pop()
        self._typed, self._top = typed, top
        while len(shown) <= len(typed):
            passed = {offer.word for offers in shown for offer in offers}
            shown.append(self._choose(typed[: len(shown)], top, passed))
        return shown[len(typed)]

    def _choose(self, typed: str, top: int, passed: set[str]) -> list[_Offer]:
        """The likeliest word always stays. Others that were `passed` over give way to new ones."""
        offers = self._candidates(typed, top, top + len(passed))
        offers.sort(key=lambda offer: -offer.probability)
        worth = [p * _OVERLOOKED if word in passed else p for word, p in offers]
        others = sorted(range(1, len(offers)), key=lambda n: -worth[n])[: top - 1]
        return offers[:1] + [offers[n] for n in sorted(others)]

    def _candidates(self, typed: str, top: int, count: int) -> list[_Offer]:
        """The `count` likeliest words that begin with `typed`."""
        vocabulary, key = self._vocabulary, self._tokenizer.fold(typed)
        known = vocabulary.starting_with(key)
        new = {i: form for word, (i, form, _) in self._new.items() if word.startswith(key)}
        typed_id = self._new[key].id if key in self._new else vocabulary.ids.get(key)
        ids = np.concatenate([known, np.fromiter(new, int, len(new))])
        ids = longer_first(ids, typed_id, top)

        chances = self._probabilities[ids]
        if self._case_tells(typed):
            usual = vocabulary.capitalized.take(ids, mode="clip")
            chances[(usual != typed[0].isupper()) & (ids < len(vocabulary))] *= _OTHER_CASE
        best = largest(chances, count)
        return [
            _Offer(new.get(i) or vocabulary.words[i], chance)
            for i, chance in zip(ids[best].tolist(), chances[best].tolist(), strict=True)
        ]

    def _case_tells(self, typed: str) -> bool:
        """Whether the first letter's case is the word's own, not a sentence's or the writer's."""
        if not typed or self._tokenizer.verbatim:
            return False
        if typed[0].isupper():
            return not in_capitals(typed) and not opens_sentence(self._tokenizer, self._before)
        return not self._before[-_CASE_MEMORY:].islower()
