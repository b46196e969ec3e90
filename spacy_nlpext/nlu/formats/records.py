"""Utterances as JSON: one object a line, a list of objects, or Rasa's older ``rasa_nlu_data``."""

from collections.abc import Mapping
from typing import Any

from ...core.errors import DataError
from ...core.paths import PathLike
from ...formats.bio import TAG_KEYS, are_tags
from ...formats.files import name_of, read_json, read_jsonl
from ...formats.offsets import read_offsets
from ...formats.rows import plain_keys
from ..data import Entity, TrainingData, Utterance, entity_from_dict, label_of, make_utterance
from .bio import utterance_from_tags
from .markup import parse_markup

TEXT_KEYS = ("text", "utterance", "sentence", "query")
INTENT_KEYS = ("intent", "label", "category")


def read_json_lines(path: PathLike, encoding: str, data: TrainingData) -> None:
    """Add a JSON Lines file's utterances to `data`."""
    for line, record in read_jsonl(path, encoding):
        data.utterances.append(utterance_from_dict(record, name_of(path), line))


def read_json_file(path: PathLike, encoding: str, data: TrainingData) -> None:
    """Add a JSON file's utterances to `data`, with the word lists of ``rasa_nlu_data``."""
    records, name = read_json(path, encoding), name_of(path)
    if isinstance(records, dict) and "rasa_nlu_data" in records:
        try:
            records = _add_word_lists(records["rasa_nlu_data"], data)
        except (KeyError, TypeError, AttributeError) as error:
            raise DataError(f"'rasa_nlu_data' is not in Rasa's layout: {error!r}", name) from None
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise DataError('expected a list of objects with "text" and "intent"', name)
    for number, record in enumerate(records, 1):
        data.utterances.append(utterance_from_dict(record, f"{name}, example {number}"))


def utterance_from_dict(
    record: Mapping[str, Any], path: str | None = None, line: int | None = None
) -> Utterance:
    """Read ``text``, ``intent``, ``domain`` and ``entities`` (or BIO tags, or else markup)."""
    fields = plain_keys(record)
    text, intent = (_first(fields, keys, path, line) for keys in (TEXT_KEYS, INTENT_KEYS))
    if not isinstance(text, str):
        raise DataError(f'"text" must be a string, got {text!r}', path, line)
    listed = fields.get("entities", fields.get("slots", fields.get("spans")))
    if listed is None and (tags := _tags(fields)):
        tokens = fields.get("tokens")
        words = list(map(str, tokens)) if isinstance(tokens, list) else text.split()
        tagged = utterance_from_tags("any", words, tags, path, line, text=text)
        text, entities = tagged.text, list(tagged.entities)
    elif listed is None:
        try:
            text, entities = parse_markup(text, path, line)
        except DataError:
            if "intent" in fields:
                raise
            entities = []  # in a plain table of texts and labels, "x[i]{" is no slip
    elif isinstance(listed, (list, tuple)):
        entities = [_entity(item, text, path, line) for item in listed]
    else:
        raise DataError('"entities" must be a list', path, line)
    domain = label_of(fields.get("domain"), '"domain"', path, line)
    intent = label_of(intent, '"intent"', path, line)
    return make_utterance(text, intent, entities, domain, path, line)


def _first(
    fields: Mapping[str, Any], keys: tuple[str, ...], path: str | None, line: int | None
) -> Any:
    for key in keys:
        if key in fields:
            return fields[key]
    raise DataError(f'the example has no "{keys[0]}", only {", ".join(fields)}', path, line)


def _tags(fields: Mapping[str, Any]) -> list[str]:
    """Return the BIO tags, if there are any. Those keys may also hold keywords."""
    for value in map(fields.get, TAG_KEYS):
        joined = " ".join(map(str, value)) if isinstance(value, list) else str(value)
        if are_tags(joined):
            return joined.split()
    return []


def _entity(item: Any, text: str, path: str | None, line: int | None) -> Entity:
    start, end, fields = read_offsets(item, text, path, line)
    return entity_from_dict(fields, start, end, path, line)


def _add_word_lists(content: dict[str, Any], data: TrainingData) -> Any:
    for item in content.get("entity_synonyms", ()):
        data.synonyms.update(dict.fromkeys(map(str, item["synonyms"]), item["value"]))
    for item in content.get("regex_features", ()):
        data.regexes.setdefault(str(item["name"]), []).append(str(item["pattern"]))
    for item in content.get("lookup_tables", ()):
        if not isinstance(item["elements"], list):
            raise TypeError("the elements of a lookup table must be a list")
        data.lookups.setdefault(str(item["name"]), []).extend(map(str, item["elements"]))
    return content.get("common_examples", [])
