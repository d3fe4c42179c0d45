"""One step worked out: the cell's equations with a token's real numbers."""

from rich.console import Group, RenderableType

from nextword.analysis.explain.records import Inspection, WorkedStep
from nextword.network.arrays import Array
from nextword.views.style import BOLD, DIM, Cell, Grid, fit, line, number

_INPUT_VALUES = 7
_MOST_WEIGHT_COLUMNS, _MOST_WEIGHT_ROWS = 12, 12


def worked_step(result: Inspection, step: WorkedStep) -> RenderableType:
    cell, units, width = result.cell, len(step.previous["hidden"]), len(step.x)
    shown = [unit - 1 for unit in step.units[:6]]

    def row(label: str, values: Array, shaded: bool = True) -> list[Cell]:
        cells = [number(v) if shaded else (number(v)[0], DIM) for v in values[shown].tolist()]
        return [label if shaded else (label, DIM), *cells]

    rows: list[list[Cell]] = [["unit", *(str(unit + 1) for unit in shown)]]
    rows += [row(f"{name[0]}, from the last step", step.previous[name]) for name in cell.state]
    for name, equation in cell.equations.items():
        if name in step.sums:
            rows.append(row(f"    the sum for {name}", step.sums[name], shaded=False))
        rows.append(row(equation, step.values[name]))

    token = fit(result.tokens[step.position - 1], 30)
    x = " ".join(f"{value:z.3f}" for value in step.x[:_INPUT_VALUES]) + " ..." * (
        width > _INPUT_VALUES
    )
    parts: list[RenderableType] = [
        line(f'Step {step.position}, layer {result.layer}: reading "{token}"', BOLD),
        line(f"x = [{x}]"),
        line(
            f"h has {units} values and x has {width}, so [h, x] has {units + width}, "
            f"each W is {units + width} x {units}, and each b has {units}.",
            DIM,
        ),
        "",
    ]
    if units * len(cell.gates) <= _MOST_WEIGHT_COLUMNS and units + width <= _MOST_WEIGHT_ROWS:
        parts += [_weights(result, step), ""]
    parts.append(Grid("<>", rows))
    if len(shown) < units:
        parts.append(line(f"These are the {len(shown)} units that matter most, of {units}.", DIM))
    return Group(*parts)


def _weights(result: Inspection, step: WorkedStep) -> Grid:
    """Every weight, beside the value of [h, x] that it multiplies."""
    gates = [name for name in result.cell.equations if name in step.weights]
    hidden = step.previous["hidden"].tolist()
    blanks = [""] * (len(hidden) - 1)

    def cells(by_gate: list[Array]) -> list[Cell]:
        return [
            (number(value)[0], DIM if n % 2 else BOLD)
            for n, values in enumerate(by_gate)
            for value in values.tolist()
        ]

    names = [f"W_{result.cell.equations[gate][0]}" for gate in gates]
    rows: list[list[Cell]] = [["[h, x]", *(c for name in names for c in [name, *blanks])]]
    for n, value in enumerate([*hidden, *step.x.tolist()]):
        rows.append([f"{value:z.3f}", *cells([step.weights[gate][n] for gate in gates])])
    rows.append(["b", *cells([step.biases[gate] for gate in gates])])
    if "recalled" in step.biases:
        rows.append(["b_hn", *[""] * (2 * len(hidden)), *cells([step.biases["recalled"]])])
    return Grid(">", rows)
