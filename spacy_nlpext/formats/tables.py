"""Delimited tables (CSV, TSV and Markdown). This is the only module that guesses a separator.

The header is the first row that names every required column, under a comma, semicolon, tab or
bar. Lines above it are a title. Names are compared without case and surrounding space.
"""

import csv
import re
import threading
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

from ..core.errors import DataError
from ..core.paths import PathLike
from .files import name_of, read_lines, without_fence

SEPARATORS = "\t,;|"
_MAX_TITLE_LINES = 50
_MAX_SAMPLED_LINES = 200
_MARKDOWN_RULE = re.compile(r"\s*\|?(?:\s*:?-{2,}:?\s*\|)+(?:\s*:?-{2,}:?)?\s*")
_FIELD_LIMIT_LOCK = threading.Lock()


class Header(NamedTuple):
    """Where a table starts, and what its columns are called (in lower case)."""

    #: The rows start below this line.
    line: int
    separator: str
    names: list[str]


def plain_name(name: str) -> str:
    """Return a column's name as it is compared: in lower case, with single spaces."""
    return " ".join(name.lower().split())


def find_header(
    path: PathLike, required: Sequence[Collection[str]], encoding: str = "utf-8"
) -> Header | None:
    """Find the row that has one name out of each collection in `required`."""
    for line, text in enumerate(islice(read_lines(path, encoding), _MAX_TITLE_LINES), 1):
        for separator in SEPARATORS:
            names = [plain_name(name.strip('"')) for name in split_cells(text, separator)]
            if all(set(names) & set(choices) for choices in required):
                return Header(line, separator, names)
    return None


def guess_header(lines: Sequence[str], separators: str = SEPARATORS) -> Header:
    """Describe a table that has no header, by the separator that splits the most rows alike.

    The columns are named ``1``, ``2`` and so on. There are none if no row has two cells.
    """
    sample = without_fence(lines)[:_MAX_SAMPLED_LINES]
    candidates = []
    for separator in separators:
        rows = [
            (line, len(cells))
            for line, cells in _parse(sample, separator, quoted=separator != "\t")
            if sum(bool(cell.strip()) for cell in cells) > 1
        ]
        width, count = max(Counter(w for _, w in rows).items(), key=lambda i: i[1], default=(0, 0))
        names = [str(number) for number in range(1, width + 1)]
        # Prose has commas of its own, and no tabs.
        weight = count * (2 if separator == "\t" else 1), sum(separator in s for s in sample)
        candidates.append((weight, Header(rows[0][0] - 1 if rows else 0, separator, names)))
    return max(candidates, key=lambda candidate: candidate[0])[1]


def split_cells(line: str, separator: str) -> list[str]:
    """Split one line into its cells, untrimmed and without their quotation marks."""
    # With tabs, a quotation mark is text, unless the last cell shows that all are quoted.
    if '"' not in line or (separator == "\t" and not line.rstrip().endswith('"')):
        return line.split(separator)
    return [cell.rstrip("\n") for cell in _parse([line], separator)[0][1]]


def read_table(
    path: PathLike, header: Header, encoding: str = "utf-8"
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line and the trimmed cells, by column name, of each row that is not blank."""
    names = header.names
    if repeated := sorted({name for name in names if name and names.count(name) > 1}):
        raise DataError(f"two columns are called {repeated[0]!r}", name_of(path), header.line)
    for line, cells in read_cells(path, header, encoding):
        if list(map(plain_name, cells)) != names:
            yield line, {name: cell for name, cell in zip(names, cells, strict=True) if name}


def read_cells(
    path: PathLike, header: Header, encoding: str = "utf-8"
) -> Iterator[tuple[int, list[str]]]:
    """Yield the line and the trimmed cells, one for each column, of each row that is not blank."""
    lines = without_fence(list(read_lines(path, encoding)))[header.line :]
    if header.separator == "|":
        lines = ["" if _MARKDOWN_RULE.fullmatch(text) else text for text in lines]
    try:
        rows = _rows(lines, header)
    except DataError as error:
        raise DataError(error.cause, name_of(path), header.line + (error.line or 0)) from None
    for number, cells in rows:
        line = header.line + number
        if any(cells := [cell.strip() for cell in fit_cells(cells, header, path, line)]):
            yield line, cells


def fit_cells(cells: list[str], header: Header, path: PathLike, line: int) -> list[str]:
    """Return one cell for each column. A row that has more is an error."""
    width = len(header.names)
    if any(map(str.strip, cells[width:])):
        cause = (
            f"the row has {len(cells)} cells and the header {width}: put double quotes "
            f"around a cell that holds {header.separator!r}"
        )
        raise DataError(cause, name_of(path), line)
    return (cells + [""] * width)[:width]


def _rows(lines: list[str], header: Header) -> list[tuple[int, list[str]]]:
    try:
        rows = _parse(lines, header.separator, strict=True)
    except DataError:
        if header.separator != "\t":
            raise
    else:
        # A cell that really spans lines leaves one of them short of tabs.
        n_tabs = (text.count("\t") for text in lines if text.strip())
        is_quoted = len(rows) == len(lines) or min(n_tabs) < max(len(header.names) - 1, 1)
        if header.separator != "\t" or is_quoted:
            return rows
    # Most TSV files quote nothing, so a quotation mark in them is plain text.
    return _parse(lines, "\t", quoted=False)


def _parse(
    lines: Sequence[str], separator: str, *, quoted: bool = True, strict: bool = False
) -> list[tuple[int, list[str]]]:
    """Return each row's first line, from 1, and its cells."""
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(
        (f"{line.rstrip(' ')}\n" for line in lines),
        delimiter=separator,
        quoting=quoting,
        skipinitialspace=True,
        strict=strict,
    )
    rows, line = [], 1
    try:
        with _field_limit(sum(map(len, lines)) + len(lines)):
            for cells in reader:
                rows.append((line, cells))
                line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"not valid CSV: {error}", None, line) from None
    return rows


@contextmanager
def _field_limit(length: int) -> Iterator[None]:
    """Allow long cells for a while: the `csv` module has one limit for the whole process."""
    with _FIELD_LIMIT_LOCK:
        previous = csv.field_size_limit()
        csv.field_size_limit(max(previous, min(length, 2**31 - 1)))
        try:
            yield
        finally:
            csv.field_size_limit(previous)
