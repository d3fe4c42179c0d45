"""The GRU cell, in PyTorch's form.

r = σ(W_r·[h, x] + b_r)                        reset gate: how much of h the candidate sees
z = σ(W_z·[h, x] + b_z)                        update gate: how much of the old h stays
n = tanh(W_n·x + b_n + r * (U_n·h + b_hn))     candidate
h = z * h + (1 − z) * n                        hidden state, the only memory
"""

import numpy as np

from nextword.network.arrays import Array
from nextword.network.cell import Cell, Edit, Values, Watch, sigmoid


def step(from_input: Array, from_hidden: Array, previous: Values, edit: Edit) -> Values:
    r, z = sigmoid(from_input[:2] + from_hidden[:2])
    edit(reset=r, update=z)
    n = np.tanh(from_input[2] + r * from_hidden[2])
    edit(candidate=n)
    h = z * previous["hidden"] + (1 - z) * n
    edit(hidden=h)
    return {"reset": r, "update": z, "candidate": n, "hidden": h, "from_hidden": from_hidden[2]}


def step_back(
    now: Values,
    previous: Values,
    d: Values,
    d_from_input: Array,
    d_from_hidden: Array,
    watch: Watch,
) -> Values:
    r, z, n, d_h = now["reset"], now["update"], now["candidate"], d["hidden"]
    watch(hidden=d_h)
    d_n, d_z = d_h * (1 - z), d_h * (previous["hidden"] - n)
    watch(update=d_z, candidate=d_n)
    d_inside_tanh = d_n * (1 - n * n)
    d_r = d_inside_tanh * now["from_hidden"]
    watch(reset=d_r)
    d_from_input[0] = d_from_hidden[0] = d_r * r * (1 - r)
    d_from_input[1] = d_from_hidden[1] = d_z * z * (1 - z)
    d_from_input[2], d_from_hidden[2] = d_inside_tanh, d_inside_tanh * r
    return {"hidden": d_h * z}


GRU = Cell(
    gates=("reset", "update", "candidate"),
    state=("hidden",),
    fields=("reset", "update", "candidate", "hidden"),
    step=step,
    step_back=step_back,
    shares=lambda now: (now["update"], (1 - now["update"]) * now["candidate"]),
    equations={
        "reset": "r = σ(W_r·[h, x] + b_r)",
        "update": "z = σ(W_z·[h, x] + b_z)",
        "candidate": "n = tanh(W_n·x + b_n + r * (U_n·h + b_hn))",
        "kept": "z * h",
        "written": "(1 - z) * n",
        "hidden": "h = z * h + (1 - z) * n",
    },
    products_apart=True,
)
