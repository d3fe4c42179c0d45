"""The one loop over time, forward and backward, for any cell."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nextword.network.arrays import Array, Parameters, flat
from nextword.network.cell import Cell, Edit, Values, leave_alone
from nextword.network.fast.products import input_products, repeated_product

# The weights' gradient is summed this many steps at a time, if a state has few enough values for
# those steps to stay in the cache.
_SPAN, _CACHED = 8, 6144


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
    times_recurrent = repeated_product(weights["recurrent"], batch, length)

    steps = [state]
    for t, from_input in enumerate(input_products(inputs, weights["input"], weights["bias"])):
        from_hidden = times_recurrent(state["hidden"])
        if cell.products_apart:
            from_hidden += weights["recurrent_bias"][:, None]
        edit = edit_at(t) if edit_at else leave_alone
        state = cell.step(from_input, from_hidden, state, edit)
        steps.append(state)
    return LayerTrace(weights, inputs, steps, np.array([values["hidden"] for values in steps]))


def backward(cell: Cell, trace: LayerTrace, d_outputs: Array) -> tuple[Array, Parameters]:
    """Backpropagation through time: from `d_outputs` (T, B, H) to the inputs and the weights.

    It stops at the state that the trace began with, which is what "truncated" means.
    """
    length, batch, units = d_outputs.shape
    weights, steps = trace.weights, trace.steps
    back_through_recurrent = repeated_product(weights["recurrent"].mT, batch, length)
    back_through_input = repeated_product(weights["input"].mT, batch, length)
    ones = np.ones((length, batch, 1), np.float32)
    read = np.concatenate([trace.hidden[:-1], trace.inputs, ones], axis=-1)  # [h, x, 1]

    d = {name: np.zeros_like(d_outputs[0]) for name in cell.state}
    d_inputs = np.empty(trace.inputs.shape, d_outputs.dtype)
    span = _SPAN if batch * units <= _CACHED else length
    # The gradients of the two products (one array, if the cell just adds them), for a few steps.
    d_products = np.empty(
        (1 + cell.products_apart, len(cell.gates), span, batch, units), d_outputs.dtype
    )
    d_by_row = d_products.reshape(*d_products.shape[:2], -1, units)
    d_stacked = np.zeros((*d_products.shape[:2], read.shape[-1], units), d_outputs.dtype)
    for t in reversed(range(length)):
        d["hidden"] += d_outputs[t]
        d_from_input, d_from_hidden = d_products[0, :, t % span], d_products[-1, :, t % span]
        d = cell.step_back(steps[t + 1], steps[t], d, d_from_input, d_from_hidden)
        np.add.reduce(back_through_input(d_from_input), out=d_inputs[t])
        d_hidden = np.add.reduce(back_through_recurrent(d_from_hidden))
        d["hidden"] = d["hidden"] + d_hidden if "hidden" in d else d_hidden

        # Every step used the same weights, so their gradient is a sum over steps.
        if t % span == 0:
            recent = flat(read[t : t + span])
            d_stacked += recent.T @ d_by_row[:, :, : len(recent)]

    d_weights = {
        "input": d_stacked[0, :, units:-1],
        "bias": d_stacked[0, :, -1],
        "recurrent": d_stacked[-1, :, :units],
    }
    if cell.products_apart:
        d_weights["recurrent_bias"] = d_stacked[1, :, -1]
    return d_inputs, d_weights
