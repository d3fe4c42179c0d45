"""Read one long stream as several stretches side by side, with the result of reading it in order.

A single row makes slow products, and each step must wait for the last. But a network forgets. So
the state at the start of a stretch can be guessed, by reading the ids just before it from an empty
memory. Afterwards each guess is held against the state in which the previous stretch really ended.
Where the two differ, the stretch is read again from the real state.
"""

from collections import deque
from collections.abc import Iterator

import numpy as np

from nextword.config import Architecture
from nextword.network import encoder
from nextword.network.arrays import Array, Parameters, flat
from nextword.network.encoder import State, Trace

_WARM_UP = 1536  # ids read for a guess
_SHORTEST_STRETCH = 5 * _WARM_UP
_MOST_STRETCHES = 16
_TOLERANCE = 1e-3  # between two states that count as the same
SHORTEST_STREAM = 4 * _SHORTEST_STRETCH  # fewer than four rows gain nothing


def stream_features(
    architecture: Architecture, parameters: Parameters, ids: Array, chunk: int
) -> Iterator[tuple[Array, Array]]:
    """Places in `ids` and their features, `chunk` at a time. Of a place that comes twice, the
    later features are the right ones."""

    def read(starts: Array, length: int, state: State | None) -> Iterator[tuple[Array, Trace]]:
        steps = chunk // len(starts)
        for done in range(0, length, steps):
            places = starts + np.arange(done, min(done + steps, length))[:, None]
            trace = encoder.forward(architecture, parameters, ids[places], state)
            yield places.ravel(), trace
            state = trace.state

    rows = min(_MOST_STRETCHES, len(ids) // _SHORTEST_STRETCH)
    length = len(ids) // rows
    starts = np.arange(rows + 1) * length  # the last is that of the few ids that are left over
    guesses = deque(read(starts[:-1] - _WARM_UP, _WARM_UP, None), maxlen=1)[0][1].state
    for layer in guesses:
        for values in layer.values():
            values[0] = 0  # nothing comes before the first stretch

    for places, trace in read(starts[:-1], length, guesses):
        yield places, flat(trace.features)
    ends = trace.state

    state = _row(ends, 0)
    for n in range(1, rows + 1):
        if n < rows and _agree(state, _row(guesses, n)):
            state = _row(ends, n)
            continue
        for places, trace in read(starts[n : n + 1], min(length, len(ids) - starts[n]), state):
            yield places, flat(trace.features)
            state = trace.state


def _row(state: State, n: int) -> State:
    return [{name: values[n : n + 1] for name, values in layer.items()} for layer in state]


def _agree(one: State, other: State) -> bool:
    return all(
        np.allclose(layer[name], other_layer[name], _TOLERANCE, _TOLERANCE)
        for layer, other_layer in zip(one, other, strict=True)
        for name in layer
    )
