"""The objects in a JSON file, with their lines: JSON Lines, a list, or lists inside an object."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..core.errors import DataError
from ..core.paths import PathLike
from .files import name_of, parse_json, read_lines, without_fence

_BRACE_OR_STRING = re.compile(r'[{}]|"(?:[^"\\]++|\\.)*+"')
_FIRST_OF_JSON_LINES = re.compile(r'\{.*[^{\[,:]|\[\s*".*\]', re.DOTALL)


def plain_keys(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return an object with its keys in lower case, and no spaces around them."""
    return {key.strip().lower(): value for key, value in record.items()}


def read_objects(
    path: PathLike, is_row: Callable[[dict[str, Any]], bool], encoding: str = "utf-8"
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the line and the content of each row.

    In a single JSON value, the rows are the items of the outermost lists that hold an object for
    which `is_row` is true. A pair ``[text, {…}]``, as spaCy's examples are written, is an object.
    """
    lines = without_fence(list(read_lines(path, encoding)))
    filled = [(number, text) for number, text in enumerate(lines, 1) if text.strip()]
    if len(filled) > 1 and _FIRST_OF_JSON_LINES.fullmatch(filled[0][1].strip()):
        for number, text in filled:
            if (row := _as_object(parse_json(text, path, number))) is None:
                raise DataError("each line must be one JSON object", name_of(path), number)
            yield number, row
    elif filled:
        yield from _objects_of_value("\n".join(lines), path, is_row, filled[0][0])


def _objects_of_value(
    text: str, path: PathLike, is_row: Callable[[dict[str, Any]], bool], line: int
) -> Iterator[tuple[int, dict[str, Any]]]:
    objects: list[dict[str, Any]] = []

    def keep(parsed: dict[str, Any]) -> dict[str, Any]:
        objects.append(parsed)
        return parsed

    value = parse_json(text, path, object_hook=keep)
    starts = dict(zip(map(id, objects), _opening_lines(text), strict=True))
    items = value if isinstance(value, list) and _as_object(value) is None else [value]
    for item in _rows_in(items, is_row) or items:
        line = starts.get(id(item[-1] if isinstance(item, list) and item else item), line)
        if (row := _as_object(item)) is None:
            raise DataError("each item of the list must be a JSON object", name_of(path), line)
        yield line, row


def _opening_lines(text: str) -> Iterator[int]:
    """Yield the line on which each object opens, in the order in which they close."""
    opened, line, counted = [], 1, 0
    for match in _BRACE_OR_STRING.finditer(text):
        if match[0] == "{":
            line, counted = line + text.count("\n", counted, match.start()), match.start()
            opened.append(line)
        elif match[0] == "}":
            yield opened.pop()


def _rows_in(items: list[Any], is_row: Callable[[dict[str, Any]], bool]) -> list[Any]:
    """Search breadth first for the lists that hold rows, and return their items."""
    level: list[Any] = [items]
    while level:
        lists = [value for value in level if isinstance(value, list)]
        found = [own for own in lists if any(map(is_row, filter(None, map(_as_object, own))))]
        if found:
            return [item for own in found for item in own]
        inside = [value.values() for value in level if isinstance(value, dict)]
        level = [value for values in (*lists, *inside) for value in values]
    return []


def _as_object(value: Any) -> dict[str, Any] | None:
    if isinstance(value, list) and list(map(type, value)) == [str, dict]:
        return value[1] | {"text": value[0]}
    return value if isinstance(value, dict) else None
