"""Closer views of an inspection: one unit, all units, and the gradient."""

import math
from collections.abc import Iterator

from rich.console import Group, RenderableType

from nextword.analysis.explain.records import Inspection, UnitLife
from nextword.network.arrays import Array
from nextword.views.style import DIM, Cell, Grid, bar, fit, line, number, shade

_BAND = 60  # units across a heat map


def starts(result: Inspection, width: int = 12) -> Iterator[list[Cell]]:
    """The position and the token, with which every row begins."""
    return ([(str(n), DIM), fit(token, width)] for n, token in enumerate(result.tokens, 1))


def unit(result: Inspection, life: UnitLife) -> RenderableType:
    layer = result.layers[result.layer - 1]
    columns = {name: values[:, life.unit - 1] for name, values in layer.items()}
    columns |= {"wrote": life.written, "survives": life.survives}
    rows: list[list[Cell]] = [["", "", *columns]]
    for t, start in enumerate(starts(result)):
        rows.append([*start, *(number(v[t], max(5, len(k))) for k, v in columns.items())])
    shares = [[gate, f"{low:.0%}", f"{high:.0%}"] for gate, (low, high) in life.saturation.items()]
    part = result.contributions[life.unit - 1]
    return Group(
        line(
            f'Unit {life.unit} (layer {result.layer}) gives "{result.word}" {part:+.2f} log odds',
            DIM,
        ),
        Grid("><>", rows),
        line("wrote: what the step added to the memory. survives: the share left at the end.", DIM),
        Grid("<>", [[], ["gate", "below 0.1", "above 0.9"], *shares] if shares else [], headers=2),
    )


def gradients(result: Inspection, sizes: Array) -> RenderableType:
    powers = [math.log10(max(size, 1e-300)) for size in sizes.tolist()]
    top = math.ceil(max(powers))
    bottom = max(min(math.floor(min(powers)), top - 3), top - 20)
    rows: list[list[Cell]] = [["", "", "size", f"1e{bottom:<42}1e{top}"]]
    for start, size, power in zip(starts(result), sizes, powers, strict=True):
        rows.append([*start, f"{size:.1e}", bar(max(0, power - bottom) / (top - bottom), 48)])
    return Group(
        line(f'The gradient of log p("{result.word}") at each token\'s vector (log scale)', DIM),
        Grid("><><", rows),
        line("Where it has vanished, this prediction can teach nothing about that token.", DIM),
    )


def heatmap(result: Inspection, name: str) -> RenderableType:
    values = result.layers[result.layer - 1][name]
    if name in result.cell.sigmoids:
        key, marks = "0 is below 0.1, 9 is above 0.9", "0123456789"
        levels = (values * 10).astype(int).clip(0, 9)
        styles = [shade((n + 0.5) / 10) for n in range(10)]
    else:
        key, marks = "= below -0.6, - below -0.2, . near 0, + above 0.2, # above 0.6", "=-.+#"
        levels = ((values + 1) * 2.5).astype(int).clip(0, 4)
        styles = [shade(middle) for middle in (-0.9, -0.4, 0, 0.4, 0.9)]

    parts: list[RenderableType] = [line(f"{name}, layer {result.layer}: {key}", DIM)]
    for first in range(0, values.shape[1], _BAND):
        band = levels[:, first : first + _BAND].tolist()
        ruler = "".join(f"{first + n + 1:<10}" for n in range(0, len(band[0]), 10)).rstrip()
        rows: list[list[Cell]] = [["", "unit", ruler]]
        for start, row in zip(starts(result), band, strict=True):
            rows.append([*start, [(marks[level], styles[level]) for level in row]])
        parts.append(Grid("><", rows))
    return Group(*parts)
