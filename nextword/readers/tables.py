"""CSV, TSV and JSON Lines, as one kind of table whose columns go by name or by number."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from typing import TYPE_CHECKING

from nextword.errors import InputError

if TYPE_CHECKING:
    from _csv import Reader

_SAMPLE = 2_000  # rows looked at to tell the layout
_MISSING = {"", "n/a", "#n/a", "nan", "null", "#value!", "#ref!", "#div/0!"}
_HEADING = re.compile(r"[^\W\d][\w()#/-]*( [\w()#/-]+){0,3}|")
_ONE_COLUMN = re.compile(r"\s*\w+[\r\n]+[^\r\n\t\";]*, \w+ ")  # a name, then prose with a comma
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[+-]\d\d)?")
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_NOT_JSON = ("```", "#", "//")  # comments, and the fence around a pasted listing


def key(cell: str) -> str:
    """What two names or labels share if they differ only in case, spaces or a number's spelling."""
    plain = "".join(cell.casefold().split())
    return f"{float(plain):.15g}" if _NUMBER.fullmatch(plain) else plain


@dataclass(frozen=True)
class Table:
    name: str
    format: str
    rows: list[list[str]]  # of equal length; a header is the first
    has_header: bool | None  # None if only the columns that are asked for can tell

    def texts(self, column: str | None) -> tuple[list[str], str]:
        """The text of every data row, "" where it is missing; and the text column's name."""
        text, header = self._text_and_header(column)
        return [_unless_missing(row[text]) for row in self.rows[header:]], self._names(header)[text]

    def other_columns(self, column: str | None) -> list[dict[str, str]]:
        """For every data row, the cells beside its text, by their columns' names."""
        text, header = self._text_and_header(column)
        others = [(n, name) for n, name in enumerate(self._names(header)) if n != text]
        return [{name: row[n] for n, name in others} for row in self.rows[header:]]

    def records(self) -> list[dict[str, str]]:
        """Every data row, by its columns' names."""
        header = self.has_header or all(map(_HEADING.fullmatch, self.rows[0]))
        names = self._names(header)
        return [dict(zip(names, row, strict=True)) for row in self.rows[header:]]

    def labelled(self, column: str | None, label: str) -> tuple[list[tuple[str, str]], str]:
        """(text, label) for every row, "" for what is missing; and the text column's name."""
        labels = self._find(label, "--label")
        text = self._text_column(column, labels)
        if text == labels:
            raise InputError(f"--label and --column name the same column of {self.name}.")
        if (header := self._header(column, label)) is None:  # a label recurs; a heading does not
            first = self.rows[0]
            recurs = any(key(row[labels]) == key(first[labels]) for row in self.rows[1:])
            header = not recurs and bool(_HEADING.fullmatch(first[text]))
        cells = [(row[text], row[labels]) for row in self.rows[header:]]
        pairs = [(_unless_missing(a), _unless_missing(b)) for a, b in cells]
        return pairs, self._names(header)[text]

    def _names(self, header: bool) -> list[str]:
        """A column without a name goes by its number, and one with a repeated name by both."""
        first = self.rows[0] if header else [""] * len(self.rows[0])
        counts = Counter(first)
        return [
            name if name and counts[name] == 1 else f"{name} {n}".strip()
            for n, name in enumerate(first, 1)
        ]

    def _text_and_header(self, column: str | None) -> tuple[int, bool]:
        text = self._text_column(column)
        if (header := self._header(column)) is None:
            first = self.rows[0]
            header = all(map(_HEADING.fullmatch, first)) and len(first[text].split()) <= 2
        return text, header

    def _header(self, *columns: str | None) -> bool | None:
        named = any(column and not column.strip().isdecimal() for column in columns)
        return True if named else self.has_header

    def _find(self, column: str, option: str) -> int:
        first = self.rows[0]
        if column.strip().isdecimal() and 1 <= int(column) <= len(first):
            return int(column) - 1
        found = [n for n, cell in enumerate(first) if key(cell) == key(column)]
        if len(found) != 1:
            raise InputError(
                f"{self.name} has {'more than one' if found else 'no'} column {column!r}. "
                f"Give {option} a name or a number: {self._listed(list(range(len(first))))}."
            )
        return found[0]

    def _text_column(self, column: str | None, besides: int | None = None) -> int:
        if column is not None:
            return self._find(column, "--column")
        sample = self.rows[1:_SAMPLE] or self.rows
        words = {}  # in the mean cell of each column
        for n in range(len(self.rows[0])):
            cells = [row[n] for row in sample if row[n]]
            found = sum(len(re.findall(r"(?<!\S)[^\W\d]|[\u0e00-\u9fff]", cell)) for cell in cells)
            if found and n != besides:
                words[n] = found / len(cells)
        fitting = [n for n, mean in words.items() if mean >= 2.5] or list(words)
        if len(fitting) == 1:
            return fitting[0]
        if not fitting:
            raise InputError(f"{self.name} has no column of text. Check --column and --label.")
        raise InputError(
            f"{self.name} has several columns of text: {self._listed(fitting)}. "
            "Choose one with --column."
        )

    def _listed(self, columns: list[int]) -> str:
        return ", ".join(f"{n + 1} ({self.rows[0][n][:30]})" for n in columns[:12])


def _unless_missing(cell: str) -> str:
    return "" if cell.casefold() in _MISSING else cell


def recognise(text: str, column: str | None) -> bool:
    """Whether a file whose name does not say so is a table."""
    return bool(_JSON.match(text)) or (column is not None and _layout(text)[2] > 1)


def parse(name: str, text: str) -> Table:
    lines = (line.strip() for line in text[:1000].splitlines())
    first = next((line for line in lines if line and not line.startswith(_NOT_JSON)), "")
    is_json = first == "[" or first.startswith(("{", "[{"))
    table = _json(name, text) if is_json else _separated(name, text)
    if not table.rows or not table.rows[0]:
        raise InputError(f"{name} has no rows.")
    return table


def _json(name: str, text: str) -> Table:
    records = []
    spelling: dict[str, str] = {}  # names that differ only in case are one
    whole = text.lstrip().startswith("[")
    for number, line in enumerate([text] if whole else re.split(r"\r\n|\r|\n", text), 1):
        if not line.strip() or line.startswith(_NOT_JSON):
            continue
        try:
            value = json.loads(line, strict=False)
        except (ValueError, RecursionError) as error:
            place = getattr(error, "lineno", 1) if whole else number
            cause = getattr(error, "msg", "nested too deeply")
            raise InputError(
                f"{name}, line {place}, is not a flat JSON record on one line ({cause})."
            ) from None
        for record in value if whole else [value]:
            if not isinstance(record, dict):
                raise InputError(f'{name}, line {number}, is not a record like {{"text": ...}}.')
            named = ((k.strip(), _cell(v)) for k, v in record.items())
            records.append({spelling.setdefault(k.casefold(), k): v for k, v in named})
    names = Counter(name for record in records for name in record)
    common = {name for name, _ in names.most_common(200)}
    header = [name for name in names if name in common]
    rows = [[record.get(name, "") for name in header] for record in records]
    return Table(name, "JSON Lines", [header, *rows], has_header=True)


def _cell(value: object) -> str:
    if value is None or isinstance(value, dict | list):
        return ""
    return " ".join(
        str(value).encode(errors="replace").decode().split()
    )  # JSON allows half a character


def _rows(text: str, separator: str, quoted: bool) -> "Reader":
    csv.field_size_limit(2**31 - 1)
    return csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=quoted,
    )


def _layout(text: str) -> tuple[str, bool, int]:
    """The separator and quoting that give the most even rows, and how many columns they have.

    Many files quote nothing, so that a " in them is just a character.
    """
    best, layout = (0.7, 0), (",", True, 1)
    if _ONE_COLUMN.match(text):
        return layout
    for separator, quoted in product([mark for mark in "\t;,|" if mark in text], [True, False]):
        try:  # one stray quote, anywhere, rules quoting out
            rows = islice(
                _rows(text, separator, quoted), None if quoted and '"' in text else _SAMPLE
            )
            widths = [len(row) for row in rows if "".join(row).strip('" ')][:_SAMPLE]
        except csv.Error:
            continue
        titles = next((n for n, width in enumerate(widths[:10]) if width > 1), 0)
        for width, count in Counter(widths).most_common(1):
            evenness = (count / max(len(widths) - titles, min(len(widths), 3)), count)
            if width > 1 and evenness > best:
                best, layout = evenness, (separator, quoted, width)
    return layout


def _separated(name: str, text: str) -> Table:
    separator, quoted, width = _layout(text)
    rows: list[list[str]] = []
    for line, raw in _numbered(name, _rows(text, separator, quoted)):
        row = [" ".join(cell.split()) for cell in raw]
        if not re.search(r"[^\s=_-]", "".join(row)):
            if width == 1 and rows and not any(row):
                rows.append([""])  # in a single column, this is how an empty cell is saved
            continue
        if width == 1 and not rows and all(cell.isidentifier() for cell in row):
            width = len(row)  # uneven rows under a header of several columns
        if width == 1:
            row = [", ".join(filter(None, row))]  # one column, perhaps typed without quotes
        if any(row[width:]):
            if not rows:
                continue
            raise InputError(
                f"{name}, line {line}, has {len(row)} cells where other rows have "
                f'{width}. Put "quotes" around text that contains {separator!r}.'
            )
        rows.append(row[:width] + [""] * (width - len(row)))
    return Table(name, "TSV" if separator == "\t" else "CSV", _body(rows), None)


def _numbered(name: str, reader: "Reader") -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it begins."""
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'{name}, line {line}, has a stray ". Inside quotes, write it twice.'
        ) from None


def _body(rows: list[list[str]]) -> list[list[str]]:
    """The table itself: without titles and group headings above it, or a total below."""
    filled = [sum(map(bool, row)) for row in rows[:50]]
    usual = sorted(filled)[len(filled) // 2] if filled else 0
    start = next((n for n, count in enumerate(filled[:10]) if count > usual / 2 or rows[n][-1]), 0)
    rows = rows[start:]
    if len(rows) < 10 or usual < 2:
        return rows
    heading_like = [all(map(_HEADING.fullmatch, row)) for row in rows[:10]]
    recurs = any(a == b for row in rows[2:50] for a, b in zip(rows[1], row, strict=True))
    two_headers = heading_like == [True] * 2 + [False] * 8 and not recurs
    return rows[two_headers : len(rows) - (key(rows[-1][0]) in ("total", "grandtotal"))]
