"""`learn` in many instalments beside one `train`, and what each does to other text."""

import tempfile
from pathlib import Path

from common import arguments, header, row, timed

import nextword
from nextword.completion.keystrokes import keystroke_savings


def main():
    options = arguments(__doc__, instalments=20)
    folder = options.data / "typing"
    typed = [(folder / f"{name}.typed.txt").read_text("utf-8") for name in ("sms", "pride")]
    lines = (folder / "sms.train.txt").read_text("utf-8").splitlines(keepends=True)

    def report(name, model, seconds):
        row(
            name,
            *(f"{keystroke_savings(model, text).plain:.1%}" for text in typed),
            f"{seconds:.0f} s",
        )

    header("Model", "Text messages", "Pride and Prejudice", "Training")
    report("`:english`", nextword.load(":english"), 0)
    result, seconds = timed(nextword.train, folder / "sms.train.txt")
    report("One `train` on the messages", result.model, seconds)
    with tempfile.TemporaryDirectory() as temporary:
        text, model, total = Path(temporary, "text.txt"), Path(temporary, "model"), 0
        for n in range(1, options.instalments + 1):  # the file grows, as a diary does
            text.write_text("".join(lines[: n * len(lines) // options.instalments]), "utf-8")
            result, seconds = timed(nextword.learn, text, model=model)
            total += seconds
    report(f"`learn`, {options.instalments} times", result.model, total)


if __name__ == "__main__":
    main()
