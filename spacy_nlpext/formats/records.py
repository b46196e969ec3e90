"""The one reader of labelled spans: JSON, tables with a text in each row, and tagged columns."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..core.errors import DataError
from ..core.paths import PathLike
from .bio import are_tags
from .columns import read_columns
from .exports import read_annotated
from .files import name_of, parse_json, read_lines, suffix_of, without_fence
from .spans import SHARED_KEYS, SPAN_KEYS, TEXT_KEYS, WORD_KEYS, Record, record_of
from .tables import Header, find_header, read_table, split_cells
from .texts import JSON_LINES

INTENT_KEYS = ("intent", "label", "category", "cats")
_TEXT_COLUMNS = (*TEXT_KEYS, *WORD_KEYS)
_SPAN_COLUMNS = (*SPAN_KEYS, *SHARED_KEYS)


def read_records(
    path: PathLike, encoding: str = "utf-8", *, keys: Sequence[str] = (), intents: bool = False
) -> Iterator[Record]:
    """Yield a file's texts with their spans. JSON is known by its ending, the rest by content.

    Of several lists of spans, the task's own `keys` come first. With `intents`, a table needs a
    column of intents and may have none of spans.
    """
    name = name_of(path)
    if suffix_of(path) in JSON_LINES:
        return (record_of(*example, keys) for example in read_annotated(path, encoding))
    wanted = [_TEXT_COLUMNS, INTENT_KEYS if intents else _SPAN_COLUMNS]
    lines = without_fence(list(read_lines(path, encoding)))
    header = find_header(path, wanted, encoding)
    if header and (intents or any(_lists_spans(text, header) for text in lines[header.line :])):
        rows = read_table(path, header, encoding)
        return (record_of(_content(row, name, line), name, line, keys) for line, row in rows)
    cells = {line: text.strip().split("\t") for line, text in enumerate(lines, 1) if text.strip()}
    if any(len(row) == 3 and " " in row[2].strip() and are_tags(row[2]) for row in cells.values()):
        return (_tagged_row(row, name, line) for line, row in cells.items())
    if intents and cells and not any(are_tags(row[-1].split()[-1]) for row in cells.values()):
        raise DataError("the first row must name the columns, such as 'text' and 'intent'", name)
    return read_columns(path, encoding, intents=intents)


def _lists_spans(line: str, header: Header) -> bool:
    """Say whether a table's line has a list of spans or of tags, rather than one token's tag."""
    cells = zip(header.names, map(str.strip, split_cells(line, header.separator)), strict=False)
    return any(
        cell.startswith("[") or (" " in cell and are_tags(cell))
        for name, cell in cells
        if name in _SPAN_COLUMNS
    )


def _content(row: dict[str, str], path: str, line: int) -> dict[str, Any]:
    """Turn a table's row into the object that JSON would hold."""
    content: dict[str, Any] = {key: cell for key, cell in row.items() if key not in _TEXT_COLUMNS}
    for key in filter(row.__contains__, _SPAN_COLUMNS):
        cell = row[key]
        if cell.startswith(("[{", "[[", "[]", '["')) or (key in SPAN_KEYS and cell.startswith("[")):
            content[key] = parse_json(cell, path, line)
        elif not cell and key not in INTENT_KEYS:
            del content[key]
    return content | {"text": next(row[key] for key in _TEXT_COLUMNS if key in row)}


def _tagged_row(row: list[str], path: str, line: int) -> Record:
    """Read ``intent, tokens, tags``, as SNIPS and ATIS have them."""
    if len(row) != 3:
        raise DataError("expected an intent, tokens and tags, between tabs", path, line)
    content = {"intent": row[0], "tokens": row[1].split(), "ner_tags": row[2].split()}
    return record_of(content, path, line)
