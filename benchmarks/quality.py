"""Held-out perplexity beside Kneser-Ney's on several corpora, from nothing."""

import tempfile
from pathlib import Path

from common import arguments, header, row, run_json, timed

CORPORA = {
    "alice": "books/alice.txt",
    "hindi": "languages/hi_pud.txt",
    "chinese": "languages/zh_simplified_gsd.txt",
    "pride": "books/pride_and_prejudice.txt",
    "shakespeare": "books/shakespeare.txt",
    "war": "books/war_and_peace.txt",
    "wikitext": "wikitext-2/train.txt",
}


def main():
    options = arguments(__doc__, only=list(CORPORA))
    header("Corpus", "Tokens", "Whole command", "nextword", "Kneser-Ney", "Better by")
    for name in options.only:
        path, extra = options.data / CORPORA[name], ["--scratch"]
        if name == "wikitext":
            extra = ["--pretokenized", "--valid", path.with_name("valid.txt"), "--time", 300]
        with tempfile.TemporaryDirectory() as folder:
            result, seconds = timed(run_json, "train", path, "--model", Path(folder, "m"), *extra)
        ours, theirs = result["valid_perplexity"], result["baseline_perplexity"]
        figures = f"{seconds:.0f} s", f"{ours:.1f}", f"{theirs:.1f}", f"{1 - ours / theirs:.0%}"
        row(CORPORA[name], f"{result['tokens']:,}", *figures)


if __name__ == "__main__":
    main()
