"""A head start for a classifier's gates: an LSTM wired by hand to add up evidence.

Unit 1 remembers a denial: "not" opens its input gate, and a pause shuts its forget gate. Half of
the units are tallies, each a running sum of one label's log odds. Unit 1 works their input gates,
so that plain words go into some tallies and denied words into the others. "But" lowers their
forget gates, so that what follows it weighs more. Training then moves these weights like any other.
"""

import numpy as np

from nextword.config import Architecture
from nextword.network.arrays import Array, Parameters
from nextword.network.lstm import LSTM
from nextword.text.cues import CUES

_MOST_LABELS = 5  # with more, a network that starts at random does better
_OPEN = 4.0  # into a sigmoid, this opens a gate, and its negative shuts it
_DENIAL_KEPT = 1.5  # a forget bias: 82% a word
_DENIAL_FELT = 0.35  # the hidden state at which the tallies change over
_GAIN = 0.3  # keeps a sum where tanh is still nearly straight
_TRUST = 0.8  # of naive Bayes, which is too sure of itself


def fit_in(shape: Architecture, labels: int) -> bool:
    """Whether a network is of the kind that `wire` sets up, has room, and would gain."""
    roomy = shape.hidden >= 4 * labels and shape.embedding >= 2 * labels + len(CUES)
    return (shape.cell, shape.layers) == ("lstm", 1) and roomy and labels <= _MOST_LABELS


def wire(parameters: Parameters, axes: Array) -> None:
    """Set the weights to read word vectors along the `axes` of an `Evidence`."""
    inputs, recurrent, bias = (parameters[f"layer1.{n}"] for n in ("input", "recurrent", "bias"))
    kinds, labels = len(axes) - len(CUES), len(parameters["output"])
    count = bias.shape[1] // 2 // kinds * kinds
    f, i, o, g = map(LSTM.gates.index, ("forget", "input", "output", "candidate"))
    readers = axes / np.vecdot(axes, axes)[:, None]  # a vector times a reader is its value there
    denial, contrast, pause = readers[kinds:]
    inputs[..., : 1 + count] *= 0.1
    recurrent[..., : 1 + count] *= 0.1

    inputs[g, :, 0] = _OPEN * denial
    inputs[i, :, 0], bias[i, 0] = 2 * _OPEN * denial, -_OPEN
    inputs[f, :, 0], bias[f, 0] = -2 * _OPEN * pause, _DENIAL_KEPT
    bias[o, 0] = _OPEN

    tallies, kind = slice(1, 1 + count), np.arange(count) % kinds
    inputs[g, :, tallies] = _GAIN * readers[kind].T
    inputs[f, :, tallies], bias[f, tallies] = -_OPEN * contrast[:, None], _OPEN
    bias[i, tallies] = np.where(kind < labels, _OPEN, -_OPEN)
    recurrent[i, 0, tallies] = -bias[i, tallies] / _DENIAL_FELT

    vote = 2 * _TRUST / _GAIN * kinds / count  # the 2 makes up for a half-open output gate
    parameters["output"][:, tallies] = vote * (np.arange(labels)[:, None] == kind % labels)
