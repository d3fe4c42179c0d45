"""How far back can each cell remember? A country, some idle words, and then its language.

All cells get the same text, size and number of steps. Each is trained once on mixed gaps, mostly
short ones as in real text; and once for each gap alone, with no easier example to start from.
"""

import argparse
import random
import tempfile
from pathlib import Path

import numpy as np
from common import header, row
from nextword_corpora.make_gaps import PAIRS, corpus, example, mixed_gap

import nextword

GAPS = [0, 5, 10, 20, 40]
STYLES = {"lstm": "o", "gru": "s", "rnn": "^"}
SIZE = {"hidden": 64, "embedding": 32, "window": 64, "batch": 8, "dropout": 0, "threads": 1}


def trained(cell, draw_gap, options, on_event=None):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "gaps.txt")).write_text(corpus(draw_gap))
        run = {"epochs": options.epochs, "seed": options.seed, "on_event": on_event}
        return nextword.train(path, cell=cell, scratch=True, **run, **SIZE).model


def percent_right(model, test):
    answers = nextword.predict_many(model, [prompt for prompt, _ in test])
    return 100 * np.mean(
        [a.suggestions[0].word == word for a, (_, word) in zip(answers, test, strict=True)]
    )


def gradient_left(model, test):
    """The gradient at the country, as a share of that at the last word: the median of a few."""
    sizes = [nextword.inspect(model, p, word=w, gradients=True).gradients for p, w in test[:9]]
    return np.median([each[0] / each[-1] for each in sizes])


def measure(cell, tests, options):
    """Four rows, with a figure for each gap."""
    untrained = []

    def before_any_step(event):
        if not isinstance(event, str) and not untrained:
            untrained.extend(gradient_left(event.model, test) for test in tests)

    mixed = trained(cell, mixed_gap, options, before_any_step)
    alone = [trained(cell, lambda rng, gap=gap: gap, options) for gap in GAPS]
    return {
        "right, mixed gaps": [percent_right(mixed, test) for test in tests],
        "right, one gap": list(map(percent_right, alone, tests)),
        "gradient, untrained": untrained,
        "gradient, mixed gaps": [gradient_left(mixed, test) for test in tests],
    }


def plot(results, path):
    import matplotlib.pyplot as plt

    plt.rcParams["svg.fonttype"] = "none"
    figure, (mixed, alone, gradient) = plt.subplots(1, 3, figsize=(11, 3.4), layout="constrained")
    for cell, rows in results.items():
        look = {"marker": STYLES[cell], "fillstyle": "none", "label": cell.upper()}
        mixed.plot(GAPS, rows["right, mixed gaps"], **look)
        alone.plot(GAPS, rows["right, one gap"], **look)
        gradient.plot(GAPS, rows["gradient, untrained"], **look)
    for axes, title in [(mixed, "Trained on mixed gaps"), (alone, "Trained on that gap alone")]:
        axes.axhline(100 / len(PAIRS), color="grey", linewidth=0.8, label="chance")
        axes.set(title=title, ylabel="right (%)", ylim=(0, 105))
    gradient.set(title="Before training", ylabel="gradient left at the country", yscale="log")
    figure.supxlabel("words between the country and the question", fontsize="medium")
    mixed.legend()
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot")
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--seed", type=int, default=0)
    options, rng = parser.parse_args(), random.Random(0)
    tests = [[example(rng, gap) for _ in range(200)] for gap in GAPS]
    results = {cell: measure(cell, tests, options) for cell in STYLES}

    header("Words between", *GAPS)
    for name in results["lstm"]:
        form = "{:.0f}%" if name.startswith("right") else "{:.1g}"
        for cell, rows in results.items():
            row(f"{cell.upper()}: {name}", *map(form.format, rows[name]))
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
