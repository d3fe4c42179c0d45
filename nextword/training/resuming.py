"""The options that a stopped run keeps, so that it goes on as it began."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from nextword.config import TrainOptions
from nextword.errors import OptionError

_SHAPING = ("epochs", "time", "seed", "cell", "hidden", "embedding", "layers", "batch", "window",
            "dropout", "pretokenized", "min_count", "max_words", "label", "column")  # fmt: skip


def remembered(options: TrainOptions) -> dict[str, Any]:
    """As JSON, in a form that does not give away the excluded words."""
    excluded = "\n".join(sorted(options.exclude)).encode(errors="replace")
    return {name: getattr(options, name) for name in _SHAPING} | {
        "exclude": hashlib.sha256(excluded).hexdigest()[:4] if options.exclude else None,
        "vectors": Path(options.vectors).name if options.vectors else None,
        "start_from": str(Path(options.start_from).resolve()) if options.start_from else None,
    }


def as_before(options: TrainOptions, before: dict[str, Any]) -> TrainOptions:
    """The stopped run's options. One may be left out, but not changed."""
    given = remembered(replace(options, start_from=None))
    for name, value in given.items():
        if value not in (before[name], getattr(TrainOptions, name), None):
            flag = f"--{name.replace('_', '-')}"
            raise OptionError(f"{flag} is not as in the stopped run. Resume with its options.")
    start_from = options.start_from or before["start_from"]
    return replace(options, start_from=start_from, **{name: before[name] for name in _SHAPING})
