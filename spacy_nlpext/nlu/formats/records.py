"""Utterances from labelled records: JSON, tables, tagged columns and parallel files."""

from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ...core.errors import DataError
from ...core.paths import PathLike
from ...formats.files import name_of, read_json, read_lines, read_text, suffix_of
from ...formats.records import INTENT_KEYS, read_records
from ...formats.spans import Record, holds_spans, record_of
from ..data import TrainingData, Utterance, entity_from_dict, label_of, make_utterance
from .markup import parse_markup

#: The files of a folder in the layout of Goo et al. (2018): intents, tokens and tags.
PARALLEL_FILES = ("label", "seq.in", "seq.out")
_SPAN_KEYS = ("entities", "slots")


def read_labelled(path: PathLike, encoding: str, data: TrainingData) -> None:
    """Add a file's utterances to `data`, with the word lists of Rasa's ``rasa_nlu_data``."""
    if suffix_of(path) == ".json" and '"rasa_nlu_data"' in read_text(path, encoding):
        try:
            if not _add_word_lists(read_json(path, encoding)["rasa_nlu_data"], data):
                return
        except (KeyError, TypeError, AttributeError) as error:
            cause = f"'rasa_nlu_data' is not in Rasa's layout: {error!r}"
            raise DataError(cause, name_of(path)) from None
    is_json = suffix_of(path) in (".json", ".jsonl", ".ndjson")
    for record in read_records(path, encoding, keys=_SPAN_KEYS, intents=True):
        utterance = _utterance(record)
        # Only JSON can say, with null, that a text is out of scope.
        if utterance.intent is None and not is_json:
            raise record.error("the example has no intent")
        data.utterances.append(utterance)


def read_parallel(folder: Path, encoding: str, data: TrainingData) -> None:
    """Add the utterances of a folder that holds `PARALLEL_FILES`."""
    files = [read_lines(folder / name, encoding) for name in PARALLEL_FILES]
    path = str(folder / "seq.in")
    for line, (intent, tokens, tags) in enumerate(zip_longest(*files, fillvalue=""), 1):
        if intent.strip() and tags.strip():
            content = {"intent": intent, "tokens": tokens.split(), "ner_tags": tags.split()}
            data.utterances.append(utterance_from_dict(content, path, line))
        elif (intent + tokens + tags).strip():
            raise DataError("the example has no intent, or no tags", path, line)


def utterance_from_dict(
    content: Mapping[str, Any], path: str | None = None, line: int | None = None
) -> Utterance:
    """Read ``text``, ``intent``, ``domain`` and ``entities`` (or BIO tags, or else markup)."""
    return _utterance(record_of(content, path, line, _SPAN_KEYS))


def _utterance(record: Record) -> Utterance:
    text, place = record.text, (record.path, record.line)
    record.check_labels()
    entities = [
        entity_from_dict({**span.fields, "entity": span.label}, span.start, span.end, *place)
        for span in record.spans
    ]
    if record.key is None:
        try:
            text, entities = parse_markup(text, *place)
        except DataError:
            # In a plain table of texts and labels, "x[i]{j}" is no slip.
            if "intent" in record.fields:
                raise
    domain = label_of(record.fields.get("domain"), '"domain"', *place)
    return make_utterance(text, _intent(record), entities, domain, *place)


def _intent(record: Record) -> str | None:
    """Return the intent. Several categories make one, ``a+b``."""
    for key in INTENT_KEYS:
        value = record.fields.get(key, [])
        if value == [] or holds_spans(value):
            continue
        if isinstance(value, dict) and "name" in value:  # as Rasa's parser gives it
            value = value["name"]
        elif isinstance(value, dict) and all(isinstance(v, (int, float)) for v in value.values()):
            value = [name for name, score in value.items() if score >= 0.5]
        values = value if isinstance(value, list) else [value]
        names = (label_of(name, '"intent"', record.path, record.line) for name in values)
        return "+".join(sorted(filter(None, names))) or None
    if record.key == "tags" and not record.fields.keys() & {"tokens", "words", "tags"}:
        raise record.error("put the line '# intent = NAME' above these tokens")
    raise record.error(f'the example has no "intent", only {", ".join(record.fields)}')


def _add_word_lists(content: dict[str, Any], data: TrainingData) -> bool:
    """Add the synonyms, patterns and lookup tables, and say whether there are examples too."""
    for item in content.get("entity_synonyms", ()):
        data.synonyms.update(dict.fromkeys(map(str, item["synonyms"]), item["value"]))
    for item in content.get("regex_features", ()):
        data.regexes.setdefault(str(item["name"]), []).append(str(item["pattern"]))
    for item in content.get("lookup_tables", ()):
        if not isinstance(item["elements"], list):
            raise TypeError("the elements of a lookup table must be a list")
        data.lookups.setdefault(str(item["name"]), []).extend(map(str, item["elements"]))
    return bool(content.get("common_examples"))
