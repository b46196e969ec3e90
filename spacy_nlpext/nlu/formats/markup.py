"""Rasa's entity markup: ``[Oslo](city)``, ``[Oslo]{"entity": …}`` and ``[Oslo][{…}, {…}]``."""

import json
import re
import warnings
from typing import Any

from ...core.errors import DataError, NlpextWarning
from ..data import Entity, entity_from_dict

# A Markdown link, [text](https://…), is no annotation.
_MARKED = re.compile(r"\[([^\[\]]+)\](?!\(https?://)(?=[({]|\[\s*\{)")
# With a space, or the round brackets of a Chinese keyboard.
_MISTYPED = re.compile(r"\[[^\[\]]+\](?: +\(| *\uff08)[\w.:-]+[)\uff09]")
_SHORT = re.compile(r"\(([^:()]+)(?::([^)]*))?\)")
_JSON = json.JSONDecoder()


def parse_markup(
    marked: str, path: str | None = None, line: int | None = None
) -> tuple[str, list[Entity]]:
    """Return the text without its markup, and the entities with their offsets in it.

    As in Rasa, an annotation whose bracket is never closed is plain text.
    """
    if slip := _MISTYPED.search(marked):
        _warn_of_slip(slip[0], path, line)
    pieces: list[str] = []
    entities = []
    position = length = searched = 0
    while match := _MARKED.search(marked, max(position, searched)):
        searched = match.end()
        is_short = marked[searched] == "("
        if not (_SHORT.match(marked, searched) if is_short else "}" in marked[searched:]):
            _warn_of_slip(marked[match.start() :][:60], path, line)
            continue
        pieces += [marked[position : match.start()], match[1]]
        start = length + match.start() - position
        length = start + len(match[1])
        annotations, position = _read_annotations(marked, match, path, line)
        entities += [entity_from_dict(fields, start, length, path, line) for fields in annotations]
    return "".join([*pieces, marked[position:]]), entities


def _warn_of_slip(slip: str, path: str | None, line: int | None) -> None:
    cause = f"{slip} is read as plain text; an annotation is written [text](entity)"
    warnings.warn(str(DataError(cause, path, line)), NlpextWarning, stacklevel=3)


def _read_annotations(
    marked: str, match: re.Match[str], path: str | None, line: int | None
) -> tuple[list[dict[str, Any]], int]:
    """Return the annotations that follow a marked text, and where they end."""
    if short := _SHORT.match(marked, match.end()):
        return [{"entity": short[1], "value": (short[2] or "").strip() or None}], short.end()
    try:
        value, end = _JSON.raw_decode(marked, match.end())
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", error)
        raise DataError(f"the annotation of {match[0]} is not JSON: {cause}", path, line) from None
    annotations = value if isinstance(value, list) else [value]
    if not all(isinstance(fields, dict) for fields in annotations):
        raise DataError(f"each annotation of {match[0]} must be a JSON object", path, line)
    return annotations, end
