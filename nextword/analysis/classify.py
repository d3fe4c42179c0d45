"""A classifier's verdict on a text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from nextword.completion.predict import batches, next_probabilities
from nextword.models.model import Model, classifier
from nextword.record import Record


@dataclass(frozen=True, eq=False)
class Verdict(Record):
    text: str
    label: str
    probabilities: dict[str, float]
    unknown: list[str]


def classify(model: Model, text: str) -> Verdict:
    """The likeliest label for `text`, and the probability of each."""
    return next(classify_many(model, [text]))


def classify_many(model: Model, texts: Iterable[str]) -> Iterator[Verdict]:
    """`classify` for each text, in batches."""
    model = classifier(model)
    for batch in batches(texts):
        prompts = [model.read(text) for text in batch]
        rows = next_probabilities(model, [ids for _, ids in prompts])
        for text, prompt, row in zip(batch, prompts, rows, strict=True):
            by_label = dict(zip(model.outputs, row.tolist(), strict=True))
            yield Verdict(text, model.outputs[row.argmax()], by_label, model.unknown(prompt[0]))
