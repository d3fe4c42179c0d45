"""A suggestion, and how to pick the few largest of many probabilities."""

from dataclasses import dataclass

import numpy as np

from nextword.network.arrays import Array


@dataclass(frozen=True)
class Suggestion:
    word: str
    probability: float


def largest(values: Array, count: int) -> Array:
    """The indices of the `count` largest values, largest first."""
    cut = len(values) - min(count, len(values))
    chosen = (
        np.flatnonzero(values >= np.partition(values, cut)[cut]) if cut else np.arange(len(values))
    )
    return chosen[np.argsort(-values[chosen], kind="stable")[:count]]
