"""CSV and TSV files whose columns are known by name.

The header is the first row that names every required column, under a comma, semicolon, tab or
bar. Lines above it are a title. Names are compared without case and surrounding space.
"""

import csv
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ..core.errors import DataError
from ..core.paths import PathLike
from .files import name_of, read_lines

_SEPARATORS = "\t,;|"
_MAX_TITLE_LINES = 50
_MAX_CELL_LENGTH = 1 << 30


class Header(NamedTuple):
    """Where a table starts, and what its columns are called (in lower case)."""

    line: int
    separator: str
    names: list[str]


def find_header(
    path: PathLike, required: Sequence[Collection[str]], encoding: str = "utf-8"
) -> Header | None:
    """Find the row that has one name out of each collection in `required`."""
    for line, text in enumerate(islice(read_lines(path, encoding), _MAX_TITLE_LINES), 1):
        for separator in _SEPARATORS:
            names = [
                " ".join(name.strip().strip('"').lower().split()) for name in text.split(separator)
            ]
            if all(set(names) & set(choices) for choices in required):
                return Header(line, separator, names)
    return None


def read_table(
    path: PathLike, header: Header, encoding: str = "utf-8"
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line and the trimmed cells, by column name, of each row that is not blank."""
    names = header.names
    if repeated := sorted({name for name in names if name and names.count(name) > 1}):
        raise DataError(f"two columns are called {repeated[0]!r}", name_of(path), header.line)
    for line, cells in _rows(path, header, encoding):
        cells = [cell.strip() for cell in cells]
        if any(cells[len(names) :]):
            cause = (
                f"the row has {len(cells)} cells and the header {len(names)}: put double quotes "
                f"around a cell that holds {header.separator!r}"
            )
            raise DataError(cause, name_of(path), line)
        if any(cells) and [cell.lower() for cell in cells] != names:
            cells += [""] * (len(names) - len(cells))
            yield line, {name: cell for name, cell in zip(names, cells, strict=False) if name}


def _rows(path: PathLike, header: Header, encoding: str) -> list[tuple[int, list[str]]]:
    lines = list(read_lines(path, encoding))[header.line :]
    # The module's own limit, 131,072 characters, is less than a document.
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_LENGTH))
    reader = csv.reader(
        (f"{line.rstrip(' ')}\n" for line in lines),
        delimiter=header.separator,
        skipinitialspace=True,
        strict=True,
    )
    rows: list[tuple[int, list[str]]] = []
    line = header.line + 1
    try:
        for cells in reader:
            rows.append((line, cells))
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        if header.separator != "\t":
            raise DataError(f"not valid CSV: {error}", name_of(path), line) from None
    else:
        # A cell that really spans lines leaves one of them short of tabs.
        n_tabs = (text.count("\t") for text in lines if text.strip())
        is_quoted = len(rows) == len(lines) or min(n_tabs) < max(len(header.names) - 1, 1)
        if header.separator != "\t" or is_quoted:
            return rows
    # Most TSV files quote nothing, so a quotation mark in them is plain text.
    return list(enumerate((text.split("\t") for text in lines), header.line + 1))
