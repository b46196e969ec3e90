"""The known values of each entity, found in new text as features.

While training, an example's own values are left out of the counts. Otherwise every slot would
be a known value, and the model would learn nothing about new ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from ...core.keytable import KeyTable, probe
from ...core.record import Record
from .units import WORD, Units, mix, split_units

#: A longer value is never matched as a whole.
_MAX_LENGTH = 24
#: The count of a phrase from a lookup table, which no leaving out can use up.
_LISTED = 1 << 20
NO_SPANS = np.empty((0, 3), np.int64)


@dataclass(frozen=True, eq=False)
class Gazetteer:
    """Phrases, with how often each occurred, and how often as a value of each entity."""

    #: The hash of every phrase, of its beginnings, and of every word seen in training.
    table: KeyTable
    occurrences: Array
    #: Where each phrase's rows of `entries` start (int64).
    starts: Array
    #: An entity, the times that the phrase was its value, and that it was a word in a longer one.
    entries: Array

    @classmethod
    def train(cls, units: Units, spans: Array, listed: Sequence[tuple[str, int]]) -> Self:
        """Count `spans` (first unit, end, entity) and add `listed` (phrase, entity)."""
        extra = split_units([phrase for phrase, _ in listed])
        words = np.concatenate([units.traits[:, WORD], extra.traits[:, WORD]])
        bounds = extra.offsets + len(units.traits)
        listed_spans = np.stack([bounds[:-1], bounds[1:], [entity for _, entity in listed]], 1)
        every = np.concatenate([spans, listed_spans.astype(np.int64)])
        counts = np.where(np.arange(len(every)) < len(spans), 1, _LISTED)
        lengths = every[:, 1] - every[:, 0]
        usable = (lengths > 0) & (lengths <= _MAX_LENGTH)
        every, counts, lengths = every[usable], counts[usable], lengths[usable]

        table = KeyTable()
        phrases = table.add(_beginnings(words, every))[np.cumsum(lengths) - 1].astype(np.int64)
        singles = np.arange(len(words))
        word_ids = table.add(_beginnings(words, np.stack([singles, singles + 1, singles], 1)))
        longer = np.repeat(np.flatnonzero(lengths > 1), lengths[lengths > 1])
        members = every[longer, 0] + np.arange(len(longer)) - np.searchsorted(longer, longer)
        ids = np.concatenate([phrases, word_ids[members]]) << 32
        pairs, rows = np.unique(ids | np.append(every[:, 2], every[longer, 2]), return_inverse=True)
        wholes = np.bincount(rows[: len(every)], counts, len(pairs)).clip(max=2 * _LISTED)
        parts = np.bincount(rows[len(every) :], minlength=len(pairs))
        entries = np.stack([pairs & 0xFFFFFFFF, wholes, parts], 1).astype(np.int32)
        starts = np.searchsorted(pairs >> 32, np.arange(len(table) + 1))
        found = _find(units.traits, units.offsets, table.keys, table._slots)
        occurrences = np.bincount(found[:, 2], minlength=len(table)).astype(np.int32)
        return cls(table, occurrences, starts, entries)

    def marks(self, units: Units, own: Array, n_left_out: int) -> Array:
        """Return a first unit, an end and a kind for each fact about the text (int64, n × 3).

        The first `n_left_out` units are training text, and `own` holds their sorted spans.
        """
        found = _find(units.traits, units.offsets, self.table.keys, self.table._slots)
        return _marks(found, own, n_left_out, self.occurrences, self.starts, self.entries)

    def to_record(self) -> Record:
        """Return the gazetteer, for `Record.add_part`."""
        arrays = {"occurrences": self.occurrences, "starts": self.starts, "entries": self.entries}
        return Record(arrays={"keys": self.table.keys, **arrays})

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Load what `to_record` gave."""
        table = KeyTable(record.array("keys", np.uint64))
        entries = record.array("entries", np.int32, (None, 3), within=(0, 1 << 31))
        occurrences = record.array("occurrences", np.int32, (len(table),))
        return cls(table, occurrences, record.offsets("starts", len(entries), len(table)), entries)


def whole_value(entity: int) -> int:
    """Return the kind of the mark that says "this phrase is a value of this entity"."""
    return 16 * entity


@kernel
def usual_entity(kind: int) -> int:
    """Return the entity of a mark that says "this phrase is mostly such a value", or else -1."""
    return kind // 16 if kind > 0 and kind % 2 else -1


@kernel
def _beginnings(words: Array, spans: Array) -> Array:
    """Return the hash of each span's first word, first two words, and so on."""
    size = 0
    for span in range(len(spans)):
        size += spans[span, 1] - spans[span, 0]
    keys = np.empty(size, np.uint64)
    size = 0
    for span in range(len(spans)):
        key = np.uint64(0)
        for unit in range(spans[span, 0], spans[span, 1]):
            keys[size] = key = mix(key, words[unit])
            size += 1
    return keys


@kernel
def _find(traits: Array, offsets: Array, keys: Array, slots: Array) -> Array:
    """Return the first unit, end and id of each stretch in the table, in order of both."""
    found = np.empty((_MAX_LENGTH * len(traits), 3), np.int64)
    size = 0
    for text in range(len(offsets) - 1):
        for start in range(offsets[text], offsets[text + 1]):
            key = np.uint64(0)
            for unit in range(start, min(start + _MAX_LENGTH, offsets[text + 1])):
                key = mix(key, traits[unit, WORD])
                phrase = slots[probe(key, keys, slots, len(slots) - 1)]
                if phrase < 0:
                    break
                found[size, 0], found[size, 1], found[size, 2] = start, unit + 1, phrase
                size += 1
    return found[:size]


@kernel
def _marks(
    found: Array, own: Array, n_left_out: int, occurrences: Array, starts: Array, entries: Array
) -> Array:
    most = len(found)
    for i in range(len(found)):
        most += 3 * (starts[found[i, 2] + 1] - starts[found[i, 2]])
    marks = np.empty((most, 3), np.int64)
    size = span = 0
    for i in range(len(found)):
        start, end, phrase = found[i, 0], found[i, 1], found[i, 2]
        left_out = start < n_left_out
        while span < len(own) and own[span, 1] <= start:
            span += 1
        is_own = span < len(own) and own[span, 0] == start and own[span, 1] == end
        is_in_own = span < len(own) and own[span, 0] <= start and not is_own
        seen = occurrences[phrase] - left_out
        first = size
        if end == start + 1 and seen > 0:
            marks[size, 2] = -1 - (seen > 2) - (seen > 20)
            size += 1
        for entry in range(starts[phrase], starts[phrase + 1]):
            entity = entries[entry, 0]
            count = entries[entry, 1] - (is_own and own[span, 2] == entity)
            if count > 0:
                is_usual = 2 * count >= seen
                marks[size, 2] = 16 * entity
                marks[size + 1, 2] = 16 * entity + 2 * min(end - start, 4) + is_usual
                size += 2
            count = entries[entry, 2] - (is_in_own and own[span, 2] == entity)
            if count > 0 and 8 * count >= seen:
                marks[size, 2] = 16 * entity + 10 + 2 * (2 * count >= seen)
                size += 1
        for mark in range(first, size):
            marks[mark, 0], marks[mark, 1] = start, end
    return marks[:size]
