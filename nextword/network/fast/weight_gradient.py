"""The gradient of a layer's weights, summed over a span of steps at a time.

A product for each step would be small and slow. One product for the whole window would read its
numbers back from main memory. A span of a few steps is large enough, and stays in the cache.
"""

import numpy as np
from numpy.typing import DTypeLike

from nextword.network.arrays import Array, Parameters, flat
from nextword.network.cell import Cell

SPAN = 8  # steps
_CACHED = 6144  # with more values than this in a state, not even a span fits in the cache


class WeightGradient:
    """For each step from the last to the first, fill the `arrays_for` it, then `add_step`."""

    def __init__(self, cell: Cell, hidden: Array, inputs: Array, dtype: DTypeLike) -> None:
        """`hidden` (T, B, H) and `inputs` (T, B, width) are what the weights multiplied."""
        length, batch, self._units = hidden.shape
        ones = np.ones((length, batch, 1), np.float32)  # what the bias multiplies
        self._read = np.concatenate([hidden, inputs, ones], axis=-1)
        self._span = SPAN if batch * self._units <= _CACHED else length
        # A cell that just adds its two products has one gradient for both.
        kinds = (1 + cell.products_apart, len(cell.gates))
        self._d_products = np.empty((*kinds, self._span, batch, self._units), dtype)
        self._sum = np.zeros((*kinds, self._read.shape[-1], self._units), dtype)

    def arrays_for(self, t: int) -> tuple[Array, Array]:
        """Where the gradients of W·x + b and of U·h belong: each (G, B, H)."""
        return self._d_products[0, :, t % self._span], self._d_products[-1, :, t % self._span]

    def add_step(self, t: int) -> None:
        if t % self._span == 0:
            read = flat(self._read[t : t + self._span])
            d_products = self._d_products.reshape(*self._sum.shape[:2], -1, self._units)
            self._sum += read.T @ d_products[:, :, : len(read)]

    def total(self) -> Parameters:
        d_weights = {
            "input": self._sum[0, :, self._units : -1],
            "bias": self._sum[0, :, -1],
            "recurrent": self._sum[-1, :, : self._units],
        }
        if len(self._sum) == 2:
            d_weights["recurrent_bias"] = self._sum[1, :, -1]
        return d_weights
