"""Write a synthetic test of memory: `python corpora/make_gaps.py gaps.txt`.

Each line is a country, some idle words, "speaks", and the country's language. As in real text,
short gaps are the commonest.
"""

import random
import sys
from collections.abc import Callable
from pathlib import Path

PAIRS = {
    "India": "Hindi", "France": "French", "Japan": "Japanese", "Kenya": "Swahili",
    "Poland": "Polish", "Greece": "Greek", "Egypt": "Arabic", "Brazil": "Portuguese",
}  # fmt: skip
IDLE = ["the", "a", "old", "new", "town", "river", "with", "near", "my", "our", "house", "friend"]
LONGEST, TOKENS = 40, 60_000


def example(rng: random.Random, gap: int) -> tuple[str, str]:
    """A prompt, and its answer."""
    country = rng.choice(list(PAIRS))
    return " ".join([country, *rng.choices(IDLE, k=gap), "speaks"]), PAIRS[country]


def mixed_gap(rng: random.Random) -> int:
    return int((LONGEST + 2) ** rng.random()) - 1


def corpus(draw_gap: Callable[[random.Random], int] = mixed_gap) -> str:
    rng, lines, tokens = random.Random(1), [], 0
    while tokens < TOKENS:
        gap = draw_gap(rng)
        lines.append(" ".join(example(rng, gap)))
        tokens += gap + 4
    return "\n".join(lines)


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(corpus(), "utf-8")
