"""A text with labelled spans, from a JSON object in any of the usual spellings."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..core.errors import DataError
from ..core.unicode import without_surrogates
from .bio import TAG, place_tokens, spans_from_tags
from .objects import plain_keys

TEXT_KEYS = ("text", "utterance", "sentence", "query", "content", "data")
WORD_KEYS = ("words", "tokens")
#: These keys hold spans or tags, and anything else under them is an error.
SPAN_KEYS = ("entities", "ents", "spans", "slots", "aspects", "senses")
#: These may hold spans, tags or something else.
SHARED_KEYS = (
    *("label", "labels", "tags", "bio", "slot_labels", "ner_tags", "ner"),
    *("mentions", "links", "annotations"),
)
_TAG_KEYS = ("bio", "slot_labels", "ner_tags")
_NOT_SPAN_KEYS = (*WORD_KEYS, "sents", "sentences", "relations", "clusters")
_LABEL_KEYS = ("label", "entity", "type", "name", "tag")
_TERM_KEYS = ("term", "aspect", "text", "value")
# A data frame writes 5 as 5.0, and some tools as "5".
_WHOLE = re.compile(r"\s*(-?[0-9]{1,18})(?:\.0*)?\s*")
_OFFSET_KEY = re.compile(r"^(start|end)_?(?:offset|char)$")
_WITHIN_A_WORD = re.compile("(?<=[A-Za-z0-9])[A-Za-z0-9]")


class Span(NamedTuple):
    """Characters of a text, the end exclusive, with no space around them."""

    start: int
    end: int
    #: Empty if the span has none.
    label: str
    #: The span's object, with its keys in lower case.
    fields: Mapping[str, Any]


class Record(NamedTuple):
    """A text, its spans in the file's order, and where it was read."""

    text: str
    spans: list[Span]
    #: The whole object, with its keys in lower case.
    fields: Mapping[str, Any]
    #: The key that held the spans: ``tags`` if tags gave them, and None if there was none.
    key: str | None
    #: Each word's start and end, if words stood in place of the text.
    words: list[tuple[int, int]] | None = None
    path: str | None = None
    line: int | None = None

    def error(self, cause: str) -> DataError:
        """Return an error that names where this record was read."""
        return DataError(cause, self.path, self.line)

    def check_labels(self) -> None:
        """Raise if a span has no label."""
        for span in self.spans:
            if not span.label:
                raise self.error(f'an entity needs a name as its "label", got {span.fields!r:.100}')


def record_of(
    content: Mapping[str, Any],
    path: str | None = None,
    line: int | None = None,
    keys: Sequence[str] = (),
) -> Record:
    """Read a text with offsets, words with offsets that count words, or tokens with tags.

    Where an object has several lists of spans, the task's own `keys` come first.
    """
    try:
        return _record(plain_keys(content), keys)._replace(path=path, line=line)
    except DataError as error:
        raise DataError(error.cause, path, line) from None


def span_of(item: Any, text: str, words: Sequence[tuple[int, int]] | None = None) -> Span:
    """Read an object or ``[start, end, label]``. An object with no offsets is found by its text."""
    if isinstance(item, (list, tuple)) and len(item) in (2, 3):
        item = dict(zip(("start", "end", "label"), item, strict=False))
    if not isinstance(item, Mapping):
        raise DataError(f"a span must be an object or [start, end, label], got {item!r:.100}")
    fields = {_OFFSET_KEY.sub(r"\1", key): value for key, value in plain_keys(item).items()}
    term = next((fields[key] for key in _TERM_KEYS if isinstance(fields.get(key), str)), "").strip()
    if term and not fields.keys() & {"start", "end"}:
        start, end = _find(term, text)
    else:
        start, end = _offsets(fields, text, words)
    labels = list(filter(None, (label_of(fields.get(key), key) for key in _LABEL_KEYS)))
    # In {"entity": "Oslo", "type": "city"}, the entity is the text itself.
    label = min(labels, key=lambda label: label == text[start:end], default="")
    return make_span(text, start, end, label, fields)


def make_span(
    text: str, start: int, end: int, label: str, fields: Mapping[str, Any] | None = None
) -> Span:
    """Return a span without the space around it, checking that it marks some text."""
    marked = text[start:end]
    if not 0 <= start < end <= len(text) or marked.isspace():
        is_inside = 0 <= start < end <= len(text)
        fault = "holds only whitespace in" if is_inside else "is not within"
        raise DataError(f"the entity {label!r} at {start}–{end} {fault} {text[:200]!r}")
    start = end - len(marked.lstrip())
    return Span(start, start + len(marked.strip()), without_surrogates(label), fields or {})


def label_of(value: Any, key: str) -> str | None:
    """Return a name given as text or as a number, or None for null and blank."""
    if isinstance(value, (list, dict)):
        raise DataError(f'"{key}" must be text, not a list or an object')
    return None if value is None else str(value).strip() or None


def holds_spans(value: Any) -> bool:
    """Say whether a value is a list that starts with a span."""
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, dict):
        return any(_OFFSET_KEY.sub(r"\1", key) == "start" for key in plain_keys(first))
    return isinstance(first, (list, tuple)) and len(first) == 3 and isinstance(first[2], str)


def checked_offsets(records: Iterable[Record]) -> Iterator[Record]:
    """Yield a file's records, then refuse it if most of their spans cut a word."""
    n_spans, cutting = 0, []
    for record in records:
        n_spans += len(record.spans)
        if record.words is None and record.key != "tags":
            cutting += [
                (record, span)
                for span in record.spans
                if any(_WITHIN_A_WORD.match(record.text, at) for at in span[:2])
            ]
        yield record
    if 2 * len(cutting) > n_spans:
        record, (start, end, *_) = cutting[0]
        raise record.error(
            f"most spans start or end inside a word, such as {record.text[start:end]!r:.60}: "
            'offsets count characters and leave out the end; to count "words", leave out "text"'
        )


def _record(fields: dict[str, Any], keys: Sequence[str]) -> Record:
    text = next((fields[key] for key in TEXT_KEYS if isinstance(fields.get(key), str)), None)
    tokens = _tokens(fields)
    words = None
    if text is None:
        if tokens is None:
            found = f"it has {', '.join(fields):.200}"
            raise DataError(f'the object needs a "text" string or a list of "words"; {found}')
        text, words = place_tokens(tokens)
    key, items = _listed_spans(fields, keys)
    if not items and (tags := _tags(fields, tokens or text.split())):
        if tokens is None:
            tokens = list(text) if len(text.split()) != len(tags) == len(text) else text.split()
        text, tagged = spans_from_tags(tokens, tags, text)
        return Record(text, [make_span(text, *span) for span in tagged], fields, "tags", words)
    spans = [span_of(item, text, words) for item in items]
    # Label Studio lists a span's labels. Copies go last, so that no index changes.
    for index, span in enumerate(list(spans)):
        if not span.label and isinstance(labels := span.fields.get("labels"), list) and labels:
            first, *others = (label_of(label, "labels") or "" for label in labels)
            spans[index] = span._replace(label=first)
            spans += [span._replace(label=other, fields={"id": object()}) for other in others]
    accepted = [span for span in spans if span.fields.get("answer") != "reject"]
    return Record(text, accepted, fields, key, words)


def _tokens(fields: dict[str, Any]) -> list[str] | None:
    for items in map(fields.get, (*WORD_KEYS, *TEXT_KEYS)):
        if isinstance(items, list):
            texts = [item.get("text") if isinstance(item, dict) else item for item in items]
            if all(isinstance(text, (str, int, float)) for text in texts):
                return list(map(str, texts))
    return None


def _listed_spans(fields: dict[str, Any], keys: Sequence[str]) -> tuple[str | None, Sequence[Any]]:
    """Return the key that holds the spans, and their list."""
    for key in (*keys, *SPAN_KEYS, *SHARED_KEYS):
        value = fields.get(key)
        if key == "spans" and isinstance(value, dict) and value:  # spaCy's span groups
            names = [name for name in (*keys, "sc") if name in value] or list(value)
            if len(value) > 1 and names[0] not in (*keys, "sc"):
                if "ents" in fields:
                    continue
                raise DataError(f'name one of the span groups "sc"; there are {", ".join(value)}')
            value = value[names[0]]
        if key in SPAN_KEYS and value is not None and not _are_tags(value):
            if not isinstance(value, (list, tuple)):
                raise DataError(f'"{key}" must be a list of objects')
            return key, value
        if holds_spans(value) or (key in keys and value == []):
            return key, value or []
    for key, value in fields.items():
        if key not in _NOT_SPAN_KEYS and holds_spans(value):
            if "labels" in value[0]:  # Label Studio calls the list after the project's control
                return key, value
            if isinstance(value[0], dict) and plain_keys(value[0]).keys() & set(_LABEL_KEYS):
                raise DataError(f'"{key}" seems to hold the spans: name it "entities" or "spans"')
    return next((key for key in SHARED_KEYS if fields.get(key) == []), None), []


def _are_tags(value: Any) -> bool:
    items = value.split() if isinstance(value, str) else value if isinstance(value, list) else []
    return bool(items) and all(isinstance(item, str) and TAG.fullmatch(item) for item in items)


def _tags(fields: dict[str, Any], tokens: list[str]) -> list[str]:
    """Return the tags, if there are any. Their keys may also hold a category or keywords."""
    for key in (*SPAN_KEYS, *SHARED_KEYS):
        value = fields.get(key)
        is_category = key == "label" and isinstance(value, str) and " " not in value
        if _are_tags(value) and not is_category:
            tags = value.split() if isinstance(value, str) else list(value or ())
            if len(tags) > 1 or len(tokens) == 1 or tags == ["O"] or key in SPAN_KEYS:
                return tags
    for key in SHARED_KEYS:
        value = fields.get(key)
        items = value.split() if isinstance(value, str) else value
        is_mistyped = isinstance(items, list) and "O" in items and len(items) == len(tokens) > 1
        if is_mistyped or (key in _TAG_KEYS and isinstance(value, list) and value):
            raise DataError(f"tags must be names such as O and B-PER, got {value!r:.100}")
    return []


def _offsets(
    fields: dict[str, Any], text: str, words: Sequence[tuple[int, int]] | None
) -> tuple[int, int]:
    first, last = (_WHOLE.fullmatch(str(fields.get(key))) for key in ("start", "end"))
    if not (first and last):
        raise DataError(f'a span needs whole numbers as "start" and "end", got {fields!r:.100}')
    start, end = int(first[1]), int(last[1])
    if words is not None:
        if not 0 <= start < end <= len(words):
            raise DataError(f"words {start}-{end} are not within 0-{len(words)}")
        start, end = words[start][0], words[end - 1][1]
    # Tools that count bytes or UTF-16 units shift the offsets after an emoji or an accent.
    stated, found = fields.get("text"), text[start:end]
    if isinstance(stated, str) and _squeezed(stated) != _squeezed(found):
        raise DataError(
            f"characters {start}–{end} are {found!r:.60}, not the span's {stated!r:.60}"
        )
    return start, end


def _squeezed(text: str) -> str:
    # Label Studio writes a span's line breaks as a backslash and an n.
    return without_surrogates("".join(text.replace("\\n", "").split()))


def _find(term: str, text: str) -> tuple[int, int]:
    # Not \b, since Chinese has no spaces to end a word.
    found = list(re.finditer(rf"(?<![a-z]){re.escape(term)}(?![a-z])", text, re.IGNORECASE))
    if len(found) != 1:
        raise DataError(f'the text has {term!r:.60} {len(found)} times: give its "start" and "end"')
    return found[0].span()
