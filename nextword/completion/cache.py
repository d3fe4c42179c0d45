"""A memory of recent words (Grave, Joulin and Usunier, 2017), to mix with the network's guess.

Each recent word is stored with the hidden state that came before it. A word is likely again when
the hidden state now resembles that one. It needs no training, so it works for brand-new words.
All of those look alike to the network, so the words that followed this very token count too.
"""

import numpy as np

from nextword.models.model import CacheMixture, LanguageModel
from nextword.network import encoder
from nextword.network.arrays import Array
from nextword.network.fast.scorer import Scorer
from nextword.text.vocabulary import END_ID, UNKNOWN_ID

_FEWEST_TOKENS, _MOST_TOKENS = 100, 2_500  # to fit a mixture on
_SHARPNESSES = (3.0, 6.0, 10.0, 15.0, 22.0, 32.0)
_DOUBT = 2  # uses of a token, after which the words that followed it get half of their share


def keys(hidden: Array) -> Array:
    """Hidden states at length 1, so that their products are cosines."""
    unit: Array = hidden / np.sqrt(np.vecdot(hidden, hidden) + 1e-12)[..., None]
    return unit


def attention(cosines: Array, sharpness: float) -> Array:
    """How much each stored word counts, along the last axis."""
    weights: Array = np.exp(sharpness * (cosines - 1))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def following(same_before: Array) -> Array:
    """How much each stored word counts for having followed the present token, along the last axis.

    The sum is under 1, and 0 if there is none. The rest goes to the network.
    """
    weights: Array = same_before / (same_before.sum(axis=-1, keepdims=True) + _DOUBT)
    return weights


def fit(model: LanguageModel, words: Array, as_read: Array) -> CacheMixture:
    """The mixture for a held-out text, or the model's own if the text is too short to tell.

    `as_read` is `words` with the unknown word in place of those that training never met.
    """
    words, ids = words[:_MOST_TOKENS].copy(), as_read[:_MOST_TOKENS]
    if len(words) < _FEWEST_TOKENS:
        return model.cache
    inputs = np.append(END_ID, ids[:-1])[:, None]
    trace = encoder.forward(model.architecture, model.parameters, inputs)
    scorer = Scorer(model.parameters, rank=False, entropy=False)
    network = np.exp(-scorer(trace.features[:, 0], ids).loss)
    # The network can say that a new word is due, but only the cache can say it again.
    nameless = np.flatnonzero(words == UNKNOWN_ID)
    words[nameless] = -1 - nameless
    again = np.ones(len(words), bool)
    again[np.unique(words, return_index=True)[1]] = False
    network[again & (ids == UNKNOWN_ID)] = 0
    return CacheMixture(**_best_mixture(trace.top[:, 0], words, network))


def _best_mixture(hidden: Array, words: Array, network: Array) -> dict[str, float]:
    """The mixture that predicts a held-out text best: the three shares, and the sharpness.

    `hidden` (N, H) is the state before each of `words`, and `network` the probability that the
    network alone gave it.
    """
    unit = keys(hidden)
    earlier = np.tri(len(words), k=-1, dtype=bool)[1:]
    cosines = np.where(earlier, unit[1:] @ unit.T, -np.inf)
    same = ((words[1:, None] == words) & earlier).astype(np.float32)
    recent = same.sum(axis=1) / np.arange(1, len(words))
    after = following((words[:-1, None] == np.append(words.max() + 1, words[:-1])) & earlier)
    followed = np.vecdot(after, same) + (1 - after.sum(axis=1)) * network[1:]

    fits = []
    for sharpness in _SHARPNESSES:
        similar = np.vecdot(attention(cosines, sharpness), same)
        parts = np.stack([similar, recent, followed, network[1:]])
        shares = np.full(4, 1 / 4)
        for _ in range(50):  # expectation-maximization, with one count each so that none dies out
            credit = (shares[:, None] * parts / (shares @ parts + 1e-30)).sum(axis=1) + 1
            shares = credit / credit.sum()
        likelihood = np.log(shares @ parts + 1e-30).sum()
        fits.append((likelihood, sharpness, *shares[:3].tolist()))
    return dict(zip(("sharpness", "similar", "recent", "following"), max(fits)[1:], strict=True))
