"""Two known results, redone: a quotation unit, and units that carry the subject's number.

Units are found on one text or set of pairs, and every figure that tests them comes from another.
docs/research.md explains the method. `--keep FOLDER` leaves the texts and pairs there.
"""

import itertools
import re
import tempfile
from pathlib import Path

import numpy as np
from common import arguments, header, row

import nextword

SIZES = (1, 5)  # how many units are ablated together
FIND = {
    "nouns": ["boy", "doctor", "farmer", "student", "writer", "dog", "officer", "neighbor"],
    "places": ["near", "behind"],
    "verbs": [("is", "are", "here"), ("has", "have", "left"), ("knows", "know", "it")],
}
TEST = {
    "nouns": ["girl", "teacher", "driver", "lawyer", "soldier", "cat", "artist", "friend"],
    "places": ["beside", "with", "in front of"],
    "verbs": [
        ("was", "were", "late"),
        ("does", "do", "not care"),
        ("wants", "want", "it"),
        ("seems", "seem", "tired"),
    ],
}
# Whether the subject is plural, and whether the noun in the phrase is.
CONDITIONS = {
    "No phrase": [(False, None), (True, None)],
    "Same number": [(False, False), (True, True)],
    "Singular, then plural": [(False, True)],
    "Plural, then singular": [(True, False)],
}


def paragraphs(book):
    """Those of a Project Gutenberg book, without its first twentieth, where the contents are."""
    text = book.read_text("utf-8-sig")
    return [" ".join(each.split()) for each in re.split(r"\n\s*\n", text[len(text) // 20 :])[1:]]


def written(path, lines, characters=None):
    """Write the first of `lines`, up to so many characters."""
    ends = itertools.accumulate(map(len, lines))
    kept = [line for line, end in zip(lines, ends, strict=True) if end <= (characters or end)]
    path.write_text("\n".join(kept) + "\n", "utf-8")
    return path


def agreement_pairs(words, conditions, count, rng):
    """Rows of a table, up to `count` for each condition: "The boy near the dogs is here."."""
    rows = ["condition\tgood\tbad"]
    for condition in conditions:
        every = set()
        for (subject, other), place, (one, many, rest), (plural, other_plural) in itertools.product(
            itertools.permutations(words["nouns"], 2),
            words["places"],
            words["verbs"],
            CONDITIONS[condition],
        ):
            phrase = "" if other_plural is None else f" {place} the {other}{'s' * other_plural}"
            verbs = (many, one) if plural else (one, many)
            pair = (f"The {subject}{'s' * plural}{phrase} {verb} {rest}." for verb in verbs)
            every.add("\t".join([condition, *pair]))
        rows += rng.permutation(sorted(every))[:count].tolist()
    return rows


def ablation_table(names, digits, measure, found, width, draws, rng):
    """`measure(units)` for none, for those that were found, and for as many random ones."""
    header("Units held at 0", *names)
    shown = f"{{:.{digits}f}}".format
    row("none", *map(shown, measure(None)))
    others = np.setdiff1d(np.arange(1, width + 1), found)
    for size in SIZES:
        row(", ".join(map(str, found[:size])), *map(shown, measure(found[:size])))
        controls = [measure(rng.choice(others, size, replace=False)) for _ in range(draws)]
        cells = (
            f"{shown(c.mean())} ({shown(c.min())} to {shown(c.max())})"
            for c in np.transpose(controls)
        )
        row(f"{size} at random: mean and range of {draws} draws", *cells)
    print()


def held(units):
    return {} if units is None else {"settings": "hidden=0", "unit": units}


def quotations(model, books, folder, scale, draws, rng):
    first, second = (
        paragraphs(books / n) for n in ("pride_and_prejudice.txt", "war_and_peace.txt")
    )
    found, tested = (
        nextword.find_units(
            model,
            written(folder / name, lines, 200_000 * scale),
            layer=model.architecture.layers,
            top=max(SIZES),
        ).features["quotes"]
        for name, lines in [("quotes-find.txt", first), ("quotes-test.txt", second)]
    )
    print("Correlation of a unit's memory with being inside quotation marks:\n")
    header("Unit", "Pride and Prejudice, where it was found", "War and Peace")
    for each in found.units:
        row(each.unit, f"{each.correlation:+.2f}", f"{tested.correlations[0, each.unit - 1]:+.2f}")
    row(
        "the median unit, unsigned",
        *(f"{np.median(abs(f.correlations)):.2f}" for f in (found, tested)),
    )

    speeches = [each for each in second if "”" in each and len(each) < 200]
    dialogue = written(folder / "dialogue.txt", speeches, 7_000 * scale)

    def surprisals(units):
        rows = list(nextword.surprisal(model, dialogue, **held(units)))
        closing = np.array([each.token == "”" for each in rows])
        bits = np.array([each.surprisal for each in rows])
        return bits[closing].mean(), bits[~closing].mean()

    marks = dialogue.read_text("utf-8").count("”")
    print("\nMean surprisal in bits, on dialogue from War and Peace:\n")
    names = [f"The {marks} closing quotation marks", "All other tokens"]
    units = [each.unit for each in found.units]
    ablation_table(names, 2, surprisals, units, model.architecture.hidden, draws, rng)


def number(model, folder, scale, draws, rng):
    count, misleading = int(64 * scale), list(CONDITIONS)[2:]
    find = written(folder / "number-find.tsv", agreement_pairs(FIND, misleading, count, rng))
    test = written(folder / "number-test.tsv", agreement_pairs(TEST, CONDITIONS, count, rng))
    found = nextword.ablate_units(
        model, find, layer=model.architecture.layers, top=max(SIZES), candidates=int(24 * scale)
    )

    def accuracies(units):
        groups = nextword.evaluate_pairs(model, test, **held(units)).groups
        return [100 * groups[name].accuracy for name in CONDITIONS]

    print(f"Per cent of verbs that agree with their subject, of {count} pairs in each column:\n")
    units = [each.unit for each in found.units]
    ablation_table(CONDITIONS, 0, accuracies, units, model.architecture.hidden, draws, rng)


def main():
    options = arguments(__doc__, model=":english", draws=5, scale=1.0, keep="")
    model, rng = nextword.load(options.model), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(options.keep or temporary)
        folder.mkdir(parents=True, exist_ok=True)
        quotations(model, options.data / "books", folder, options.scale, options.draws, rng)
        number(model, folder, options.scale, options.draws, rng)


if __name__ == "__main__":
    main()
