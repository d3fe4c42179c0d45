"""Time and memory as input grows: each reader at two sizes, and `train` on 5 MB and 50 MB."""

import gzip
import html
import json
import random
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

import docx
import matplotlib.pyplot as plt
import psutil
from common import arguments, command, header, row, timed
from matplotlib.backends.backend_pdf import PdfPages

from nextword.readers import Reading, read


def cues(passages, comma):
    def clock(n):
        return f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}{comma}000"

    return "".join(
        f"{n + 1}\n{clock(n)} --> {clock(n + 1)}\n{p}\n\n" for n, p in enumerate(passages)
    )


def write(path, passages):
    page = "<html><body>" + "".join(f"<p>{html.escape(p)}</p>" for p in passages) + "</body></html>"
    texts = {
        ".txt": "\n".join(passages),
        ".md": "\n\n".join(passages),
        ".html": page,
        ".srt": cues(passages, ","),
        ".vtt": "WEBVTT\n\n" + cues(passages, "."),
        ".csv": "id,text\n"
        + "".join(f'{n},"{p.replace(chr(34), "")}"\n' for n, p in enumerate(passages)),
        ".jsonl": "".join(json.dumps({"text": p}) + "\n" for p in passages),
    }
    if path.suffix in texts:
        path.write_text(texts[path.suffix], "utf-8")
    elif path.suffix == ".gz":
        path.write_bytes(gzip.compress(texts[".txt"].encode()))
    elif path.suffix == ".docx":
        document = docx.Document()
        last = document.add_paragraph()
        for passage in passages:
            last.insert_paragraph_before(passage)
        document.save(path)
    elif path.suffix == ".epub":
        with zipfile.ZipFile(path, "w") as book:
            book.writestr("META-INF/container.xml", '<c><rootfile full-path="p.opf"/></c>')
            book.writestr("p.opf", '<p><item id="a" href="a.html"/><itemref idref="a"/></p>')
            book.writestr("a.html", page)
    else:
        with plt.rc_context({"pdf.use14corefonts": True}), PdfPages(path) as pages:
            for start in range(0, len(passages), 100):
                figure = plt.Figure()
                figure.text(
                    0, 0, "\n".join(p[:90] for p in passages[start : start + 100]), parse_math=False
                )
                pages.savefig(figure)


def train_footprint(corpus):
    """Seconds until the corpus is read, and the peak memory of all processes, in MB."""
    words = command("train", corpus, "--time", 5, "--model", corpus.with_suffix(".model"))
    log, peak, reading = corpus.with_suffix(".log"), 0, None
    with log.open("w") as file:
        began, run = (
            time.perf_counter(),
            psutil.Popen(words, stderr=file, stdout=subprocess.DEVNULL),
        )
        while run.poll() is None:
            try:
                peak = max(peak, sum(p.memory_info().rss for p in [run, *run.children()]))
            except psutil.NoSuchProcess:
                continue
            if reading is None and "vocabulary" in log.read_text():
                reading = time.perf_counter() - began
            time.sleep(0.02)
    return reading, time.perf_counter() - began, peak / 1e6


def main():
    options = arguments(__doc__)
    passages = list(read(options.data / "books", Reading()))
    with tempfile.TemporaryDirectory() as folder:
        header("Reader", "1,000 passages", "10,000 passages")
        for suffix in (
            ".txt",
            ".gz",
            ".md",
            ".html",
            ".srt",
            ".vtt",
            ".csv",
            ".jsonl",
            ".docx",
            ".epub",
            ".pdf",
        ):
            times = []
            for copies in (1, 10):
                write(path := Path(folder, f"sample{suffix}"), passages[:1000] * copies)
                times.append(min(timed(read, path, Reading())[1] for _ in range(2)))
            row(suffix, *(f"{1000 * seconds:,.0f} ms" for seconds in times))

        print()
        header("Corpus", "Read and encoded", "Whole `train --time 5`", "Peak memory")
        rng, size = random.Random(0), sum(len(p.encode()) + 1 for p in passages) / len(passages)
        for megabytes in (5, 50):
            chosen = [p.split() for p in rng.choices(passages, k=int(megabytes * 1e6 / size))]
            corpus = Path(folder, f"{megabytes}.txt")  # shuffled words, so that n-grams are many
            corpus.write_text("\n".join(" ".join(rng.sample(p, len(p))) for p in chosen), "utf-8")
            reading, whole, peak = train_footprint(corpus)
            row(f"{megabytes} MB", f"{reading:.1f} s", f"{whole:.1f} s", f"{peak:.0f} MB")


if __name__ == "__main__":
    main()
