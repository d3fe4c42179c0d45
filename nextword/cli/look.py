"""Commands that show a network at work."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import nextword
from nextword.cli.common import (
    Commands,
    Force,
    Json,
    ModelPath,
    notice,
    open_model,
    show,
    text_of,
)
from nextword.config import check_choice
from nextword.errors import OptionError

if TYPE_CHECKING:
    from nextword.models.model import Model


def inspect(
    text: Annotated[
        list[str] | None, Argument(help="Default: the last text given to predict.")
    ] = None,
    model: ModelPath = None,
    word: Annotated[str | None, Option(help="Explain this word, not the top suggestion.")] = None,
    layer: Annotated[int | None, Option(help="The layer to show. Default: the last.")] = None,
    unit: Annotated[
        list[int] | None, Option(help="Follow this unit along the text. Repeatable.")
    ] = None,
    step: Annotated[int | None, Option(help="Work out the equations at this token.")] = None,
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            help="What if: forget=0@5, or @5-7, or @5-; cell=6,8,9@2. Repeatable.",
            metavar="GATE=VALUE@POSITION",
        ),
    ] = None,
    backward: Annotated[
        bool, Option("--backward", help="One step of learning: the loss and its gradient.")
    ] = False,
    gradients: Annotated[bool, Option("--gradients", help="The gradient at each token.")] = False,
    heatmap: Annotated[
        str | None, Option(help="Map all units of forget, cell, ...", metavar="GATE")
    ] = None,
    html: Annotated[
        Path | None, Option(help="Write a page to keep or share.", readable=False)
    ] = None,
    csv: Annotated[Path | None, Option(help="Write every value.", readable=False)] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Show the gates word by word, and why the model predicts what it does.

    Example: nextword inspect "I stay in India and I speak" --set forget=0@5
    """
    from nextword.views.inspection import inspection

    loaded = open_model(model)
    result = nextword.inspect(
        loaded,
        _default_text(loaded) if not text else text_of(text),
        word=word,
        layer=layer,
        unit=unit,
        step=step,
        settings=settings or (),
        gradients=gradients,
        backward=backward,
    )
    if heatmap is not None:
        check_choice("heatmap", heatmap, result.cell.fields)
    if html:
        nextword.save_html(result, html, force=force)
        notice(f"Wrote {html}.")
    if csv:
        nextword.save_csv(result, csv, force=force)
        notice(f"Wrote {csv}.")
    show(result, lambda each: inspection(each, heatmap), as_json)


def _default_text(model: "Model") -> str:
    from nextword.analysis.explain import own_sentence
    from nextword.cli import last_prompt
    from nextword.models.model import Classifier

    if (text := last_prompt.recall(model)) and model.read(text)[0]:
        notice("Inspecting the last text that this model was given.")
        return text
    if isinstance(model, Classifier):
        raise OptionError('Give the classifier a text: nextword inspect "The soup was cold".')
    notice("Inspecting a sentence that the model wrote itself.")
    return own_sentence(model)


COMMANDS: Commands = [inspect]
