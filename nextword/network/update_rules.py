"""Three rules that turn a gradient into a change of weights. They know nothing of the model.

Each updates `weights` in place, and keeps its running means in the dict `state`.
"""

import math

import numpy as np

from nextword.network.arrays import Array, Rows

_TINY = 1e-20
_EVERY = 8  # steps, for what need not be done in each


def adam(weights: Array, gradient: Array, state: dict[str, Array], step: int, rate: float) -> None:
    """For biases: move each value by its mean gradient over its usual size. Steps count from 1."""
    if not state:
        state.update(mean=np.zeros_like(weights), square=np.zeros_like(weights))
    mean, square = state["mean"], state["square"]
    mean += 0.1 * (gradient - mean)
    square += 0.01 * (gradient * gradient + _TINY - square)
    unbias = math.sqrt(1 - 0.99**step) / (1 - 0.9**step)
    weights -= (rate * unbias) * mean / np.sqrt(square)


def muon(
    weights: Array, gradient: Array, state: dict[str, Array], step: int, rate: float, decay: float
) -> None:
    """For matrices: momentum, orthogonalized so that all its directions move equally far.

    `weights` is (K, N), or (G, K, N) for G matrices side by side. The orthogonal matrix nearest
    to M is (M·Mᵀ)^-½ · M. That first factor is costly and changes slowly, so it is renewed only
    every few steps, from a running sum.
    """
    depth, columns = weights.shape[-2:]
    if not state:
        state.update(momentum=np.zeros_like(weights), gram=np.zeros((depth, depth), np.float32))
    momentum, gram = state["momentum"], state["gram"]
    momentum *= 0.9
    momentum += gradient
    direction = momentum * 0.9
    direction += gradient  # Nesterov's look ahead

    if step % _EVERY == 0 or step < _EVERY:
        gram *= 0.7
        gram += (direction @ direction.mT).reshape(-1, depth, depth).sum(axis=0)
        state["whitening"] = _inverse_root(gram)
    change = state["whitening"] @ direction
    # As long as an orthogonal matrix: one for each pair of gates, however the gates are dealt out.
    length = math.sqrt(depth if weights.ndim == 2 else len(weights) * columns / 2)
    change *= rate * length / math.sqrt(float(np.vdot(change, change)) + _TINY)
    weights *= 1 - decay
    weights -= change


def _inverse_root(gram: Array) -> Array:
    """Roughly gram^-½, up to a factor, by Newton-Schulz steps with Muon's coefficients."""
    identity = np.eye(len(gram), dtype=gram.dtype)
    gram = gram / (np.trace(gram) + _TINY) + 1e-6 * identity
    root = identity
    for done in range(4):
        factor: Array = 3.4445 * identity - 4.7750 * gram + 2.0315 * (gram @ gram)
        root = root @ factor if done else factor
        if done < 3:
            gram = factor @ gram @ factor
    return root


def row_rmsprop(
    table: Array,
    gradient: Rows,
    state: dict[str, Array],
    step: int,
    rate: float | Array,
    decay: float,
    damping: float,
    common: Array,
) -> None:
    """For word vectors: only the rows that a batch touched, each over its usual gradient size.

    Alone, that would move a rare word as far as a frequent one, and it would overfit. So every
    row's squared size is raised by `damping` times the median of the `common` rows'.
    `rate` may be one for each row. Afterwards `gradient` holds what was subtracted from each row.
    """
    if not state:
        state["square"] = np.zeros(len(table), table.dtype)
    (ids, values), square = gradient, state["square"]
    square *= 0.998
    square[ids] += np.vecdot(values, values) * (0.002 / table.shape[1]) + _TINY
    middle = len(common) // 2
    floor = damping * np.partition(square[common], middle)[middle]
    values *= (rate * math.sqrt(1 - 0.998**step) / np.sqrt(square[ids] + floor))[:, None]
    if decay and step % _EVERY == 0:
        table *= (1 - decay) ** _EVERY  # all rows, touched or not
    table[ids] -= values
