"""The course of a next-word model: windows of running text, each token's target the next."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from nextword.network.arrays import Array, Parameters
from nextword.network.gradient import Batch
from nextword.network.sequences import score_next
from nextword.text.vocabulary import END_ID, UNKNOWN_ID
from nextword.threads import ThreadPool
from nextword.training import kneser_ney
from nextword.training.families import Families
from nextword.training.recipe import Recipe
from nextword.training.split import sentence_starts

_STRETCH = 512  # tokens that a row reads before it starts afresh elsewhere
_AHEAD = 16  # batches cut at a time


@dataclass(frozen=True)
class Streams:
    """A corpus as ids."""

    train: Array
    valid: Array
    inherited: Array  # for each word, whether an earlier model has learned it
    sentence_ends: Array

    @cached_property
    def counts(self) -> Array:
        parts = np.array_split(self.train, len(self.train) // 1_000_000 + 1)  # spares memory
        counts: Array = np.sum(
            [np.bincount(part, minlength=len(self.inherited)) for part in parts], axis=0
        )
        return counts

    @cached_property
    def hiding(self) -> Array:
        """For each word, the chance that training shows the unknown word in its place.

        Words seen once stand in for those never seen. Good-Turing expects new text to have n₁
        unseen words for every 2·n₂ that were seen once, so they are shared out in that ratio.
        """
        once = (self.counts == 1) & ~self.inherited
        once[[UNKNOWN_ID, END_ID]] = False
        share = once.sum() / (once.sum() + 2 * np.sum((self.counts == 2) & ~self.inherited) + 1)
        hiding: Array = once * (
            share if len(self.valid) else 0.1
        )  # a tiny text is learned by heart
        return hiding

    def with_unknowns(self, ids: Array, rng: np.random.Generator) -> Array:
        shown = ids.copy()
        rare = np.flatnonzero((self.hiding > 0)[ids])
        shown.flat[rare[rng.random(len(rare)) < self.hiding[ids.flat[rare]]]] = UNKNOWN_ID
        return shown

    def as_scored(self, ids: Array) -> Array:
        """Held-out ids, with the words that training never meets as the unknown word."""
        return np.where((self.counts > 0)[ids] | self.inherited[ids], ids, UNKNOWN_ID)

    def baseline_perplexity(self, valid: Array) -> float:
        """Kneser-Ney's score. It learns the unknown word in the same way as the network."""
        train = self.with_unknowns(self.train, np.random.default_rng(0))
        return kneser_ney.perplexity(train, valid, len(self.counts), END_ID)


class LanguageCourse:
    """Each row reads a stretch of text window by window, carrying its memory, then takes another.

    A pass deals out all stretches in a new order. Each begins at a sentence with an empty memory,
    just as a prompt does, and the rows take turns to begin.
    """

    noise = 0.0

    def __init__(self, streams: Streams, words: list[str], recipe: Recipe) -> None:
        self.streams, self.recipe = streams, recipe
        hidden = streams.counts * streams.hiding
        self.counts = streams.counts - hidden
        self.counts[UNKNOWN_ID] += hidden.sum()
        self.families = None
        if recipe.kinship:
            self.families = Families.among(words, self.counts, recipe.kinship, recipe.row_damping)
        self.steps_per_pass = len(streams.train) / (recipe.batch * recipe.window)
        self._windows = int(np.clip(self.steps_per_pass / 4, 1, max(1, _STRETCH // recipe.window)))
        self._length = self._windows * recipe.window
        self._stretches = max(1, round(len(streams.train) / self._length))
        self._sentences = sentence_starts(streams.train, streams.sentence_ends)
        self._deal = lru_cache(maxsize=8)(self._starts_of_pass)
        self._windows_of = lru_cache(maxsize=1)(self._cut_windows)

        valid = streams.as_scored(streams.valid)
        self._valid = _thinned(self._runs(valid, 4 * _STRETCH), recipe.valid_tokens)
        self._probe = _thinned(self._runs(valid, _STRETCH // 4), recipe.probe_tokens)
        self.last_checks = 1 + sum(map(len, self._valid)) / max(1, sum(map(len, self._probe)))

    def prime(self, parameters: Parameters, vectors: dict[int, Array], *, fresh: bool) -> None:
        for word_id, vector in vectors.items():
            parameters["embedding"][word_id] = vector

    def _starts_of_pass(self, number: int) -> Array:
        rng = np.random.default_rng([self.recipe.seed, 1, number])
        size = len(self.streams.train)
        starts = (rng.integers(size) + rng.permutation(self._stretches) * self._length) % size
        sentence = self._sentences[np.searchsorted(self._sentences, starts, side="right") - 1]
        return np.where(starts - sentence < self._length // 2, sentence, starts)

    def batch(self, step: int) -> tuple[Batch, Array]:
        ids, afresh = (array[step % _AHEAD] for array in self._windows_of(step // _AHEAD))
        return Batch(ids[:-1], ids[1:], np.ones(ids[1:].shape, np.float32)), afresh

    def _cut_windows(self, group: int) -> tuple[Array, Array]:
        """The ids (steps, T + 1, B) and fresh starts (steps, B) of a group of steps."""
        size, window = self.recipe.batch, self.recipe.window
        steps, rows = group * _AHEAD + np.arange(_AHEAD)[:, None], np.arange(size)
        turn, done = np.divmod(steps + rows * self._windows // size, self._windows)
        passes, places = np.divmod(turn * size + rows, self._stretches)
        starts = done * window
        for number in np.unique(passes).tolist():
            starts[passes == number] += self._deal(number)[places[passes == number]]

        positions = starts[:, None] + np.arange(-1, window)[:, None]
        rng = np.random.default_rng([self.recipe.seed, 2, group])
        ids = self.streams.with_unknowns(self.streams.train.take(positions, mode="wrap"), rng)
        ids[:, 0][done == 0] = END_ID
        return ids, done == 0

    def check(self, parameters: Parameters, workers: ThreadPool) -> float | None:
        return self._loss(self._probe, parameters, workers) if self._probe else None

    def verdict(self, parameters: Parameters, workers: ThreadPool) -> tuple[float, Array] | None:
        """The perplexity of the held-out text, and the ids that it was measured on."""
        if not self._valid:
            return None
        loss = self._loss(self._valid, parameters, workers)
        return float(np.exp(loss)), np.concatenate(self._valid)

    def _loss(self, runs: list[Array], parameters: Parameters, workers: ThreadPool) -> float:
        scores = score_next(self.recipe.architecture, parameters, runs, END_ID, workers)
        return float(scores.loss.mean())

    def _runs(self, ids: Array, length: int) -> list[Array]:
        """`ids` cut at sentences into runs of about `length`, which can be scored side by side."""
        if not len(ids):
            return []
        starts = sentence_starts(ids, self.streams.sentence_ends)
        return np.split(ids, starts[np.flatnonzero(np.diff(starts // length)) + 1])


def _thinned(runs: list[Array], tokens: int) -> list[Array]:
    """Evenly spaced runs with about `tokens` in all."""
    total = sum(map(len, runs))
    if total <= tokens:
        return runs
    count = max(1, len(runs) * tokens // total)
    return [runs[i * len(runs) // count] for i in range(count)]
