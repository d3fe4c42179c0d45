"""The one loop over time, forward and backward, for any cell."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nextword.network.arrays import Array, Parameters
from nextword.network.cell import Cell, Edit, Values, Watch, leave_alone
from nextword.network.fast.products import input_products, repeated_product, weight_gradients


@dataclass(frozen=True)
class LayerTrace:
    """All that a layer computed. Backpropagation, prediction and `inspect` read this."""

    weights: Parameters
    inputs: Array  # (T, B, width)
    steps: list[Values]  # the state that it began with, then a record a step
    hidden: Array  # (T + 1, B, H), the same hidden states in one array

    def over_time(self, name: str) -> Array:
        """One activation at every step: (T, B, H)."""
        return np.stack([values[name] for values in self.steps[1:]])


def forward(
    cell: Cell,
    weights: Parameters,
    inputs: Array,
    state: Values,
    edit_at: Callable[[int], Edit] | None = None,
) -> LayerTrace:
    """Read `inputs` (T, B, width) step by step, beginning with `state`."""
    length, batch, _ = inputs.shape
    times_recurrent = repeated_product(weights["recurrent"], batch, length)  # h → h @ U
    from_inputs = input_products(inputs, weights["input"], weights["bias"])  # x @ W + b for each x

    steps = [state]
    for t, from_input in enumerate(from_inputs):
        from_hidden = times_recurrent(state["hidden"])
        if cell.products_apart:
            from_hidden += weights["recurrent_bias"][:, None]
        edit = edit_at(t) if edit_at else leave_alone
        state = cell.step(from_input, from_hidden, state, edit)
        steps.append(state)
    return LayerTrace(weights, inputs, steps, np.array([values["hidden"] for values in steps]))


def backward(
    cell: Cell,
    trace: LayerTrace,
    d_outputs: Array,
    watch_at: Callable[[int], Watch] | None = None,
) -> tuple[Array, Parameters]:
    """Backpropagation through time: from `d_outputs` (T, B, H) to the inputs and the weights.

    It walks the trace from the last step to the first. It stops at the state that the trace began
    with, which is what "truncated" means.
    """
    length, batch, units = d_outputs.shape
    weights, steps = trace.weights, trace.steps
    times_recurrent = repeated_product(weights["recurrent"].mT, batch, length)  # d → d @ Uᵀ
    # The gradients of the two products W·x and U·h. A cell that just adds them has one for both.
    d_from_input = np.empty((len(cell.gates), length, batch, units), d_outputs.dtype)
    d_from_hidden = np.empty_like(d_from_input) if cell.products_apart else d_from_input

    d = {name: np.zeros_like(d_outputs[0]) for name in cell.state}  # no step follows the last
    for t in reversed(range(length)):
        # h had two uses, the next step and the layer above, so its gradient is the sum of two.
        d["hidden"] += d_outputs[t]

        # Back through the cell, to the previous state and to the two products.
        watch = watch_at(t) if watch_at else leave_alone
        now, previous = steps[t + 1], steps[t]
        d = cell.step_back(now, previous, d, d_from_input[:, t], d_from_hidden[:, t], watch)

        # Back through U·h to the previous h, summed over the gates.
        d_hidden = np.add.reduce(times_recurrent(d_from_hidden[:, t]))
        d["hidden"] = d["hidden"] + d_hidden if "hidden" in d else d_hidden

    # Every step used the same weights, so their gradient is a sum over all steps:
    # d_U = Σ h_previousᵀ @ d,   d_W = Σ xᵀ @ d,   d_b = Σ d
    d_u, d_w, d_b = weight_gradients(trace.hidden[:-1], trace.inputs, d_from_input)
    d_weights = {"input": d_w, "bias": d_b, "recurrent": d_u}
    if cell.products_apart:
        d_u, _, d_b = weight_gradients(trace.hidden[:-1], trace.inputs, d_from_hidden)
        d_weights |= {"recurrent": d_u, "recurrent_bias": d_b}

    # Back through W·x. No step reads an earlier x, so this too could wait for the end.
    d_inputs = np.add.reduce(d_from_input.reshape(len(d_w), -1, units) @ weights["input"].mT)
    return d_inputs.reshape(trace.inputs.shape), d_weights
