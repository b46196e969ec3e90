"""Labelled stretches of a text, as annotation tools write them in JSON."""

import re
from typing import Any

from ..core.errors import DataError


def read_offsets(
    item: Any, text: str, path: str | None, line: int | None
) -> tuple[int, int, dict[str, Any]]:
    """Return the start, end and fields of an object, or of a list ``[start, end, entity]``."""
    if isinstance(item, (list, tuple)) and len(item) == 3:
        item = dict(zip(("start", "end", "entity"), item, strict=True))
    # Data frames write whole numbers as 3.0.
    bounds = [str(item.get(key)) for key in ("start", "end")] if isinstance(item, dict) else [""]
    if not all(re.fullmatch(r"[0-9]{1,9}(\.0)?", bound) for bound in bounds):
        cause = f'an entity needs whole numbers as "start" and "end", got {item!r}'
        raise DataError(cause, path, line)
    start, end = (int(float(bound)) for bound in bounds)
    # Tools that count bytes or UTF-16 units shift the offsets after an emoji or an accent.
    if isinstance(stated := item.get("text"), str) and stated.strip() != text[start:end].strip():
        cause = f"characters {start}–{end} are {text[start:end]!r}, not the entity's {stated!r}"
        raise DataError(cause, path, line)
    return start, end, item


def trim(
    text: str, start: int, end: int, label: str, path: str | None, line: int | None
) -> tuple[int, int]:
    """Return an entity's bounds without the space around it, checking that it marks some text."""
    marked = text[start:end]
    if not 0 <= start < end <= len(text) or not marked.strip():
        cause = f"the entity {label!r} at {start}–{end} marks no text in {text[:200]!r}"
        raise DataError(cause, path, line)
    start = end - len(marked.lstrip())
    return start, start + len(marked.strip())
