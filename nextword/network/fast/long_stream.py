"""Read one long stream as several stretches side by side, with the result of reading it in order.

A single row makes slow products, and each step must wait for the last. But a network forgets. So
every stretch is first read from an empty memory. Then its opening is read again, from the state in
which the stretch before it ended, until the two readings reach the same state. From there on the
first reading was right. If they never meet, the stream is read in order after all.
"""

from collections.abc import Iterator

import numpy as np

from nextword.config import Architecture
from nextword.network import encoder
from nextword.network.arrays import Array, Parameters, flat
from nextword.network.encoder import State

_SHORTEST_STRETCH = 4096
_IDS_PER_UNIT = 12  # in a stretch, at least: a larger network tends to remember for longer
_LONGEST_OPENING = 8192
_TOLERANCE = 1e-3  # between two states that count as the same
# A unit that never forgets only counts upwards, and two readings of it never meet. But the network
# sees a memory through tanh, to which all values this large are the same.
_SATURATED = 500


def stretches(architecture: Architecture, length: int) -> int:
    """How many stretches suit a stream; maybe none. BLAS is quickest with rows in fours."""
    shortest = max(_SHORTEST_STRETCH, _IDS_PER_UNIT * architecture.hidden)
    return min(16, length // shortest // 4 * 4)


def stream_features(
    architecture: Architecture, parameters: Parameters, ids: Array, rows: int, chunk: int
) -> Iterator[tuple[Array, Array]]:
    """Places in `ids` and their features, `chunk` at a time. Of a place that comes twice, the
    later features are the right ones."""
    length, steps = len(ids) // rows, chunk // rows
    grid = np.arange(rows * length).reshape(rows, length).T  # (T, B) a column for each stretch
    windows = np.split(grid, range(steps, length, steps))

    def read(places: Array, state: State | None) -> tuple[tuple[Array, Array], State]:
        trace = encoder.forward(architecture, parameters, ids[places], state)
        return (places.ravel(), flat(trace.features)), trace.state

    ends, opening = encoder.zero_state(architecture, rows), []
    for places in windows:
        found, ends = read(places, ends)
        yield found
        if places[0, 0] < _LONGEST_OPENING:
            opening.append(_rows(ends, slice(1, None)))

    state, right = _rows(ends, slice(-1)), 1  # how many stretches are known to be right
    for places, first_state in zip(windows, opening, strict=False):
        found, state = read(places[:, 1:], state)
        yield found
        if _agree(state, first_state):
            right = rows
            break

    state = _rows(ends, slice(right - 1, right))
    for start in range(right * length, len(ids), chunk):  # usually just the few ids left over
        found, state = read(np.arange(start, min(start + chunk, len(ids)))[:, None], state)
        yield found


def _rows(state: State, rows: slice) -> State:
    return [{name: values[rows] for name, values in layer.items()} for layer in state]


def _agree(one: State, other: State) -> bool:
    return all(
        np.allclose(_capped(layer[name]), _capped(other_layer[name]), _TOLERANCE, _TOLERANCE)
        for layer, other_layer in zip(one, other, strict=True)
        for name in layer
    )


def _capped(values: Array) -> Array:
    return values.clip(-_SATURATED, _SATURATED)
