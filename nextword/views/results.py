"""Terminal views of the short results."""

from rich.console import Group, RenderableType

from nextword.analysis.classify import Verdict
from nextword.analysis.evaluate import Accuracy, Evaluation
from nextword.analysis.info import Description
from nextword.analysis.words import WordVectors
from nextword.views.prediction import bars, unknown_words
from nextword.views.style import BOLD, DIM, Cell, Grid, fit, line, number, percent, safe

_VECTOR_VALUES = 10


def verdict(result: Verdict) -> RenderableType:
    ranked = sorted(result.probabilities.items(), key=lambda pair: -pair[1])
    return Group(line(result.label, BOLD), bars(ranked[:10]), *unknown_words(result.unknown))


def measurement(result: Evaluation | Accuracy) -> RenderableType:
    return _evaluation(result) if isinstance(result, Evaluation) else _accuracy(result)


def _evaluation(result: Evaluation) -> RenderableType:
    rows: list[list[Cell]] = [
        ["perplexity", (f"{result.perplexity:,.2f}", BOLD), ("lower is better", DIM)],
        ["top 1", percent(result.top1), ("the next token was the model's first guess", DIM)],
        ["top 3", percent(result.top3)],
        ["top 5", percent(result.top5)],
        ["tokens", f"{result.tokens:,}", ("with punctuation and passage ends", DIM)],
        ["unknown", percent(result.unknown_rate), ("scored as the unknown word", DIM)],
    ]
    if result.keystroke_savings is not None:
        rows.append(["keys saved", percent(result.keystroke_savings), ("with 5 suggestions", DIM)])
    return Grid("<><", rows, headers=0)


def _accuracy(result: Accuracy) -> RenderableType:
    answers = list(next(iter(result.confusion.values())))
    width = max(5, 62 // len(answers) - 1)
    table: list[list[Cell]] = [["true / model's", *(fit(name, width) for name in answers)]]
    for truth, counts in result.confusion.items():
        cells = [(f"{n:,}", BOLD if answer == truth else DIM) for answer, n in counts.items()]
        table.append([fit(truth, 16), *cells])
    left_out = f" Rows left out for lack of a label or text: {result.left_out:,}."
    return Group(
        line(f"Accuracy {percent(result.accuracy)} on {result.examples:,} examples.", BOLD),
        line(
            f"Always giving the commonest label scores {percent(result.majority_baseline)}."
            + left_out * bool(result.left_out)
        ),
        "",
        Grid("<>", table) if len(answers) <= 10 else line("The confusion table is in --json."),
    )


def description(result: Description) -> RenderableType:
    facts = {name: value for name, value in vars(result).items() if name != "training"}
    rows: list[list[Cell]] = []
    for name, value in (facts | result.training).items():
        if isinstance(value, bool):
            value = "yes" if value else "no"
        elif isinstance(value, int | float):
            value = f"{round(value, 3 if value < 1 else 1):,}"
        elif isinstance(value, list):
            value = ", ".join(map(str, value))
        if value is not None:
            rows.append(
                [
                    (safe(name).replace("_", " "), DIM),
                    safe(value) if name == "path" else fit(str(value), 56),
                ]
            )
    return Grid("<", rows, headers=0)


def word_vectors(result: WordVectors) -> RenderableType:
    if axes := result.words[0].axes:
        rows: list[list[Cell]] = [
            [fit(w.word, 20), *map(number, w.axes.values())] for w in result.words
        ]
        legend = line("Cosine similarity: 1 is the same direction, 0 is unrelated.", DIM)
        return Group(Grid("<>", [["", *(fit(axis, 12) for axis in axes)], *rows]), legend)
    parts: list[RenderableType] = []
    for each in result.words:
        values = " ".join(f"{value:z.2f}" for value in each.vector[:_VECTOR_VALUES])
        more = " ..." if len(each.vector) > _VECTOR_VALUES else ""
        near: list[list[Cell]] = [
            [fit(word, 30), number(cosine)] for word, cosine in each.neighbours.items()
        ]
        parts += [
            "",
            line(each.word, BOLD),
            line(f"[{values}{more}] {len(each.vector)} values", DIM),
            Grid("<>", [["nearest", "cosine"], *near]),
        ]
    return Group(*parts[1:])
