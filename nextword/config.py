"""Settings and limits. Every default stands here, once."""

import math
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, get_args

from nextword.errors import OptionError

PathLike = str | os.PathLike[str]
CellName = Literal["lstm", "gru", "rnn"]
ExportFormat = Literal["torch", "onnx", "word2vec"]

MODEL_FILE = "nextword.safetensors"
DEMO_MODEL_FILE = "nextword-demo.safetensors"
TOP = 5  # suggestions shown
NEIGHBOURS = 8  # of a word vector


@dataclass(frozen=True)
class Limits:
    """Past these, nextword refuses at once. docs/files.md lists them for users."""

    corpus_bytes: int = 200_000_000  # after unpacking
    word_characters: int = 64  # a longer word is read as the unknown word
    prompt_characters: int = 100_000
    inspect_tokens: int = 500
    serve_bytes: int = 10_000_000  # in one line
    labels: int = 1_000
    units: int = 8_192
    layers: int = 8


LIMITS = Limits()


def check_range(name: str, value: float | None, low: float, high: float = math.inf) -> None:
    """Refuse, by name, a number that is outside its range (or is no number)."""
    if value is None:
        return
    whole = isinstance(low, int)
    if not (low <= value <= high and value < math.inf) or (
        whole and not isinstance(value, Integral)
    ):
        span = f"at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
        kind = "a whole number" if whole else "a number"
        raise OptionError(f"--{name} must be {kind} {span}, not {value}.")


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise OptionError(f"--{name} must be one of {', '.join(choices)}, not {value!r}.")


@dataclass(frozen=True)
class Architecture:
    """The shape of a network."""

    cell: CellName
    hidden: int
    embedding: int
    layers: int = 1
    projection: bool = True  # a linear map from the last layer down to the embedding's width
    tied: bool = True  # the embedding also scores the next word

    def __post_init__(self) -> None:
        check_choice("cell", self.cell, get_args(CellName))
        check_range("hidden", self.hidden, 1, LIMITS.units)
        check_range("embedding", self.embedding, 1, LIMITS.units)
        check_range("layers", self.layers, 1, LIMITS.layers)


@dataclass(frozen=True)
class TrainOptions:
    """What a user may ask of training. What is left at None is chosen from the corpus."""

    epochs: int | None = None
    time: float | None = None
    seed: int = 0
    cell: CellName | None = None
    hidden: int | None = None
    embedding: int | None = None
    layers: int | None = None
    batch: int | None = None
    window: int | None = None
    dropout: float | None = None
    threads: int | None = None
    pretokenized: bool = False
    min_count: int = 1
    max_words: int = 50_000
    exclude: Collection[str] = ()  # words to leave out of the vocabulary
    valid: PathLike | None = None
    label: str | None = None  # the column that a classifier learns
    column: str | None = None
    encoding: str | None = None
    start_from: PathLike | None = None
    vectors: PathLike | None = None
    model: PathLike | None = None  # where to save it; without one, nothing is written
    resume: bool = False
    force: bool = False
    on_event: Callable[[Any], None] | None = None  # is given progress and notices

    def __post_init__(self) -> None:
        if self.epochs is not None and self.time is not None:
            raise OptionError("Give --epochs or --time, not both.")
        if self.start_from and self.vectors:
            raise OptionError("Give --from or --vectors, not both.")
        if self.resume and not self.model:
            raise OptionError("To resume, give the model path of the run that was stopped.")
        if isinstance(self.exclude, str):
            raise OptionError("`exclude` is a list of words, not one string.")
        check_range("epochs", self.epochs, 1, 1_000_000)
        check_range("time", self.time, 0.1, 10_000_000)
        check_range("seed", self.seed, 0, 2**63 - 1)
        check_range("batch", self.batch, 1, 8_192)
        check_range("window", self.window, 1, 4_096)
        check_range("dropout", self.dropout, 0.0, 0.9)
        check_range("threads", self.threads, 1, 1_024)
        check_range("min-count", self.min_count, 1)
        check_range("max-words", self.max_words, 1, 1_000_000)
        self.shape(Architecture("lstm", 1, 1))

    def report(self, event: object) -> None:
        if self.on_event:
            self.on_event(event)

    def shape(self, otherwise: Architecture) -> Architecture:
        """The network that was asked for, with the gaps filled from `otherwise`."""
        asked = {name: getattr(self, name) for name in ("cell", "hidden", "embedding", "layers")}
        return Architecture(**vars(otherwise) | {k: v for k, v in asked.items() if v is not None})


@dataclass(frozen=True)
class Sampling:
    """How `generate` picks each word."""

    length: int = 50
    temperature: float = 0.8
    top_k: int | None = None
    top_p: float = 1.0
    seed: int | None = None

    def __post_init__(self) -> None:
        check_range("length", self.length, 1, 1_000_000)
        check_range("temperature", self.temperature, 0.0, 100)
        check_range("top-k", self.top_k, 1)
        check_range("top-p", self.top_p, 0.001, 1)
        check_range("seed", self.seed, 0)
