"""The lines of standard input as they arrive, for a command that answers each."""

import gzip
import io
import sys
from collections.abc import Iterator
from typing import IO, cast

from nextword.cli.common import input_lines
from nextword.config import LIMITS
from nextword.errors import InputError
from nextword.readers.sources import (
    Budget,
    damage_reported,
    decode,
    name_of,
    read_rest,
    split_lines,
)

_CHUNK = 1 << 20  # bytes
_LONGEST = 4 * LIMITS.prompt_characters  # bytes that a line within the limit can have


def numbered_batches(encoding: str | None) -> Iterator[list[tuple[int, str]]]:
    """Each batch has the lines that were waiting. An overlong one is refused after the others."""
    number = 0
    for lines in _waiting_lines(encoding):
        limit = LIMITS.prompt_characters
        good = next((n for n, line in enumerate(lines) if len(line) > limit), len(lines))
        yield list(enumerate(lines[:good], number + 1))
        number += good
        if good < len(lines):
            raise InputError(
                f"Line {number + 1} has more than the limit of {limit:,} characters. "
                "Shorten it, or score a file with `nextword eval`."
            )


def _waiting_lines(encoding: str | None) -> Iterator[list[str]]:
    if sys.stdin is None or sys.stdin.closed or sys.stdin.seekable():  # all of it is there
        yield input_lines(encoding)
        return
    name, stream = name_of("-"), cast("io.BufferedReader", sys.stdin.buffer)
    pending = stream.read1(_CHUNK)
    if b"\0" in pending:  # UTF-16 or gzip, which cannot be cut at the byte \n
        data = read_rest(name, pending, stream, Budget())
        if data.startswith(b"\x1f\x8b"):
            with damage_reported(name), gzip.open(io.BytesIO(data)) as unpacked:
                data = read_rest(name, b"", cast("IO[bytes]", unpacked), Budget())
        yield split_lines(decode(name, data, encoding)[0])
        return
    chunk = pending
    while pending or chunk:
        stop = pending.rfind(b"\n") + 1 if chunk else len(pending)
        if stop:
            text, found = decode(name, pending[:stop], encoding)
            encoding = encoding if found == "ascii" else found
            yield split_lines(text)
        pending = pending[stop:]
        if len(pending) > _LONGEST:  # there is no need to wait for its end
            yield [pending.decode("latin-1")]
        chunk = chunk and stream.read1(_CHUNK)
        pending += chunk
