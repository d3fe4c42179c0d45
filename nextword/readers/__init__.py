"""Read the files that people have, and keep only their prose, as passages."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from nextword.errors import InputError
from nextword.readers import documents, markup, plain, subtitles, tables
from nextword.readers.sources import (
    Budget,
    Source,
    Sources,
    TooLargeError,
    decode,
    load,
    split_lines,
    walk,
)

_BY_SUFFIX = {
    **dict.fromkeys(["", ".txt", ".text", ".log", ".rst", ".tokens"], "text"),
    **dict.fromkeys([".md", ".markdown"], "Markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "HTML"),
    **dict.fromkeys([".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".json"], "table"),
    ".srt": "SRT",
    ".vtt": "WebVTT",
    ".pdf": "PDF",
    ".docx": "DOCX",
    ".epub": "EPUB",
}
_MARKED_UP = {".eml", ".mbox", ".rtf", ".sbv", ".ass", ".ssa"}  # would be learned with their codes
_HTML = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype\s+html|html)", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    """How to read."""

    encoding: str | None = None
    column: str | None = None
    verbatim: bool = False  # every line as it is, blank ones too: for text that is already tokens
    keep_lines: bool = False  # never join the lines of a hard-wrapped text
    author: str | None = None  # whose messages or mail to keep
    keep_columns: bool = False  # fill `Document.columns`


@dataclass(frozen=True)
class Document:
    name: str
    format: str
    encoding: str | None
    passages: list[str]  # of plain text, one a line: "" where a line is blank or was joined
    # Of a table, if asked for: for each passage, the other cells of its row, by column name.
    columns: list[dict[str, str]] = field(default_factory=list)


@dataclass
class Corpus:
    keep_blank: bool = False
    documents: list[Document] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # a sentence for each file left out

    def numbered(self) -> Iterator[tuple[int, str]]:
        """Each passage, with its first line or its row of data, counted on through all files."""
        first = 1
        for document in self.documents:
            keep_blank = self.keep_blank and document.format == "text"
            yield from ((n, p) for n, p in enumerate(document.passages, first) if p or keep_blank)
            first += len(document.passages)

    def __iter__(self) -> Iterator[str]:
        return (passage for _, passage in self.numbered())


def read(sources: Sources, reading: Reading) -> Corpus:
    """Read files, folders and standard input (`-`), in order."""
    corpus = gather(sources, lambda source, budget: _read_one(source, reading, budget))
    corpus.keep_blank = reading.verbatim
    return corpus


def read_records(source: Source, encoding: str | None = None) -> list[dict[str, str]]:
    """The data rows of a table or of JSON Lines, by column name; without a header, by number."""
    name, data = load(source, Budget())
    return tables.parse(name, decode(name, data, encoding)[0]).records()


def gather(sources: Sources, read_one: Callable[[Source, Budget], Document]) -> Corpus:
    """A file that cannot be read is an error if it was named, and skipped if it was only found."""
    corpus, budget = Corpus(), Budget()
    for source, in_folder in walk(sources):
        try:
            if _suffix(source) in _MARKED_UP or (in_folder and _suffix(source) not in _BY_SUFFIX):
                raise InputError(
                    f"{source} is not a kind of file that nextword reads. Save it as text."
                )
            corpus.documents.append(read_one(source, budget))
        except InputError as error:
            if not in_folder or isinstance(error, TooLargeError):
                raise
            corpus.skipped.append(f"Skipped: {error}")
    if not corpus.documents:
        raise InputError(" ".join(["Found no file to read.", *corpus.skipped[:1]]))
    return corpus


def _suffix(source: Source) -> str:
    return Path(Path(source).name.lower().removesuffix(".gz")).suffix


def _read_one(source: Source, reading: Reading, budget: Budget) -> Document:
    name, data = load(source, budget)
    if packed := documents.read(name, data, budget):
        kind, passages = packed
        return Document(name, kind, None, plain.without_gutenberg(passages))

    text, encoding = decode(name, data, reading.encoding)
    del data
    kind = _format(text, _BY_SUFFIX.get(_suffix(source), "text"), reading)
    columns = []
    if kind == "table":
        table = tables.parse(name, text)
        kind, (passages, _) = table.format, table.texts(reading.column)
        columns = table.other_columns(reading.column) if reading.keep_columns else []
    elif kind in ("SRT", "WebVTT"):
        passages = subtitles.read(name, text, kind)
    elif kind in ("HTML", "Markdown"):
        passages = markup.read_html(text) if kind == "HTML" else markup.read_markdown(text)
    else:
        passages = split_lines(text)
    del text

    if not reading.verbatim:
        passages = plain.without_gutenberg([passage.strip() for passage in passages])
        if kind == "text" and not reading.keep_lines:
            passages = plain.unwrapped(passages)
    return Document(name, kind, encoding, passages, columns)


def _format(text: str, by_suffix: str, reading: Reading) -> str:
    """A name that says what a file is decides; otherwise, its content does."""
    if by_suffix in ("table", "HTML", "Markdown"):
        return by_suffix
    if reading.verbatim and reading.column is None:
        return "text"
    if kind := subtitles.recognise(text):
        return kind
    if by_suffix == "SRT" and "-->" in text:
        return "SRT"
    if _HTML.match(text):
        return "HTML"
    return "table" if tables.recognise(text, reading.column) else "text"
