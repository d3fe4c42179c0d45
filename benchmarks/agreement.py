"""Minimal pairs: how often is the grammatical sentence the less surprising one?"""

import json
import tempfile
from collections import Counter
from pathlib import Path

from common import arguments, header, row

import nextword


def main():
    options = arguments(__doc__, models=["nextword.safetensors"])
    source = next((options.data / "agreement").glob("*.jsonl"))
    pairs = [json.loads(line) for line in source.read_text().splitlines()]
    header("Model", "Right, all pairs", "Pairs covered", "Right, covered pairs")
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "pairs.txt")
        text.write_text("".join(f"{p['sentence_good']}\n{p['sentence_bad']}\n" for p in pairs))
        for path in options.models:
            bits, unknown = Counter(), Counter()
            for each in nextword.surprisal(nextword.load(path), text):
                bits[each.line] += each.surprisal
                unknown[each.line] += each.unknown
            goods = range(1, 2 * len(pairs), 2)
            # Two sentences that differ only in unknown words tie, which is worth half.
            right = {
                n: 0.5 if abs(bits[n] - bits[n + 1]) < 1e-3 else bits[n] < bits[n + 1]
                for n in goods
            }
            covered = [right[n] for n in goods if not unknown[n] + unknown[n + 1]]
            shares = (
                sum(right.values()) / len(right),
                len(covered) / len(right),
                sum(covered) / max(1, len(covered)),
            )
            row(Path(path).stem, *(f"{share:.1%}" for share in shares))


if __name__ == "__main__":
    main()
