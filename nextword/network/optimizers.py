"""Three rules that turn a gradient into a change of weights. They know nothing of the model.

Each updates `weights` in place, and keeps what it must remember in the dict `memory`.
"""

import math
import os

import numpy as np

from nextword.network.arrays import Array, Rows

X = eval(os.environ.get("X", "{}"))
_TINY = 1e-20


def adam(weights: Array, gradient: Array, memory: dict[str, Array], step: int, rate: float) -> None:
    """For biases: move each value by its mean gradient over its usual size. `step` counts from 1."""
    if not memory:
        memory.update(mean=np.zeros_like(weights), square=np.zeros_like(weights))
    mean, square = memory["mean"], memory["square"]
    mean += 0.1 * (gradient - mean)
    square += 0.01 * (gradient * gradient + _TINY - square)
    unbias = math.sqrt(1 - 0.99**step) / (1 - 0.9**step)
    weights -= (rate * unbias) * mean / np.sqrt(square)


def muon(
    weights: Array, gradient: Array, memory: dict[str, Array], step: int, rate: float, decay: float
) -> None:
    """For matrices: momentum, orthogonalized so that all its directions move equally far.

    `weights` is (K, N), or (G, K, N) for G matrices side by side. The orthogonal matrix nearest
    to M is (M·Mᵀ)^-½ · M. That first factor is costly and changes slowly, so it is kept a while.
    """
    if not memory:
        memory["momentum"] = np.zeros_like(weights)
    momentum = memory["momentum"]
    beta = X.get("beta", 0.9)
    momentum *= beta
    momentum += gradient
    direction = momentum * beta
    direction += gradient  # Nesterov's look ahead

    depth = weights.shape[-2]
    if step % X.get("every", 8) == 0 or step < 8:
        gram = (direction @ direction.mT)
        if not X.get("pg"): gram = gram.reshape(-1, depth, depth).sum(axis=0)
        if X.get("ge",.7):
            memory["gram"] = gram = gram + X.get("ge",.7) * memory.get("gram", 0)
        memory["whitening"] = _inverse_root(gram)
    change = memory["whitening"] @ direction
    length = math.sqrt(weights.size / X.get("nrm", 1) / (weights.shape[-1] if weights.ndim == 2 else depth) / (1 if weights.ndim == 2 else 2))
    change *= rate * length / math.sqrt(float(np.vdot(change, change)) + _TINY)
    weights *= 1 - decay
    weights -= change


def _inverse_root(gram: Array) -> Array:
    """Roughly gram^-½, up to a factor, by Newton-Schulz steps with Muon's coefficients."""
    identity = np.eye(gram.shape[-1], dtype=gram.dtype)
    gram = gram / (np.linalg.trace(gram)[..., None, None] + _TINY) + X.get("ridge", 1e-6) * identity
    root = identity
    for _ in range(X.get("ns", 5)):
        factor: Array = 3.4445 * identity - 4.7750 * gram + 2.0315 * (gram @ gram)
        root, gram = root @ factor, factor @ gram @ factor
    return root


def row_rmsprop(
    table: Array,
    gradient: Rows,
    memory: dict[str, Array],
    step: int,
    rate: float,
    decay: float,
    damping: float,
) -> None:
    """For word vectors: only the rows that a batch touched, each over its usual gradient size.

    Alone, that would move a rare word as far as a common one, and it would overfit. So `damping`
    times the median of the common rows' squared sizes is added to every row's.
    """
    if not memory:
        memory["square"] = np.zeros(len(table), table.dtype)
    ids, values = gradient
    square = memory["square"]
    b = X.get("b2", 0.99)
    square *= b
    square[ids] += np.vecdot(values, values) * ((1 - b) / table.shape[1]) + _TINY
    common = square[: 1000 * table.strides[1] * table.shape[1] // table.strides[0]]
    floor = damping * np.partition(common, len(common) // 2)[len(common) // 2]
    values *= (rate * math.sqrt(1 - b**step) / np.sqrt(square[ids] + floor))[:, None]
    rows = table[ids]
    if X.get("dense", 0):
        if step % 8 == 0:
            table *= 1 - 8 * decay
            rows = table[ids]
    else:
        rows *= 1 - decay
    rows -= values
    table[ids] = rows
