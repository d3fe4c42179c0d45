"""Suggestions with their bars."""

from collections.abc import Iterable

from rich.console import Group, RenderableType

from nextword.completion.predict import NamedWord, Prediction
from nextword.views.style import BOLD, DIM, Cell, Grid, bar, fit, line, percent, safe


def bars(choices: Iterable[tuple[str, float]]) -> Grid:
    rows: list[list[Cell]] = [[fit(name, 40), percent(p), bar(p, 28)] for name, p in choices]
    return Grid("<><", rows, headers=0)


def unknown_notice(words: list[str]) -> str:
    listed = ", ".join(fit(word, 30) for word in words[:12]) + ", ..." * (len(words) > 12)
    return f"Not in the model's vocabulary: {listed}"


def unknown_words(words: list[str]) -> list[RenderableType]:
    return [line(unknown_notice(words), DIM)] if words else []


def prediction(result: Prediction) -> RenderableType:
    text = result.text if len(result.text) < 150 else "..." + result.text[-140:]
    parts: list[RenderableType] = [
        line(f"{text} ..." if text.strip() else "(the start of a text)", BOLD),
        bars((each.word, each.probability) for each in result.suggestions),
    ]
    if not result.suggestions:
        parts.append(line("The model knows no word that fits."))
    elif result.end_probability > result.suggestions[0].probability:
        ending = percent(result.end_probability)
        parts.append(line(f"The sentence is more likely to end here ({ending})."))
    if result.words:
        header: list[Cell] = ["Named word", "Probability", "Rank"]
        parts += [line(""), Grid("<>>", [header, *map(_named_row, result.words)])]
    return Group(*parts, *unknown_words(result.unknown))


def _named_row(named: NamedWord) -> list[Cell]:
    if named.probability is None:
        return [fit(named.word, 40), "unknown word"]
    return [fit(named.word, 40), f"{100 * named.probability:.3g}%", f"{named.rank:,}"]


def in_one_line(choices: Iterable[tuple[str, float | None]]) -> str:
    """For many texts at once: names and probabilities, between tabs."""
    return "\t".join(
        f"{safe(name)}\t{'unknown' if p is None else f'{p:.4g}'}" for name, p in choices
    )
