"""The time and the memory of `nextword units`, on books of different lengths."""

import json
import os
import subprocess
import sys

from common import arguments, command, header, row, timed


def run(words):
    """A command's JSON, and the most memory that it held, in MB."""
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        result = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return result, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main():
    books = ["alice.txt", "pride_and_prejudice.txt", "war_and_peace.txt"]
    options = arguments(__doc__, model=":english", books=books)
    header("Book", "Tokens", "Seconds", "Peak memory")
    for book in options.books:
        words = command("units", options.data / "books" / book, "--model", options.model, "--json")
        (result, megabytes), seconds = timed(run, words)
        row(book, f"{result['tokens']:,}", f"{seconds:.1f}", f"{megabytes:.0f} MB")


if __name__ == "__main__":
    main()
