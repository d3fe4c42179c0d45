"""How long each command and call takes, on the models given, and `eval` beside PyTorch."""

import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import peers
from common import arguments, command, header, row, timed

import nextword
from nextword.completion.predict import suggest
from nextword.network import encoder, softmax
from nextword.readers import Reading, read
from nextword.text.vocabulary import END_ID

BARE = (
    "import numpy, typer, tokenizers, rich.console, rich.table; t = rich.table.Table('a'); "
    "t.add_row('b'); rich.console.Console().print(t)"
)
PROMPT = "it was the best of the"


def median(function, *positional, repeats=9, **named):
    return statistics.median(timed(function, *positional, **named)[1] for _ in range(repeats))


def process(words, stdin=""):
    subprocess.run(words, input=stdin, text=True, capture_output=True, check=True)


def in_torch(model, folder):
    source = Path(__file__).parents[1] / "docs" / "finetune.py"
    spec = importlib.util.spec_from_file_location("finetune", source)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    nextword.export(model, folder, "torch")
    return module.load(folder).eval()


def measure(path, text, folder):
    model, lines = nextword.load(path), text.read_text().splitlines()
    long = " ".join(" ".join(lines).split()[:200])
    state = encoder.forward(
        model.architecture, model.parameters, model.read(PROMPT)[1][:, None]
    ).state

    def cli(*words, stdin="", repeats=3):
        return median(process, command(*words, "--model", path), stdin, repeats=repeats)

    def step():
        ids = model.vocabulary.look_up(["the"])[:, None]
        trace = encoder.forward(model.architecture, model.parameters, ids, state)
        suggest(model, softmax.probabilities(model.parameters, trace.features[0, 0]), 5, "the")

    cold = [
        [cli(name, PROMPT, repeats=1) for name in ("predict", "inspect")]
        + [median(process, [sys.executable, "-c", BARE], repeats=1)]
        for _ in range(11)
    ]
    predict, inspect, bare = map(statistics.median, zip(*cold, strict=True))
    keys = "".join(json.dumps({"text": long[:n]}) + "\n" for n in range(1000))
    ids = model.vocabulary.encode(
        read(text, Reading(verbatim=model.vocabulary.tokenizer.pretokenized))
    )
    ours = median(nextword.evaluate, model, text, repeats=1)
    theirs = median(peers.score, in_torch(model, folder / "torch"), ids, END_ID, repeats=1)
    seconds = {
        "`inspect`, 200 words": cli("inspect", long),
        "`inspect --json`, 200 words": cli("inspect", long, "--json"),
        "`inspect --html`, 200 words": cli("inspect", long, "--html", folder / "page.html"),
        "`inspect --csv`, 200 words": cli("inspect", long, "--csv", folder / "gates.csv"),
        "`predict -`, 1,000 prompts": cli("predict", "-", stdin="\n".join(lines[:1000])),
        "`generate`, 1,000 words": cli("generate", "--length", 1000),
        "`serve`, 1,000 keys": cli("serve", stdin=keys),
        "`eval --words`": cli("eval", text, "--words", repeats=1),
    }
    return {
        "Size": f"{model.architecture.hidden} units, {len(model.vocabulary):,} words",
        "Cold `predict`": f"{predict:.2f} s, {predict / bare:.2f}× bare",
        "Cold `inspect`": f"{inspect:.2f} s, {inspect / bare:.2f}× bare",
        "Warm step and top five": f"{1000 * median(step, repeats=200):.2f} ms",
        "`nextword.predict`": f"{1000 * median(nextword.predict, model, PROMPT):.2f} ms",
        "`nextword.inspect`": f"{1000 * median(nextword.inspect, model, PROMPT):.1f} ms",
        "`nextword.evaluate`": f"{ours:.1f} s, {theirs / ours:.1f}× PyTorch's speed",
    } | {name: f"{value:.2f} s" for name, value in seconds.items()}


def main():
    options = arguments(__doc__, models=["nextword.safetensors"])
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        text = options.data / "ptb" / "test.txt"
        columns = [measure(path, text, Path(folder)) for path in options.models]
    header("", *(Path(path).stem for path in options.models))
    for name in columns[0]:
        row(name, *(column[name] for column in columns))


if __name__ == "__main__":
    main()
