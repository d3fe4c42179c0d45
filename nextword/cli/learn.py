"""Commands that make a model."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import nextword
from nextword.cli.common import (
    Author,
    Column,
    Commands,
    Destination,
    Encoding,
    Force,
    Json,
    console,
    destination,
    notice,
    show,
    text_of,
)
from nextword.config import DEMO_MODEL_FILE, ENGLISH, PERSONAL, CellName

DEMO_PROMPT = "I stay in India and I speak"


def _option(panel: str, text: str, *names: str) -> Any:
    return Option(*names, help=text, rich_help_panel=panel)


_TIME, _SIZE, _TEXT, _START = "Time", "Size (chosen from the corpus)", "Text", "Starting point"
Updated = Annotated[str, Option("--model", "-m", help="The model to update.")]


def train(
    corpus: Annotated[list[str], Argument(help="Files, folders, or - for standard input.")],
    model: Destination = None,
    epochs: Annotated[int | None, _option(_TIME, "Passes over the text.")] = None,
    time: Annotated[float | None, _option(_TIME, "Seconds to train for, at most.")] = None,
    threads: Annotated[int | None, _option(_TIME, "Cores to use. Default: all.")] = None,
    seed: Annotated[int, Option(help="The same seed gives the same model.")] = 0,
    cell: Annotated[CellName | None, _option(_SIZE, "The kind of cell. Default: lstm.")] = None,
    hidden: Annotated[int | None, _option(_SIZE, "Units in a layer.")] = None,
    embedding: Annotated[int | None, _option(_SIZE, "Values in a word vector.")] = None,
    layers: Annotated[int | None, _option(_SIZE, "Recurrent layers.")] = None,
    batch: Annotated[int | None, _option(_SIZE, "Rows of text in a step.")] = None,
    window: Annotated[int | None, _option(_SIZE, "Tokens that gradients go back.")] = None,
    dropout: Annotated[float | None, _option(_SIZE, "The share of values dropped.")] = None,
    valid: Annotated[
        str | None, _option(_TEXT, "Validate on this file, and hold nothing out.")
    ] = None,
    label: Annotated[str | None, _option(_TEXT, "Train a classifier on this column.")] = None,
    column: Column = None,
    encoding: Encoding = None,
    author: Author = None,
    pretokenized: Annotated[
        bool, _option(_TEXT, "Split on white space; change nothing.", "--pretokenized")
    ] = False,
    min_count: Annotated[int, _option(_TEXT, "Leave out rarer words.")] = 1,
    max_words: Annotated[int | None, _option(_TEXT, "The vocabulary's cap.")] = None,
    exclude: Annotated[str | None, _option(_TEXT, "A file of words to leave out.")] = None,
    resume: Annotated[
        bool, _option(_START, "Go on with a run that was stopped.", "--resume")
    ] = False,
    start_from: Annotated[
        str | None, _option(_START, "Go on learning from this model.", "--from")
    ] = None,
    scratch: Annotated[
        bool, _option(_START, "Start from random weights, not from :english.", "--scratch")
    ] = False,
    vectors: Annotated[str | None, _option(_START, "A GloVe or word2vec file.")] = None,
    watch: Annotated[
        str | None, Option(help="Show how this text's prediction changes.", metavar="TEXT")
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Learn from text, and save a model.

    Example: nextword train book.txt --time 60
    """
    options = {k: v for k, v in locals().items() if k not in ("corpus", "watch", "as_json")}
    from nextword.readers.sources import read_text
    from nextword.views import training
    from nextword.views.watch import watching

    options["model"] = destination(model)
    options["exclude"] = read_text(exclude).splitlines() if exclude else ()
    with training.reporting(errors := console(stderr=True)) as report:
        on_event = report if watch is None else watching(watch, report, errors)
        result = nextword.train(corpus, on_event=on_event, **options)
    show(result, training.summary, as_json)


def learn(
    corpus: Annotated[list[str], Argument(help="Files, folders, or - for standard input.")],
    model: Updated = PERSONAL,
    author: Author = None,
    column: Column = None,
    encoding: Encoding = None,
    threads: Annotated[int | None, Option(help="Cores to use. Default: all.")] = None,
    seed: Annotated[int, Option(help="For the order of the text, and for dropout.")] = 0,
    resume: Annotated[bool, Option("--resume", help="Go on with a run that was stopped.")] = False,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Add your own writing to your personal model. What it has learned before is passed over.

    Example: nextword learn ~/notes
    """
    options = {name: value for name, value in locals().items() if name not in ("corpus", "as_json")}
    from nextword.views import training

    with training.reporting(console(stderr=True)) as report:
        result = nextword.learn(corpus, on_event=report, **options)
    show(result, training.summary, as_json)
    if other := _used_instead_of(model):
        notice(f"Here, commands use {other}. Give them --model {PERSONAL} for this one.")


def unlearn(
    words: Annotated[list[str], Argument(help="The words, or - to read them from standard input.")],
    model: Updated = PERSONAL,
    as_json: Json = False,
) -> None:
    """Take words out of your personal model and its backups, and keep them out.

    Example: nextword unlearn Voldemort
    """
    from nextword.cli import last_prompt
    from nextword.text.vocabulary_builder import excluding
    from nextword.views import training

    entries = text_of(words).splitlines() if words == ["-"] else words
    result = nextword.unlearn(entries, model=model)
    last_prompt.forget(excluding(entries))
    show(result, training.unlearned, as_json)
    if other := _used_instead_of(model):
        notice(f"Here, commands use {other}, which is unchanged. For that, add --model {other}.")


def _used_instead_of(model: str) -> str | None:
    """The user's own model that commands in this folder take before the personal one."""
    from nextword.models.places import default_model

    in_use = os.environ.get("NEXTWORD_MODEL") or default_model()
    return in_use if model == PERSONAL and in_use not in (PERSONAL, ENGLISH) else None


def demo(force: Force = False) -> None:
    """Train on a bundled corpus for a few seconds, then predict and inspect.

    Example: nextword demo
    """
    from nextword.training.demo import train_demo
    from nextword.views import inspection, prediction, training

    notice("Training on a synthetic corpus in which the words 'stay in India' never occur.")
    with training.reporting(console(stderr=True)) as report:
        model = train_demo(Path(DEMO_MODEL_FILE), force=force, on_event=report).model
    out = console()
    out.print(f'\n$ nextword predict "{DEMO_PROMPT}"', style="dim")
    out.print(prediction.prediction(nextword.predict(model, DEMO_PROMPT)))
    out.print("\n$ nextword inspect", style="dim")
    out.print(inspection.inspection(nextword.inspect(model, DEMO_PROMPT)))
    out.print(
        f'\nNow try: nextword predict -m {DEMO_MODEL_FILE} "We live in Japan and we speak"',
        soft_wrap=True,
    )


COMMANDS: Commands = [demo, train, learn, unlearn]
