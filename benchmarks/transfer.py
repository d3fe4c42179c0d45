"""Is it better to learn Alice from nothing, or to go on from a model of War and Peace?"""

import tempfile
from pathlib import Path

import numpy as np
from common import arguments, header, row

import nextword
from nextword.readers import Reading, read


def main():
    options = arguments(__doc__, base="")
    passages = list(read(options.data / "books" / "alice.txt", Reading()))
    cut = len(passages) * 9 // 10
    with tempfile.TemporaryDirectory() as folder:
        train, test, base = (Path(folder, name) for name in ("train.txt", "test.txt", "base"))
        train.write_text("\n".join(passages[:cut]), "utf-8")
        test.write_text("\n".join(passages[cut:]), "utf-8")
        if not options.base:
            nextword.train(options.data / "books" / "war_and_peace.txt", model=base)
        starts = {"Nothing": None, "War and Peace": options.base or base}
        models = {
            name: nextword.train(train, start_from=start).model for name, start in starts.items()
        }
        rows = {
            name: list(nextword.surprisal(model, test, reset=False))
            for name, model in models.items()
        }

    # The vocabularies differ, so only tokens that both models know are compared.
    known = ~np.any([[each.unknown for each in scores] for scores in rows.values()], axis=0)
    header("Start", f"Perplexity on the same {known.sum():,} tokens")
    for name, scores in rows.items():
        row(name, f"{2 ** np.mean([each.surprisal for each in scores], where=known):.1f}")


if __name__ == "__main__":
    main()
