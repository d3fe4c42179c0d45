"""How the learning rate changes along a run."""

_FALLING = 0.9  # of the run


def share_of_peak(step: int, progress: float, warm_up: int) -> float:
    """A short rise, while the optimizer's running means fill; then a straight fall to zero.

    Steps count from 1, and `progress` runs from 0 to 1. Large steps explore, and small ones settle,
    so a run ends at its best.
    """
    return min(1, step / warm_up) * min(1, (1 - progress) / _FALLING)
