"""Commands that make a model."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import nextword
from nextword.cli.common import (
    DEFAULT_MODEL,
    Column,
    Encoding,
    Force,
    Json,
    ModelPath,
    console,
    notice,
    show,
)
from nextword.config import DEMO_MODEL_FILE, CellName, TrainOptions

DEMO_PROMPT = "I stay in India and I speak"


def _option(panel: str, text: str, *names: str) -> Any:
    return Option(*names, help=text, rich_help_panel=panel)


_TIME, _SIZE, _TEXT, _START = "Time", "Size (chosen from the corpus)", "Text", "Starting point"


def train(
    corpus: Annotated[list[str], Argument(help="Files, folders, or - for standard input.")],
    model: ModelPath = DEFAULT_MODEL,
    epochs: Annotated[int | None, _option(_TIME, "Passes over the text.")] = None,
    time: Annotated[float | None, _option(_TIME, "Seconds to train for, at most.")] = None,
    threads: Annotated[int | None, _option(_TIME, "Cores to use. Default: all.")] = None,
    seed: Annotated[int, Option(help="The same seed gives the same model.")] = TrainOptions.seed,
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
    pretokenized: Annotated[
        bool, _option(_TEXT, "Split on white space; change nothing.", "--pretokenized")
    ] = False,
    min_count: Annotated[int, _option(_TEXT, "Leave out rarer words.")] = TrainOptions.min_count,
    max_words: Annotated[int, _option(_TEXT, "The vocabulary's cap.")] = TrainOptions.max_words,
    exclude: Annotated[str | None, _option(_TEXT, "A file of words to leave out.")] = None,
    resume: Annotated[
        bool, _option(_START, "Go on with a run that was stopped.", "--resume")
    ] = False,
    start_from: Annotated[
        str | None, _option(_START, "Go on learning from this model.", "--from")
    ] = None,
    vectors: Annotated[str | None, _option(_START, "A GloVe or word2vec file.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Learn from text, and save a model.

    Example: nextword train book.txt --time 60
    """
    options = {
        name: value for name, value in locals().items() if name in TrainOptions.__annotations__
    }
    from nextword.readers.sources import read_text
    from nextword.views import training

    options["exclude"] = read_text(exclude).splitlines() if exclude else ()
    with training.reporting(console(stderr=True)) as report:
        result = nextword.train(corpus, on_event=report, **options)
    show(result, training.summary, as_json)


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
