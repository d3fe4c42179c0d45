"""One core's share of a training step: some rows of the batch, then some of the weights."""

import math
from typing import NamedTuple

import numpy as np

from nextword.network import encoder, optimizers
from nextword.network.arrays import Array, Parameters, Rows, flat
from nextword.network.fast.sampled_softmax import Sampler
from nextword.network.gradient import Batch, clip, loss_and_gradients
from nextword.network.parameters import TABLES, gain
from nextword.training.families import EVERY, Families
from nextword.training.recipe import Recipe

_COMMON_WORDS = 1000


class Board(NamedTuple):
    """The arrays that all shares see."""

    parameters: Parameters
    posted: Parameters  # the latest gradients; the first axis says whose

    @staticmethod
    def blank_posts(
        parameters: Parameters, recipe: Recipe, families: Families | None
    ) -> Parameters:
        """Arrays with room for every share's gradients."""
        rows = 2 * recipe.window * math.ceil(recipe.batch / recipe.threads)
        rows += recipe.always + recipe.drawn + 1
        posts = {}
        for name, weights in parameters.items():
            shape = (rows, weights.shape[1]) if name in TABLES else weights.shape
            posts[name] = np.empty((recipe.threads, *shape), np.float32)
            if name in TABLES:
                posts[f"{name}.ids"] = np.empty((recipe.threads, rows), np.int32)
        if families:
            shape = (len(families.shares), recipe.architecture.embedding)
            posts["families"] = np.empty((recipe.threads, *shape), np.float32)
        return posts


class Share:
    """All shares find their `gradients` at the same time, and then all `update`."""

    def __init__(
        self, board: Board, index: int, recipe: Recipe, counts: Array, families: Families | None
    ) -> None:
        self._board, self._index, self._recipe, self._families = board, index, recipe, families
        self._sampler = Sampler(counts, recipe.always, recipe.drawn)
        shares = recipe.threads
        self._rows = slice(index * recipe.batch // shares, (index + 1) * recipe.batch // shares)
        self._carried = encoder.zero_state(recipe.architecture, self._rows.stop - self._rows.start)

        # Tables are dealt out by row and a layer's matrices by gate. The rest goes whole, in turn.
        self._mine: dict[str, slice] = {}
        turn = 0
        for name, weights in sorted(board.parameters.items()):
            pieces = min(shares, len(weights)) if name in TABLES or weights.ndim == 3 else 1
            if (piece := (index - turn) % shares) < pieces:
                self._mine[name] = slice(piece, None, pieces)
            turn += pieces
        self._memory: dict[str, Parameters] = {name: {} for name in self._mine}
        self._unshared: Parameters = {}  # word vectors' moves, since their families last heard
        if families and "embedding" in self._mine:
            self._unshared["moves"] = np.zeros_like(
                board.parameters["embedding"][self._mine["embedding"]]
            )

    def gradients(self, batch: Batch, afresh: Array, step: int) -> float:
        """Post the gradients of this share's rows. Returns their loss, or NaN if unusable."""
        recipe, rows = self._recipe, self._rows
        for layer in self._carried:
            for values in layer.values():
                values[afresh[rows]] = 0
        rng = np.random.default_rng([recipe.seed, 3, step, self._index])
        outcome = loss_and_gradients(
            recipe.architecture,
            self._board.parameters,
            batch.rows(rows),
            self._sampler.draw(rng),
            self._carried,
            dropout=recipe.dropout,
            rng=rng,
        )
        self._carried = outcome.state
        length = clip(outcome.gradients, recipe.clip / recipe.threads)

        post = {name: arrays[self._index] for name, arrays in self._board.posted.items()}
        for name, gradient in outcome.gradients.items():
            if isinstance(gradient, list):
                used = sum(len(part.ids) for part in gradient)
                np.concatenate([part.ids for part in gradient], out=post[f"{name}.ids"][:used])
                np.concatenate([part.values for part in gradient], out=post[name][:used])
                post[f"{name}.ids"][used:] = -1
            else:
                post[name][...] = gradient
        if self._families and self._unshared and (step + 1) % EVERY == 0:
            self._families.gather(
                self._unshared["moves"], self._mine["embedding"], post["families"]
            )
        return outcome.loss if math.isfinite(length) else math.nan

    def update(self, step: int, pace: float) -> None:
        """Move this share's weights, each by the rule that suits it. `pace` scales all rates."""
        recipe = self._recipe
        for name, piece in self._mine.items():
            weights, memory = self._board.parameters[name][piece], self._memory[name]
            if name in TABLES:
                rate = recipe.row_rate * pace
                decay, rows = rate * recipe.row_decay, self._summed_rows(name, piece)
                common = max(1, _COMMON_WORDS // piece.step)
                optimizers.row_rmsprop(
                    weights, rows, memory, step, rate, decay, recipe.row_damping, common
                )
                if name == "embedding":
                    self._follow_families(weights, piece, rows, step, rate)
                continue
            gradient = np.add.reduce(self._board.posted[name][:, piece])
            if name.endswith("bias"):
                optimizers.adam(weights, gradient, memory, step, recipe.bias_rate * pace)
            else:
                rate = recipe.matrix_rate * pace
                decay = rate * recipe.matrix_decay
                optimizers.muon(weights, gradient, memory, step, rate * gain(name), decay)

    def _follow_families(
        self, vectors: Array, piece: slice, moved: Rows, step: int, rate: float
    ) -> None:
        if not self._families:
            return
        if step % EVERY == 0:
            sums = np.add.reduce(self._board.posted["families"])
            vectors -= self._families.spread(sums, piece, rate)
            self._unshared["moves"][:] = 0
        self._unshared["moves"][moved.ids] += moved.values

    def _summed_rows(self, name: str, piece: slice) -> Rows:
        posted = self._board.posted
        row, owner = np.divmod(posted[f"{name}.ids"].ravel(), piece.step)
        return Rows(np.where(owner == piece.start, row, -1), flat(posted[name])).merged()

    def save(self) -> Parameters:
        """All that this share remembers, for a checkpoint."""
        groups = self._groups().items()
        return {f"{g}/{k}": v.copy() for g, group in groups for k, v in group.items()}

    def restore(self, saved: list[Parameters]) -> None:
        """Go back to what `save` returned in each share."""
        self._memory = {name: {} for name in self._mine}
        groups = self._groups()
        for key, values in saved[self._index].items():
            group, name = key.split("/")
            groups[group][name] = values.copy()

    def _groups(self) -> dict[str, Parameters]:
        carried = {f"carried{n}": layer for n, layer in enumerate(self._carried)}
        return self._memory | carried | {"unshared": self._unshared}
