"""The one loop over time, forward and backward, for any cell."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nextword.network.arrays import Array, Parameters, flat
from nextword.network.cell import Cell, Edit, Values, leave_alone
from nextword.network.product import repeated_product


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
    # W·x + b does not depend on the past, so one product serves all steps.
    from_input = flat(inputs) @ weights["input"]
    from_input += weights["bias"][:, None]
    from_input = from_input.reshape(len(cell.gates), length, batch, -1)
    times_recurrent = repeated_product(weights["recurrent"], batch, length)

    steps = [state]
    for t in range(length):
        from_hidden = times_recurrent(state["hidden"])
        if cell.products_apart:
            from_hidden += weights["recurrent_bias"][:, None]
        edit = edit_at(t) if edit_at else leave_alone
        state = cell.step(from_input[:, t], from_hidden, state, edit)
        steps.append(state)
    return LayerTrace(weights, inputs, steps, np.array([values["hidden"] for values in steps]))


def backward(cell: Cell, trace: LayerTrace, d_outputs: Array) -> tuple[Array, Parameters]:
    """Backpropagation through time: from `d_outputs` (T, B, H) to the inputs and the weights.

    It stops at the state that the trace began with, which is what "truncated" means.
    """
    length, batch, units = d_outputs.shape
    weights, steps = trace.weights, trace.steps
    d_from_input: Array = np.empty((len(cell.gates), length, batch, units), d_outputs.dtype)
    d_from_hidden = np.empty_like(d_from_input) if cell.products_apart else d_from_input
    back_through_recurrent = repeated_product(weights["recurrent"].mT, batch, length)

    d = {name: np.zeros_like(d_outputs[0]) for name in cell.state}
    for t in reversed(range(length)):
        d["hidden"] += d_outputs[t]
        d = cell.step_back(steps[t + 1], steps[t], d, d_from_input[:, t], d_from_hidden[:, t])
        d_hidden = np.add.reduce(back_through_recurrent(d_from_hidden[:, t]))
        d["hidden"] = d["hidden"] + d_hidden if "hidden" in d else d_hidden

    # Every step used the same weights, so their gradient is a sum over steps: one product each.
    d_from_input = d_from_input.reshape(len(cell.gates), -1, units)
    d_from_hidden = d_from_hidden.reshape(d_from_input.shape)
    ones = np.ones(length * batch, d_outputs.dtype)
    d_weights = {
        "input": flat(trace.inputs).T @ d_from_input,
        "recurrent": flat(trace.hidden[:-1]).T @ d_from_hidden,
        "bias": ones @ d_from_input,
    }
    if cell.products_apart:
        d_weights["recurrent_bias"] = ones @ d_from_hidden
    d_inputs = np.add.reduce(d_from_input @ weights["input"].mT)
    return d_inputs.reshape(trace.inputs.shape), d_weights
