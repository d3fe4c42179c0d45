"""Keys saved, and the time for a key, beside Presage trained on the same text."""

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


def main():
    options = arguments(__doc__, only=["pride", "sms", *OTHERS])
    header(
        "Text", "nextword", "Presage", "Presage, no repeats", "Key: median, 99%", "Presage's key"
    )
    for name in options.only:
        train, typed = map(WordTokenizer().tidy, texts(options.data, name))
        with tempfile.TemporaryDirectory() as temporary:
            corpus, model = Path(temporary, "train.txt"), Path(temporary, "model")
            corpus.write_text(train, "utf-8")
            nextword.train(corpus, model=model)
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            with subprocess.Popen(command("serve", "--model", model), **pipes) as server:

                def ask(text, server=server):
                    print(json.dumps({"text": text}), file=server.stdin, flush=True)
                    return [s["word"] for s in json.loads(server.stdout.readline())["suggestions"]]

                ours, our_times = type_out(typed, ask)
            (theirs, their_times), (once, _) = (
                type_out(
                    typed,
                    Presage(corpus, Path(tempfile.mkdtemp(dir=temporary)), repeat=repeat).suggest,
                )
                for repeat in (True, False)
            )
        median, slowest = np.percentile(our_times, [50, 99])
        shares = (f"{share:.1%}" for share in (ours, theirs, once))
        row(name, *shares, f"{median:.2f} ms, {slowest:.2f} ms", f"{np.median(their_times):.2f} ms")


if __name__ == "__main__":
    main()
