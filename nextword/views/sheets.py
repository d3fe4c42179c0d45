"""Every value of an inspection as CSV, for a spreadsheet or a script."""

import csv
import io
from typing import Any

import numpy as np

from nextword import files
from nextword.analysis.explain.records import Inspection
from nextword.config import PathLike
from nextword.views.style import safe

_MARK = b"position,token,influence,layer,unit,"


def as_text(token: str) -> str:
    """A token that no spreadsheet will take for a formula."""
    return "'" * (len(token) > 1 and token[0] in "=+-@") + safe(token)


def save_csv(result: Inspection, path: PathLike, *, force: bool = False) -> None:
    """Write a row for each token, layer and unit."""
    extra = {} if result.gradients is None else {"gradient": result.gradients}
    layers = result.with_gradients()
    names = [*layers[0], *extra]
    lines = [_MARK.decode() + ",".join(names)]
    numbers = ",%d,%d" + ",%.7g" * len(names)
    for t, token in enumerate(result.tokens):
        start = io.StringIO()
        cells = [t + 1, as_text(token), f"{result.influence[t]:.7g}"]
        csv.writer(start, lineterminator="").writerow(cells)
        for n, layer in enumerate(layers, 1):
            units = np.arange(len(result.contributions)) + 1
            columns: list[Any] = [
                n,
                units,
                *(v[t] for v in layer.values()),
                *(v[t] for v in extra.values()),
            ]
            rows = np.column_stack(np.broadcast_arrays(*columns)).tolist()
            lines += [start.getvalue() + numbers % tuple(row) for row in rows]
    files.write_output(path, "\n".join([*lines, ""]).encode(), _MARK, force=force)
