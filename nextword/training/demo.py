"""The demo: a small model of the bundled synthetic corpus."""

from collections.abc import Callable
from importlib.resources import as_file, files
from pathlib import Path

from nextword.training.events import Event, Training
from nextword.training.train import train


def train_demo(
    model: Path | None = None,
    *,
    force: bool = False,
    on_event: Callable[[Event], None] | None = None,
) -> Training:
    with as_file(files("nextword_corpora") / "everyday.txt") as corpus:
        return train(
            corpus, model=model, force=force, on_event=on_event,
            scratch=True, hidden=64, embedding=48, epochs=6, batch=32, window=24, dropout=0.05,
        )  # fmt: skip
