"""A head start for a classifier's word vectors: what naive Bayes makes of each word.

A few thousand examples are too few to learn word vectors from nothing, but enough to count which
labels a word goes with. So the vectors begin as those log odds, and the network learns how to
combine them: "not", "but", and the like.

Counts that include a text would give its label away, and the network would learn to trust them
too much. So in training each text sees the odds as they would be without it.
"""

import numpy as np

from nextword.network.arrays import Array
from nextword.text.vocabulary import END_ID

_LETTERS = (None, 6, 4)  # a word is counted whole, and with the words that begin like it
_PRIOR = 0.7  # added to every count
_SCALE = 0.08


class Evidence:
    """For each word and label, how many texts have both."""

    def __init__(self, words: list[str], labels: int, width: int) -> None:
        beginnings = ([word.lower()[:letters] for word in words] for letters in _LETTERS)
        self._groups = [np.unique(each, return_inverse=True)[1] for each in beginnings]
        self._counts = np.full((len(_LETTERS), len(words), labels), _PRIOR, np.float32)
        # Each label pulls a vector in its own random direction.
        pulls = np.random.default_rng(0).standard_normal((len(_LETTERS), labels, width), np.float32)
        self._pulls = _SCALE * (pulls - pulls.mean(axis=1, keepdims=True))

    def count(self, texts: list[Array], labels: Array) -> None:
        for group, counts in zip(self._groups, self._counts, strict=True):
            for text, label in zip(texts, labels, strict=True):
                counts[group[text], label] += 1  # once, however often the text has it

    def vectors(self) -> Array:
        """What to add to the embedding: (V, E)."""
        odds = np.log(self._counts / self._counts.sum(axis=1, keepdims=True)) @ self._pulls
        total: Array = np.sum([odds[n, group] for n, group in enumerate(self._groups)], axis=0)
        total[: END_ID + 1] = 0
        return total

    def without_own(self, ids: Array, labels: Array) -> Array:
        """What to add to the vectors of `ids` (T, B) to take out the counts of their own texts."""
        total = np.zeros((*ids.shape, self._pulls.shape[-1]), np.float32)
        for group, counts, pulls in zip(self._groups, self._counts, self._pulls, strict=True):
            counted = counts[group[ids], labels].clip(min=1 + _PRIOR)
            total += (np.log1p(-1 / counted) * (ids > END_ID))[..., None] * pulls[labels]
        return total
