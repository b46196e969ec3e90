"""The JSON Lines format that all span and pair tasks share. Prodigy's is read as well."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from ..core.errors import DataError
from ..core.paths import PathLike
from ..core.unicode import without_surrogates
from ..formats.rows import is_rejected, plain_keys, read_rows
from .samples import Link, Mention, Sample

Keys: TypeAlias = str | tuple[str, ...]

_SPANS_KEYS = ("spans", "entities", "ents", "mentions", "aspects", "senses", "links")
_HEAD_KEYS = ("head_span", "head", "subject", "source", "from", "arg1")
_CHILD_KEYS = ("child_span", "child", "tail", "object", "target", "to", "arg2", "dependent", "dep")
_LABEL_KEYS = ("label", "relation", "type")
# A relation with only these keys labels one span. Any other may be its other end, misnamed.
_OWN_LABEL_KEYS = {*_HEAD_KEYS, *_LABEL_KEYS, "score", "id", "color"}
_WITHIN_A_WORD = re.compile("(?<=[A-Za-z0-9])[A-Za-z0-9]")
# A data frame writes 5 as 5.0, and some tools as "5".
_WHOLE = re.compile(r"\s*(-?[0-9]{1,18})(?:\.0*)?\s*")


def read_jsonl_samples(
    path: PathLike, encoding: str = "utf-8", span_label: Keys = "label"
) -> Iterator[Sample]:
    """Yield a sample for each line, but for those that Prodigy marks as not accepted.

    A span's label is read from the key `span_label`, or the first of several that it has.
    """
    return checked_offsets(
        sample_of(row.values, row.path, row.line, span_label)
        for row in read_rows(path, {}, encoding=encoding)
        if not is_rejected(row.values)
    )


def checked_offsets(samples: Iterable[Sample]) -> Iterator[Sample]:
    """Yield a file's samples, then refuse it if most of their spans cut a word."""
    n_spans, cutting = 0, []
    for sample in samples:
        n_spans += len(sample.spans)
        cutting += [(sample, span) for span in sample.spans if _cuts_a_word(sample, span)]
        yield sample
    if 2 * len(cutting) > n_spans:
        sample, (start, end, _) = cutting[0]
        raise sample.error(
            f"most spans start or end inside a word, such as {sample.text[start:end]!r:.60}: "
            'offsets count characters and leave out the end; to count "words", leave out "text"'
        )


def _cuts_a_word(sample: Sample, span: Mention) -> bool:
    return not sample.words and any(_WITHIN_A_WORD.match(sample.text, at) for at in span[:2])


def sample_of(
    record: dict[str, Any],
    path: str | None = None,
    line: int | None = None,
    span_label: Keys = "label",
) -> Sample:
    """Return the sample that one line's object describes."""
    try:
        fields = plain_keys(record)
        text, words = fields.get("text"), None
        if not isinstance(text, str):
            key = "words" if "words" in fields else "tokens"
            if (words := _list_of(str, fields, key, "strings")) is None:
                raise DataError('the object needs a "text" that is a string, or a list of "words"')
        listed = _first(fields, _SPANS_KEYS)
        entries = _objects(listed, "spans", ("start", "end", "label"))
        spans = [_mention(entry, span_label) for entry in entries]
        pairs = fields["relations"] if "relations" in fields else _own_pair(fields)
        relations = _objects(pairs, "relations", ("head", "child", "label"))
        if words and listed is None and any(type(r.get("head")) is int for r in relations):
            spans = [Mention(i, i + 1) for i in range(len(words))]
            entries = [{}] * len(words)
        links = _links(relations, entries, spans)
        sentences = _list_of(int, fields, "sentences", "whole numbers")
        if words is None:
            sample = Sample(str(text), spans, links, None, sentences, path, line)
        else:
            sample = Sample.from_words(words, spans, links, None, sentences, path, line)
        _check_texts(sample, entries)
        return sample
    except DataError as error:
        raise DataError(error.cause, path, line) from None


def _own_pair(fields: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the relation that a line's own keys give, if any. A "source" may be a mere note."""
    pair = {
        key: value
        for key, value in fields.items()
        if key in ("head", "child", "tail", *_LABEL_KEYS)
        or (isinstance(value, dict) and "start" in plain_keys(value))
    }
    return [] if _first(pair, _HEAD_KEYS) is None else [pair]


def _check_texts(sample: Sample, entries: list[dict[str, Any]]) -> None:
    """Catch offsets that count something else, such as bytes, where a span also has its text."""
    for entry, (start, end, _) in zip(entries, sample.spans, strict=False):
        found, stated = sample.text[start:end], entry.get("text")
        if not isinstance(stated, str):
            continue
        if without_surrogates("".join(stated.split())) != "".join(found.split()):
            raise DataError(f"the offsets of the span {stated!r:.60} give {found!r:.60}")


def _list_of(kind: type, fields: dict[str, Any], key: str, what: str) -> list[Any] | None:
    items = fields.get(key)
    if items is not None and (type(items) is not list or any(type(i) is not kind for i in items)):
        raise DataError(f'"{key}" must be a list of {what}')
    return items


def _first(entry: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((entry[key] for key in keys if entry.get(key) is not None), None)


def _objects(items: Any, what: str, keys: tuple[str, ...]) -> list[dict[str, Any]]:
    """Return a list's objects. An item that is a list gives the values of `keys`, in order."""
    items = [] if items is None else items
    if type(items) is not list or not all(type(item) in (dict, list) for item in items):
        raise DataError(f'"{what}" must be a list of objects')
    if any(type(item) is list and len(item) > len(keys) for item in items):
        raise DataError(f'a list in "{what}" must hold only {", ".join(keys)}')
    return [plain_keys(i) if type(i) is dict else dict(zip(keys, i, strict=False)) for i in items]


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
    keys = ("label", "type") if label_key == "label" else label_key
    return Mention(int(start[1]), int(end[1]), _label(entry, keys) or "")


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
            span = _mention(plain_keys(end))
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
