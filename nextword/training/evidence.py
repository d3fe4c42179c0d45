"""A head start for a classifier's word vectors: what naive Bayes makes of each word.

A few thousand examples are too few to learn word vectors from nothing, but enough to count which
labels a word goes with. So a vector begins as those log odds, once for plain use and once for use
after "not", and as the word's cues. Each of these lies along an axis of its own.

Counts that include a text would give its label away, and the network would learn to trust them
too much. So in training each text sees the odds as they would be without it.
"""

import math

import numpy as np

from nextword.network.arrays import Array
from nextword.text.cues import CUES, cues, denied
from nextword.text.vocabulary import END_ID

_LETTERS = (None, 6, 4)  # a word is counted whole, and with the words that begin like it
_PRIOR = 1.2  # added to every count
_REVERSAL = 0.5  # "not good" counts against a label by this share of what "good" counts for it
_EVERYDAY = 0.01  # a word with this share of all counts weighs half: it says little that is new
_SPREAD = 0.35


class Evidence:
    """How many texts of each label have each word, plain and denied."""

    def __init__(self, words: list[str], labels: int, width: int) -> None:
        beginnings = ([word.lower()[:letters] for word in words] for letters in _LETTERS)
        self._groups = [np.unique(each, return_inverse=True)[1] for each in beginnings]
        self._cues = cues(words)
        self._counts = np.zeros((len(_LETTERS), len(words), 2, labels), np.float32)
        self._sizes = np.ones(labels, np.float32)  # each label's counts, over the mean label's
        self._weights = np.zeros(len(words), np.float32)
        # Random axes at right angles, so that dropout takes a little from each.
        random = np.random.default_rng(0).standard_normal((2 * labels + len(CUES), width))
        left, _, right = np.linalg.svd(random, full_matrices=False)
        self.axes = (_SPREAD * math.sqrt(width) * left @ right).astype(np.float32)

    def count(self, texts: list[Array], labels: Array) -> None:
        ids = np.concatenate(texts)
        owners = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
        use, cells = denied(self._cues[ids]), 2 * len(self._cues)
        for group, counts in zip(self._groups, self._counts, strict=True):
            # Once, however often a text has it.
            text, cell = np.divmod(np.unique(owners * cells + 2 * group[ids] + use), cells)
            np.add.at(counts.reshape(cells, -1), (cell, labels[text]), 1)

        totals = self._counts[0].sum(axis=(0, 1)) + 1
        self._sizes = totals / totals.mean()
        uses = self._by_word(self._counts.sum(axis=(2, 3)))
        self._weights = 1 / (1 + uses / (_EVERYDAY * totals.sum()))
        self._weights[: END_ID + 1] = 0

    def vectors(self) -> Array:
        """What to add to the embedding: (V, E)."""
        odds = self._by_word(np.log(self._counts + _PRIOR * self._sizes)) - np.log(self._sizes)
        total: Array = self._along_axes(odds, self._weights) + self._cues @ self.axes[-len(CUES) :]
        return total

    def without_own(self, ids: Array, labels: Array) -> Array:
        """What to add to the vectors of `ids` (T, B) to take out the counts of their own texts."""
        use = denied(self._cues[ids]).astype(int)
        odds = np.zeros((*ids.shape, *self._counts.shape[2:]), np.float32)
        own = (*np.indices(ids.shape), use, labels)
        for group, counts in zip(self._groups, self._counts, strict=True):
            counted = counts[group[ids], use, labels].clip(min=1) + _PRIOR * self._sizes[labels]
            odds[own] += np.log1p(-1 / counted) / len(_LETTERS)
        return self._along_axes(odds, self._weights[ids])

    def _by_word(self, by_group: Array) -> Array:
        """For each word, the mean over its groups."""
        total: Array = np.sum([by_group[n, group] for n, group in enumerate(self._groups)], axis=0)
        return total / len(_LETTERS)

    def _along_axes(self, odds: Array, weights: Array) -> Array:
        """Log odds (..., 2, labels) as vectors."""
        plain, after_denial = np.moveaxis(odds - odds.mean(axis=-1, keepdims=True), -2, 0)
        both = np.concatenate([plain, after_denial - _REVERSAL * plain], axis=-1)
        vectors: Array = weights[..., None] * both @ self.axes[: -len(CUES)]
        return vectors
