"""Is a country's language among the top three, in wordings that the training text lacks?"""

import argparse
import csv
from pathlib import Path

import nextword

PROMPT = "I stay in India and I speak"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=":english")
    model = nextword.load(parser.parse_args().model)
    with (Path(__file__).parents[1] / "corpora" / "unseen_wordings.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    answers = nextword.predict_many(model, [row["prompt"] for row in rows], top=3)
    right = sum(
        row["language"] in [each.word for each in answer.suggestions]
        for row, answer in zip(rows, answers, strict=True)
    )
    print(f"Right in {right} of {len(rows)}. After {PROMPT!r}:")
    for each in nextword.predict(model, PROMPT).suggestions:
        print(f"  {each.word} {each.probability:.1%}")


if __name__ == "__main__":
    main()
