"""How far back can each cell remember? A country, some idle words, and then its language."""

import argparse
import random
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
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


def example(rng, gap):
    country = rng.choice(list(PAIRS))
    return " ".join([country, *rng.choices(IDLE, k=gap), "speaks"]), PAIRS[country]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot")
    options, rng = parser.parse_args(), random.Random(0)
    lines = [" ".join(example(rng, rng.randint(0, LONGEST_TRAINED))) for _ in range(6000)]
    tests = [[example(rng, gap) for _ in range(200)] for gap in GAPS]

    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(7, 3.5))
    header("Words between", *GAPS)
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "gaps.txt")
        corpus.write_text("\n".join(lines))
        for cell, style in [("lstm", "o-"), ("gru", "s--"), ("rnn", "^:")]:
            size = {"hidden": 64, "embedding": 32, "window": 64, "batch": 16, "dropout": 0}
            model = nextword.train(corpus, cell=cell, epochs=20, **size).model
            shares = []
            for test in tests:
                answers = nextword.predict_many(model, [prompt for prompt, _ in test])
                right = [
                    a.suggestions[0].word == w for a, (_, w) in zip(answers, test, strict=True)
                ]
                shares.append(100 * sum(right) / len(right))
            row(cell.upper(), *(f"{share:.0f}%" for share in shares))
            axes.plot(GAPS, shares, style, label=cell.upper())
    if options.plot:
        axes.axhline(100 / len(PAIRS), color="grey", linewidth=0.8, label="chance")
        axes.set(
            xlabel="words between the country and the question", ylabel="right (%)", ylim=(0, 105)
        )
        axes.legend()
        figure.savefig(options.plot, bbox_inches="tight", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
