"""Measure a model on a file: as a whole, or word by word."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from nextword.analysis.classify import classify_many
from nextword.completion.keystrokes import keystroke_savings
from nextword.config import LIMITS
from nextword.errors import InputError, OptionError
from nextword.models.model import Classifier, Labels, Model, language_model
from nextword.network.arrays import Array
from nextword.network.fast.scorer import Scores
from nextword.network.sequences import score_next
from nextword.network.softmax import LOG2_E
from nextword.readers import Corpus, Reading, read, tables
from nextword.readers.examples import Examples, read_examples
from nextword.readers.sources import Sources
from nextword.record import Record
from nextword.text.tokenizer import END, END_NAME
from nextword.text.vocabulary import END_ID, UNKNOWN_ID
from nextword.threads import ThreadPool


@dataclass(frozen=True, eq=False)
class Evaluation(Record):
    tokens: int
    unknown_rate: float
    perplexity: float
    top1: float
    top3: float
    top5: float
    keystroke_savings: float | None = None

    def to_dict(self) -> dict[str, float]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True, eq=False)
class Accuracy(Record):
    examples: int
    accuracy: float
    majority_baseline: float  # the accuracy of always giving the file's commonest label
    confusion: dict[str, dict[str, int]]  # by true label, then by the model's
    left_out: int  # rows without a label or without text


class WordScore(NamedTuple):
    line: int
    position: int
    token: str
    surprisal: float  # bits
    entropy: float  # bits, of the prediction that the token met
    rank: int
    unknown: bool


def evaluate(
    model: Model,
    sources: Sources,
    *,
    reset: bool = False,
    typing: bool = False,
    column: str | None = None,
    label: str | None = None,
    encoding: str | None = None,
    on_event: Callable[[str], None] = lambda notice: None,
) -> Evaluation | Accuracy:
    """Exact perplexity and top-k accuracy; for a classifier, its accuracy.

    The text is one stream, unless `reset` empties the memory at each line.
    """
    if isinstance(model, Classifier) and not typing:
        # Where the label is in another place, so is the text.
        column = column or (None if label else model.labels.text_column)
        examples = read_examples(sources, label or model.labels.label_column, column, encoding)
        for reason in examples.corpus.skipped:
            on_event(reason)
        return _accuracy(model, model.labels, examples)
    if label is not None:
        raise OptionError("--label is for a classifier, and this is a next-word model.")
    corpus, ids, scores = _score(
        model, sources, Reading(encoding, column, keep_lines=reset), on_event, by_word=False
    )
    savings = None
    if typing:
        with ThreadPool(1):
            savings = keystroke_savings(model, END.join(corpus))
    top1, top3, top5 = (float(np.mean(scores.rank <= k)) for k in (1, 3, 5))
    unknown, perplexity = float(np.mean(ids == UNKNOWN_ID)), float(np.exp(scores.loss.mean()))
    return Evaluation(len(ids), unknown, perplexity, top1, top3, top5, savings)


def surprisal(
    model: Model,
    sources: Sources,
    *,
    reset: bool = True,
    column: str | None = None,
    encoding: str | None = None,
    on_event: Callable[[str], None] = lambda notice: None,
) -> Iterator[WordScore]:
    """A row for every token as it was written, line ends included."""
    corpus, ids, scores = _score(
        model, sources, Reading(encoding, column, keep_lines=reset), on_event, by_word=True
    )
    places = (
        (line, position, token)
        for line, passage in corpus.numbered()
        for position, token in enumerate(
            [*model.vocabulary.tokenizer.as_written(passage), END_NAME], 1
        )
    )
    columns = (scores.loss * LOG2_E, scores.entropy * LOG2_E, scores.rank, ids == UNKNOWN_ID)
    values = zip(*(column.tolist() for column in columns), strict=True)
    return (WordScore(*place, *row) for place, row in zip(places, values, strict=True))


def _score(
    model: Model,
    sources: Sources,
    reading: Reading,
    on_event: Callable[[str], None],
    *,
    by_word: bool,
) -> tuple[Corpus, Array, Scores]:
    language_model(model)
    vocabulary, reset = model.vocabulary, reading.keep_lines
    corpus = read(sources, replace(reading, verbatim=vocabulary.tokenizer.verbatim))
    for reason in corpus.skipped:
        on_event(reason)
    if by_word:  # from the same engine as the rows' tokens, so that the two cannot slip
        ids = vocabulary.look_up(
            t for line in corpus for t in [*vocabulary.tokenizer.split(line), END]
        )
    else:
        ids = vocabulary.encode(corpus)
    if np.all(ids == END_ID):
        raise InputError(f"{corpus.documents[0].name} has no text to score.")
    sequences = np.split(ids, np.flatnonzero(ids == END_ID)[:-1] + 1) if reset else [ids]
    with ThreadPool() as workers:
        network = (model.architecture, model.parameters)
        return (
            corpus,
            ids,
            score_next(*network, sequences, END_ID, workers, rank=True, entropy=by_word),
        )


def _accuracy(model: Model, labels: Labels, examples: Examples) -> Accuracy:
    known = {tables.key(name): name for name in labels.names}
    truths = [known.get(tables.key(name), name) for name in examples.labels]
    if not set(truths) & set(labels.names):
        raise InputError(
            f"None of the file's labels (such as {truths[0]!r}) is one of the model's: "
            f"{', '.join(labels.names[:10])}. Name the right column with --label."
        )
    texts = (text[-LIMITS.prompt_characters :] for text in examples.corpus)
    answers = (verdict.label for verdict in classify_many(model, texts))
    pairs, total = Counter(zip(truths, answers, strict=True)), len(truths)
    confusion = {t: {a: pairs[t, a] for a in labels.names} for t in sorted(set(truths))}
    right, commonest = sum(pairs[n, n] for n in labels.names), max(Counter(truths).values())
    return Accuracy(total, right / total, commonest / total, confusion, examples.left_out)
