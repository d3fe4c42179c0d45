"""A text file that `nextword type` opens, and saves again in the form that it had."""

import codecs
import hashlib
import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

from nextword import files
from nextword.errors import InputError, OutputError
from nextword.readers.sources import decode

_MOST_BYTES = 1_000_000  # the screen slows down with more
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class SavedElsewhereError(OutputError):
    """The text is safe, but in another file than the one that was opened."""


class TextFile:
    """`text` has \\n for the file's line ends, unless it mixes several kinds: those stay."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        files.check_destination(path, None, force=True)
        if path.exists() and not os.access(path, os.R_OK | os.W_OK):
            raise OutputError(f"{path} is read-only, or not yours. Edit a copy of it.")
        data = files.head(path, _MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise InputError(f"{path} is over 1 MB. Open it in an editor with `nextword lsp`.")
        self.checksum = _checksum(path, data)

        self._mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        text, found = decode(str(path), data, _MARKS.get(self._mark, encoding))
        self._encoding = encoding or "utf-8" if found == "ascii" else found
        if "\0" in text or self._mark + text.encode(self._encoding, "replace") != data:
            raise InputError(
                f"{path} is not plain text in {found}. If it is text, name its --encoding."
            )
        ends = set(re.findall(r"\r\n?|\n", text))
        self._line_end = ends.pop() if len(ends) == 1 else "\n"
        self.text = text.replace(self._line_end, "\n")

    def save(self, text: str, checksum: str | None) -> None:
        """Replace the file, if it still has that `checksum`. Otherwise `text` goes beside it."""
        if not text.endswith("\n") and text and self.text[-1:] in ("\n", ""):
            text += "\n"
        text = text.replace("\n", self._line_end)
        try:
            data = self._mark + text.encode(self._encoding)
        except UnicodeEncodeError as error:
            cause = f"{self.path} is in {self._encoding}, which has no {text[error.start]}"
            raise self._beside(text.encode(errors="replace"), cause) from None
        if _checksum(self.path, files.head(self.path, 2 * _MOST_BYTES)) not in (checksum, None):
            raise self._beside(data, f"Another program has changed {self.path}")
        with files.staged(self.path, data) as staged, suppress(FileNotFoundError):
            status = self.path.stat()
            with suppress(AttributeError, PermissionError):  # Windows has no owners to set
                os.chown(staged, status.st_uid, status.st_gid)
            os.chmod(staged, status.st_mode)

    def _beside(self, data: bytes, cause: str) -> SavedElsewhereError:
        names = (self.path.with_stem(f"{self.path.stem}.new{n or ''}") for n in count())
        other = next(name for name in names if not os.path.lexists(name))
        files.write(other, data)
        return SavedElsewhereError(f"{cause}. So it is left as it is, and your text is in {other}.")


def _checksum(path: Path, data: bytes) -> str | None:
    return hashlib.sha256(data).hexdigest() if path.exists() else None
