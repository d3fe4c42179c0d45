"""The course of a classifier: whole texts, each with its label as the target at every step."""

import math
import zlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from nextword.network import softmax
from nextword.network.arrays import Array, Parameters
from nextword.network.gradient import Batch
from nextword.network.sequences import last_features
from nextword.text.vocabulary import END_ID, UNKNOWN_ID
from nextword.threads import ThreadPool
from nextword.training import tallies
from nextword.training.evidence import Evidence
from nextword.training.families import Families
from nextword.training.recipe import Recipe

_HELD_OUT = 10  # one example in this many
_FEWEST_TO_HOLD_OUT = 50
_SORTED_TOGETHER = 8  # batches


@dataclass(frozen=True)
class Labelled:
    texts: list[Array]  # each a start mark and its ids
    labels: Array

    def subset(self, chosen: Array) -> "Labelled":
        return Labelled([self.texts[i] for i in np.flatnonzero(chosen)], self.labels[chosen])


def texts_of(ids: Array) -> list[Array]:
    """A stream of passages, as texts that each begin with the mark that ended the last."""
    return np.split(np.roll(ids, 1), np.flatnonzero(ids == END_ID)[:-1] + 1)


def hold_out(examples: Labelled) -> tuple[Labelled, Labelled]:
    """Training and validation examples. Copies of a text stay together."""
    held = np.array([zlib.crc32(text.data) % _HELD_OUT == 0 for text in examples.texts])
    if len(held) < _FEWEST_TO_HOLD_OUT or set(examples.labels[~held]) != set(examples.labels):
        held[:] = False
    return examples.subset(~held), examples.subset(held)


class ClassifierCourse:
    """Later words weigh more in the loss, so the verdict forms early and is firm at the end.

    A batch is padded at the end, where the padding can reach nothing and weighs nothing.
    """

    last_checks = 2.0
    families: Families | None = None

    def __init__(
        self, train: Labelled, valid: Labelled, words: list[str], labels: int, recipe: Recipe
    ) -> None:
        self._train, self._valid, self._recipe = train, valid, recipe
        self.counts = np.bincount(train.labels, minlength=labels)
        self.steps_per_pass = float(-(-len(train.texts) // recipe.batch))
        self.noise = 0.3 / math.sqrt(max(1, len(valid.texts)))
        self._lengths = np.array([len(text) for text in train.texts])
        self._word_counts = np.bincount(np.concatenate(train.texts), minlength=len(words))
        self.evidence = Evidence(words, labels, recipe.architecture.embedding)
        self.evidence.count(train.texts, train.labels)
        self._deal = lru_cache(maxsize=1)(self._batches_of_pass)

    def prime(self, parameters: Parameters, vectors: dict[int, Array], *, fresh: bool) -> None:
        embedding = parameters["embedding"]
        if fresh:
            embedding[:] = 0  # a random vector would let the network learn a text by one rare word
            if tallies.fit_in(self._recipe.architecture, len(self.counts)):
                tallies.wire(parameters, self.evidence.axes)
        embedding += self.evidence.vectors()
        for word_id, vector in vectors.items():
            embedding[word_id] += vector

    def _batches_of_pass(self, number: int) -> Array:
        """The examples in a new order, with those of like length together: (steps, B)."""
        rng, size = np.random.default_rng([self._recipe.seed, 1, number]), self._recipe.batch
        order = np.resize(rng.permutation(len(self._lengths)), int(self.steps_per_pass) * size)
        groups = np.arange(len(order)) // (size * _SORTED_TOGETHER)
        return rng.permutation(order[np.lexsort([self._lengths[order], groups])].reshape(-1, size))

    def batch(self, step: int) -> tuple[Batch, Array]:
        number, place = divmod(step, int(self.steps_per_pass))
        chosen = self._deal(number)[place]
        lengths = self._lengths[chosen].clip(max=self._recipe.window)
        inputs = np.full((lengths.max(), len(chosen)), END_ID, np.int32)
        for row, (example, length) in enumerate(zip(chosen, lengths, strict=True)):
            text = self._train.texts[example]
            inputs[1:length, row] = text[len(text) - length + 1 :]  # of a long text, the end

        targets = np.broadcast_to(self._train.labels[chosen], inputs.shape)
        nudge = self.evidence.without_own(inputs, targets)

        # Hiding words at random trains the unknown word, and spreads the verdict over many.
        rng = np.random.default_rng([self._recipe.seed, 2, step])
        chance = 0.1 + 0.3 / (1 + self._word_counts[inputs])
        hidden = (rng.random(inputs.shape) < chance) & (inputs != END_ID)
        inputs[hidden], nudge[hidden] = UNKNOWN_ID, 0

        steps = np.arange(1, len(inputs) + 1)[:, None]
        weights = (steps / lengths) ** 4 * (steps <= lengths)
        weights = (weights / weights.sum(axis=0)).astype(np.float32)
        return Batch(inputs, targets, weights, nudge), np.ones(len(chosen), bool)

    def check(self, parameters: Parameters, workers: ThreadPool) -> float | None:
        if not self._valid.texts:
            return None
        right = np.take_along_axis(self._answers(parameters), self._valid.labels[:, None], axis=1)
        return float(-right.mean())

    def accuracies(self, parameters: Parameters) -> tuple[float, float]:
        """The held-out accuracy, and that of always giving training's commonest label."""
        answers, truth = self._answers(parameters).argmax(axis=1), self._valid.labels
        return float(np.mean(answers == truth)), float(np.mean(truth == self.counts.argmax()))

    def _answers(self, parameters: Parameters) -> Array:
        features = last_features(self._recipe.architecture, parameters, self._valid.texts)
        return softmax.log_probabilities(parameters, features)
