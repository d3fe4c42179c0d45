"""Check what a caller gives to a measurement, so that a slip is a `NextwordError`."""

import os
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from typing import Any

from nextword.analysis.explain.edits import GateSettings, parse_edits
from nextword.config import LIMITS, check_range
from nextword.errors import InputError, OptionError
from nextword.models.model import Model, check_model
from nextword.network.parameters import CELLS

Notify = Callable[[str], None]
Units = int | Sequence[int] | None


def quiet(notice: str) -> None:
    """The `on_event` that shows nothing."""


def check_call(model: object, sources: object, **texts: object) -> None:
    """`texts` are the options that must each be a string or None."""
    check_model(model)
    paths = sources if isinstance(sources, Sequence) else [sources]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise OptionError(f"{sources!r:.60} is neither a path nor a list of paths.")
    for name, value in texts.items():
        if not isinstance(value, str | None):
            raise OptionError(f"`{name}` must be a string, not {value!r:.60}.")


def check_whole(name: str, value: object, highest: float = float("inf")) -> int:
    """`value`, if it is a whole number from 1 to `highest`."""
    if not isinstance(value, Integral):
        raise OptionError(f"--{name} must be a whole number, not {value!r:.60}.")
    check_range(name, int(value), 1, highest)
    return int(value)


def chosen_layers(model: Model, layer: int | None) -> list[int]:
    count = model.architecture.layers
    return list(range(1, count + 1)) if layer is None else [check_whole("layer", layer, count)]


def strings(name: str, given: str | Sequence[str]) -> list[str]:
    """One string or several, as a list."""
    texts = _listed(given)
    if not all(isinstance(text, str) for text in texts):
        raise OptionError(f"`{name}` must be a string or a list of them, not {given!r:.60}.")
    return texts


def edits_of(
    model: Model, settings: str | Sequence[str], layer: int | None, unit: Units, reset: bool = True
) -> GateSettings | None:
    """The edits for `--set`. As in `inspect`, units are those of the last layer, unless it says."""
    shape, texts = model.architecture, strings("settings", settings)
    units = [check_whole("unit", each, shape.hidden) for each in _listed(unit)]
    if not texts and (units or layer is not None):
        raise OptionError("--layer and --unit say where --set acts. Add one: --set hidden=0.")
    if unit is not None and not units:
        raise OptionError("The list of units is empty. Name one, or leave it out to set all.")
    if not reset and any("@" in text for text in texts):
        raise OptionError("A position in --set counts from the start of each line. Add --reset.")
    if layer is not None or units:
        layer = chosen_layers(model, layer)[-1]
    edits = parse_edits(texts, CELLS[shape.cell], None, layer, units)
    if edits:
        edits.check(shape)
    return edits


def check_lengths(lines: Iterable[tuple[int, str]]) -> None:
    """Refuse, by its number, a line that is too long to be read as one prompt."""
    for number, text in lines:
        if len(text) > LIMITS.prompt_characters:
            raise InputError(
                f"The text on line {number} has {len(text):,} characters; the limit is "
                f"{LIMITS.prompt_characters:,}. Break it into shorter lines."
            )


def _listed(given: object) -> list[Any]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]
