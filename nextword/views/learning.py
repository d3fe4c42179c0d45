"""One step of learning in numbers: the loss, its gradient on the way back, and one update."""

from rich.console import Group, RenderableType

from nextword.analysis.explain.records import STEP_UNITS, Backward, Inspection, StepBack
from nextword.network.arrays import Array
from nextword.network.gru import GRU
from nextword.network.lstm import LSTM
from nextword.network.rnn import RNN
from nextword.views.style import BOLD, DIM, Cell, Grid, fit, line
from nextword.views.worked import listed

# In the order of the backward pass. d_x is the gradient of the loss with respect to x.
_D_HIDDEN = "d_h, from above and from the next step"
_EQUATIONS = {
    LSTM.gates: {
        "hidden": _D_HIDDEN,
        "output": "d_o = d_h * tanh(c)",
        "cell": "d_c = that + d_h * o * (1 - tanh(c)^2)",
        "forget": "d_f = d_c * last c",
        "input": "d_i = d_c * g",
        "candidate": "d_g = d_c * i",
    },
    GRU.gates: {
        "hidden": _D_HIDDEN,
        "update": "d_z = d_h * (last h - n)",
        "candidate": "d_n = d_h * (1 - z)",
        "reset": "d_r = n's d_sum * (U_n·h + b_hn)",
    },
    RNN.gates: {"hidden": _D_HIDDEN},
}
_LESSONS = {
    LSTM.gates: "Each step hands d_cell back times its forget gate: near 1, little is lost.",
    GRU.gates: "Each step hands d_hidden back times its update gate, and through the weights.",
    RNN.gates: "d_hidden can go back only through the weights and the slope of tanh.",
}


def figure(value: float) -> str:
    """A gradient, which may be very small."""
    return f"{value:.1e}" if 0 < abs(value) < 0.001 else f"{value:z.4f}"


def learning(result: Inspection, backward: Backward) -> RenderableType:
    read = "h" if result.readout and result.readout.projection is None else "y"
    parts: list[RenderableType] = [
        line(f'loss = -ln p("{result.word}") = {figure(backward.loss)} nats', BOLD),
        line(
            "d_x is the gradient: how much the loss rises as x does. A logit's is p - onehot, "
            "where onehot is 1 for the right answer and 0 for all others.",
            DIM,
        ),
        line(f"d_{read} = the sum of (p - onehot) * v = {listed(backward.d_features, 5)}"),
    ]
    for unit in [life.unit for life in result.followed] or result.units[:1]:
        parts += ["", _along(result, backward, unit)]
    if backward.step and result.step:
        units = result.step.units[:STEP_UNITS]
        parts += ["", _step(result, backward, backward.step, result.step.position, units)]
        parts += ["", _update(result, backward, backward.step)]
    return Group(*parts)


def _along(result: Inspection, backward: Backward, unit: int) -> RenderableType:
    d, values = backward.layers[result.layer - 1], result.layers[result.layer - 1]
    columns = {f"d_{name}": d[name] for name in _EQUATIONS[result.cell.gates]}
    keeps = [name for name in ("forget", "update") if name in values]
    rows: list[list[Cell]] = [["", "", *columns, *keeps]]
    for t in reversed(range(len(result.tokens))):
        gradients = [figure(each[t, unit - 1]) for each in columns.values()]
        gate = [(f"{values[name][t, unit - 1]:.2f}", DIM) for name in keeps]
        rows.append([(str(t + 1), DIM), fit(result.tokens[t], 10), *gradients, *gate])
    return Group(
        line(f"Back along the text, in unit {unit} of layer {result.layer}", BOLD),
        Grid("><>", rows),
        line(_LESSONS[result.cell.gates], DIM),
    )


def _step(
    result: Inspection, backward: Backward, step: StepBack, position: int, units: list[int]
) -> RenderableType:
    cell, d = result.cell, backward.layers[result.layer - 1]

    def row(label: str, values: Array) -> list[Cell]:
        return [label, *(figure(values[unit - 1]) for unit in units)]

    rows: list[list[Cell]] = [["unit", *map(str, units)]]
    for name, equation in _EQUATIONS[cell.gates].items():
        if name == "cell":
            rows.append(row("d_c * f of the next step", step.from_next))
        rows.append(row(equation, d[name][position - 1]))
        if name in step.d_sums:
            x = cell.equations[name][0]
            slope = f"{x} * (1 - {x})" if name in cell.sigmoids else f"(1 - {x}^2)"
            rows.append(row(f"    d_sum = d_{x} * {slope}", step.d_sums[name]))
    if "cell" in cell.fields:
        rows.append(row("d_c * f, handed to the step before", step.to_previous))
    token = fit(result.tokens[position - 1], 30)
    parts: list[RenderableType] = [
        line(f'Step {position} backward: "{token}"', BOLD),
        Grid("<>", rows),
    ]
    if result.edits:
        parts.append(line("A value that --set holds passes no gradient on.", DIM))
    return Group(*parts)


def _update(result: Inspection, backward: Backward, step: StepBack) -> RenderableType:
    update = step.update
    x = f"x{update.source}"
    rows: list[list[Cell]] = [["", "", x, "d_sum", f"{x} * d_sum"]]
    for t, token in enumerate(["(start)", *result.tokens]):
        numbers = update.inputs[t], update.d_sums[t], update.inputs[t] * update.d_sums[t]
        rows.append([(str(t), DIM), fit(token, 12), *map(figure, numbers)])
    rows.append(["", ("d_w", BOLD), "", "", (figure(update.gradient), BOLD)])
    matrix = "W" if result.cell is RNN else f"W_{result.cell.equations[update.gate][0]}"
    return Group(
        line(f"One weight w of {matrix}: from {x} to {update.gate}, unit {update.unit}", BOLD),
        line("Every step used it, so its gradient d_w is a sum over all steps.", DIM),
        Grid("><>", rows),
        line(
            f"new w = w - rate * d_w = {update.before:z.4f} - {update.rate} * "
            f"{figure(update.gradient)} = {update.after:z.4f}"
        ),
        line(f"With it, the loss goes from {backward.loss:.6f} to {update.loss_after:.6f}."),
        line(
            "This is plain gradient descent, and your model is not changed. `train` finds its "
            "gradients in the same way, but averages them over a batch and rescales them.",
            DIM,
        ),
    )
