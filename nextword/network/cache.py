"""A memory of recent words (Grave, Joulin and Usunier, 2017), to mix with the network's guess.

Each recent word is stored with the hidden state that came before it. A word is likely again when
the hidden state now resembles that one. It needs no training, so it works for brand-new words.
"""

import numpy as np

from nextword.network.arrays import Array

_SHARPNESSES = (3.0, 6.0, 10.0, 15.0, 22.0, 32.0)


def keys(hidden: Array) -> Array:
    """Hidden states at length 1, so that their products are cosines."""
    unit: Array = hidden / np.sqrt(np.vecdot(hidden, hidden) + 1e-12)[..., None]
    return unit


def attention(cosines: Array, sharpness: float) -> Array:
    """How much each stored word counts, along the last axis."""
    weights: Array = np.exp(sharpness * (cosines - 1))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def fit(hidden: Array, words: Array, network: Array) -> tuple[float, float, float]:
    """The mixture that predicts a held-out text best: the two caches' shares, and the sharpness.

    `hidden` (N, H) is the state before each of `words`, and `network` the probability that the
    network alone gave it.
    """
    unit = keys(hidden)
    earlier = np.tri(len(words), k=-1, dtype=bool)[1:]
    cosines = np.where(earlier, unit[1:] @ unit.T, -np.inf)
    same = ((words[1:, None] == words) & earlier).astype(np.float32)
    recent = same.sum(axis=1) / np.arange(1, len(words))

    fits = []
    for sharpness in _SHARPNESSES:
        parts = np.stack([np.vecdot(attention(cosines, sharpness), same), recent, network[1:]])
        shares = np.full(3, 1 / 3)
        for _ in range(50):  # expectation-maximization, with one count each so that none dies out
            credit = (shares[:, None] * parts / (shares @ parts + 1e-30)).sum(axis=1) + 1
            shares = credit / credit.sum()
        likelihood = np.log(shares @ parts + 1e-30).sum()
        fits.append((likelihood, float(shares[0]), float(shares[1]), sharpness))
    return max(fits)[1:]
