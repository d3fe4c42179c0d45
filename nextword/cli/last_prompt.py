"""The last text given to `predict` for each model, so that a bare `inspect` can take it up."""

import json
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from nextword import files
from nextword.errors import OutputError

_MODELS_KEPT = 20


def _file() -> Path:
    return user_state_path("nextword") / "last-prompts.json"


def _all() -> dict[str, str]:
    with suppress(OSError, ValueError, AttributeError):
        return {k: v for k, v in json.loads(_file().read_bytes()).items() if isinstance(v, str)}
    return {}


def recall(model: Path) -> str | None:
    return _all().get(str(model.resolve()))


def remember(model: Path, text: str) -> None:
    prompts, name = _all(), str(model.resolve())
    prompts.pop(name, None)
    kept = dict([*prompts.items(), (name, text)][-_MODELS_KEPT:])
    with suppress(OSError, OutputError):  # a prediction is worth having without it
        _file().parent.mkdir(0o700, parents=True, exist_ok=True)
        files.write(_file(), json.dumps(kept).encode())
