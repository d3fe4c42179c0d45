"""Run the network over many sequences of any lengths, in batches and in bounded memory."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from nextword.config import Architecture
from nextword.network import encoder
from nextword.network.arrays import Array, Parameters
from nextword.network.fast.scorer import Scorer, Scores

if TYPE_CHECKING:
    from nextword.threads import ThreadPool

_ROWS = 64
_CHUNK = 512  # positions in one forward pass


def features(
    architecture: Architecture, parameters: Parameters, sequences: Sequence[Array]
) -> Iterator[tuple[Array, Array]]:
    """Read each sequence from an empty memory, and yield the features a chunk at a time.

    Each chunk comes with its places in `np.concatenate(sequences)`.
    """
    ids = np.concatenate(sequences)
    lengths = np.array([len(sequence) for sequence in sequences])
    starts = np.cumsum(lengths) - lengths
    longest_first = np.argsort(-lengths, kind="stable")
    for first in range(0, len(sequences), _ROWS):
        rows, done = longest_first[first : first + _ROWS], 0
        state = encoder.zero_state(architecture, len(rows))
        while len(rows := rows[lengths[rows] > done]):  # finished rows leave the batch
            state = [{name: v[: len(rows)] for name, v in layer.items()} for layer in state]
            steps = np.arange(done, min(done + _CHUNK // len(rows), lengths[rows[0]]))[:, None]
            real = steps < lengths[rows]
            places = (starts[rows] + steps) * real
            trace = encoder.forward(architecture, parameters, ids[places], state)
            yield places[real], trace.features[real]
            state, done = trace.state, done + len(steps)


def last_features(
    architecture: Architecture, parameters: Parameters, sequences: Sequence[Array]
) -> Array:
    """The features after the last id of each sequence: (N, width)."""
    ends = np.cumsum([len(sequence) for sequence in sequences]) - 1
    found: dict[int, Array] = {}
    for places, chunk in features(architecture, parameters, sequences):
        last = ends[np.searchsorted(ends, places)] == places
        found.update(zip(places[last], chunk[last], strict=True))
    return np.array([found[end] for end in ends])


def score_next(
    architecture: Architecture,
    parameters: Parameters,
    sequences: Sequence[Array],
    start_id: int,
    pool: "ThreadPool",
    *,
    rank: bool = False,
    entropy: bool = False,
) -> Scores:
    """Score every id of every sequence, given `start_id` and the ids before it."""
    targets = np.concatenate(sequences)
    inputs = [np.concatenate([[start_id], sequence[:-1]]) for sequence in sequences]
    scorer = Scorer(parameters, rank=rank, entropy=entropy)

    def score(places: Array, chunk: Array) -> tuple[Array, Scores]:
        return places, scorer(chunk, targets[places])

    scores = Scores(*(np.empty(len(targets), kind) for kind in (float, int, float)))
    jobs = (partial(score, *chunk) for chunk in features(architecture, parameters, inputs))
    for places, part in pool.stream(jobs):
        for whole, values in zip(scores, part, strict=True):
            whole[places] = values
    return scores
