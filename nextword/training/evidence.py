"""A head start for a classifier's word vectors: what naive Bayes makes of each word.

A few thousand examples are too few to learn word vectors from nothing, but enough to count which
labels a word goes with. So the vectors begin as those log odds, half of the units begin by adding
them up, and the network learns what a sum misses: "not", "but", and the like.

Counts that include a text would give its label away, and the network would learn to trust them
too much. So in training each text sees the odds as they would be without it.
"""

import numpy as np

from nextword.network.arrays import Array, Parameters
from nextword.network.lstm import LSTM
from nextword.text.vocabulary import END_ID

_LETTERS = (None, 6, 4)  # a word is counted whole, and with the words that begin like it
_PRIOR = 1.2  # added to every count
_SCALE = 0.2
_TALLY_GAIN, _TALLY_TRUST, _TALLY_FORGET_BIAS = 0.3, 0.7, 4.0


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

    def make_tallies(self, parameters: Parameters) -> None:
        """Set half of a one-layer LSTM's units to sum one label's log odds each, and vote by it."""
        views, labels, width = self._pulls.shape
        count = parameters["layer1.bias"].shape[1] // 2 // labels * labels
        if not count:
            return
        units, label = slice(count), np.arange(count) % labels
        unmix = np.linalg.pinv(self._pulls.reshape(-1, width), rcond=1e-4)  # vectors → log odds
        odds = unmix.reshape(width, views, labels).mean(axis=1)[:, label]
        parameters["layer1.input"][..., units] *= 0.1
        parameters["layer1.recurrent"][..., units] *= 0.1
        parameters["layer1.input"][LSTM.gates.index("candidate"), :, units] = _TALLY_GAIN * odds
        parameters["layer1.bias"][LSTM.gates.index("forget"), units] = _TALLY_FORGET_BIAS
        # The input and output gates start half open, which the 4 makes up for.
        vote = 4 * _TALLY_TRUST / _TALLY_GAIN * labels / count
        parameters["output"][:, units] = vote * (np.arange(labels)[:, None] == label)
