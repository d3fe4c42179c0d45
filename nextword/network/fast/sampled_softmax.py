"""The sampled softmax: the loss of loss.py, over the target and a sample of "negative" words.

The exact softmax would take most of a step. Here the target competes only with the most frequent
words, always, and with a random draw of the others. Every logit, the target's too, is corrected by
its word's chance of being drawn, so the best weights are still those of the exact softmax. With
every word as a negative, it is the exact loss.
"""

from typing import NamedTuple

import numpy as np

from nextword.network.arrays import Array, Parameters, Rows
from nextword.network.fast.scorer import against, with_bias
from nextword.network.loss import Loss
from nextword.network.parameters import output_table

_GRID = 1 << 30
_ROWS = 512


class Negatives(NamedTuple):
    """The words that a batch's targets compete with."""

    ids: Array  # (S,), in order
    log_chance: Array  # (V,) every word's, of being drawn


class NegativeSampler:
    """Draws negatives: the `always` most frequent words, and `drawn` others by frequency^0.75."""

    def __init__(self, counts: Array, always: int, drawn: int) -> None:
        chance = np.ones(len(counts))
        if len(counts) > always + drawn:
            rest = np.argsort(-counts, kind="stable")[always:]
            weight = (counts[rest] + 1.0) ** 0.75
            chance[rest] = np.minimum(1, drawn * weight / weight.sum())
        chance = np.ceil(chance * _GRID)  # whole numbers, so that no rounding draws a word twice
        self._ends = np.cumsum(chance, dtype=np.int64)
        self._log_chance = np.log(chance / _GRID).astype(np.float32)

    def draw(self, rng: np.random.Generator) -> Negatives:
        """Lay the chances end to end, and take the word at every whole step from a random start.

        That gives each word exactly its chance, none twice, and an even spread of frequencies.
        """
        steps = np.arange(rng.integers(_GRID), self._ends[-1], _GRID)
        ids = np.searchsorted(self._ends, steps, side="right")
        return Negatives(ids, self._log_chance)


def sampled_cross_entropy(
    parameters: Parameters, features: Array, targets: Array, weights: Array, negatives: Negatives
) -> Loss:
    """Σ weight · −log p(target) over N positions, with its gradients.

    −log p(target) = log(1 + Σ odds), where odds = exp(negative's logit − target's logit).
    The gradient of the logits is still p − onehot: a negative's p is its odds / (1 + Σ odds), and
    the target's p − 1 is −Σ odds / (1 + Σ odds).
    """
    table = parameters[output_table(parameters)]
    bias = parameters["output_bias"] - negatives.log_chance
    target_rows = table.take(targets, axis=0)
    negative_rows = with_bias(table.take(negatives.ids, axis=0), bias[negatives.ids])
    left = against(features, target_rows, bias[targets])

    column = np.full(len(table), -1, np.int32)
    column[negatives.ids] = np.arange(len(negatives.ids))
    own_column = column[targets]

    # `odds` is the one large array. Only three products and one exponential touch it, and it is
    # made a few rows at a time, so that it stays in the cache.
    negative_columns = np.ascontiguousarray(negative_rows.T)
    pulled, d_negatives = np.empty_like(left), np.zeros_like(negative_rows)
    for start in range(0, len(targets), _ROWS):
        rows = slice(start, start + _ROWS)
        odds = left[rows] @ negative_columns
        np.exp(odds, out=odds)
        drawn_too = np.flatnonzero(own_column[rows] >= 0)
        odds[drawn_too, own_column[rows][drawn_too]] = 0  # the target counts once
        np.matmul(odds, negative_rows, out=pulled[rows])  # its last column is Σ odds
        d_negatives += odds.T @ (left[rows] * (weights[rows] / (1 + pulled[rows, -1]))[:, None])

    total = 1 + pulled[:, -1]
    d_odds = (weights / total)[:, None]  # times the odds, the gradient of a negative's logit
    d_target = -d_odds * pulled[:, -1:]  # the gradient of the target's logit
    d_bias = np.bincount(targets, d_target[:, 0], len(bias)).astype(bias.dtype)
    d_bias[negatives.ids] += d_negatives[:, -2]
    d_features = d_target * target_rows
    d_features += d_odds * pulled[:, :-2]
    d_table = [Rows(targets, d_target * features), Rows(negatives.ids, d_negatives[:, :-2])]
    return Loss(float(weights @ np.log(total)), d_features, d_table, d_bias)
