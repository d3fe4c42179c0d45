"""How long each command and call takes, on the models given, and `eval` beside PyTorch.

With `--eval`, only the comparison with PyTorch is run.
"""

import importlib.util
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from common import arguments, command, header, row, timed

import nextword
from nextword.completion.predict import suggest
from nextword.network import encoder, softmax
from nextword.readers import Reading, read
from nextword.text.vocabulary import END_ID, UNKNOWN_ID

BARE = (
    "import numpy, typer, tokenizers, rich.console, rich.table; t = rich.table.Table('a'); "
    "t.add_row('b'); rich.console.Console().print(t)"
)
PARSING = BARE + "\ndef main(n: int = 1): pass\ntyper.run(main)"  # Typer then imports Pydantic
PROMPT = "it was the best of the"
WORK = 30 * 10**9  # lines times parameters: a small model scores all the text, the English one half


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


@torch.inference_mode()
def torch_figures(network, ids, ranks_unknown):
    """What `eval` does for one stream, with an exported model: perplexity and top-5 accuracy."""
    targets = torch.from_numpy(ids).long()
    inputs, state, loss, top5 = torch.cat([torch.tensor([END_ID]), targets[:-1]]), None, 0.0, 0
    for chunk, right in zip(inputs.split(256), targets.split(256), strict=True):
        logits, state = network(chunk[:, None], state)
        loss += float(torch.nn.functional.cross_entropy(logits[:, 0], right, reduction="sum"))
        if not ranks_unknown:
            logits[..., UNKNOWN_ID] = -math.inf
        top5 += int((logits[:, 0].topk(5).indices == right[:, None]).sum())
    return math.exp(loss / len(ids)), top5 / len(ids)


def beside_torch(model, text, folder):
    """`evaluate` also reads and tokenizes the file; PyTorch is handed the ids."""
    verbatim, network = model.vocabulary.tokenizer.verbatim, in_torch(model, folder / "torch")
    ids = model.vocabulary.encode(read(text, Reading(verbatim=verbatim)))
    (folder / "short.txt").write_text(PROMPT)
    nextword.evaluate(model, folder / "short.txt")  # neither side is timed while it imports
    torch_figures(network, ids[:256], verbatim)
    ours, seconds = timed(nextword.evaluate, model, text)
    (perplexity, top5), torch_seconds = timed(torch_figures, network, ids, verbatim)
    unspelled = ours.perplexity_without_spelling
    return {
        "Size": f"{model.architecture.hidden} units, {len(model.vocabulary):,} words",
        "Tokens scored": f"{ours.tokens:,}",
        "`nextword.evaluate`": f"{seconds:.1f} s, {torch_seconds / seconds:.1f}× PyTorch's speed",
        "Perplexity without spelling; PyTorch's": f"{unspelled:.6g}; {perplexity:.6g}",
        "Top 5; PyTorch's": f"{ours.top5:.5f}; {top5:.5f}",
    }


def measure(model, path, text, folder):
    lines = text.read_text().splitlines()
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
        + [median(process, [sys.executable, "-c", code], repeats=1) for code in (BARE, PARSING)]
        for _ in range(11)
    ]
    predict, inspect, bare, parsing = map(statistics.median, zip(*cold, strict=True))
    keys = "".join(json.dumps({"text": long[:n]}) + "\n" for n in range(1000))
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
        "Bare imports; with one option parsed": f"{bare:.2f} s; {parsing:.2f} s",
        "Cold `predict`": f"{predict:.2f} s, {predict / bare:.2f}×; {predict / parsing:.2f}×",
        "Cold `inspect`": f"{inspect:.2f} s, {inspect / bare:.2f}×; {inspect / parsing:.2f}×",
        "Warm step and top five": f"{1000 * median(step, repeats=200):.2f} ms",
        "`nextword.predict`": f"{1000 * median(nextword.predict, model, PROMPT):.2f} ms",
        "`nextword.inspect`": f"{1000 * median(nextword.inspect, model, PROMPT):.1f} ms",
    } | {name: f"{value:.2f} s" for name, value in seconds.items()}


def column_of(path, options, folder):
    model, text = nextword.load(path), folder / "text.txt"
    lines = (options.data / "ptb" / "test.txt").read_text().splitlines(keepends=True)
    text.write_text("".join(lines[: options.lines or WORK // model.size]))
    figures = beside_torch(model, text, folder)
    return figures if options.eval else figures | measure(model, path, text, folder)


def main():
    options = arguments(__doc__, models=[":english"], eval=False, lines=0)
    print(f"PyTorch {torch.__version__}, {torch.backends.cpu.get_cpu_capability()}\n")
    columns = []
    for path in options.models:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_STATE_HOME"] = folder
            columns.append(column_of(path, options, Path(folder)))
    header("", *(Path(path).stem for path in options.models))
    for name in columns[0]:
        row(name, *(column[name] for column in columns))


if __name__ == "__main__":
    main()
