"""What a network knows of a word before it reads the sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.arrays import Array, code_points_many
from ..core.record import Record
from ..core.storage import Stored
from ..core.trie import Trie
from ..text.characters import DIGIT, character_kinds

#: The columns of `Lexicon.features`: a word's row, four of its characters, and its classes.
WORD, FIRST, LAST, SECOND, SECOND_LAST, CLASSES = range(6)
#: The classes are a dictionary's tag, sort and frequency band, and the word's shape.
N_CLASSES, CLASS_SIZE = 4, 128
#: A value of a static vector is stored as the nearest integer to so many times itself.
VECTOR_SCALE = 6
_MAX_LENGTH = 8


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon(Stored):
    """Characters and words, numbered from the commonest. The number 0 means unknown."""

    kind = "lexicon"

    #: Each code point's character (uint16). Variants share one: 國 and 国, Ａ and a, all digits.
    characters: Array
    #: Maps a word's characters to its row.
    trie: Trie
    #: uint8 ``[rows, 3]``: each word's classes in the dictionary.
    classes: Array
    #: int8: a static vector for each of the first rows.
    vectors: Array

    @property
    def n_characters(self) -> int:
        """How many characters there are, with the unknown one."""
        return int(self.characters.max()) + 1

    def features(self, words: Sequence[str]) -> Array:
        """Return the features of words that are not empty: int64 ``[words, columns]``."""
        points, offsets = code_points_many(words)
        characters = self.characters.take(points, mode="clip")
        rows = np.maximum(self.trie.lookup(characters, offsets), 0)
        first, last = offsets[:-1], offsets[1:] - 1
        places = np.stack(
            [first, last, np.minimum(first + 1, last), np.maximum(last - 1, first)], 1
        )
        kinds = character_kinds().take(points[first], mode="clip")
        shapes = np.minimum(last - first, _MAX_LENGTH) * (DIGIT + 1) + kinds
        classes = np.column_stack([self.classes[rows], shapes]) + np.arange(N_CLASSES) * CLASS_SIZE
        return np.column_stack([rows, characters[places], classes])

    def vectors_of(self, rows: Array) -> Array:
        """Return the static vectors of words' rows (float32). Rare words share one of zeros."""
        return self.vectors[rows * (rows < len(self.vectors))] / np.float32(VECTOR_SCALE)

    def to_record(self) -> Record:
        record = Record(arrays={k: getattr(self, k) for k in ("characters", "classes", "vectors")})
        record.add_part("trie", self.trie.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        classes = record.array("classes", np.uint8, (None, N_CLASSES - 1), within=(0, CLASS_SIZE))
        trie = Trie.from_record(record.part("trie"), len(classes))
        vectors = record.array("vectors", np.int8, (None, None))
        return cls(record.array("characters", np.uint16), trie, classes, vectors)
