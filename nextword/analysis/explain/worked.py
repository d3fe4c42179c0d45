"""One step of a trace, laid out as the textbook writes it."""

import numpy as np

from nextword.analysis.explain.records import WorkedStep
from nextword.network.cell import Cell
from nextword.network.layer import LayerTrace


def work_out(cell: Cell, trace: LayerTrace, position: int, units: list[int]) -> WorkedStep:
    weights, x = trace.weights, trace.inputs[position, 0]
    previous = {name: trace.steps[position][name][0] for name in cell.state}
    now = {name: trace.steps[position + 1][name][0] for name in cell.fields}

    # The pass keeps no sum from before its σ or tanh, so they are formed again for the reader.
    from_input = x @ weights["input"] + weights["bias"]
    from_hidden = previous["hidden"] @ weights["recurrent"]
    biases = dict(zip(cell.gates, weights["bias"], strict=True))
    if cell.products_apart:
        from_hidden += weights["recurrent_bias"]
        from_hidden[-1] *= now["reset"]
        for gate, bias in zip(cell.gates, weights["recurrent_bias"], strict=True):
            biases |= {gate: biases[gate] + bias} if gate in cell.sigmoids else {"recalled": bias}

    keeps, written = cell.shares(now)
    values = now | {"kept": keeps * previous[cell.memory], "written": written}
    stacked = np.concatenate([weights["recurrent"], weights["input"]], axis=1)
    every_unit = len(units) == len(written)
    return WorkedStep(
        position=position,
        units=sorted(units) if every_unit else units,
        x=x,
        previous=previous,
        weights=dict(zip(cell.gates, stacked, strict=True)),
        biases=biases,
        sums=dict(zip(cell.gates, from_input + from_hidden, strict=True)),
        values={name: values[name] for name in cell.equations},
    )
