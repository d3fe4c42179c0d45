"""Single units: which matter to a prediction, and what they remembered."""

import numpy as np

from nextword.network.arrays import Array
from nextword.network.cell import Cell
from nextword.network.layer import LayerTrace
from nextword.tasks.explain.records import Story, UnitLife
from nextword.tasks.suggest import largest

_LEADING = 8
_SMALLEST_PART = 0.05  # nats
_STANDS_OUT = 3  # times the mean unit's part


def _writes(cell: Cell, trace: LayerTrace) -> tuple[Array, Array]:
    """What each step wrote, and the share of it that is left at the end: each (1 + T, H).

    Unrolled, the last memory is exactly Σ written · survives.
    """
    kept, written = cell.shares({name: trace.over_time(name)[:, 0] for name in cell.fields})
    survives = np.ones_like(kept)
    survives[:-1] = np.cumprod(kept[:0:-1], axis=0)[::-1]
    return written, survives


def story(cell: Cell, trace: LayerTrace, parts: Array, influence: Array) -> Story | None:
    """A unit that stands out, and owes most of its last memory to one token that matters."""
    written, survives = _writes(cell, trace)
    last, stories = trace.steps[-1], []
    for unit in largest(parts, _LEADING):
        left = written[:, unit] * survives[:, unit] * np.sign(last[cell.memory][0, unit])
        t = int(left.argmax())
        stands_out = parts[unit] >= max(_SMALLEST_PART, _STANDS_OUT * np.abs(parts).mean())
        if stands_out and t and left[t] >= 0.5 * np.abs(left).sum() and influence[t - 1] > 0:
            read = float(last["output"][0, unit]) if "output" in last else None
            stories.append(
                Story(int(unit) + 1, t, float(written[t, unit]), float(survives[t, unit]), read)
            )
    return max(stories, key=lambda each: influence[each.position - 1], default=None)


def leading(parts: Array, told: Story | None, chosen: int | None) -> list[int]:
    """The units to show: the chosen one, the story's, then those that add most."""
    order = [chosen, told.unit if told else None, *(largest(parts, _LEADING) + 1).tolist()]
    return list(dict.fromkeys(unit for unit in order if unit))[:_LEADING]


def follow(cell: Cell, trace: LayerTrace, unit: int) -> UnitLife:
    written, survives = _writes(cell, trace)
    gates = {name: trace.over_time(name)[1:, 0, unit - 1] for name in cell.sigmoids}
    saturation = {k: (float(np.mean(v < 0.1)), float(np.mean(v > 0.9))) for k, v in gates.items()}
    return UnitLife(unit, written[1:, unit - 1], survives[1:, unit - 1], saturation)
