"""How likely a string of letters is as a word: the price of a word that the vocabulary lacks.

The network only says how likely it is that *some* unknown word comes next. This model shares that
probability out among all possible spellings:

    p(word) = p(<unk>) · p(1st letter) · p(2nd letter | 1st) · ... · p(end of word | last letters)

It is an n-gram model of letters with Witten-Bell smoothing, counted from the vocabulary. Each word
counts once, because an unknown word is more like the rare words than like "the".
"""

import math
import sys
from collections import Counter
from collections.abc import Iterable

_ORDER = 4  # a letter and the three before it
_EDGE = "\n"  # stands before and after a word; no word contains it
_CHARACTERS = sys.maxunicode + 1


class SpellingModel:
    def __init__(self, words: Iterable[str]) -> None:
        text = "".join(map(_padded, words))
        longest = Counter(zip(*(text[n:] for n in range(_ORDER)), strict=False))
        self._counts: Counter[str] = Counter()  # of n-grams of every length
        for letters, count in longest.items():
            gram = "".join(letters)
            if not gram.endswith(_EDGE * 2):  # padding is never predicted
                for start in range(_ORDER):
                    self._counts[gram[start:]] += count
        self._totals: Counter[str] = Counter()  # how often a context was followed by a letter
        self._kinds: Counter[str] = Counter()  # and by how many different ones
        for gram, count in self._counts.items():
            self._totals[gram[:-1]] += count
            self._kinds[gram[:-1]] += 1

    def loss(self, word: str) -> float:
        """−ln p(word), in nats. Over all strings, the probabilities sum to 1."""
        text = _padded(word)
        grams = (text[n : n + _ORDER] for n in range(len(word) + 1))
        return -sum(math.log(self._probability(gram)) for gram in grams)

    def _probability(self, gram: str) -> float:
        """Of the last letter of `gram`, after the others."""
        p = 1 / _CHARACTERS
        for start in reversed(range(_ORDER)):  # ever longer contexts, each mixed with the last
            context = gram[start:-1]
            if kinds := self._kinds[context]:
                p = (self._counts[gram[start:]] + kinds * p) / (self._totals[context] + kinds)
        return p


def _padded(word: str) -> str:
    return _EDGE * (_ORDER - 1) + word + _EDGE
