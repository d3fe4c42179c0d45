"""Training in a terminal: a progress bar while it runs, then a curve and a verdict."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console, Group, RenderableType

from nextword.training.events import Event, Training
from nextword.views.style import BOLD, DIM, Cell, Grid, bar, line, percent


@contextmanager
def reporting(console: Console) -> Iterator[Callable[[Event], None]]:
    """A handler for training's events. Where there is no terminal, it prints a line a tenth."""
    columns = (progress.BarColumn(22), progress.TextColumn("{task.description}", markup=False))
    live = console.is_terminal and not console.is_dumb_terminal
    tenths = 0
    with progress.Progress(
        *columns, console=console, transient=True, auto_refresh=False, disable=not live
    ) as display:
        task = display.add_task("", total=1, visible=False)

        def handle(event: Event) -> None:
            nonlocal tenths
            if isinstance(event, str):
                console.print(line(event))
                return
            minutes, seconds = divmod(round(event.seconds_left), 60)
            status = (
                f"{event.done:4.0%}  {event.tokens_per_second:,.0f} tokens/s  "
                f"loss {event.loss:.2f}  {minutes}:{seconds:02} left"
            )
            if live:
                display.update(
                    task, completed=event.done, description=status, visible=True, refresh=True
                )
            elif int(event.done * 10) > tenths:
                tenths = int(event.done * 10)
                console.print(line(status))

        yield handle


def summary(result: Training) -> RenderableType:
    figures = result.figures
    verdict = _classifier_verdict(result) if result.model.labels else _verdict(result)
    passes = float(f"{figures['epochs']:.3g}")
    parts = [
        *_curve(result),
        line(verdict, BOLD),
        line(
            f"{passes:,g} passes in {figures['seconds']:.1f} s, "
            f"at {figures['tokens_per_second']:,.0f} tokens/s."
        ),
    ]
    if result.path:
        kept = f" The model that was there is now {result.backup}." if result.backup else ""
        parts.append(line(f"Saved {result.path}.{kept}"))
    return Group(*parts)


def _curve(result: Training) -> list[RenderableType]:
    if not result.curve:
        return []
    name = "loss" if result.model.labels else "perplexity"
    values = [loss if result.model.labels else math.exp(min(loss, 50)) for _, loss in result.curve]
    rows: list[list[Cell]] = [["passes", name, "on a sample of the held-out text"]]
    for (passes, _), value in zip(result.curve, values, strict=True):
        shown = f"{value:,.{3 if value < 10 else 1}f}"
        rows.append([(f"{passes:.1f}", DIM), shown, bar(value / (max(values) or 1), 40)])
    return [Grid(">><", rows), ""]


def _verdict(result: Training) -> str:
    ours, baseline = result.figures["valid_perplexity"], result.figures["baseline_perplexity"]
    if ours is None:
        return (
            f"This text is too little ({result.figures['tokens']:,} tokens, or few that differ) to "
            "hold any out. The model can only repeat it; give it a few thousand words or more."
        )
    gain = 1 - ours / baseline
    outcome = f"{gain:.0%} better than" if gain > 0 else f"{-gain:.0%} worse than"
    advice = "" if gain > 0 else " More text or more --time would help."
    return (
        f"Held-out perplexity {ours:,.1f}: {'level with' if abs(gain) < 0.005 else outcome} "
        f"a Kneser-Ney 5-gram ({baseline:,.1f}).{advice}"
    )


def _classifier_verdict(result: Training) -> str:
    ours, baseline = result.figures["valid_accuracy"], result.figures["baseline_accuracy"]
    if ours is None:
        return "There are too few examples to hold any out, so the accuracy is not known."
    return f"Held-out accuracy {percent(ours)}; the commonest label scores {percent(baseline)}."
