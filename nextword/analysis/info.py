"""What a model is."""

from dataclasses import dataclass
from typing import Any

from nextword.models.model import Model
from nextword.record import Record


@dataclass(frozen=True, eq=False)
class Description(Record):
    kind: str
    cell: str
    layers: int
    hidden: int
    embedding: int
    vocabulary: int
    parameters: int
    pretokenized: bool
    labels: list[str] | None
    training: dict[str, Any]


def describe(model: Model) -> Description:
    shape = model.architecture
    return Description(
        "classifier" if model.labels else "next-word model",
        shape.cell,
        shape.layers,
        shape.hidden,
        shape.embedding,
        len(model.vocabulary),
        model.size,
        model.vocabulary.tokenizer.pretokenized,
        model.labels.names if model.labels else None,
        model.training,
    )
