"""Commands that look into a model, or measure it."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import nextword
from nextword.cli.common import (
    DEFAULT_MODEL,
    Column,
    Encoding,
    Force,
    Json,
    ModelPath,
    input_lines,
    notice,
    print_json,
    show,
    show_each,
    text_of,
)
from nextword.config import NEIGHBOURS, check_choice
from nextword.errors import OptionError

if TYPE_CHECKING:
    from nextword.models.model import Model


def inspect(
    text: Annotated[
        list[str] | None, Argument(help="Default: the last text given to predict.")
    ] = None,
    model: ModelPath = DEFAULT_MODEL,
    word: Annotated[str | None, Option(help="Explain this word, not the top suggestion.")] = None,
    layer: Annotated[int | None, Option(help="The layer to show. Default: the last.")] = None,
    unit: Annotated[int | None, Option(help="Follow one unit along the text.")] = None,
    step: Annotated[int | None, Option(help="Work out the equations at this token.")] = None,
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            help="What if: forget=0@5, or @5-7, or @5-. Repeatable.",
            metavar="GATE=VALUE@POSITION",
        ),
    ] = None,
    gradients: Annotated[bool, Option("--gradients", help="The gradient at each token.")] = False,
    heatmap: Annotated[
        str | None, Option(help="Map all units of forget, cell, ...", metavar="GATE")
    ] = None,
    html: Annotated[Path | None, Option(help="Write a page to explore.", readable=False)] = None,
    csv: Annotated[Path | None, Option(help="Write every value.", readable=False)] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Show the gates word by word, and why the model predicts what it does.

    Example: nextword inspect "I stay in India and I speak" --set forget=0@5
    """
    from nextword.views.inspection import inspection

    loaded = nextword.load(model)
    result = nextword.inspect(
        loaded,
        _default_text(loaded, model) if not text else text_of(text),
        word=word,
        layer=layer,
        unit=unit,
        step=step,
        settings=settings or (),
        gradients=gradients,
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


def _default_text(model: "Model", path: Path) -> str:
    from nextword.analysis.explain import own_sentence
    from nextword.cli import last_prompt

    if (text := last_prompt.recall(path)) and model.read(text)[0]:
        notice(f"Inspecting the last text given to {'classify' if model.labels else 'predict'}.")
        return text
    if model.labels:
        raise OptionError('Give the classifier a text: nextword inspect "The soup was cold".')
    notice("Inspecting a sentence that the model wrote itself.")
    return own_sentence(model)


def eval_(
    file: Annotated[list[str], Argument(help="Files, folders, or - for standard input.")],
    model: ModelPath = DEFAULT_MODEL,
    words: Annotated[bool, Option("--words", help="Print each token's surprisal, as TSV.")] = False,
    typing: Annotated[bool, Option("--typing", help="Also measure the keys saved.")] = False,
    reset: Annotated[
        bool | None,
        Option(
            "--reset/--no-reset", help="Empty the memory at each line. Default: only with --words."
        ),
    ] = None,
    label: Annotated[str | None, Option(help="The label column, if not as in training.")] = None,
    column: Column = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Measure perplexity and accuracy on a text.

    Example: nextword eval sentences.txt --words
    """
    from nextword.views import results, sheets

    if words and typing:
        raise OptionError("Give --words or --typing, not both.")
    loaded = nextword.load(model)
    reading: dict[str, Any] = {"column": column, "encoding": encoding, "on_event": notice}
    if reset is not None:
        reading["reset"] = reset
    if not words:
        result = nextword.evaluate(loaded, file, typing=typing, label=label, **reading)
        show(result, results.measurement, as_json)
    elif as_json:
        print_json(
            {"words": [row._asdict() for row in nextword.surprisal(loaded, file, **reading)]}
        )
    else:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")
        sheets.write_surprisals(nextword.surprisal(loaded, file, **reading), sys.stdout)


def classify(
    text: Annotated[list[str], Argument(help="A text, or - for one a line.")],
    model: ModelPath = DEFAULT_MODEL,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Give a classifier's verdict.

    Example: nextword classify "The soup was cold"
    """
    from nextword.cli import last_prompt
    from nextword.views.results import verdict

    loaded = nextword.load(model)
    if text == ["-"]:
        verdicts = nextword.classify_many(loaded, input_lines(encoding))
        show_each(verdicts, lambda each: [(each.label, each.probabilities[each.label])], as_json)
    else:
        show(nextword.classify(loaded, text_of(text)), verdict, as_json)
        last_prompt.remember(model, text_of(text))


def words(
    word: Annotated[list[str], Argument(help="Words that the model knows.")],
    model: ModelPath = DEFAULT_MODEL,
    axes: Annotated[str | None, Option(help="Words to compare with, between commas.")] = None,
    top: Annotated[int, Option(help="How many neighbours.")] = NEIGHBOURS,
    as_json: Json = False,
) -> None:
    """Show a word's vector and neighbours, or place words along named axes.

    Example: nextword words tasty greasy --axes good,bad,healthy
    """
    from nextword.views.results import word_vectors

    asked = text_of(word).split()
    if not asked:
        raise OptionError("Give at least one word.")
    named = (axes or "").replace(",", " ").split()
    show(
        nextword.word_vectors(nextword.load(model), asked, axes=named, top=top),
        word_vectors,
        as_json,
    )


def info(
    path: Annotated[Path | None, Argument(help="The same as --model.", readable=False)] = None,
    model: ModelPath = DEFAULT_MODEL,
    as_json: Json = False,
) -> None:
    """Describe a model.

    Example: nextword info
    """
    from nextword.views.results import description

    show(nextword.describe(nextword.load(path or model)), description, as_json)
