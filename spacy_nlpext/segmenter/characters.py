"""Character classes, and the folding of case, width and script variants.

A model stores its own tables, so it cuts alike under every version of Unicode.
"""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from ..core.arrays import Array, code_points, code_points_many, texts_of
from ..core.kernel import kernel
from ..core.record import Record
from ..text import chinese

# The kinds. Those up to PUNCTUATION never start a protected span. LETTER is for scripts that are
# written with spaces, UNSPACED for the others (kana, Thai), and EXTEND joins what it follows.
# A run of one DASH is one sign: —— and …… are how Chinese writes a dash and an ellipsis.
HAN, NUMERAL, UNSPACED, SYMBOL, PUNCTUATION = range(5)
SPACE, DIGIT, LETTER, EMOJI, FLAG, EXTEND, DASH = range(5, 12)
# Katakana stands apart from hiragana, since a change of script often ends a word. A LEADING vowel
# of Thai or Lao is written before its consonant, and joins it.
KATAKANA, LEADING = range(12, 14)
N_KINDS = 14
_LETTERS = [HAN, NUMERAL, UNSPACED, LETTER, KATAKANA, LEADING]
_N_CODE_POINTS = 0x110000
_MAX_KANA_SHARE = 0.1

# Later patterns override earlier ones.
_PATTERNS = {
    PUNCTUATION: r"\p{P}",
    DASH: r"—―─…⋯.．\-－",
    LETTER: r"\p{L}",
    UNSPACED: r"[\p{Line_Break=SA}\p{scx=Hira}\p{scx=Kana}\p{Bopo}\p{Tibt}\p{Yi}]&&\p{L}",
    KATAKANA: r"\p{Kana}ーｰ",
    LEADING: "เ-ไເ-ໄ",
    HAN: chinese.HAN,
    NUMERAL: "〇○零一二三四五六七八九十百千万亿两萬億兩廿卅",
    DIGIT: r"\p{Nd}",
    EMOJI: r"\p{Extended_Pictographic}",
    FLAG: r"\p{Regional_Indicator}",
    EXTEND: r"\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}ะาๅະາ",  # and some final vowels
    SPACE: r"\s\x1c-\x1f",
}


@dataclass(frozen=True, eq=False)
class Characters:
    """Two tables, indexed by code point."""

    #: Each character's kind (uint8).
    kinds: Array
    #: The character that stands for each one (uint32). Those past the end stand for themselves.
    folds: Array

    @classmethod
    @cache
    def standard(cls) -> Self:
        """Return the tables that fold width and case."""
        from ..core.unicode import class_table

        kinds = class_table(_PATTERNS.items(), _N_CODE_POINTS, SYMBOL)
        folds = np.arange(0x10000, dtype=np.uint32)
        for point in [*range(0x600), *range(0x1E00, 0x2000), 0x3000, *range(0xFF00, 0xFFF0)]:
            narrow = unicodedata.normalize("NFKC", chr(point)) if point >= 0x3000 else chr(point)
            if len(narrow.lower()) == 1:
                folds[point] = ord(narrow.lower())
        folds[ord("\xa0")] = ord(" ")
        return cls(kinds, folds)

    def with_variants(self, variants: Mapping[str, str]) -> Self:
        """Return tables in which each of these characters is folded to its value, too."""
        sources, targets = code_points("".join(variants)), code_points("".join(variants.values()))
        further = np.arange(max(len(self.folds), sources.max(initial=0) + 1), dtype=np.uint32)
        folds = np.append(self.folds, further[len(self.folds) :])
        further[sources] = targets
        return type(self)(self.kinds, further[folds])

    def fold(self, texts: Sequence[str]) -> tuple[Array, Array]:
        """Return the folded code points of texts, and their offsets."""
        points, offsets = code_points_many(texts)
        return read_characters(points, self.kinds, self.folds)[0], offsets

    def fold_strings(self, texts: Sequence[str]) -> list[str]:
        """Return texts in the form by which they are looked up."""
        return texts_of(*self.fold(texts))

    def is_mostly(self, kinds: Sequence[int], points: Array) -> bool:
        """Say whether most of the letters among these code points are of the given kinds."""
        counts = np.bincount(self.kinds[points], minlength=N_KINDS)
        return bool(2 * counts[list(kinds)].sum() > counts[_LETTERS].sum())

    def is_chinese(self, points: Array) -> bool:
        """Say whether a text is mostly Chinese characters, without the kana of Japanese."""
        counts = np.bincount(self.kinds[points], minlength=N_KINDS)
        has_kana = counts[[UNSPACED, KATAKANA]].sum() > _MAX_KANA_SHARE * counts[_LETTERS].sum()
        return self.is_mostly([HAN, NUMERAL], points) and not has_kana

    def to_record(self) -> Record:
        """Return the tables as runs and exceptions, for `Record.add_part`."""
        ends = np.flatnonzero(self.kinds[1:] != self.kinds[:-1]) + 1
        runs = np.concatenate([[0], ends, [_N_CODE_POINTS]])
        sources = np.flatnonzero(self.folds != np.arange(len(self.folds))).astype(np.uint32)
        arrays = {"runs": runs, "kinds": self.kinds[runs[:-1]]}
        return Record(arrays=arrays | {"sources": sources, "targets": self.folds[sources]})

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Load what `to_record` gave."""
        kinds = record.array("kinds", np.uint8, within=(0, N_KINDS))
        runs = record.offsets("runs", _N_CODE_POINTS, len(kinds))
        sources = record.array("sources", np.uint32, within=(0, _N_CODE_POINTS))
        targets = record.array("targets", np.uint32, sources.shape, within=(0, _N_CODE_POINTS))
        folds = np.arange(sources.max(initial=0) + 1, dtype=np.uint32)
        folds[sources] = targets
        return cls(np.repeat(kinds, np.diff(runs)), folds)


@kernel
def read_characters(points: Array, kind_table: Array, fold_table: Array) -> tuple[Array, Array]:
    """Return a text's folded code points (uint32) and their kinds (uint8)."""
    folded, kinds = np.empty(len(points), np.uint32), np.empty(len(points), np.uint8)
    for i in range(len(points)):
        point = points[i]
        folded[i] = fold_table[point] if point < len(fold_table) else point
        kinds[i] = kind_table[point]
    return folded, kinds
