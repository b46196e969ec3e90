"""The words that a segmenter knows: a trie whose values are rows of a table of entries."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..core.arrays import Array
from ..core.keytable import KeyTable
from ..core.record import Record
from ..core.trie import NONE, Trie
from .lattice import UNKNOWN

# The columns of `Lexicon.entries`.
#: How often the word occurs, for the dictionary modes. They do not see a word with 0.
FREQUENCY = 0
#: From a background word list: occurrences in `LISTED_TOTAL` words (0 if unlisted), two classes.
LISTED, TAG, GROUP = 1, 2, 3
#: What training found: how the corpus treats the string, and its negative log probability.
STATUS, COST = 4, 5
N_COLUMNS = 6
#: What the values of `TAG` stand for: none, then the parts of speech of jieba's dictionary.
TAGS = (
    "",
    *"""
    a ad ag an b c d df dg e f g h i j k l m mg mq n ng nr nrfg nrt ns nt nz o p q r rg rr rz s t tg
    u ud ug uj ul uv uz v vd vg vi vn vq x y z zg
    """.split(),  # noqa: SIM905
)
LISTED_TOTAL = 5e7
#: The cost of a piece that is no word.
UNKNOWN_COST = 20

#: Where `Lexicon.word_features` keeps each feature: the lowest bit and the number of bits.
WORD_FEATURE_BITS = {"tag": (0, 7), "group": (7, 9), "band": (16, 4), "status": (20, 4)}


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Folded words and what is known about each. Words that are alike may share an entry."""

    trie: Trie
    #: float32, entries × `N_COLUMNS`. Entry `UNKNOWN` stands for a piece that is no word.
    entries: Array

    @classmethod
    def from_counts(cls, symbols: Array, offsets: Array, counts: Array) -> Self:
        """Return a lexicon of folded words. The counts of equal words add up."""
        trie = Trie.build(symbols, offsets, np.arange(len(counts)) + 1)
        entries = np.zeros((len(counts) + 1, N_COLUMNS), np.float32)
        np.add.at(entries[:, FREQUENCY], trie.lookup(symbols, offsets), counts)
        entries[:, LISTED] = entries[:, FREQUENCY] * (LISTED_TOTAL / (counts.sum() or 1))
        return cls(trie, entries)

    def extended(self, symbols: Array, offsets: Array) -> tuple[Self, Array]:
        """Return a lexicon that also holds these words, and the entry of each.

        Every word gets an entry of its own, to be filled in: zeros for a new word.
        """
        known = self.trie.lookup(symbols, offsets) != NONE
        lengths = np.diff(offsets)
        old_symbols, old_offsets, old_entries = self.trie.items()
        trie = Trie.build(
            np.append(old_symbols, symbols[np.repeat(~known, lengths)]),
            np.append(old_offsets, old_offsets[-1] + np.cumsum(lengths[~known])),
            np.arange(len(old_entries) + np.count_nonzero(~known)) + 1,
        )
        new = np.zeros((np.count_nonzero(~known), N_COLUMNS), np.float32)
        entries = np.concatenate([self.entries[np.append(UNKNOWN, old_entries)], new])
        return type(self)(trie, entries), trie.lookup(symbols, offsets)

    def compacted(self) -> Self:
        """Return the same lexicon with one row for all equal entries, which is far smaller."""
        hashes = np.arange(len(self.entries)).astype(bool).astype(np.uint64)
        for column in self.entries.view(np.uint32).T:
            hashes = (hashes ^ hashes >> np.uint64(29) ^ column) * np.uint64(0xD6E8FEB86659FD93)
        rows = KeyTable().add(hashes)
        entries = np.empty((rows.max() + 1, N_COLUMNS), np.float32)
        entries[rows] = self.entries
        return type(self)(self.trie.with_values(rows), entries)

    def only(self, kept: Array) -> Self:
        """Return a lexicon of the words whose entries are marked in `kept`."""
        if kept[1:].all():
            return self
        trie = self.trie.with_values(np.where(kept, np.arange(len(kept)), NONE))
        return type(self)(trie, self.entries)

    def find(self, symbols: Array, offsets: Array) -> Array:
        """Return the row of each folded word: that of `UNKNOWN` if it is not here."""
        return self.entries[np.maximum(self.trie.lookup(symbols, offsets), UNKNOWN)]

    @cached_property
    def dictionary(self) -> Trie:
        """The trie of the words that the dictionary modes see."""
        return self.only(self.entries[:, FREQUENCY] > 0).trie

    @cached_property
    def total(self) -> float:
        """The sum of the dictionary's frequencies."""
        values = self.trie.values
        return float(self.entries[values[values != NONE], FREQUENCY].sum(dtype=np.float64)) or 1.0

    @cached_property
    def unigram_costs(self) -> Array:
        """Each entry's negative log probability (float32). No word is as rare as `UNKNOWN`."""
        frequencies = self.entries[:, FREQUENCY].astype(np.float64)
        rarest = frequencies[frequencies > 0].min(initial=1)
        return np.log(self.total / np.maximum(frequencies, rarest / 100)).astype(np.float32)

    def word_features(self) -> Array:
        """Return each entry's CRF features, as the bit fields of `WORD_FEATURE_BITS` (uint32)."""
        listed = self.entries[:, LISTED]
        values = {
            "tag": self.entries[:, TAG],
            "group": self.entries[:, GROUP],
            "band": np.where(listed > 0, 1 + np.log(np.maximum(listed, 1)) / 1.5, 0),
            "status": self.entries[:, STATUS],
        }
        word_features = np.zeros(len(listed), np.uint32)
        for name, (lowest, width) in WORD_FEATURE_BITS.items():
            word_features |= np.minimum(values[name], (1 << width) - 1).astype(np.uint32) << lowest
        return word_features

    def path_costs(self) -> Array:
        """Return each entry's cost by the corpus, and by the word list (float32, 2 × entries)."""
        listed = -np.log(np.maximum(self.entries[:, LISTED] / LISTED_TOTAL, 1e-11))
        costs = np.stack([self.entries[:, COST], listed]).astype(np.float32)
        costs[:, UNKNOWN] = UNKNOWN_COST
        return costs

    def to_record(self) -> Record:
        """Return the lexicon, for `Record.add_part`."""
        record = Record(arrays={"entries": np.ascontiguousarray(self.entries.T)})
        record.add_part("trie", self.trie.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Load what `to_record` gave."""
        entries = record.array("entries", np.float32, (N_COLUMNS, None), within=(0, np.inf)).T
        if not len(entries):
            raise ValueError("the lexicon has no entries")
        return cls(Trie.from_record(record.part("trie"), len(entries)), entries.copy())
