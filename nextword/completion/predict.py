"""The next word, by the network alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from nextword.completion.ranking import Suggestion, dressed, largest, longer_first
from nextword.config import TOP, check_range
from nextword.models.model import Model, language_model
from nextword.network import softmax
from nextword.network.arrays import Array
from nextword.network.sequences import last_features
from nextword.record import Record

_AT_ONCE = 256  # prompts


@dataclass(frozen=True, eq=False)
class Prediction(Record):
    text: str
    unknown: list[str]
    suggestions: list[Suggestion]
    end_probability: float  # that the sentence ends here

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"suggestions": [vars(each) for each in self.suggestions]}


def predict(model: Model, text: str = "", *, top: int = TOP, partial: bool = False) -> Prediction:
    """The likeliest next words. With `partial`, those that complete the last word of `text`."""
    return next(predict_many(model, [text], top=top, partial=partial))


def predict_many(
    model: Model, texts: Iterable[str], *, top: int = TOP, partial: bool = False
) -> Iterator[Prediction]:
    """`predict` for each text, in batches."""
    language_model(model)
    check_range("top", top, 1)
    tokenizer = model.vocabulary.tokenizer
    for batch in batches(texts):
        cuts = [tokenizer.cut_unfinished(text) if partial else (text, "") for text in batch]
        prompts = [model.read(before) for before, _ in cuts]
        rows = next_probabilities(model, [ids for _, ids in prompts])
        for text, cut, prompt, row in zip(batch, cuts, prompts, rows, strict=True):
            ends = 0.0 if cut[1] else float(row[model.vocabulary.sentence_ends].sum())
            yield Prediction(text, model.unknown(prompt[0]), suggest(model, row, top, *cut), ends)


def suggest(
    model: Model, probabilities: Array, top: int, before: str, typed: str = ""
) -> list[Suggestion]:
    """The likeliest words that begin with `typed`, as they would be written after `before`."""
    vocabulary = model.vocabulary
    key = vocabulary.tokenizer.fold(typed)
    fitting = longer_first(vocabulary.starting_with(key), vocabulary.ids.get(key), top)
    chosen = fitting[largest(probabilities[fitting], top)]
    words = (dressed(vocabulary.tokenizer, vocabulary.words[i], before, typed) for i in chosen)
    return list(map(Suggestion, words, probabilities[chosen].tolist()))


def next_probabilities(model: Model, prompts: list[Array]) -> Array:
    """The output layer's probabilities after each prompt: (N, V)."""
    features = last_features(model.architecture, model.parameters, prompts)
    return softmax.probabilities(model.parameters, features)


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    remaining = iter(texts)
    while batch := list(islice(remaining, _AT_ONCE)):
        yield batch
