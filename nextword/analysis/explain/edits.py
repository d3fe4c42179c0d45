"""Settings such as `forget=0@5`, as edits to the one forward pass."""

import math
import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from nextword.errors import OptionError
from nextword.network.arrays import Array
from nextword.network.cell import Cell
from nextword.network.encoder import Edits

_SETTING = re.compile(r"(\w+)=([^@]+)(?:@(\d{1,9})(?:(-|\.\.|:)(\d{0,9}))?)?")


class Setting(NamedTuple):
    gate: str
    value: float
    positions: range


def parse_edits(
    texts: Sequence[str], cell: Cell, length: int, layer: int | None, unit: int | None
) -> Edits | None:
    """The edits that `texts` ask for, in one layer or all, and in one unit or all."""
    settings = [_parse(text, cell, length) for text in texts]
    units = slice(unit - 1, unit) if unit else slice(None)

    def edit(at_layer: int, position: int, /, **gates: Array) -> None:
        for gate, value, positions in settings:  # step 0 is the start mark, so steps are positions
            if gate in gates and position in positions and layer in (None, at_layer):
                gates[gate][:, units] = value

    return (lambda at_layer, position: partial(edit, at_layer, position)) if settings else None


def _parse(text: str, cell: Cell, length: int) -> Setting:
    match = _SETTING.fullmatch(text.replace(" ", "").lower())
    if not match:
        raise OptionError(
            f"--set {text} is not GATE=VALUE@POSITION. Try forget=0@5, forget=0@5-7 or forget=0@5-."
        )
    gate, number, start, dash, stop = match.groups()
    if gate not in cell.gates:
        raise OptionError(f"--set {text}: this model's gates are {', '.join(cell.gates)}.")
    try:
        value = float(number)
    except ValueError:
        value = math.nan
    lowest = 0 if gate in cell.sigmoids else -1
    if not lowest <= value <= 1:
        raise OptionError(f"--set {text}: the value of {gate} must be from {lowest} to 1.")
    first = int(start or 1)
    last = int(stop or length) if dash or not start else first
    if not 1 <= first <= last <= length:
        raise OptionError(f"--set {text}: positions run from 1 to {length} in this text.")
    return Setting(gate, value, range(first, last + 1))
