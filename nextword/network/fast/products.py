"""The products of the loop over time, arranged for speed."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from nextword.network.arrays import Array, flat

# OpenBLAS repacks the weights on every call, which costs as much as half the product itself,
# unless the product has at most this many multiplications.
_UNPACKED_SIZE = 1_000_000
_CACHE_LINE = 64
SPAN_ROWS = 256  # of inputs in one product


def repeated_product(weights: Array, rows: int, calls: int) -> Callable[[Array], Array]:
    """`lambda x: x @ weights`, for `weights` (G, K, N) and x (rows, K) or (G, rows, K).

    Where it pays, the weights are cut once into panels that are small enough to use unpacked.
    """
    gates, depth, columns = weights.shape
    fits = [w for w in (64, 32, 16) if columns % w == 0 and rows * depth * w <= _UNPACKED_SIZE]
    if not fits or rows < 2 or calls < 4:
        return lambda x: x @ weights

    width = fits[0]
    panels = _aligned_copy(weights.reshape(gates, depth, -1, width).transpose(0, 2, 1, 3))

    def product(x: Array) -> Array:
        result = np.empty((gates, rows, columns), x.dtype)
        by_panel = result.reshape(gates, rows, -1, width).transpose(0, 2, 1, 3)
        np.matmul(x[..., None, :, :], panels, out=by_panel)
        return result

    return product


def input_products(inputs: Array, weights: Array, bias: Array) -> Iterator[Array]:
    """W·x + b at each step: from `inputs` (T, B, K), T arrays of (G, B, N).

    They do not depend on the past, so one product serves as many steps as fit in the cache.
    """
    length, rows, _ = inputs.shape
    steps = math.ceil(SPAN_ROWS / rows)
    for start in range(0, length, steps):
        products = flat(inputs[start : start + steps]) @ weights
        products += bias[:, None]
        yield from products.reshape(len(weights), -1, rows, weights.shape[-1]).swapaxes(0, 1)


def weight_gradients(hidden: Array, inputs: Array, d_product: Array) -> tuple[Array, Array, Array]:
    """hᵀ·d, xᵀ·d and the sum of d, over all steps and rows: the gradients of U, W and b.

    `d_product` is (G, T, B, N). One product reads it once for all three.
    """
    ones = np.ones_like(inputs[..., :1])  # what the bias multiplies
    read, units = flat(np.concatenate([hidden, inputs, ones], axis=-1)), hidden.shape[-1]
    total = read.T @ d_product.reshape(len(d_product), len(read), units)
    return total[:, :units], total[:, units:-1], total[:, -1]


def _aligned_copy(array: Array) -> Array:
    raw = np.empty(array.nbytes + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    copy: Array = raw[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy
