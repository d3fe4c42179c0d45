"""Commands that take a model to other tools and back."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import nextword
from nextword.cli.common import DEFAULT_MODEL, Force, Json, ModelPath, notice, print_json
from nextword.config import ExportFormat


def export(
    path: Annotated[Path, Argument(help="A folder for torch; otherwise a file.", readable=False)],
    kind: Annotated[
        ExportFormat | None, Option("--format", help="Default: by the name's ending, else torch.")
    ] = None,
    model: ModelPath = DEFAULT_MODEL,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write the model for PyTorch or ONNX, or its word vectors for word2vec's tools.

    Example: nextword export exported --format torch
    """
    nextword.export(nextword.load(model), path, kind, force=force)
    notice(f"Wrote {path}.")
    if as_json:
        print_json({"path": str(path)})


def import_(
    path: Annotated[
        Path, Argument(help="An exported folder, or a safetensors state dict.", readable=False)
    ],
    words: Annotated[
        Path | None,
        Option("--words", "--vocab", help="The state dict's words, one a line.", readable=False),
    ] = None,
    model: ModelPath = DEFAULT_MODEL,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Make a nextword model from PyTorch weights.

    Example: nextword import weights.safetensors --words words.txt
    """
    imported = nextword.import_torch(path, words)
    backup = nextword.save(imported, model, force=force)
    notice(f"Saved {model}." + (f" The model that was there is now {backup}." if backup else ""))
    if as_json:
        print_json({"model": str(model), **nextword.describe(imported).to_dict()})
