"""The training loop: its schedule, its checks on held-out text, and its way back from a NaN."""

import copy
import math
import time
from dataclasses import dataclass, field

import numpy as np

from nextword.errors import TrainingError
from nextword.network.arrays import Parameters
from nextword.threads import ThreadPool
from nextword.training.course import Course
from nextword.training.recipe import Recipe
from nextword.training.team import Team

_LOWEST_PACE = 1 / 64
_MARGIN = 1.2  # on the time that is kept back for the last validation


@dataclass
class Run:
    """All that changes during training. With the recipe and the corpus, it is enough to resume."""

    parameters: Parameters
    shares: list[Parameters] = field(default_factory=list)  # optimizer and carried state
    best: Parameters = field(default_factory=dict)
    step: int = 0
    progress: float = 0.0  # from 0 to 1
    pace: float = 1.0  # halved by every roll-back
    loss: float = 0.0  # a running mean of the training loss
    curve: list[tuple[float, float]] = field(default_factory=list)  # passes, held-out loss
    tokens: int = 0
    seconds: float = 0.0
    step_seconds: float = 0.0  # without the checks


def schedule(step: int, progress: float, warm_up: int) -> float:
    """The share of the full learning rate: a short rise, then a straight fall to zero."""
    return min(1, step / warm_up) * min(1, (1 - progress) / 0.9)


class Trainer:
    """Call `advance` until `run.progress` is 1. Then `run.best` holds the result."""

    def __init__(
        self, run: Run, course: Course, recipe: Recipe, team: Team, workers: ThreadPool
    ) -> None:
        self._course, self._recipe, self._team, self._workers = course, recipe, team, workers
        self.began = time.perf_counter() - run.seconds
        self._check_seconds = 0.0
        self._return_to(run)
        self._good = self.snapshot()

    def advance(self) -> None:
        """One step, and a check if one is due."""
        run, recipe = self.run, self._recipe
        step_began = time.perf_counter()
        healthy = self._step()
        run.step_seconds += time.perf_counter() - step_began
        run.seconds = time.perf_counter() - self.began

        before = run.progress
        by_steps = run.step / math.ceil(recipe.passes * self._course.steps_per_pass)
        allowed = recipe.seconds or math.inf
        closing = min(_MARGIN * self._check_seconds * self._course.last_checks + 0.05, allowed / 2)
        run.progress = min(1, max(before, by_steps, run.seconds / (allowed - closing)))
        due = int(run.progress * recipe.checks) > int(before * recipe.checks)
        if not healthy or (due and not self._is_finite()):
            self._roll_back()
        elif due:
            self._check()
            self._check_seconds = time.perf_counter() - self.began - run.seconds
            self._good = self.snapshot()

    def snapshot(self) -> Run:
        """A copy of the run as it stands or, if its weights are not finite, as it last was good."""
        if not self._is_finite():
            return self._good
        self.run.shares = self._team.each("save")
        return copy.deepcopy(self.run)

    def _step(self) -> bool:
        run = self.run
        batch, afresh = self._course.batch(run.step)
        mean = batch._replace(weights=batch.weights / batch.weights.sum())
        loss = sum(self._team.each("gradients", mean, afresh, run.step))
        if not math.isfinite(loss):
            return False
        run.step += 1
        pace = run.pace * schedule(run.step, run.progress, self._recipe.warm_up)
        self._team.each("update", run.step, pace)
        run.tokens += int(np.count_nonzero(batch.weights))
        run.loss += (loss - run.loss) / min(run.step, 20)
        return True

    def _check(self) -> None:
        """Score the held-out text, and keep the weights if they are the best so far."""
        run = self.run
        loss = self._course.check(run.parameters, self._workers)
        if loss is None or all(loss <= earlier + self._course.noise for _, earlier in run.curve):
            run.best = copy.deepcopy(run.parameters)
        if loss is not None:
            run.curve.append((run.step / self._course.steps_per_pass, loss))

    def _is_finite(self) -> bool:
        return all(np.isfinite(weights).all() for weights in self.run.parameters.values())

    def _roll_back(self) -> None:
        """Return to the last good state, and go on from there at half the rate."""
        pace = self.run.pace / 2
        if pace < _LOWEST_PACE:
            raise TrainingError(
                "The loss stopped being finite, even at much lower learning rates, so no model "
                "was saved. Try another --seed or a shorter --window."
            )
        self._good.pace = pace
        self._return_to(self._good)

    def _return_to(self, run: Run) -> None:
        self._team.set_parameters(run.parameters)
        if run.shares:
            self._team.each("restore", run.shares)
        self.run = copy.copy(run)
        self.run.parameters, self.run.curve = self._team.parameters, list(run.curve)
