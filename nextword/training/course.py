"""What the trainer needs from the thing that it teaches."""

from typing import Protocol

from nextword.network.arrays import Array, Parameters
from nextword.network.gradient import Batch
from nextword.threads import ThreadPool
from nextword.training.families import Families


class Course(Protocol):
    """A source of batches and of held-out scores.

    A batch depends on its step number alone, so a resumed run needs nothing else to find its place.
    """

    counts: Array  # how often each output is the target
    families: Families | None  # words that learn from each other
    steps_per_pass: float
    last_checks: float  # how many checks' worth of scoring follows the last step
    noise: float  # later weights are kept unless their check is worse than the best by more

    def prime(self, parameters: Parameters, vectors: dict[int, Array], *, fresh: bool) -> None:
        """Give untrained `parameters` a head start, with the user's word `vectors` by id.

        They are `fresh` unless they come from another model.
        """

    def batch(self, step: int) -> tuple[Batch, Array]:
        """The batch, and which of its rows begin afresh, with an empty memory."""

    def check(self, parameters: Parameters, workers: ThreadPool) -> float | None:
        """A quick held-out loss, if there is held-out text."""
