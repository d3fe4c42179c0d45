"""Commands that measure a model, or use a classifier."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import nextword
from nextword.cli.common import (
    Author,
    Column,
    Commands,
    Encoding,
    Force,
    Json,
    ModelPath,
    notice,
    open_model,
    show,
    show_line,
    text_of,
)
from nextword.config import NEIGHBOURS, TOP
from nextword.errors import OptionError

if TYPE_CHECKING:
    from nextword.models.model import Model

Files = Annotated[list[str], Argument(help="Files, folders, or - for standard input.")]
Good = Annotated[str | None, Option(help="With --pairs: the column of good sentences.")]
Bad = Annotated[str | None, Option(help="With --pairs: the column of bad sentences.")]


def eval_(
    file: Files,
    model: ModelPath = None,
    words: Annotated[bool, Option("--words", help="Print each token's surprisal, as TSV.")] = False,
    spaces: Annotated[
        bool, Option("--spaces", help="With --words: a row for each white-space word.")
    ] = False,
    pairs: Annotated[bool, Option("--pairs", help="Give the accuracy on minimal pairs.")] = False,
    good: Good = None,
    bad: Bad = None,
    group: Annotated[str | None, Option(help="With --pairs: the column to group by.")] = None,
    typing: Annotated[bool, Option("--typing", help="Also measure the keys saved.")] = False,
    reset: Annotated[
        bool | None,
        Option(
            "--reset/--no-reset", help="Empty the memory at each line. Default: only with --words."
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", help="Score before and after a change: hidden=0.", metavar="GATE=VALUE"),
    ] = None,
    layer: Annotated[int | None, Option(help="The layer that --set changes.")] = None,
    unit: Annotated[
        list[str] | None, Option(help="The units that --set changes: 7, or 7,12,30.", metavar="N")
    ] = None,
    label: Annotated[str | None, Option(help="The label column, if not as in training.")] = None,
    column: Column = None,
    author: Author = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Measure perplexity, each word's surprisal, or accuracy on minimal pairs.

    Example: nextword eval sentences.txt --words
    """
    from nextword.views import experiments, results, word_table

    options: dict[str, Any] = {"settings": settings or (), "layer": layer, "unit": _numbers(unit)}
    options |= {"encoding": encoding, "on_event": notice}
    if pairs:
        _refuse("cannot go with --pairs", words=words, spaces=spaces, typing=typing, label=label)
        _refuse("cannot go with --pairs", no_reset=reset is False, column=column, author=author)
        options |= {"good": good, "bad": bad, "group": group}
        show(
            nextword.evaluate_pairs(open_model(model), file, **options), experiments.pairs, as_json
        )
        return

    _refuse("needs --pairs", good=good, bad=bad, group=group)
    options |= {"column": column, "author": author, "reset": words if reset is None else reset}
    if words:
        _refuse("cannot go with --words", typing=typing, label=label)
        write = word_table.write_json if as_json else word_table.write_tsv
        write(nextword.surprisal(open_model(model), file, spaces=spaces, **options), sys.stdout)
    else:
        _refuse("needs --words", spaces=spaces)
        result = nextword.evaluate(open_model(model), file, typing=typing, label=label, **options)
        show(result, results.measurement, as_json)


def units(
    file: Files,
    model: ModelPath = None,
    pattern: Annotated[
        list[str] | None,
        Option(help="Look for what this regular expression matches. Repeatable.", metavar="REGEX"),
    ] = None,
    label: Annotated[
        str | None, Option(help="Look for a table's labels: one a row, or one a word.")
    ] = None,
    activation: Annotated[
        str | None, Option(help="What to look at: cell, hidden, forget, ... Default: the memory.")
    ] = None,
    save: Annotated[
        Path | None, Option(help="Write every activation to a .npy file.", readable=False)
    ] = None,
    force: Force = False,
    pairs: Annotated[
        bool, Option("--pairs", help="Rank by what a unit's ablation costs on minimal pairs.")
    ] = False,
    good: Good = None,
    bad: Bad = None,
    candidates: Annotated[
        int | None, Option(help="With --pairs: how many units to ablate. Default: all, if quick.")
    ] = None,
    layer: Annotated[int | None, Option(help="Search only this layer.")] = None,
    top: Annotated[int, Option(help="How many units to show.")] = TOP,
    column: Column = None,
    author: Author = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Find the units that track quotations, brackets, a pattern or your own labels.

    Example: nextword units novel.txt
    """
    from nextword.views.experiments import ablations, unit_search

    options: dict[str, Any] = {"layer": layer, "top": top, "encoding": encoding, "on_event": notice}
    if pairs:
        _refuse("cannot go with --pairs", pattern=pattern, label=label, activation=activation)
        _refuse("cannot go with --pairs", save=save, column=column, author=author)
        options |= {"good": good, "bad": bad, "candidates": candidates}
        show(nextword.ablate_units(open_model(model), file, **options), ablations, as_json)
        return

    _refuse("needs --pairs", good=good, bad=bad, candidates=candidates)
    options |= {"patterns": pattern or (), "label": label, "activation": activation}
    options |= {"save": save, "force": force, "column": column, "author": author}
    result = nextword.find_units(open_model(model), file, **options)
    if save:
        notice(f"Wrote {save} ({save.stat().st_size / 1e6:,.1f} MB).")
    show(result, unit_search, as_json)


def _refuse(reason: str, **options: object) -> None:
    """Name the first of `options` that was given."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise OptionError(f"--{name.replace('_', '-')} {reason}.")


def _numbers(lists: list[str] | None) -> list[int] | None:
    try:
        return [int(n) for each in lists for n in each.split(",")] if lists else None
    except ValueError:
        raise OptionError("--unit takes numbers, such as 7 or 7,12,30.") from None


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
        _classify_each_line(loaded, encoding, as_json)
    else:
        show(nextword.classify(loaded, text_of(text)), verdict, as_json)
        last_prompt.remember(loaded, text_of(text))


def _classify_each_line(model: "Model", encoding: str | None, as_json: bool) -> None:
    from nextword.cli.arriving_lines import numbered_batches
    from nextword.views.prediction import unknown_notice

    for batch in numbered_batches(encoding):
        verdicts = nextword.classify_many(model, (line for _, line in batch))
        for (number, _), result in zip(batch, verdicts, strict=True):
            show_line(result, [(result.label, result.probabilities[result.label])], as_json)
            if result.unknown:
                notice(f"Line {number}: {unknown_notice(result.unknown)}")
        sys.stdout.flush()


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


COMMANDS: Commands = [eval_, units, classify, words, info]
