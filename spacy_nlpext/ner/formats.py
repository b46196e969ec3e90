"""Reading texts with entities from a file or a folder, in whichever format it is."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..core.errors import DataError, warn_of
from ..core.paths import PathLike
from ..formats.bio import TAG, TAG_KEYS, spans_from_tags
from ..formats.files import list_files, name_of, suffix_of
from ..formats.offsets import read_offsets
from ..formats.rows import TableRow, is_rejected, plain_keys, read_rows
from ..formats.texts import JSON_LINES
from .columns import read_columns
from .passages import Entity, Passage, make_passage

_IN_A_FOLDER = (".conll", ".bio", ".iob", ".iob2", ".bmes", ".tsv", ".csv", ".txt", ".spacy")
_KEYS = {"text": ("sentence", "content"), "tokens": ("words",)}
_LIST_KEYS = ("entities", "spans", "ents", "label", *TAG_KEYS, "ner")
_LABEL_KEYS = ("label", "entity", "type", "name")


def read_passages(path: PathLike, encoding: str = "utf-8") -> list[Passage]:
    """Read JSON, JSON Lines or ``.spacy`` by a file's ending, and any other file as columns."""
    passages: list[Passage] = []
    for file in list_files(path, (*_IN_A_FOLDER, *JSON_LINES)):
        if suffix_of(file) == ".spacy":
            passages += _read_docs(file)
        elif suffix_of(file) in JSON_LINES:
            passages += _read_records(file, encoding)
        else:
            passages += read_columns(file, encoding)
    if not any(passage.text.strip() for passage in passages):
        raise DataError("there is no labelled text in it", name_of(path))
    return passages


def _read_docs(path: Path) -> Iterator[Passage]:
    from ..pipeline.docbin import read_docs

    for number, doc in enumerate(read_docs(path), 1):
        entities = [(span.start_char, span.end_char, span.label_) for span in doc.ents]
        yield make_passage(doc.text, entities, f"{path}, Doc {number}", None)


def _read_records(path: Path, encoding: str) -> Iterator[Passage]:
    refused = []
    for row in read_rows(path, _KEYS, optional=_KEYS, encoding=encoding):
        if is_rejected(row.values):
            refused.append(row.error(row.values["answer"]))
        else:
            yield _from_record(row)
    warn_of("texts that the annotator did not accept, left out", refused)


def _from_record(row: TableRow) -> Passage:
    """Read a text with offsets, or tokens with tags."""
    fields = plain_keys(row.values)
    text, tokens, place = fields.get("text"), fields.get("tokens"), (row.path, row.line)
    listed = next((fields[key] for key in _LIST_KEYS if isinstance(fields.get(key), list)), None)
    # Prodigy leaves the key out of a text with no entities, and marks its own records.
    if listed is None and "answer" not in fields:
        raise row.error(f'expected a list as "entities" or "tags", but found {", ".join(fields)}')
    if text is not None and not isinstance(text, str):
        raise row.error(f'"text" must be a string, got {text!r:.60}')
    if listed and not isinstance(listed[0], (list, dict)):
        if not all(isinstance(tag, str) and TAG.fullmatch(tag) for tag in listed):
            raise row.error(f"tags must be names such as O and B-PER, got {listed!r:.100}")
        words = list(map(str, tokens)) if isinstance(tokens, list) else row.text("text").split()
        return make_passage(*spans_from_tags(words, listed, *place, text), *place)
    if text is None and listed:
        raise row.error('the entities have offsets, but there is no "text"')
    return make_passage(
        text or "", [_entity(item, text or "", row) for item in listed or ()], *place
    )


def _entity(item: Any, text: str, row: TableRow) -> Entity:
    if isinstance(item, dict):
        item = {key.strip().lower().removesuffix("_offset"): value for key, value in item.items()}
    start, end, fields = read_offsets(item, text, row.path, row.line)
    label = next((fields[key] for key in _LABEL_KEYS if key in fields), None)
    if not isinstance(label, str) or not label.strip():
        raise row.error(f'an entity needs a name as its "label", got {item!r:.100}')
    return start, end, label.strip()
