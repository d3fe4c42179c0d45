"""The plain RNN cell. It has no gates, so every step rewrites the whole memory.

h = tanh(W·[h, x] + b)
"""

import numpy as np

from nextword.network.arrays import Array
from nextword.network.cell import Cell, Edit, Values, Watch


def step(from_input: Array, from_hidden: Array, previous: Values, edit: Edit) -> Values:
    h = np.tanh(from_input[0] + from_hidden[0])
    edit(hidden=h)
    return {"hidden": h}


def step_back(
    now: Values, previous: Values, d: Values, d_z: Array, _d_z_again: Array, watch: Watch
) -> Values:
    watch(hidden=d["hidden"])
    d_z[0] = d["hidden"] * (1 - now["hidden"] ** 2)
    return {}  # the only way back is through the weights: this is why gradients vanish


RNN = Cell(
    gates=("hidden",),
    state=("hidden",),
    fields=("hidden",),
    step=step,
    step_back=step_back,
    shares=lambda now: (np.zeros_like(now["hidden"]), now["hidden"]),
    equations={"hidden": "h = tanh(W·[h, x] + b)"},
)
