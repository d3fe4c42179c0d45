"""The training loss: a softmax over the target and a sample of its rivals.

The exact softmax would take most of a step. Here the target competes only with the most frequent
words, always, and with a random draw of the others. Every logit, the target's too, is corrected by
its word's chance of being drawn, so the best weights are still those of the exact softmax. With
every word as a rival, it is the exact loss.
"""

from typing import NamedTuple

import numpy as np

from nextword.network.arrays import Array, Rows
from nextword.network.softmax import LOG2_E, against, with_bias

_GRID = 1 << 30
_ROWS = 256


class Rivals(NamedTuple):
    """The words that a batch's targets compete with."""

    ids: Array  # (S,), in order
    log_chance: Array  # (V,) every word's, of being drawn


class Sampler:
    """Draws rivals: the `always` most frequent words, and `drawn` others by frequency^0.75."""

    def __init__(self, counts: Array, always: int, drawn: int) -> None:
        chance = np.ones(len(counts))
        if len(counts) > always + drawn:
            rest = np.argsort(-counts, kind="stable")[always:]
            weight = (counts[rest] + 1.0) ** 0.75
            chance[rest] = np.minimum(1, drawn * weight / weight.sum())
        chance = np.ceil(chance * _GRID)  # whole numbers, so that no rounding draws a word twice
        self._ends = np.cumsum(chance, dtype=np.int64)
        self._log_chance = np.log(chance / _GRID).astype(np.float32)

    def draw(self, rng: np.random.Generator) -> Rivals:
        """Lay the chances end to end, and take the word at every whole step from a random start.

        That gives each word exactly its chance, none twice, and an even spread of frequencies.
        """
        steps = np.arange(rng.integers(_GRID), self._ends[-1], _GRID)
        ids = np.searchsorted(self._ends, steps, side="right")
        return Rivals(ids, self._log_chance)


class Loss(NamedTuple):
    value: float
    d_features: Array  # (N, width)
    d_table: tuple[Rows, Rows]  # of the targets, and of the rivals
    d_bias: Array  # (V,)


def cross_entropy(
    table: Array, bias: Array, features: Array, targets: Array, weights: Array, rivals: Rivals
) -> Loss:
    """Σ weight · −log p(target) over N positions, with its gradients.

    −log p(target) = log(1 + Σ odds), where odds = exp(rival's logit − target's logit).
    """
    bias = bias - rivals.log_chance
    target_rows = table.take(targets, axis=0)
    rival_rows = with_bias(table.take(rivals.ids, axis=0), bias[rivals.ids])
    left = against(features, target_rows, bias[targets])

    column = np.full(len(table), -1, np.int32)
    column[rivals.ids] = np.arange(len(rivals.ids))
    own_column = column[targets]

    # `odds` is the one large array. Only three products and one exponential touch it, and it is
    # made a few rows at a time, so that it stays in the cache.
    in_bits = (rival_rows * LOG2_E).T
    pulled, d_rivals = np.empty_like(left), np.zeros_like(rival_rows)
    for start in range(0, len(targets), _ROWS):
        rows = slice(start, start + _ROWS)
        odds = left[rows] @ in_bits
        np.exp2(odds, out=odds)
        drawn_too = np.flatnonzero(own_column[rows] >= 0)
        odds[drawn_too, own_column[rows][drawn_too]] = 0  # the target counts once
        np.matmul(odds, rival_rows, out=pulled[rows])  # its last column is Σ odds
        d_rivals += odds.T @ (left[rows] * (weights[rows] / (1 + pulled[rows, -1]))[:, None])

    total = 1 + pulled[:, -1]
    d_odds = (weights / total)[:, None]  # times the odds, the gradient of a rival's logit
    d_target = -d_odds * pulled[:, -1:]  # the gradient of the target's logit
    d_bias = np.bincount(targets, d_target[:, 0], len(bias)).astype(bias.dtype)
    d_bias[rivals.ids] += d_rivals[:, -2]
    d_features = d_target * target_rows
    d_features += d_odds * pulled[:, :-2]
    d_table = Rows(targets, d_target * features), Rows(rivals.ids, d_rivals[:, :-2])
    return Loss(float(weights @ np.log(total)), d_features, d_table, d_bias)
