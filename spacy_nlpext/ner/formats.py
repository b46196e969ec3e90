"""Reading texts with entities from a file or a folder, in whichever format it is."""

from collections.abc import Iterator
from pathlib import Path

from ..core.errors import DataError
from ..core.paths import PathLike
from ..formats.files import list_files, name_of, suffix_of
from ..formats.records import read_records
from ..formats.spans import checked_offsets
from ..formats.texts import JSON_LINES
from ..formats.yaml import YAML_SUFFIXES
from .passages import Passage, make_passage

_IN_A_FOLDER = (".conll", ".bio", ".iob", ".iob2", ".bmes", ".tsv", ".csv", ".txt", ".spacy")
_TAG_KEYS = {"tags", "labels"}


def read_passages(path: PathLike, encoding: str = "utf-8") -> list[Passage]:
    """Return the texts of a file or a folder, each with its entities as (start, end, label).

    JSON, ``.spacy`` and Rasa's YAML are known by their endings; any other file has columns.
    """
    passages: list[Passage] = []
    for file in list_files(path, (*_IN_A_FOLDER, *JSON_LINES)):
        if suffix_of(file) == ".spacy":
            passages += _read_docs(file)
        elif suffix_of(file) in YAML_SUFFIXES:
            passages += _read_rasa(file, encoding)
        else:
            passages += _read_records(file, encoding)
    if not any(passage.text.strip() for passage in passages):
        raise DataError("there is no labelled text in it", name_of(path))
    return passages


def _read_docs(path: Path) -> Iterator[Passage]:
    from ..pipeline.docbin import read_docs

    for number, doc in enumerate(read_docs(path), 1):
        entities = [(span.start_char, span.end_char, span.label_) for span in doc.ents]
        yield make_passage(doc.text, entities, f"{path}, Doc {number}", None)


def _read_rasa(path: Path, encoding: str) -> Iterator[Passage]:
    from ..nlu.formats.any_format import read_data

    for one in read_data(path, encoding).utterances:
        yield make_passage(one.text, [entity[:3] for entity in one.entities], one.path, one.line)


def _read_records(path: Path, encoding: str) -> Iterator[Passage]:
    records = list(checked_offsets(read_records(path, encoding)))
    for record in records:
        record.check_labels()
        if record.words and not record.key and record.fields.keys() & _TAG_KEYS:
            raise record.error("tags must be names such as O and B-PER")
    # Several tools leave the key out of a text with no entities.
    if records and not any(record.key or "answer" in record.fields for record in records):
        found = ", ".join(records[0].fields)
        raise records[0].error(f'expected a list as "entities" or "tags", but found {found}')
    for record in records:
        yield make_passage(record.text, [s[:3] for s in record.spans], record.path, record.line)
