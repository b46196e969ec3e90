"""The value of a slot: its canonical name, or the date or number that it spells."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from ..core.record import Record
from ..text.dates.reader import DateReader
from .checks import text_key, without_accents
from .data import TrainingData
from .quantities import SLOT_KINDS


@dataclass(frozen=True, eq=False)
class Values:
    """Canonical values by `text_key`."""

    #: From the annotations and lookup tables of each entity.
    by_entity: Mapping[str, Mapping[str, Any]]
    #: From ``synonym`` items, which serve every entity.
    synonyms: Mapping[str, Any]
    #: The entities that are dates, times or numbers, each with its kind.
    kinds: Mapping[str, str]

    @classmethod
    def train(cls, data: TrainingData, kinds: Mapping[str, str]) -> Self:
        """Collect the values, also as typed with no accents. No annotation undoes a synonym."""
        synonyms = {text_key(str(value)): value for value in data.synonyms.values()}
        synonyms.update({text_key(form): value for form, value in data.synonyms.items()})
        by_entity: dict[str, dict[str, Any]] = {}
        for name, phrases in data.lookups.items():
            listed = {text_key(phrase): phrase for phrase in phrases}
            by_entity[name] = {key: phrase for key, phrase in listed.items() if key not in synonyms}
        for utterance in data.utterances:
            for entity in utterance.entities:
                if entity.value is not None:
                    key = text_key(utterance.text[entity.start : entity.end])
                    by_entity.setdefault(entity.name, {})[key] = entity.value
        for utterance in data.utterances:
            for entity in utterance.entities:
                text = utterance.text[entity.start : entity.end]
                if (plain := without_accents(key := text_key(text))) != key and key not in synonyms:
                    own = by_entity.setdefault(entity.name, {})
                    own.setdefault(plain, own.get(key, text))
        for table in (synonyms, *by_entity.values()):
            table.update({without_accents(key): value for key, value in table.items()} | table)
        return cls(by_entity, synonyms, kinds)

    def read(self, name: str, text: str, dates: DateReader) -> dict[str, Any]:
        """Return a slot's ``value``; for a date or a number, also its ``kind`` and any ``unit``."""
        value = self._canonical(name, text)
        if name in self.kinds and isinstance(value, str):
            kind = self.kinds[name]
            if kind == "number" and value.isdecimal() and len(value) < 16:
                return {"value": int(value), "kind": kind}
            if mention := dates.normalize(value, kind):
                unit = {"unit": mention.unit} if mention.unit else {}
                return {"value": mention.value, "kind": mention.kind, **unit}
        return {"value": value}

    def is_renamed(self, name: str, text: str) -> bool:
        """Say whether the training data gives a text a value that is more than a respelling."""
        value = self._canonical(name, text)
        return value != text and len({without_accents(text_key(str(s))) for s in (value, text)}) > 1

    def _canonical(self, name: str, text: str) -> Any:
        if name not in self.by_entity and not self.synonyms:
            return text
        key = text_key(text)
        return self.by_entity.get(name, {}).get(key, self.synonyms.get(key, text))

    def to_record(self) -> Record:
        """Return the values, for `Record.add_part`."""
        return Record(dict(vars(self)))

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Load what `to_record` gave."""
        by_entity = {name: dict(own) for name, own in record.meta["by_entity"].items()}
        kinds = dict(record.meta["kinds"])
        if not set(kinds.values()) <= set(SLOT_KINDS[:-1]):
            raise ValueError("a slot is of an unknown kind")
        return cls(by_entity, dict(record.meta["synonyms"]), kinds)
