"""Exact scores for many positions at once, a block of words at a time."""

from typing import NamedTuple

import numpy as np

from nextword.network.arrays import Array, Parameters
from nextword.network.parameters import output_table
from nextword.network.softmax import log_probabilities

_LOGITS = 1 << 18  # held at a time, so that they stay in the cache
_BLOCKS = (256, 1 << 15)  # the fewest and the most words in a block


class Scores(NamedTuple):
    """How the right answer fared at each of N positions. What was not asked for is zero."""

    loss: Array  # −log p, in nats
    rank: Array  # 1 if it was the likeliest
    entropy: Array  # of the whole prediction, in nats


class Scorer:
    """Scores targets exactly, without ever holding the logits of all words at once.

    The word `unranked` takes no part in the ranking: it is above no target, and its own rank is 0.
    A rank past `top` is only known to be past it.
    """

    def __init__(
        self,
        parameters: Parameters,
        *,
        rank: bool,
        entropy: bool,
        unranked: int | None = None,
        top: int | None = None,
    ) -> None:
        self._parameters, self._rank, self._entropy = parameters, rank, entropy
        self._rows = with_bias(parameters[output_table(parameters)], parameters["output_bias"])
        self._unranked, self._top = -1 if unranked is None else unranked, top or len(self._rows)

    def __call__(self, features: Array, targets: Array) -> Scores:
        right = self._rows[targets]
        left = against(features, right[:, :-2], right[:, -2])
        total, weighted, above = np.zeros((3, len(targets)))
        block = int(np.clip(_LOGITS // (len(targets) or 1), *_BLOCKS))
        target_block, ones = targets // block, np.ones(block, left.dtype)
        with np.errstate(over="ignore", invalid="ignore"):
            for n, start in enumerate(range(0, len(self._rows), block)):
                lead = left @ self._rows[start : start + block].T  # over the target, in nats
                here = np.flatnonzero(target_block == n)
                lead[here, targets[here] - start] = 0
                odds = np.exp(lead, out=None if self._entropy else lead)
                total += (in_block := odds @ ones[: odds.shape[1]])
                if self._rank:  # only where a word may lead, and where that still matters
                    rows = np.flatnonzero((in_block > 1) & (above < self._top))
                    ahead = odds[rows] > 1
                    if self._unranked // block == n:
                        ahead[:, self._unranked - start] = False
                    above[rows] += ahead.view(np.uint8).sum(axis=1, dtype=np.uint16)
                if self._entropy:
                    weighted += np.vecdot(odds, lead)
            loss = np.log(total)
            entropy = loss - weighted / total if self._entropy else weighted

            for row in np.flatnonzero(~np.isfinite(loss + entropy)):  # odds too long for float32
                log_p = log_probabilities(self._parameters, features[row])
                loss[row], entropy[row] = -log_p[targets[row]], -np.exp(log_p) @ log_p
        rank = (above.astype(np.int64) + self._rank) * (targets != self._unranked)
        return Scores(loss, rank, entropy)


def with_bias(table: Array, bias: Array) -> Array:
    """Rows [vector, bias, 1]. See `against`."""
    return np.column_stack([table, bias, np.ones_like(bias)])


def against(features: Array, target_rows: Array, target_bias: Array) -> Array:
    """Rows [features, 1, −the target's logit].

    Times any word's row `with_bias`, that gives the word's lead over the target. So one product
    also adds the bias and keeps the exponential in range, and saves two passes over the logits.
    """
    logit = np.vecdot(features, target_rows) + target_bias
    return np.column_stack([features, np.ones_like(logit), -logit])
