"""What training reports: events as it goes, and a record at the end."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nextword.models.model import Model
from nextword.record import Record


@dataclass(frozen=True)
class Progress:
    done: float  # from 0 to 1
    seconds_left: float
    tokens_per_second: float
    loss: float  # of training, in nats


Event = Progress | str
"""A string is a notice, such as what was read."""


@dataclass(frozen=True, eq=False)
class Training(Record):
    model: Model
    path: Path | None
    backup: Path | None  # where the model that was at `path` is now
    figures: dict[str, Any]
    curve: list[tuple[float, float]] = field(repr=False)  # passes, and held-out loss in nats

    def to_dict(self) -> dict[str, Any]:
        sizes = {"vocabulary": len(self.model.vocabulary), "parameters": self.model.size}
        return {"model": self.path and str(self.path), **sizes, **self.figures}
