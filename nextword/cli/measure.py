"""Commands that measure a model, or use a classifier."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import nextword
from nextword.cli.common import (
    Column,
    Commands,
    Encoding,
    Json,
    ModelPath,
    input_lines,
    notice,
    open_model,
    print_json,
    show,
    show_each,
    text_of,
)
from nextword.config import NEIGHBOURS
from nextword.errors import OptionError

if TYPE_CHECKING:
    pass


def eval_(
    file: Annotated[list[str], Argument(help="Files, folders, or - for standard input.")],
    model: ModelPath = None,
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
    loaded = open_model(model)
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
        sheets.write_surprisals(nextword.surprisal(loaded, file, **reading), sys.stdout)


def classify(
    text: Annotated[list[str], Argument(help="A text, or - for one a line.")],
    model: ModelPath = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Give a classifier's verdict.

    Example: nextword classify "The soup was cold"
    """
    from nextword.cli import last_prompt
    from nextword.views.results import verdict

    loaded = open_model(model)
    if text == ["-"]:
        verdicts = nextword.classify_many(loaded, input_lines(encoding))
        show_each(verdicts, lambda each: [(each.label, each.probabilities[each.label])], as_json)
    else:
        show(nextword.classify(loaded, text_of(text)), verdict, as_json)
        last_prompt.remember(loaded, text_of(text))


def words(
    word: Annotated[list[str], Argument(help="Words that the model knows.")],
    model: ModelPath = None,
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
        nextword.word_vectors(open_model(model), asked, axes=named, top=top),
        word_vectors,
        as_json,
    )


def info(
    path: Annotated[str | None, Argument(help="The same as --model.")] = None,
    model: ModelPath = None,
    as_json: Json = False,
) -> None:
    """Describe a model.

    Example: nextword info
    """
    from nextword.views.results import description

    show(nextword.describe(open_model(path or model)), description, as_json)


COMMANDS: Commands = [eval_, classify, words, info]
