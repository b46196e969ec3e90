"""The JSON Lines format that all span and pair tasks share. Prodigy's is read as well."""

import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from ..core.errors import DataError
from ..core.files import PathLike
from ..core.rows import read_rows
from .samples import Link, Mention, Sample

Keys: TypeAlias = str | tuple[str, ...]

# A data frame writes 5 as 5.0, and some tools as "5".
_WHOLE = re.compile(r"\s*(-?[0-9]{1,18})(?:\.0*)?\s*")


def read_jsonl_samples(
    path: PathLike, encoding: str = "utf-8", span_label: Keys = "label"
) -> Iterator[Sample]:
    """Yield a sample for each line, but for those that Prodigy marks as not accepted.

    A span's label is read from the key `span_label`, or the first of several that it has.
    """
    for row in read_rows(path, {}, encoding=encoding):
        if row.values.get("answer") not in ("reject", "ignore"):
            yield sample_of(row.values, row.path, row.line, span_label)


def sample_of(
    record: dict[str, Any],
    path: str | None = None,
    line: int | None = None,
    span_label: Keys = "label",
) -> Sample:
    """Return the sample that one line's object describes."""
    try:
        fields = _plain_keys(record)
        entries = _objects(fields, "spans")
        spans = [_mention(entry, span_label) for entry in entries]
        links = _links(_objects(fields, "relations"), entries, spans)
        sentences = _list_of(int, fields, "sentences", "whole numbers")
        if isinstance(text := fields.get("text"), str):
            sample = Sample(text, spans, links, None, sentences, path, line)
        elif (words := _list_of(str, fields, "words", "strings")) is not None:
            sample = Sample.from_words(words, spans, links, None, sentences, path, line)
        else:
            raise DataError('the object needs a "text" that is a string, or a list of "words"')
        _check_texts(sample, entries)
        return sample
    except DataError as error:
        raise DataError(error.cause, path, line) from None


def _check_texts(sample: Sample, entries: list[dict[str, Any]]) -> None:
    """Catch offsets that count something else, such as bytes, where a span also has its text."""
    for entry, (start, end, _) in zip(entries, sample.spans, strict=False):
        found, stated = sample.text[start:end], entry.get("text")
        if isinstance(stated, str) and "".join(stated.split()) != "".join(found.split()):
            raise DataError(f"the offsets of the span {stated!r:.60} give {found!r:.60}")


def _plain_keys(entry: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in entry.items()}


def _list_of(kind: type, fields: dict[str, Any], key: str, what: str) -> list[Any] | None:
    items = fields.get(key)
    if items is not None and (type(items) is not list or any(type(i) is not kind for i in items)):
        raise DataError(f'"{key}" must be a list of {what}')
    return items


def _objects(fields: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [_plain_keys(entry) for entry in _list_of(dict, fields, key, "objects") or ()]


def _label(entry: dict[str, Any], keys: Keys = "label") -> str | None:
    key = keys if isinstance(keys, str) else next((key for key in keys if key in entry), "")
    label = entry.get(key)
    if isinstance(label, (list, dict)):
        raise DataError(f'a "{key}" must be text, not a list or an object')
    return None if label is None else str(label).strip() or None


def _mention(entry: dict[str, Any], label_key: Keys = "label") -> Mention:
    start, end = (_WHOLE.fullmatch(str(entry.get(key))) for key in ("start", "end"))
    if not (start and end):
        raise DataError('a span needs a "start" and an "end" that are whole numbers')
    return Mention(int(start[1]), int(end[1]), _label(entry, label_key) or "")


def _name(value: Any) -> str:
    return str(value).strip().removesuffix(".0")


def _links(
    relations: list[dict[str, Any]], entries: list[dict[str, Any]], spans: list[Mention]
) -> list[Link]:
    """Read the relations. A span that one spells out, and that is new, is added to `spans`."""
    names = {_name(entry.get("id", index)): index for index, entry in enumerate(entries)}
    if len(names) < len(entries):
        raise DataError('two spans have the same "id"')
    places = {span[:2]: index for index, span in enumerate(spans)}

    def index_of(end: Any) -> int:
        if isinstance(end, dict):
            span = _mention(_plain_keys(end))
            if places.setdefault(span[:2], len(spans)) == len(spans):
                spans.append(span)
            return places[span[:2]]
        if _name(end) not in names:
            raise DataError(f'a relation names the span {end!r:.40}, which is not in "spans"')
        return names[_name(end)]

    links = []
    for relation in relations:
        head = relation.get("head_span", relation.get("head"))
        if head is None or "label" not in relation:
            raise DataError('a relation needs a "head" and a "label" (null for no relation)')
        if "child" not in relation and relation.keys() & {"tail", "target", "to", "dep"}:
            raise DataError('the other end of a relation must be named "child"')
        child = relation.get("child_span", relation.get("child", head))
        links.append(Link(index_of(head), index_of(child), _label(relation)))
    return links
