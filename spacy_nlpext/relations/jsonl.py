"""Samples from the JSON that all span and pair tasks share: a record's spans and relations."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..core.errors import DataError
from ..core.paths import PathLike
from ..formats.objects import plain_keys
from ..formats.records import read_records
from ..formats.spans import Record, Span, checked_offsets, label_of, record_of, span_of
from .samples import Link, Mention, Sample

_SPANS_KEYS = ("spans",)
_HEAD_KEYS = ("head_span", "head", "subject", "source", "from", "from_id", "arg1")
_CHILD_KEYS = (
    *("child_span", "child", "tail", "object", "target", "to", "to_id"),
    *("arg2", "dependent", "dep"),
)
_LABEL_KEYS = ("label", "relation", "type")
# A relation with only these keys labels one span. Any other may be its other end, misnamed.
_OWN_LABEL_KEYS = {*_HEAD_KEYS, *_LABEL_KEYS, "score", "id", "color"}


def read_jsonl_samples(
    path: PathLike,
    encoding: str = "utf-8",
    label_keys: Sequence[str] = (),
    keys: Sequence[str] = _SPANS_KEYS,
) -> Iterator[Sample]:
    """Yield a sample for each record, as `sample_from` makes it. `keys` may hold the spans."""
    records = checked_offsets(read_records(path, encoding, keys=keys))
    return (sample_from(record, label_keys) for record in records)


def sample_of(content: dict[str, Any], path: str | None = None, line: int | None = None) -> Sample:
    """Return the sample that one JSON object describes."""
    return sample_from(record_of(content, path, line, _SPANS_KEYS))


def sample_from(record: Record, label_keys: Sequence[str] = ()) -> Sample:
    """Return a record as a sample. A span's value of one of `label_keys` replaces its label."""
    fields, words = record.fields, record.words
    try:
        relations = _relations(fields["relations"] if "relations" in fields else _own_pair(fields))
        spans = list(record.spans)
        is_numbered = any(type(relation.get("head")) is int for relation in relations)
        if words and is_numbered and record.key in (None, "tags"):
            spans = [Span(start, end, "", {}) for start, end in words]
        links = _links(relations, spans, record)
        mentions = [
            Mention(span.start, span.end, _label(span.fields, label_keys, span.label) or "")
            for span in spans
        ]
        sentences = _sentences(record)
    except DataError as error:
        raise record.error(error.cause) from None
    return Sample(record.text, mentions, links, words, sentences, record.path, record.line)


def _sentences(record: Record) -> list[int] | None:
    starts, words = record.fields.get("sentences"), record.words
    if starts is not None and (type(starts) is not list or any(type(i) is not int for i in starts)):
        raise DataError('"sentences" must be a list of whole numbers')
    if starts is None or words is None:
        return starts
    return [words[i][0] if 0 <= i < len(words) else -1 for i in starts]


def _own_pair(fields: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return the relation that a line's own keys give, if any. A "source" may be a mere note."""
    pair = {
        key: value
        for key, value in fields.items()
        if key in ("head", "child", "tail", *_LABEL_KEYS)
        or (isinstance(value, dict) and "start" in plain_keys(value))
    }
    return [] if _first(pair, _HEAD_KEYS) is None else [pair]


def _first(entry: Mapping[str, Any], keys: Sequence[str]) -> Any:
    return next((entry[key] for key in keys if entry.get(key) is not None), None)


def _label(entry: Mapping[str, Any], keys: Sequence[str], default: str | None = None) -> str | None:
    return next((label_of(entry[key], key) for key in keys if key in entry), default)


def _relations(items: Any) -> list[dict[str, Any]]:
    """Return the relations as objects. One that is a list gives its head, child and label."""
    items, keys = [] if items is None else items, ("head", "child", "label")
    if type(items) is not list or not all(type(item) in (dict, list) for item in items):
        raise DataError('"relations" must be a list of objects')
    if any(type(item) is list and len(item) > len(keys) for item in items):
        raise DataError(f'a list in "relations" must hold only {", ".join(keys)}')
    return [plain_keys(i) if type(i) is dict else dict(zip(keys, i, strict=False)) for i in items]


def _name(value: Any) -> str:
    return str(value).strip().removesuffix(".0")


def _links(relations: list[dict[str, Any]], spans: list[Span], record: Record) -> list[Link]:
    """Read the relations. A span that one spells out, and that is new, is added to `spans`."""
    names = {_name(span.fields.get("id", index)): index for index, span in enumerate(spans)}
    if len(names) < len(spans):
        raise DataError('two spans have the same "id"')
    places = {span[:2]: index for index, span in enumerate(spans)}

    def index_of(end: Any) -> int:
        if isinstance(end, dict):
            span = span_of(end, record.text, record.words)
            if places.setdefault(span[:2], len(spans)) == len(spans):
                spans.append(span)
            return places[span[:2]]
        if _name(end) not in names:
            raise DataError(f'a relation names the span {end!r:.40}, which is not in "spans"')
        return names[_name(end)]

    links = []
    for relation in relations:
        head = _first(relation, _HEAD_KEYS)
        if head is None or not relation.keys() & set(_LABEL_KEYS):
            raise DataError('a relation needs a "head" and a "label" (null for no relation)')
        child = _first(relation, _CHILD_KEYS)
        if child is None and (others := relation.keys() - _OWN_LABEL_KEYS):
            raise DataError(f'a relation has {min(others)!r:.40}, but no "child" as its other end')
        ends = index_of(head), index_of(head if child is None else child)
        links.append(Link(*ends, _label(relation, _LABEL_KEYS)))
    return links
