"""The product of the loop over time, arranged for speed."""

from collections.abc import Callable

import numpy as np

from nextword.network.arrays import Array

# OpenBLAS repacks the weights on every call, which costs as much as half the product itself,
# unless the product has at most this many multiplications.
_UNPACKED_SIZE = 1_000_000
_CACHE_LINE = 64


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


def _aligned_copy(array: Array) -> Array:
    raw = np.empty(array.nbytes + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    copy: Array = raw[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy
