"""What the encoders know about each character: classes, case and normal forms.

The facts are stored, not read from `unicodedata`, so that ids never change with Python's
version and equal those of Hugging Face's tokenizers. ``scripts/bundle/characters.py``
rebuilds the file.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from ..core.arrays import Array, code_points_many
from ..core.record import Record
from ..core.storage import Stored

#: Every code point, and two symbols of our own after them.
N_POINTS = 0x110002

# A character's class is an int32: its combining class, its kind in a grapheme, and flags.
COMBINING_CLASS = 0xFF
GRAPHEME_SHIFT = 8
G_OTHER, G_CONTROL, G_CR, G_LF, G_EXTEND, G_ZWJ, G_LINKER, G_SPACING = range(8)
G_PREPEND, G_L, G_V, G_T, G_LV, G_LVT, G_PICTURE, G_CONSONANT = range(8, 16)
SPACE, PUNCTUATION, DIGIT, WORD = (1 << bit for bit in range(15, 19))
#: What BERT drops, sets apart and strips, and what ``StripAccents`` strips.
CONTROL, IDEOGRAPH, ACCENT, COMBINING = (1 << bit for bit in range(19, 23))
#: The second character of some canonical composition.
COMPOSES = 1 << 23
#: The characters that each map changes.
MAP_FLAGS = {"lower": 1 << 24, "nfd": 1 << 25, "nfkd": 1 << 26}
#: A composition's key is ``first << PAIR_SHIFT | second``.
PAIR_SHIFT = 21


@dataclass(frozen=True)
class Characters(Stored):
    """The classes (int32, by code point) and the tables (int64) that steps look up.

    A table of n rows is ``n, sorted keys (n), offsets (n + 1), code points``. `sets` has
    the general categories, ``space`` and ``word`` of regular expressions, as inversion lists.
    """

    kind = "characters"
    classes: Array
    tables: dict[str, Array]
    sets: dict[str, Array]

    @classmethod
    def build(
        cls,
        classes: Array,
        maps: Mapping[str, Mapping[int, str]],
        compositions: Mapping[tuple[int, int], int],
        sets: dict[str, Array],
    ) -> Self:
        """Lay out maps from a code point to a string, and from a pair to a code point."""
        pairs = {a << PAIR_SHIFT | b: chr(point) for (a, b), point in compositions.items()}
        tables = {name: lookup_table(rows) for name, rows in {**maps, "compose": pairs}.items()}
        return cls(classes, tables, sets)

    def to_record(self) -> Record:
        starts = np.flatnonzero(np.diff(self.classes, prepend=-1))
        runs = {"values": self.classes[starts], "lengths": np.diff(starts, append=N_POINTS)}
        steps = {
            name: np.diff(table, prepend=0) for name, table in (self.tables | self.sets).items()
        }
        return Record({"tables": list(self.tables), "sets": list(self.sets)}, runs | steps)

    @classmethod
    def from_record(cls, record: Record) -> Self:
        classes = np.repeat(record.array("values", np.int32), record.array("lengths", np.int64))
        tables, sets = (
            {name: record.array(name, np.int64).cumsum() for name in record.meta[group]}
            for group in ("tables", "sets")
        )
        return cls(classes, tables, sets)


def lookup_table(rows: Mapping[int, str]) -> Array:
    """Lay out a map from numbers to strings as a table of `Characters`."""
    keys = sorted(rows)
    points, offsets = code_points_many([rows[key] for key in keys])
    return np.concatenate([[len(keys)], keys, offsets, points]).astype(np.int64)


@cache
def characters() -> Characters:
    """Return the facts that ship with the package."""
    return Characters.from_disk(Path(__file__).with_name("characters.nlpext"))
