"""A cache of recent words (Grave, Joulin and Usunier, 2017), to mix with the network's prediction.

Each recent word is stored with the hidden state that came before it, as its key. A word is likely
again when the hidden state now resembles that one. This needs no training, so it works for
brand-new words. All of those look alike to the network, so the words that followed this very token
count too, and so, a little, does every recent word.

Each of these three parts gives weights to the stored words. Where they add up to less than 1, the
rest goes back to the network.
"""

import numpy as np

from nextword.models.model import CacheMixture, LanguageModel
from nextword.network import encoder
from nextword.network.arrays import Array
from nextword.network.fast.scorer import Scorer
from nextword.text.vocabulary import END_ID, UNKNOWN_ID

KEYS = 450  # about so many of the stored words have a key; see context.py
_FEWEST_TOKENS, _MOST_TOKENS = 800, 2_000  # to fit a mixture on
_SHARPNESSES = (4.0, 7.0, 10.0, 15.0, 22.0)
_SIMILAR_DOUBT = 1.0
_FOLLOWING_DOUBT = 2  # uses of a token, after which the words that followed it get half the weight


def keys(hidden: Array) -> Array:
    """Hidden states at length 1, so that their products are cosines."""
    unit: Array = hidden / np.sqrt(np.vecdot(hidden, hidden) + 1e-12)[..., None]
    return unit


def mix(mixture: CacheMixture, network: Array, ids: Array, recent_keys: Array) -> Array:
    """The probability of each word after the tokens `ids`, which begin with a start mark.

    `recent_keys` are the keys after the last few of them. The ids of new words lie past the end of
    `network`, and the result is longer by as many.
    """
    if len(ids) < 2:
        return network
    cosines = np.full(len(ids) - 1, -np.inf, np.float32)
    cosines[len(ids) - len(recent_keys) :] = recent_keys[:-1] @ recent_keys[-1]
    stored, followed = np.ones(len(cosines), bool), ids[:-1] == ids[-1]
    parts = _weights(cosines, stored, followed, mixture.sharpness, mixture.doubt)
    weights = np.array([mixture.similar, mixture.recent, mixture.following]) @ parts
    mixed: Array = np.bincount(ids[1:], weights, len(network))
    mixed[: len(network)] += (1 - weights.sum()) * network
    return mixed


def _weights(
    cosines: Array, stored: Array, followed: Array, sharpness: float, doubt: float
) -> list[Array]:
    """What the similar, recent and following parts give each stored word, along the last axis."""
    parts = [(np.exp(sharpness * (cosines - 1)), doubt), (stored, 0), (followed, _FOLLOWING_DOUBT)]
    return [
        votes / (votes.sum(axis=-1, keepdims=True, dtype=np.float32) + (unsure + 1e-30))
        for votes, unsure in parts
    ]


def fit(model: LanguageModel, words: Array, as_read: Array) -> CacheMixture:
    """The mixture for a held-out text, or the model's own if the text is too short to tell.

    `as_read` is `words` with the unknown word in place of those that training never met.
    """
    words, ids = words[:_MOST_TOKENS].copy(), as_read[:_MOST_TOKENS]
    if len(words) < _FEWEST_TOKENS:
        return model.cache
    inputs = np.insert(ids[:-1], 0, END_ID)[:, None]
    trace = encoder.forward(model.architecture, model.parameters, inputs)
    scorer = Scorer(model.parameters, rank=False, entropy=False)
    network = np.exp(-scorer(trace.features[:, 0], ids).loss)
    # The network can say that a new word is due, but only the cache can say it again.
    nameless = np.flatnonzero(words == UNKNOWN_ID)
    words[nameless] = -1 - nameless
    again = np.ones(len(words), bool)
    again[np.unique(words, return_index=True)[1]] = False
    network[again & (ids == UNKNOWN_ID)] = 0
    return best_mixture(trace.top[:, 0], words, network)


def best_mixture(hidden: Array, words: Array, network: Array) -> CacheMixture:
    """The mixture under which a text is likeliest.

    `hidden` (N, H) is the state before each of `words`, and `network` the probability that the
    network alone gave it. In the (N, N) arrays, a row is a moment and a column a stored word.
    """
    unit, before = keys(hidden), np.append(words.max() + 1, words[:-1])
    stored = np.tri(len(words), k=-1, dtype=bool)
    has_key = stored & ~np.tri(len(words), k=-1 - KEYS, dtype=bool)
    cosines = np.where(has_key, unit @ unit.T, -np.inf)
    followed = stored & (before[:, None] == before)
    is_right = (words[:, None] == words).astype(np.float32)

    fits = []
    for sharpness in _SHARPNESSES:
        weights = _weights(cosines, stored, followed, sharpness, _SIMILAR_DOUBT)
        cached = [np.vecdot(w, is_right) + (1 - w.sum(axis=1)).clip(0) * network for w in weights]
        parts = np.stack([*cached, network])
        shares = np.full(4, 1 / 4)
        for _ in range(100):  # expectation-maximization, with one count each so that none dies out
            credit = (shares[:, None] * parts / (shares @ parts + 1e-30)).sum(axis=1) + 1
            shares = credit / credit.sum()
        similar, recent, following, _ = shares.tolist()
        mixture = CacheMixture(similar, recent, sharpness, following, _SIMILAR_DOUBT)
        fits.append((np.log(shares @ parts + 1e-30).sum(), mixture))
    return max(fits, key=lambda each: each[0])[1]
