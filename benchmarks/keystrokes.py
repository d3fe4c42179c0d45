"""Keys saved and the time for a key, through `serve`: untuned, trained, and beside Presage.

"Trained" is a default `train` on the text, which fine-tunes the English model if the text is
English. gpt2.py measures another peer.
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import arguments, command, header, row, timed
from presage import Presage

import nextword
from nextword.completion.keystrokes import savings
from nextword.readers import Reading, read
from nextword.text.tokenizer import WordTokenizer

OTHERS = {
    "moby": "books/moby_dick.txt",
    "shakespeare": "books/shakespeare.txt",
    "kafka": "languages/de_verwandlung.latin1.txt",
    "lectures": "lectures",
}


def texts(data, name):
    """Training text and typed text: of a whole work, nine tenths and the next 2,000 words."""
    if name not in OTHERS:
        return (
            (data / "typing" / f"{name}.{part}.txt").read_text("utf-8")
            for part in ("train", "typed")
        )
    words = "\n".join(read(data / OTHERS[name], Reading())).split(" ")
    cut = len(words) * 9 // 10
    return " ".join(words[:cut]), " ".join(words[cut : cut + 2000])


def type_out(text, suggest):
    """The savings; and milliseconds for each key of 300 more characters, after all of `text`."""
    saved = savings(text, lambda n: suggest(text[:n]))
    return saved, [1000 * timed(suggest, f"{text}\n{text[:n]}")[1] for n in range(300)]


def served(model, text):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command("serve", "--model", model), **pipes) as server:

        def ask(typed):
            print(json.dumps({"text": typed}), file=server.stdin, flush=True)
            return [each["word"] for each in json.loads(server.stdout.readline())["suggestions"]]

        return type_out(text, ask)


def results(options, train, typed, folder):
    corpus, model = folder / "train.txt", folder / "model"
    corpus.write_text(train, "utf-8")
    if "untuned" not in options.skip:
        yield "nextword, untuned", served(":english", typed)
    for kind, scratch in [("trained", False), ("scratch", True)]:
        if kind not in options.skip:
            seconds = timed(nextword.train, corpus, model=model, scratch=scratch)[1]
            start = "trained from nothing" if scratch else "trained"
            yield f"nextword, {start} ({seconds:.0f} s)", served(model, typed)
    if "presage" not in options.skip:
        tidy = WordTokenizer().tidy  # Presage knows only the straight apostrophe
        corpus.write_text(tidy(train), "utf-8")
        for name, repeat in [("Presage", True), ("Presage, no repeats", False)]:
            presage = Presage(corpus, Path(tempfile.mkdtemp(dir=folder)), repeat=repeat)
            yield name, type_out(tidy(typed), presage.suggest)


def main():
    # --only names texts: pride, sms and those of OTHERS.
    # --skip names predictors: untuned, trained, scratch, presage.
    options = arguments(
        __doc__, only=["pride", "sms"], skip=["scratch"], words=0
    )  # 0 is all of them
    header("Text", "Predictor", "Saved", "Exact", "Key: median", "99%")
    for name in options.only:
        train, typed = texts(options.data, name)
        typed = " ".join(typed.split(" ")[: options.words or None])
        with tempfile.TemporaryDirectory() as folder:
            for predictor, (saved, times) in results(options, train, typed, Path(folder)):
                keys = (f"{each:.2f} ms" for each in np.percentile(times, [50, 99]))
                row(name, predictor, *(f"{share:.1%}" for share in saved), *keys)


if __name__ == "__main__":
    main()
