"""What the loop over time needs to know about a cell."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from nextword.network.arrays import Array

Values = dict[str, Array]
"""Named activations of one step, or their gradients, each (B, H)."""

Edit = Callable[..., None]
"""Is shown a step's gates and memory by name before they are used, and may overwrite them."""

Watch = Callable[..., None]
"""Is shown their gradients in the same way: each before it is used. It must copy what it keeps."""


@dataclass(frozen=True)
class Cell:
    """One kind of recurrent cell.

    `step(from_input, from_hidden, previous, edit)` gets W·x + b and U·h for every gate, each
    (G, B, H), and returns all its activations. It may overwrite `from_hidden`.

    `step_back(now, previous, d, d_from_input, d_from_hidden, watch)` gets the gradient `d` of the
    new state and fills in the gradients of the two products. It returns the gradient that reaches
    the previous state directly; the loop adds the part that goes through U.
    """

    gates: tuple[str, ...]  # in the order of the weights' first axis
    state: tuple[str, ...]  # what one step hands to the next
    fields: tuple[str, ...]  # what a reader is shown, in the textbook's order
    step: Callable[[Array, Array, Values, Edit], Values]
    step_back: Callable[[Values, Values, Values, Array, Array, Watch], Values]
    shares: Callable[[Mapping[str, Array]], tuple[Array, Array]]
    """The share of the old memory that a step keeps, and what it adds to it."""
    equations: Mapping[str, str]
    products_apart: bool = False  # the two products are not simply added: each has its own bias

    @property
    def sigmoids(self) -> tuple[str, ...]:
        """The gates proper, which run from 0 to 1. The last of `gates` is a tanh."""
        return self.gates[:-1]

    @property
    def memory(self) -> str:
        """The part of the state that lasts."""
        return self.state[-1]


def sigmoid(z: Array) -> Array:
    """σ(z) = ½ + ½·tanh(z/2), in place. Unlike 1/(1 + e⁻ᶻ) it cannot overflow."""
    z *= 0.5
    np.tanh(z, out=z)
    z *= 0.5
    z += 0.5
    return z


def leave_alone(**gates: Array) -> None:
    """The edit that changes nothing, and the watch that keeps nothing."""
