"""The last text given to `predict` for each model, so that a bare `inspect` can take it up."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from nextword import files
from nextword.errors import OutputError
from nextword.models.model import Model
from nextword.text.tokenizer import WordTokenizer

_MODELS_KEPT = 20
_HIDDEN = "▒"  # in place of a private token, which is nearly always an unknown word too


def remembered(model: Model) -> str | None:
    with suppress(OSError):
        return _all().get(_identity(model))
    return None


def remember(model: Model, text: str) -> None:
    plain = WordTokenizer()

    def is_secret(token: str) -> bool:
        if not plain.is_private(token):
            return False
        return token not in model.vocabulary.forms(int(model.vocabulary.look_up([token])[0]))

    if any(map(is_secret, plain.split(text))):
        text = plain.finder.sub(lambda t: _HIDDEN if is_secret(t[0]) else t[0], plain.tidy(text))
    with suppress(OSError, OutputError):  # a prediction is worth having without it
        prompts, name = _all(), _identity(model)
        prompts.pop(name, None)
        _write(dict([*prompts.items(), (name, text)][-_MODELS_KEPT:]))


def forget(is_unwanted: Callable[[str], bool]) -> None:
    """Drop every prompt that has an unwanted word."""
    if _file().exists():
        prompts, split = _all(), WordTokenizer().split
        _write({k: text for k, text in prompts.items() if not any(map(is_unwanted, split(text)))})


def _identity(model: Model) -> str:
    """Another model at the same path is another file, with another number or time."""
    status = (model.path or Path()).stat()
    return f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}"


def _file() -> Path:
    return user_state_path("nextword") / "last-prompts.json"


def _all() -> dict[str, str]:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        stored = json.loads(_file().read_bytes())["prompts"]
        return {name: text for name, text in stored.items() if isinstance(text, str)}
    return {}


def _write(prompts: dict[str, str]) -> None:
    _file().parent.mkdir(0o700, parents=True, exist_ok=True)
    files.write(_file(), json.dumps({"prompts": prompts}).encode())
