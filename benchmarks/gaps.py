"""How far back can each cell remember? A country, some idle words, and then its language.

All cells get the same text, size and number of steps. Short gaps are the commonest, as in real
text, so that every cell can learn the task itself and only its memory is put to the test.
"""

import argparse
import random
import tempfile
from pathlib import Path

import numpy as np
from common import header, row

import nextword

PAIRS = {
    "India": "Hindi",
    "France": "French",
    "Japan": "Japanese",
    "Kenya": "Swahili",
    "Poland": "Polish",
    "Greece": "Greek",
    "Egypt": "Arabic",
    "Brazil": "Portuguese",
}
IDLE = ["the", "a", "old", "new", "town", "river", "with", "near", "my", "our", "house", "friend"]
GAPS = [0, 2, 5, 10, 20, 30, 40, 60]
LONGEST_TRAINED = 40
STYLES = {"lstm": "o", "gru": "s", "rnn": "^"}
SIZE = {"hidden": 64, "embedding": 32, "window": 64, "batch": 8, "dropout": 0, "threads": 1}


def example(rng, gap):
    country = rng.choice(list(PAIRS))
    return " ".join([country, *rng.choices(IDLE, k=gap), "speaks"]), PAIRS[country]


def write_corpus(path, rng):
    gaps = [int((LONGEST_TRAINED + 2) ** rng.random()) - 1 for _ in range(6000)]
    path.write_text("\n".join(" ".join(example(rng, gap)) for gap in gaps))


def percent_right(model, test):
    answers = nextword.predict_many(model, [prompt for prompt, _ in test])
    return 100 * np.mean(
        [a.suggestions[0].word == word for a, (_, word) in zip(answers, test, strict=True)]
    )


def gradient_left(model, test):
    """The gradient at the country, as a share of that at the last word: the median of a few."""
    sizes = [nextword.inspect(model, p, word=w, gradients=True).gradients for p, w in test[:9]]
    return np.median([each[0] / each[-1] for each in sizes])


def measure(corpus, cell, tests, epochs, seed):
    """At each gap: the percentage right, and the gradient left before training and after it."""
    untrained = []

    def before_any_step(event):
        if not isinstance(event, str) and not untrained:
            untrained.extend(gradient_left(event.model, test) for test in tests)

    model = nextword.train(
        corpus, cell=cell, epochs=epochs, seed=seed, scratch=True, on_event=before_any_step, **SIZE
    ).model
    trained = [gradient_left(model, test) for test in tests]
    return [percent_right(model, test) for test in tests], untrained, trained


def plot(results, path):
    import matplotlib.pyplot as plt

    plt.rcParams["svg.fonttype"] = "none"
    figure, (right, gradient) = plt.subplots(1, 2, figsize=(10, 3.6), layout="constrained")
    for n, (cell, (shares, untrained, trained)) in enumerate(results.items()):
        look = {"color": f"C{n}", "marker": STYLES[cell], "fillstyle": "none"}
        right.plot(GAPS, shares, label=cell.upper(), **look)
        gradient.plot(GAPS, trained, label=cell.upper(), **look)
        gradient.plot(GAPS, untrained, ":", label=f"{cell.upper()}, untrained", **look)
    right.axhline(100 / len(PAIRS), color="grey", linewidth=0.8, label="chance")
    right.set(ylabel="right (%)", ylim=(0, 105))
    gradient.set(ylabel="gradient at the country / at the last word", yscale="log")
    for axes in (right, gradient):
        axes.set(xlabel="words between the country and the question")
        axes.legend(fontsize="small")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot")
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    options, rng = parser.parse_args(), random.Random(0)
    tests = [[example(rng, gap) for _ in range(200)] for gap in GAPS]
    with tempfile.TemporaryDirectory() as folder:
        write_corpus(corpus := Path(folder, "gaps.txt"), rng)
        results = {c: measure(corpus, c, tests, options.epochs, options.seed) for c in STYLES}

    header("Words between", *GAPS)
    for n, what in enumerate(["right", "gradient untrained", "gradient trained"]):
        for cell, figures in results.items():
            row(f"{cell.upper()}, {what}", *(f"{v:.1g}" if n else f"{v:.0f}%" for v in figures[n]))
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
