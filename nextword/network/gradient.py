"""The loss of one batch, and its gradient for every parameter."""

import math
from typing import NamedTuple

import numpy as np

from nextword.config import Architecture
from nextword.network import encoder
from nextword.network.arrays import Array, Gradients, Parameters, Rows, flat
from nextword.network.dropout import NO_DROPOUT, Dropout
from nextword.network.fast.sampled_softmax import Rivals, cross_entropy
from nextword.network.parameters import output_table


class Batch(NamedTuple):
    inputs: Array  # (T, B) ids
    targets: Array  # (T, B) the next ids, or labels
    weights: Array  # (T, B) each position's part in the loss; 0 for padding
    nudge: Array | None = None  # (T, B, E) added to the word vectors

    def rows(self, chosen: slice) -> "Batch":
        nudge = None if self.nudge is None else self.nudge[:, chosen]
        return Batch(
            self.inputs[:, chosen], self.targets[:, chosen], self.weights[:, chosen], nudge
        )


class Outcome(NamedTuple):
    loss: float
    gradients: Gradients
    state: encoder.State


def loss_and_gradients(
    architecture: Architecture,
    parameters: Parameters,
    batch: Batch,
    rivals: Rivals,
    state: encoder.State | None = None,
    *,
    dropout: Dropout = NO_DROPOUT,
    rng: np.random.Generator | None = None,
) -> Outcome:
    trace = encoder.forward(
        architecture, parameters, batch.inputs, state, dropout=dropout, rng=rng, nudge=batch.nudge
    )
    table = output_table(parameters)
    loss = cross_entropy(
        parameters[table],
        parameters["output_bias"],
        flat(trace.features),
        batch.targets.ravel(),
        batch.weights.ravel(),
        rivals,
    )
    d_features = loss.d_features.reshape(trace.features.shape)
    (d_vectors, *_), d_weights = encoder.backward(architecture, parameters, trace, d_features)

    as_target, as_rival = loss.d_table
    if architecture.tied and np.array_equal(batch.inputs[1:], batch.targets[:-1]):
        # A target is the next step's input, so adding their rows now leaves fewer to sort later.
        shared = batch.inputs[1:].size
        d_vectors[1:] += as_target.values[:shared].reshape(d_vectors[1:].shape)
        as_target = Rows(as_target.ids[shared:], as_target.values[shared:])
    rows = {"embedding": [Rows(batch.inputs.ravel(), flat(d_vectors))]}
    rows.setdefault(table, []).extend([as_target, as_rival])
    gradients: Gradients = {**d_weights, **rows, "output_bias": loss.d_bias}
    return Outcome(loss.value, gradients, trace.state)


def clip(gradients: Gradients, limit: float) -> float:
    """Shrink the gradients in place to a length of at most `limit`. Returns the old length."""
    arrays: list[Array] = []
    for gradient in gradients.values():
        arrays += [rows.values for rows in gradient] if isinstance(gradient, list) else [gradient]
    length = math.sqrt(sum(float(np.vecdot(array, array).sum()) for array in arrays))
    if length > limit:
        for array in arrays:
            array *= limit / length
    return length
