"""Word vectors in GloVe's format, or word2vec's (text or binary), read as a stream."""

import io
from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO

import numpy as np
from numpy.typing import NDArray

from nextword.config import LIMITS
from nextword.errors import InputError
from nextword.readers.sources import Source, name_of, opened

Vector = NDArray[np.float32]
_LONGEST_LINE = 1 << 20


def read_vectors(
    source: Source, wanted: Callable[[str], bool] = lambda word: True
) -> Iterator[tuple[str, Vector]]:
    """Each wanted word with its vector, in the file's order. The others' numbers are not parsed."""
    with opened(source) as file:
        try:
            lines = filter(bytes.strip, iter(lambda: file.readline(_LONGEST_LINE), b""))
            first = next(lines, b"").removeprefix(b"\xef\xbb\xbf")
            fields = first.split()
            has_header = len(fields) == 2 and all(field.isdigit() for field in fields)
            width = int(fields[1]) if has_header else len(fields) - 1
            if not 1 <= width <= LIMITS.units:
                raise ValueError("its first line is neither a header nor a vector")
            if has_header:
                first = next(lines, b"")
            if has_header and not _is_text(first, width):
                entries = _binary(first, file, int(fields[0]), width, wanted)
            else:
                _numbers(first.split()[1:])
                entries = _text(chain([first], lines), width, wanted)
            for word, vector in entries:
                if len(vector) != width or not np.isfinite(vector).all():
                    raise ValueError(f"{word!r} does not have {width} finite numbers")
                yield word, vector
        except ValueError as error:
            raise InputError(
                f"{name_of(source)} is not a whole GloVe or word2vec file in UTF-8: "
                f"{str(error)[:100]}."
            ) from None


def _numbers(fields: list[bytes]) -> Vector:
    return np.array([float(field) for field in fields], np.float32)


def _is_text(line: bytes, width: int) -> bool:
    try:
        return len(_numbers(line.split()[1:])) == width
    except ValueError:
        return False


def _text(
    lines: Iterator[bytes], width: int, wanted: Callable[[str], bool]
) -> Iterator[tuple[str, Vector]]:
    for line in lines:
        if wanted(line.split(None, 1)[0].decode(errors="replace")):
            head, *numbers = line.strip().rsplit(None, width)  # a few entries have spaces in them
            if wanted(word := head.decode(errors="replace")):
                yield word, _numbers(numbers)


def _binary(
    start: bytes, file: IO[bytes], count: int, width: int, wanted: Callable[[str], bool]
) -> Iterator[tuple[str, Vector]]:
    buffer, at, size = start, 0, 4 * width
    for _ in range(count):
        if len(buffer) - at < size + io.DEFAULT_BUFFER_SIZE:
            buffer, at = buffer[at:] + file.read(_LONGEST_LINE), 0
        gap = buffer.find(b" ", at)
        if gap < 0 or gap + 1 + size > len(buffer):
            raise ValueError("it ends too soon")
        if wanted(word := buffer[at:gap].lstrip(b"\n").decode(errors="replace")):
            yield word, np.frombuffer(buffer, "<f4", width, gap + 1).copy()
        at = gap + 1 + size
