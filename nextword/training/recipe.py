from dataclasses import dataclass

from nextword.config import Architecture
from nextword.network.dropout import Dropout


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    passes: float
    seconds: float | None
    batch: int
    window: int
    dropout: Dropout
    threads: int
    seed: int
    valid_tokens: int = 10**9
    probe_tokens: int = 4000
    matrix_rate: float = 0.02
    matrix_decay: float = 0.1
    row_rate: float = 0.04
    row_decay: float = 0.05
    row_damping: float = 2.0
    bias_rate: float = 0.005
    clip: float = 1.0
    always: int = 256
    drawn: int = 512
    warm_up: int = 20
    adversarial: float = 0.0
    checks: int = 10
