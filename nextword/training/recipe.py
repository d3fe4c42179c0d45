"""How a run is sized. docs/training.md gives these rules in words, and the trials behind them.

A budget of arithmetic comes from `--time`, or else from the corpus. It buys the largest network
that can still read enough tokens. The passes that result set the dropout; the tokens, the batch.
"""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from nextword.config import Architecture, TrainOptions
from nextword.errors import TrainingError
from nextword.machine import usable_cores
from nextword.network.dropout import Dropout
from nextword.network.parameters import CELLS, shapes
from nextword.training import tallies
from nextword.training.split import FEWEST_TOKENS

# Units, and the width of a word vector.
SIZES = [(64, 48), (96, 64), (128, 96), (192, 128), (256, 160), (320, 160), (384, 192),
         (512, 256), (640, 256), (768, 320), (1024, 384)]  # fmt: skip
WORK_PER_TOKEN, MOST_WORK = 19e6, 18e12  # the default budget, in floating-point operations
SHORT_RUN = 2.6e12  # up to this, a corpus gets half as much again
MOST_PASSES = 60
READS = 1.3  # a network should read this many tokens for each operation that one token costs it
_REREADS, _REREAD_GAIN = 18, 1.6  # after this many passes, size is worth this much more
_FEWEST_USES = 7  # of the mean word; with fewer, a larger network only overfits
_OVERHEAD = 0.25e6  # what a token costs besides products, in operations of the same time
_EFFICIENCY = 0.6  # of a core's matrix-product speed, over a whole step
_ROWS_A_CORE = 16
_LONGEST_EXAMPLE = 400  # tokens


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a run, besides its corpus."""

    architecture: Architecture
    passes: float
    seconds: float | None  # the run also ends when these are up
    batch: int
    window: int
    dropout: Dropout
    threads: int
    seed: int
    always: int = 256  # the most frequent words are rivals in every step
    drawn: int = 512  # and this many others
    matrix_rate: float = 0.022
    matrix_decay: float = 0.07
    row_rate: float = 0.05
    row_decay: float = 0.0
    row_damping: float = 4.0
    kinship: float = 0.0  # how far a word follows its families
    bias_rate: float = 0.005
    warm_up: int = 20  # steps
    clip: float = 1.0
    forget_biases: tuple[float, float] = (0, 3)  # of the first unit, and of the last
    checks: int = 10
    probe_tokens: int = 0  # scored in each check
    valid_tokens: int = 0  # scored at the end


def operations(shape: Architecture, outputs: int) -> int:
    """The floating-point operations of one token's products, forward and backward."""
    sizes = shapes(shape, 0, 0)
    matrices = sum(math.prod(size) for name, size in sizes.items() if not name.endswith("bias"))
    return 6 * (matrices + outputs * (shape.embedding if shape.projection else shape.hidden))


def _drawn(shape: Architecture) -> int:
    return max(Recipe.drawn, min(2 * shape.hidden, 1024))


def _cost(shape: Architecture, words: int) -> int:
    return operations(shape, min(words, Recipe.always + _drawn(shape)))


def _budget(options: TrainOptions, tokens: int, cores: int) -> float:
    if options.time:
        return options.time * _speed() * min(cores, usable_cores())
    usual = WORK_PER_TOKEN * tokens
    return min(max(usual, min(1.5 * usual, SHORT_RUN)), MOST_WORK)


def _largest(
    options: TrainOptions, work: float, tokens: int, words: int, least: int
) -> Architecture:
    """The largest network that `work` lets read enough tokens, and at least `least`."""

    def fits(shape: Architecture) -> bool:
        if options.hidden:  # only the width is left to choose
            return shape.hidden <= options.hidden
        reads = work / (_cost(shape, words) + _OVERHEAD)
        if reads >= _REREADS * tokens and tokens >= _FEWEST_USES * words:
            reads *= _REREAD_GAIN
        return min(reads, MOST_PASSES * tokens) >= max(READS * _cost(shape, words), least)

    ladder = [Architecture("lstm", hidden, width) for hidden, width in SIZES]
    return next(filter(fits, reversed(ladder)), ladder[0])


def for_next_word(
    options: TrainOptions, tokens: int, words: int, base: Architecture | None
) -> Recipe:
    cores = options.threads or usable_cores()
    work = _budget(options, tokens, cores)
    least = 0 if options.time else tokens  # by default, all of the text is read
    shape = base or options.shape(_largest(options, work, tokens, words, least))
    cost = _cost(shape, words) + _OVERHEAD

    tiny = tokens < FEWEST_TOKENS  # it is learned by heart
    affordable = min(work / cost, MOST_PASSES * tokens)
    passes = options.epochs or max(affordable, least, tiny * 20_000) / tokens
    per_step = 0.6 * math.sqrt(passes * tokens)
    window = options.window or (16 if per_step < 1600 else 32)
    rows = max(per_step / window, min(_ROWS_A_CORE * cores, 2 * per_step / window))
    batch = options.batch or (4 if tiny else _ROWS_A_CORE * max(1, round(rows / _ROWS_A_CORE)))
    rate = 0 if tiny else min(0.45, max(0, 0.135 * math.log(passes / 2.7)))
    rate = rate if options.dropout is None else options.dropout
    # A word vector that is not used fades by 1/e in about a pass, so rare words cannot overfit.
    fading = 0 if tiny else min(0.02, 1.2 * batch * window / tokens)
    fading *= min(1, 100 * words / tokens)  # where no word is rare, it would only erase
    many_rare = words > 500 and tokens < 50 * words

    scoring = operations(shape, words) / 3  # a token, exactly
    valid_tokens = max(1000, int(0.02 * work / scoring)) if options.time else 10**12
    recipe = Recipe(
        architecture=shape,
        passes=max(passes, MOST_PASSES) if options.time else passes,
        seconds=options.time,
        batch=batch,
        window=window,
        dropout=Dropout(inputs=rate, outputs=rate, recurrent=min(0.5, 1.3 * rate)),
        threads=_shares(options, batch, passes * tokens * cost),
        seed=options.seed,
        drawn=_drawn(shape),
        row_decay=fading / Recipe.row_rate,
        kinship=0.5 if passes >= 4 and many_rare and not tiny else 0,
        probe_tokens=int(np.clip(0.002 * work / scoring, 1000, 8000)),
        valid_tokens=valid_tokens,
    )
    if base:  # smaller steps, so that what it knows is not washed out
        recipe = replace(recipe, matrix_rate=0.005, row_rate=0.02, row_decay=0.01, kinship=0)
    return recipe


def for_classifier(
    options: TrainOptions, lengths: list[int], labels: int, base: Architecture | None
) -> Recipe:
    wide = min(4 * labels, 256)
    small = Architecture("lstm", max(64, wide), max(48, wide), projection=False)
    shape = replace(base or options.shape(small), tied=False)
    batch = options.batch or 32
    steps = 100 * min(labels - 1, 3)  # at least
    passes = options.epochs or max(4, math.ceil(steps * batch / len(lengths)))
    rate = 0.2 if options.dropout is None else options.dropout
    return Recipe(
        architecture=shape,
        passes=passes,
        seconds=options.time,
        batch=batch,
        window=min(options.window or _LONGEST_EXAMPLE, max(lengths)),
        dropout=Dropout(inputs=rate, outputs=rate),
        threads=_shares(options, batch, passes * sum(lengths) * operations(shape, labels)),
        seed=options.seed,
        always=labels,
        drawn=0,
        # Tallies need only adjusting. Other gates have everything to learn.
        matrix_rate=0.003 if base is None and tallies.fit_in(shape, labels) else 0.02,
        row_rate=0.0015,
        bias_rate=0.02,
        forget_biases=(2, 2),
    )


def _shares(options: TrainOptions, batch: int, work: float) -> int:
    """A core needs enough rows to be efficient, and a run must be long enough to start helpers."""
    if options.threads:
        return min(options.threads, batch)
    return 1 if work < 1e11 else max(1, min(usable_cores(), 2 * batch // _ROWS_A_CORE))


def _speed() -> float:
    """The operations a second that one core will sustain, judged by a small product."""
    square, times = np.ones((384, 384), np.float32), []
    for _ in range(15):
        began = time.perf_counter()
        square @ square
        times.append(time.perf_counter() - began)
    return _EFFICIENCY * 2 * 384**3 / float(np.median(times))


def check_memory(recipe: Recipe, words: int, labels: int) -> None:
    """Refuse a run that would not fit, before any of it is allocated."""
    import psutil

    shape = recipe.architecture
    weights = sum(map(math.prod, shapes(shape, words, words if shape.tied else 0).values()))
    per_token = (4 * len(CELLS[shape.cell].gates) + 6) * shape.hidden * shape.layers
    per_token += 10 * shape.embedding + recipe.always + recipe.drawn
    # The weights are kept as they are, as they were best and as last checked, and optimized.
    needed = 4 * (weights * (10 + recipe.threads) + per_token * recipe.batch * recipe.window)
    needed += 96 * words * labels  # a classifier's counts, and the odds made from them
    if needed > (free := psutil.virtual_memory().available):
        raise TrainingError(
            f"This model needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is "
            "free. Lower --hidden, --embedding, --layers, --batch or --window."
        )
