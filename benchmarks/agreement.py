"""Minimal pairs: how often is the grammatical sentence the less surprising one?"""

from pathlib import Path

from common import arguments, header, row, run_json, timed


def main():
    options = arguments(__doc__, models=[":english"], file="blimp_sample.jsonl")
    source = options.data / "agreement" / options.file
    names = ["Right", "95% interval", "Ties", "Pairs with no unknown word", "Right, of those"]
    header("Model", "Pairs", *names, "Seconds")
    for model in options.models:
        result, seconds = timed(run_json, "eval", source, "--pairs", "--model", model)
        known = result["known_accuracy"]
        row(
            Path(model).stem,
            f"{result['pairs']:,}",
            f"{result['accuracy']:.1%}",
            "{:.1%} to {:.1%}".format(*result["interval"]),
            result["ties"],
            f"{result['known_pairs'] / result['pairs']:.1%}",
            "" if known is None else f"{known:.1%}",
            f"{seconds:.1f}",
        )


if __name__ == "__main__":
    main()
