"""What `inspect` finds. Arrays have a row for each of the text's T tokens."""

from dataclasses import dataclass, field
from typing import Any

from nextword.completion.ranking import Suggestion
from nextword.network.arrays import Array
from nextword.network.cell import Cell
from nextword.record import Record

NOTABLE = 0.05  # nats; a smaller effect is not worth a sentence


@dataclass(frozen=True)
class Story:
    """One unit took in a value at one token, and owes much of its last memory to it."""

    unit: int
    position: int
    written: float
    kept: float  # the share of it that is left at the end
    read: float | None  # the output gate at the end, if the cell has one


@dataclass(frozen=True, eq=False)
class UnitLife:
    """One unit along the text."""

    unit: int
    written: Array  # (T,) what each step added to its memory
    survives: Array  # (T,) the share of that which is left at the end
    saturation: dict[str, tuple[float, float]]  # how often each gate is below 0.1, and above 0.9


@dataclass(frozen=True, eq=False)
class WorkedStep:
    """One step with its real numbers."""

    position: int
    units: list[int]  # those worth showing
    x: Array
    previous: dict[str, Array]  # the state before
    weights: dict[str, Array]  # by gate: (H + E, H), for [h, x]
    biases: dict[str, Array]
    sums: dict[str, Array]  # by gate: what goes into its σ or tanh
    values: dict[str, Array]  # by the names of the cell's equations


@dataclass(frozen=True, eq=False)
class Inspection(Record):
    text: str
    tokens: list[str]
    unknown: list[str]
    cell: Cell = field(repr=False)
    is_classifier: bool
    word: str  # the word, or label, that is explained
    probability: float
    suggestions: list[Suggestion]
    layers: list[dict[str, Array]] = field(repr=False)  # (T, H) for each of the cell's fields
    start: list[dict[str, Array]] = field(repr=False)  # the same, (H,), for the start mark
    influence: Array  # (T,) the fall in log probability without each token, in nats
    expected: list[Suggestion]  # the likeliest next token, or label, after each token
    running: Array  # (T,) the probability of `word` after each token
    layer: int  # the one that the fields below describe
    contributions: Array = field(repr=False)  # (H,) each unit's part in the word's log odds
    units: list[int]  # those that matter most
    story: Story | None
    unit: UnitLife | None
    step: WorkedStep | None
    gradients: Array | None  # (T,) the length of ∂ log p(word) / ∂ each token's vector
    settings: list[str]
    probability_before: float | None
    suggestions_before: list[Suggestion] | None

    def to_dict(self) -> dict[str, Any]:
        tokens = [
            {
                "token": token,
                "influence": self.influence[t],
                "expected": self.expected[t],
                "probability": self.running[t],
                **({} if self.gradients is None else {"gradient": self.gradients[t]}),
                "layers": [{k: v[t] for k, v in layer.items()} for layer in self.layers],
            }
            for t, token in enumerate(self.tokens)
        ]
        inside = {
            "cell",
            "is_classifier",
            "layers",
            "start",
            "influence",
            "expected",
            "running",
            "gradients",
        }
        rest = {k: v for k, v in vars(self).items() if k not in inside and v is not None}
        result: dict[str, Any] = _plain(rest | {"tokens": tokens})
        return result


def _plain(value: Any) -> Any:
    """`value` in JSON's own types."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "__dataclass_fields__"):
        return _plain(vars(value))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value
