"""Names for the arrays that the network passes around."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Parameters = dict[str, Array]
"""Weights by name. Gradients, the optimizer and the model file use the same names."""


class Rows(NamedTuple):
    """The gradient of a table of which a batch touches only some rows. Ids may repeat."""

    ids: Array  # (N,)
    values: Array  # (N, E)

    def merged(self) -> "Rows":
        """The same gradient with every id once, in order. Negative ids are left out."""
        used, size = np.flatnonzero(self.ids >= 0), np.int64(len(self.ids))
        ids, order = np.divmod(np.sort(self.ids[used] * size + used), size)
        ids, starts, counts = np.unique(ids, return_index=True, return_counts=True)
        total = self.values.take(order[starts], axis=0)
        # np.add.at would do, but is several times slower. Ids that repeat about equally often
        # are summed in one product instead, each padded to the group's longest.
        fewest, most = 1, counts.max(initial=0)
        while fewest < most:
            group = np.flatnonzero((counts > fewest) & (counts <= 4 * fewest))
            repeat = np.arange(min(4 * fewest, most))
            real = repeat < counts[group, None]
            values = self.values.take(order[(starts[group, None] + repeat) * real], axis=0)
            total[group] = (real.astype(values.dtype)[:, None] @ values)[:, 0]
            fewest *= 4
        return Rows(ids, total)


Gradients = dict[str, Array | list[Rows]]
"""By parameter name. A table's gradient is the sum of a list of sparse parts."""


def flat(sequence: Array) -> Array:
    """(T, B, width) as (T·B, width), so that one large product serves all steps."""
    return sequence.reshape(-1, sequence.shape[-1])
