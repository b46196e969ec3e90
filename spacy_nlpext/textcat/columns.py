"""Which columns of a table hold the text and the labels, with a header or without."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from ..core.errors import DataError, warn_of
from ..core.paths import PathLike
from ..formats import documents
from ..formats.exports import read_annotated
from ..formats.files import read_lines, suffix_of, without_fence
from ..formats.spans import holds_spans
from ..formats.tables import Header, find_header, guess_header, plain_name, read_cells
from ..formats.texts import JSON_LINES

TEXT_NAMES = (*documents.TEXT_NAMES, "title", "headline")
PLURAL_NAMES = ("labels", "categories", "classes", "topics", "tags", "cats")
LABEL_NAMES = (
    *("label", "labels", "category", "class", "sentiment", "topic", "intent", *PLURAL_NAMES[1:]),
    *("polarity", "tag", "target", "rating", "stars", "标签", "类别", "分类", "情感"),
)
_MARKS = {"", "0", "1", "0.0", "1.0", "true", "false"}
_NAME = re.compile(r"[^\W\d]\w{0,19}(?:[ -]\w+)?")

#: Names, or numbers from 1. In a string, commas part them.
Choice: TypeAlias = str | int | Sequence[str | int] | None
_Rows: TypeAlias = list[tuple[int | None, list[Any]]]


class Sheet(NamedTuple):
    """A table's rows with their lines, and the columns that matter."""

    rows: _Rows
    #: Each column's name, or its number if there is no header.
    names: list[str]
    texts: list[int]
    #: One column that names the labels, or several that each mark one.
    labels: list[int]


def read_sheet(path: PathLike, encoding: str, text_column: Choice, label_column: Choice) -> Sheet:
    """Read CSV, TSV or JSON. Columns that are not chosen are known by name or by what they hold."""
    chosen = _listed(text_column), _listed(label_column)
    known = [own or names for own, names in zip(chosen, (TEXT_NAMES, LABEL_NAMES), strict=True)]
    if suffix_of(path) in JSON_LINES:
        names, rows = _objects(path, encoding)
    else:
        names, rows = _cells(path, encoding, known)
    if not rows:
        raise DataError("the file holds no labelled text", path)
    plain = [plain_name(name) for name in names]
    texts, labels = (
        [_place(name, plain, path) for name in own]
        or [plain.index(name) for name in usual if name in plain][:1]
        for own, usual in zip(chosen, (TEXT_NAMES, LABEL_NAMES), strict=True)
    )
    rivals = [name for name in LABEL_NAMES if name in plain]
    if not chosen[1] and len(rivals) > 1 and not {"label", "labels"} & set(rivals):
        raise DataError(f"choose {' or '.join(rivals)} as the label, with --label-column", path)
    if not (texts and labels):
        columns = {i: [str(cells[i] or "") for _, cells in rows] for i in range(len(names))}
        texts, labels = _by_content(columns, texts, labels)
    if not (texts and labels):
        raise DataError(
            "say where the text and the label are, with --text-column and --label-column: the "
            f"columns are {', '.join(name[:40] for name in names[:12])}",
            path,
        )
    sheet = Sheet(rows, names, texts, labels)
    return _without_odd_header(sheet, path) if names == _numbers(len(names)) else sheet


def _listed(choice: Choice) -> list[str]:
    if isinstance(choice, (str, int)):
        choice = str(choice).split(",")
    return [plain_name(str(name)) for name in choice or ()]


def _numbers(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def _place(name: str, names: list[str], path: PathLike) -> int:
    for spellings in (names, _numbers(len(names))):
        if name in spellings:
            return spellings.index(name)
    raise DataError(f"there is no column {name!r}, only {', '.join(names[:12])}", path)


def _objects(path: PathLike, encoding: str) -> tuple[list[str], _Rows]:
    records = [(line, fields) for fields, _, line in read_annotated(path, encoding)]
    # A tool may export entities beside the categories, even as "label".
    spans = {key for _, record in records for key, value in record.items() if holds_spans(value)}
    names = list(dict.fromkeys(key for _, record in records for key in record if key not in spans))
    return names, [(line, [record.get(name) for name in names]) for line, record in records]


def _cells(
    path: PathLike, encoding: str, known: Sequence[Sequence[str]]
) -> tuple[list[str], _Rows]:
    """Return the columns' names, or their numbers if no known name heads one, and the rows."""
    named = [[name for name in names if not name.isdigit()] for names in known]
    header = find_header(path, named, encoding)
    layout = header._replace(line=header.line - 1) if header else _guessed_header(path, encoding)
    rows: _Rows = list(read_cells(path, layout, encoding))
    first = [plain_name(cell) for cell in rows[0][1]] if rows else []
    body = [row for row in rows if [cell.lower() for cell in row[1]] != first]
    # A label may be called "review" too, but then it comes again.
    if header or any(
        name in (*named[0], *named[1]) and all(cells[i].lower() != name for _, cells in body)
        for i, name in enumerate(first)
    ):
        return rows[0][1], body
    return _numbers(len(layout.names)), rows


def _guessed_header(path: PathLike, encoding: str) -> Header:
    lines = without_fence(list(read_lines(path, encoding)))
    header = guess_header(lines)
    if not header.names and any(map(str.strip, lines)):
        raise DataError("expected a text and its label in each row, parted by a tab or comma", path)
    above = enumerate(lines[: header.line], 1)
    titles = [DataError(text.strip()[:60], path, n) for n, text in above if text.strip(",;|\t ")]
    warn_of("lines with no label, taken as a title", titles)
    return header


def _by_content(
    columns: dict[int, list[str]], texts: list[int], labels: list[int]
) -> tuple[list[int], list[int]]:
    """Find what is missing, if only one reading is possible. Row numbers are passed over."""
    free = {i: cells for i, cells in columns.items() if i not in texts + labels and any(cells)}
    if len(free) > (not texts) + (not labels):
        free = {i: cells for i, cells in free.items() if not _are_ids(cells)}
    marks = [i for i, cells in free.items() if {cell.lower() for cell in cells} <= _MARKS]
    if not labels and len(marks) > 1:
        labels, free = marks, {i: cells for i, cells in free.items() if i not in marks}
    if len(free) != (not texts) + (not labels):
        return texts, labels
    # A label comes again, and is shorter than a text.
    order = sorted(free, key=lambda i: (len(set(free[i])), sum(map(len, free[i]))))
    return texts or order[-1:], labels or order[:1]


def _are_ids(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) and all(map(str.isdigit, cells[1:]))


def _without_odd_header(sheet: Sheet, path: PathLike) -> Sheet:
    """Take off a first row of bare names, none of which is a label anywhere else."""
    (line, first), *rest = sheet.rows
    seen = Counter(cells[sheet.labels[0]].lower() for _, cells in rest)
    is_bare = all(_NAME.fullmatch(first[i]) for i in sheet.texts + sheet.labels)
    if not is_bare or first[sheet.labels[0]].lower() in seen or len(seen) == len(rest):
        return sheet
    warn_of("rows taken as a header", [DataError(", ".join(first), path, line)])
    return sheet._replace(rows=rest, names=first)
