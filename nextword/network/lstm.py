"""The LSTM cell: one step forward, and the same step backward.

    f = σ(W_f·[h, x] + b_f)      forget gate: how much of the old memory stays
    i = σ(W_i·[h, x] + b_i)      input gate: how much of the candidate goes in
    g = tanh(W_g·[h, x] + b_g)   candidate memory
    o = σ(W_o·[h, x] + b_o)      output gate: how much of the memory is shown
    c = f * c + i * g            cell state, the long-term memory
    h = o * tanh(c)              hidden state, the short-term memory

The code splits W·[h, x] in two: `from_input` is the part that reads x, with the bias, and
`from_hidden` the part that reads h. `d_h` is the gradient of the loss with respect to h. The two
parts are simply added, into z, so they have one gradient, and `step_back` is handed it twice.
"""

import numpy as np

from nextword.network.arrays import Array
from nextword.network.cell import Cell, Edit, Values, Watch, sigmoid


def step(from_input: Array, from_hidden: Array, previous: Values, edit: Edit) -> Values:
    z = np.add(from_hidden, from_input, out=from_hidden)  # W·[h, x] + b for all four: (4, B, H)
    gates = sigmoid(z[:3])
    f, i, o = gates[0], gates[1], gates[2]
    g = np.tanh(z[3], out=z[3])
    edit(forget=f, input=i, candidate=g, output=o)

    c = f * previous["cell"]
    c += i * g
    edit(cell=c)
    tanh_c = np.tanh(c)
    h = o * tanh_c
    edit(hidden=h)

    return {"forget": f, "input": i, "candidate": g, "output": o, "cell": c, "hidden": h,
            "gates": gates, "tanh_cell": tanh_c}  # fmt: skip


def step_back(
    now: Values, previous: Values, d: Values, d_z: Array, _d_z_again: Array, watch: Watch
) -> Values:
    f, i, g, o = now["forget"], now["input"], now["candidate"], now["output"]
    gates, tanh_c, h = now["gates"], now["tanh_cell"], now["hidden"]
    d_gates = np.empty_like(gates)
    d_f, d_i, d_o = d_gates[0], d_gates[1], d_gates[2]

    # h = o * tanh(c), and o * tanh′(c) = o * (1 − tanh²(c)) = o − h * tanh(c)
    d_h, d_c = d["hidden"], d["cell"]
    watch(hidden=d_h)
    d_c += d_h * (o - h * tanh_c)
    np.multiply(d_h, tanh_c, out=d_o)
    watch(cell=d_c)

    # c = f * c_previous + i * g
    np.multiply(d_c, previous["cell"], out=d_f)
    np.multiply(d_c, g, out=d_i)
    d_g = d_c * i
    watch(forget=d_f, input=d_i, candidate=d_g, output=d_o)

    # Through the squashing functions: σ′ = σ * (1 − σ) and tanh′ = 1 − tanh²
    d_gates *= gates
    np.multiply(d_gates, 1 - gates, out=d_z[:3])
    np.multiply(d_g, 1 - g * g, out=d_z[3])

    # Only the forget gate stands between a memory and its past: this is why gradients last.
    return {"cell": d_c * f}


LSTM = Cell(
    gates=("forget", "input", "output", "candidate"),  # the three sigmoids side by side
    state=("hidden", "cell"),
    fields=("forget", "input", "candidate", "output", "cell", "hidden"),
    step=step,
    step_back=step_back,
    shares=lambda now: (now["forget"], now["input"] * now["candidate"]),
    equations={
        "forget": "f = σ(W_f·[h, x] + b_f)",
        "input": "i = σ(W_i·[h, x] + b_i)",
        "candidate": "g = tanh(W_g·[h, x] + b_g)",
        "output": "o = σ(W_o·[h, x] + b_o)",
        "kept": "f * c",
        "written": "i * g",
        "cell": "c = f * c + i * g",
        "hidden": "h = o * tanh(c)",
    },
)
