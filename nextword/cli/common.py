"""The options and the ways of printing that commands share."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Option

from nextword.config import ENGLISH, MODEL_FILE, PERSONAL

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

    from nextword.models.model import Model
    from nextword.record import Record

Result = TypeVar("Result", bound="Record")

Commands = list[Callable[..., None]]
ModelPath = Annotated[
    str | None,
    Option(
        "--model",
        "-m",
        envvar="NEXTWORD_MODEL",
        help=f"A model file, {ENGLISH} or {PERSONAL}. Default: {MODEL_FILE}, else one of those.",
    ),
]
Destination = Annotated[
    str | None, Option("--model", "-m", help=f"Where to save the model. Default: {MODEL_FILE}.")
]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else.")]
Force = Annotated[bool, Option("--force", help="Replace a file that nextword did not write.")]
Encoding = Annotated[str | None, Option(help="The text's encoding, if it is detected wrongly.")]
Column = Annotated[str | None, Option(help="The text column of a table: a name, or a number.")]
Author = Annotated[
    str | None, Option(help="Keep only this person's messages or mail: a name, an address, or all.")
]


def model_name(named: str | None) -> str:
    """The model that was named, or else the default. Only the one in this folder goes unsaid."""
    from nextword.models.places import default_model

    name = default_model() if named is None else named
    if named is None and name != MODEL_FILE:
        notice(f"Using the model {name}.")
    return name


def destination(named: str | None) -> str:
    """Where a new model goes. The environment alone never makes it replace the personal one."""
    if named is not None:
        return named
    usual = os.environ.get("NEXTWORD_MODEL") or MODEL_FILE
    return MODEL_FILE if usual in (ENGLISH, PERSONAL) else usual


def open_model(named: str | None) -> "Model":
    from nextword.models.store import load

    return load(model_name(named))


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def notice(message: str) -> None:
    from nextword.views.style import safe

    print(safe(message), file=sys.stderr)


def print_json(value: dict[str, Any]) -> None:
    print(json.dumps(value))


def show(result: Result, view: Callable[[Result], "RenderableType"], as_json: bool) -> None:
    if as_json:
        print_json(result.to_dict())
    else:
        console().print(view(result))


def show_line(result: "Record", choices: Iterable[tuple[str, float | None]], as_json: bool) -> None:
    """A result in one line, for commands that answer each line of their input."""
    from nextword.views.prediction import in_one_line

    print(json.dumps(result.to_dict()) if as_json else in_one_line(choices))


def text_of(words: list[str] | None) -> str:
    """The text that the arguments spell, quoted or not; for `-`, all of standard input."""
    if words != ["-"]:
        return " ".join(words or [])
    return "\n".join(input_lines(None)).rstrip("\n")


def input_lines(encoding: str | None) -> list[str]:
    from nextword.readers.sources import read_text, split_lines

    return split_lines(read_text("-", encoding))
