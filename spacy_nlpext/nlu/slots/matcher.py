"""What is known of a text before its intent: where it holds known values, patterns and dates.

A mark is a row of a first unit, an end and a kind (int64). Both models use marks as features.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Self

import numpy as np
import regex

from ...core.arrays import Array
from ...core.errors import DataError, LimitError
from ...core.record import Record
from ..checks import without_accents
from ..data import TrainingData, Utterance
from ..quantities import SLOT_KINDS, find_quantities
from .gazetteer import NO_SPANS, Gazetteer, whole_value
from .units import Units, split_units

#: The kinds of patterns count down from here. The gazetteer's lie above.
FIRST_PATTERN = -100
_MOMENTS = {"date", "time"}
# A pattern that backtracks can take hours on one text, and the texts come from strangers.
_PATTERN_SECONDS = 2.0


class Matcher:
    """A gazetteer of the entities with these `names`, and patterns that ignore case.

    Dates, times and numbers are marked if their slot kind is among `quantities`. They are read
    in `lang`, or with None in English and Chinese.
    """

    def __init__(
        self,
        names: Sequence[str],
        gazetteer: Gazetteer,
        regexes: Mapping[str, Sequence[str]],
        quantities: Sequence[str],
        lang: str | None = None,
    ) -> None:
        self.quantities, self.lang = list(quantities), lang
        self._quantity_marks = _quantity_marks(set(quantities))
        self.entity_ids = {name: number for number, name in enumerate(names)}
        self.gazetteer = gazetteer
        self.regexes = {name: list(patterns) for name, patterns in regexes.items()}
        try:
            self._patterns = [
                (_pattern_kind(number), regex.compile(pattern, regex.IGNORECASE))
                for number, patterns in enumerate(self.regexes.values())
                for pattern in patterns
            ]
        except (regex.error, OverflowError) as error:
            raise DataError(f"a regex is not valid: {error}") from None

    @classmethod
    def train(
        cls,
        data: TrainingData,
        listed: Mapping[str, Sequence[str]],
        quantities: Sequence[str] = (),
        lang: str | None = None,
    ) -> Self:
        """Collect the annotated values, and the `listed` phrases of each name."""
        names = sorted({*(e.name for u in data.utterances for e in u.entities), *listed})
        entity_ids = {name: number for number, name in enumerate(names)}
        units = split_units([utterance.text for utterance in data.utterances])
        phrases = [(phrase, entity_ids[name]) for name in listed for phrase in listed[name]]
        annotated = [
            (u.text[e.start : e.end], entity_ids[e.name])
            for u in data.utterances
            for e in u.entities
        ]
        phrases += [
            (plain, entity)
            for phrase, entity in dict.fromkeys(phrases + annotated)
            if (plain := without_accents(phrase)) != phrase
        ]
        gazetteer = Gazetteer.train(units, _spans(data.utterances, units, entity_ids), phrases)
        return cls(names, gazetteer, data.regexes, quantities, lang)

    def marks(self, texts: Sequence[str], units: Units, seen: Sequence[Utterance] = ()) -> Array:
        """Return the marks of a batch, in order of their first unit.

        The first texts may be the training examples `seen`. Each is marked as if it were new.
        """
        own = _spans(seen, units, self.entity_ids) if seen else NO_SPANS
        marks = self.gazetteer.marks(units, own, int(units.offsets[len(seen)]))
        if not (self._patterns or self.quantities):
            return marks
        added = {
            (*units.covering(index, start, end), kind)
            for index, text in enumerate(texts)
            for start, end, kind in self._matches(text)
        }
        if not (rows := sorted(row for row in added if row[0] < row[1])):
            return marks
        marks = np.concatenate([rows, marks])
        return marks[np.argsort(marks[:, 0], kind="stable")]

    def find_listed(
        self, texts: Sequence[str], units: Units, names: Collection[str]
    ) -> Iterator[tuple[int, int, int, str]]:
        """Yield a text's index, a start, an end and a name for these names' phrases and patterns.

        A pattern's match that cuts a word or a number is left out.
        """
        phrases = {whole_value(self.entity_ids[n]): n for n in names if n in self.entity_ids}
        marks = self.gazetteer.marks(units, NO_SPANS, 0)
        for first, end, kind in marks[np.isin(marks[:, 2], list(phrases))].tolist():
            index = int(np.searchsorted(units.offsets, first, "right")) - 1
            yield index, int(units.bounds[first, 0]), int(units.bounds[end - 1, 1]), phrases[kind]
        patterns = {_pattern_kind(i): name for i, name in enumerate(self.regexes) if name in names}
        for index, text in enumerate(texts if patterns else ()):
            for start, end, kind in self._pattern_matches(text):
                first, last = units.covering(index, start, end)
                if kind in patterns and first < last:
                    low, high = int(units.bounds[first, 0]), int(units.bounds[last - 1, 1])
                    if start <= low and high <= end:
                        yield index, low, high, patterns[kind]

    def _matches(self, text: str) -> Iterator[tuple[int, int, int]]:
        yield from self._pattern_matches(text)
        if self.quantities:
            for start, end, slot_kind in find_quantities(text, self.lang):
                yield from ((start, end, mark) for mark in self._quantity_marks.get(slot_kind, ()))

    def _pattern_matches(self, text: str) -> Iterator[tuple[int, int, int]]:
        for kind, pattern in self._patterns:
            try:
                found = list(pattern.finditer(text, timeout=_PATTERN_SECONDS))
            except TimeoutError:
                raise LimitError(
                    f"the regex {pattern.pattern!r} took over {_PATTERN_SECONDS:g} seconds on a "
                    f"text of {len(text):,} characters: rewrite it so that it backtracks less"
                ) from None
            yield from ((match.start(), match.end(), kind) for match in found if match[0])

    def to_record(self) -> Record:
        """Return the matcher, for `Record.add_part`."""
        record = Record({"names": list(self.entity_ids), "regexes": self.regexes})
        record.meta |= {"quantities": self.quantities, "lang": self.lang}
        record.add_part("gazetteer", self.gazetteer.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Load what `to_record` gave."""
        gazetteer = Gazetteer.from_record(record.part("gazetteer"))
        meta = record.meta
        return cls(meta["names"], gazetteer, meta["regexes"], meta["quantities"], meta.get("lang"))


def listed_values(data: TrainingData) -> dict[str, list[str]]:
    """Return the lookup tables, with each synonym added to the entities that take its value."""
    listed = {name: list(filter(str.strip, phrases)) for name, phrases in data.lookups.items()}
    forms: dict[str, list[str]] = {}
    for form, value in data.synonyms.items():
        forms.setdefault(str(value).lower(), []).append(form)
    if forms:
        canonical = {form.lower(): str(value) for form, value in data.synonyms.items()}
        values = [(name, phrase) for name, phrases in listed.items() for phrase in phrases]
        for utterance in data.utterances:
            values += [
                (e.name, str(e.value or utterance.text[e.start : e.end]))
                for e in utterance.entities
            ]
        taken = ((name, canonical.get(value.lower(), value)) for name, value in values)
        for name, value in dict.fromkeys(taken):
            if value.lower() in forms:
                listed.setdefault(name, []).extend(
                    filter(str.strip, [value, *forms[value.lower()]])
                )
    return {name: [phrase.strip() for phrase in listed[name]] for name in listed if listed[name]}


def _pattern_kind(number: int) -> int:
    return FIRST_PATTERN - len(SLOT_KINDS) - number


def _quantity_marks(kinds: set[str]) -> dict[str, list[int]]:
    """Return the marks of each kind. A date and a time share one, since either fits most slots."""
    marks = {kind: [FIRST_PATTERN - SLOT_KINDS.index(kind)] for kind in kinds}
    if kinds & _MOMENTS:
        shared = FIRST_PATTERN - SLOT_KINDS.index("text")
        marks |= {kind: [FIRST_PATTERN - SLOT_KINDS.index(kind), shared] for kind in _MOMENTS}
    return marks


def _spans(utterances: Sequence[Utterance], units: Units, entity_ids: Mapping[str, int]) -> Array:
    """Return the first unit, the end and the first entity of each annotated span."""
    spans: dict[tuple[int, int], int] = {}
    for index, utterance in enumerate(utterances):
        for entity in utterance.entities:
            spans.setdefault(units.covering(index, *entity[:2]), entity_ids[entity.name])
    return np.array([(*span, entity) for span, entity in spans.items()], np.int64).reshape(-1, 3)
