"""A model: a network's shape and weights, with the vocabulary that they belong to."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nextword.config import LIMITS, Architecture
from nextword.errors import InputError, ModelError
from nextword.network.arrays import Array, Parameters
from nextword.text.tokenizer import END
from nextword.text.vocabulary import END_ID, Vocabulary


@dataclass(frozen=True)
class Recall:
    """What typing adds to the network's prediction. See network/cache.py and text/forms.py."""

    similar: float = 0.08  # the share of words that followed a similar hidden state
    recent: float = 0.02  # the share of all recent words alike
    sharpness: float = 10.0
    following: float = 0.05  # the most for the words that followed the same token
    guesses: bool = False  # off unless it is known that no word was left out on purpose


@dataclass(frozen=True)
class Labels:
    """What a classifier answers, and the columns that it learned from."""

    names: list[str]
    label_column: str
    text_column: str | None


@dataclass(frozen=True, eq=False)
class Model:
    """Nothing changes a model once it is made, so any number of threads may use one."""

    architecture: Architecture
    vocabulary: Vocabulary = field(repr=False)
    parameters: Parameters = field(repr=False)
    labels: Labels | None = None  # None for a next-word model
    recall: Recall = field(default=Recall(), repr=False)
    training: dict[str, Any] = field(default_factory=dict, repr=False)  # figures, for `info`

    @property
    def outputs(self) -> list[str]:
        """What the output layer chooses among."""
        return self.labels.names if self.labels else self.vocabulary.words

    @property
    def size(self) -> int:
        return sum(weights.size for weights in self.parameters.values())

    def require_next_word(self) -> None:
        if self.labels:
            raise ModelError(
                "This model is a classifier, not a next-word model. Use `nextword classify`, "
                "or train without --label."
            )

    def read(self, text: str) -> tuple[list[str], Array]:
        """The tokens of a prompt, and the ids that the network reads: a start mark, then theirs."""
        if len(text) > LIMITS.prompt_characters:
            raise InputError(
                f"The text has {len(text):,} characters; the limit is "
                f"{LIMITS.prompt_characters:,}. Shorten it, or score a file with `nextword eval`."
            )
        if self.labels:  # "disappointing" is better read as "disappointed" than not at all
            tokens = self.tokens_after(END, text.replace(END, " "))
            return tokens, np.array([END_ID, *map(self.vocabulary.nearest, tokens)])
        tokens = self.tokens_after(END, text)
        return tokens, np.append(END_ID, self.vocabulary.look_up(tokens))

    def tokens_after(self, last: str, text: str) -> list[str]:
        """The tokens of `text`, which follows the token `last`. Blank lines add nothing."""
        tokens = self.vocabulary.tokenizer.split(text)
        pairs = zip([last, *tokens], tokens, strict=False)
        return [token for before, token in pairs if not before == token == END]

    def unknown(self, tokens: list[str]) -> list[str]:
        """Those of `tokens` that the vocabulary lacks, each once."""
        fold, known = self.vocabulary.tokenizer.fold, self.vocabulary.ids
        return [token for token in dict.fromkeys(tokens) if fold(token) not in known]
