"""From paths to bytes, and from bytes to text."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, cast

from nextword.config import LIMITS, PathLike
from nextword.errors import InputError, OptionError

Source = PathLike
Sources = Source | Sequence[Source]


class TooLargeError(InputError):
    """The input is past the limit on a corpus."""


class Budget:
    """The bytes that may still be read."""

    def __init__(self) -> None:
        self.left = LIMITS.corpus_bytes

    def spend(self, name: str, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise TooLargeError(
                f"{name} takes the input past the limit of {LIMITS.corpus_bytes // 10**6} MB, "
                "counted after unpacking. Use a part of it."
            )


def walk(sources: Sources) -> Iterator[tuple[Source, bool]]:
    """Each file, and whether it was found in a folder. Folders go by name, without hidden files."""
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        if source == "-" or not os.path.isdir(source):
            yield source, False
            continue
        unreadable: list[OSError] = []
        for folder, folders, files in os.walk(source, onerror=unreadable.append):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            paths = [Path(folder, name) for name in sorted(files) if not name.startswith(".")]
            yield from ((path, True) for path in paths if path.is_file())
            links = [Path(folder, name) for name in folders if Path(folder, name).is_symlink()]
            yield from ((link, True) for link in links)  # not followed, but reported as skipped
        yield from ((error.filename, True) for error in unreadable)  # to be reported as skipped


def name_of(source: Source) -> str:
    return "standard input" if source == "-" else os.fspath(source)


@contextmanager
def opened(source: Source) -> Iterator[IO[bytes]]:
    """A file or standard input, unpacked if it is gzip."""
    try:
        with nullcontext(sys.stdin.buffer) if source == "-" else open(source, "rb") as raw:
            file = io.BufferedReader(cast("io.RawIOBase", raw)) if source == "-" else raw
            packed = cast("io.BufferedReader", file).peek(2).startswith(b"\x1f\x8b")
            yield cast("IO[bytes]", gzip.GzipFile(fileobj=file)) if packed else file
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name_of(source)}: {cause}.") from None


def load(source: Source, budget: Budget) -> tuple[str, bytes]:
    """The name to call a source by, and its bytes."""
    name, data = name_of(source), io.BytesIO()
    with opened(source) as file:
        while block := file.read(1 << 20):
            budget.spend(name, data.write(block))
    return name, data.getvalue()


def decode(name: str, data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the encoding that it was in."""
    import chardet

    if encoding is None:
        encoding = chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise InputError(f"{name} is not a text file. If it is one, name its --encoding.")
    try:
        text = data.decode(encoding, "replace").removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        raise OptionError(f"--encoding {encoding} is not known. Try utf-8 or cp1252.") from None
    if text.count("\ufffd") > 1 + len(text) / 10_000 + data.count("\ufffd".encode()):
        raise InputError(f"{name} is not {encoding}. Name its --encoding.")
    return text, "ascii" if data.isascii() and len(text) == len(data) else encoding.lower()


def split_lines(text: str) -> list[str]:
    """The lines as an editor numbers them. `str.splitlines` also cuts at form feeds and more."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]


def read_text(source: Source, encoding: str | None = None) -> str:
    return decode(*load(source, Budget()), encoding)[0]
