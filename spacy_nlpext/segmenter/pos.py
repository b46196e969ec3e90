"""Parts of speech in jieba's tag set, from a linear-chain CRF over words.

A word is described by its characters and by what the segmenter's word list says of it, so the
model learns when the context overrules the listed tag, and what an unlisted word looks like.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..core.arrays import Array, code_points_many
from ..core.kernel import bind, kernel
from ..core.keytable import KeyTable, probe
from ..core.record import Record
from ..core.storage import Stored
from ..core.trie import NONE, ROOT, longest_match
from ..learn.chain import allowed_transitions, viterbi
from ..learn.crf import Crf, Features
from .characters import DIGIT, LETTER, NUMERAL, read_characters
from .lattice import UNKNOWN
from .lexicon import TAGS, WORD_FEATURE_BITS
from .model import Segmenter

#: The labels. The first stands where `TAGS` has none, and is jieba's tag for a foreign word.
LABELS = ("eng", *TAGS[1:])
_FOREIGN, _NUMBER, _OTHER = map(LABELS.index, ("eng", "m", "x"))
# A word's `tag` is its place in `TAGS`. With no Chinese character, it is its label plus this.
_FIXED = len(LABELS)

# `entry` is a word's tag, group and frequency band. A `class` is the cluster of a character.
_COLUMNS = ["word", "tag", "entry", "length", "first", "last", "first_class", "last_class"]
_WORD, _TAG, _ENTRY, _LENGTH, _FIRST, _LAST, _FIRST_CLASS, _LAST_CLASS = range(len(_COLUMNS))
_N_COLUMNS = len(_COLUMNS)
_TEMPLATES = [
    *("word", "tag", "entry", "tag length", "tag first", "tag last", "last"),
    *("tag first_class length", "tag last_class length", "first_class last_class"),
    *("word-1", "word+1", "tag word-1", "tag word+1", "word tag-1", "word tag+1"),
    *("tag tag-1", "tag tag+1", "tag-1 tag tag+1", "tag tag+1 tag+2", "tag-2 tag-1 tag"),
]
_REACH = 2
_TAG_MASK = (1 << WORD_FEATURE_BITS["tag"][1]) - 1
_GROUP_SHIFT, _BAND_SHIFT = WORD_FEATURE_BITS["group"][0], WORD_FEATURE_BITS["band"][0]
_ENTRY_MASK = (1 << WORD_FEATURE_BITS["status"][0]) - 1
_MIX = np.uint64(0x9E3779B97F4A7C15)
#: The score that one step of a stored weight stands for.
_UNIT = 1 / 16
#: Smaller weights are dropped.
_MIN_STEPS = 2
# A long text is tagged this many words at a time, which bounds the memory.
_BATCH_WORDS = 4096


@dataclass(frozen=True, eq=False, repr=False)
class PosTagger(Stored):
    """A trained CRF. It works with the segmenter whose word list it was trained with."""

    kind = "posseg"

    table: KeyTable
    #: int8, features × labels.
    weights: Array
    transitions: Array
    #: Which labels a word with each listed tag may get (bool, labels × labels).
    allowed: Array

    @classmethod
    def train(
        cls,
        segmenter: Segmenter,
        sentences: Sequence[Sequence[tuple[str, str]]],
        *,
        min_count: int = 2,
        **settings: Any,
    ) -> Self:
        """Learn from sentences of (word, tag). `settings` are those of `Crf.fit`."""
        reader = _reader(segmenter)
        found = [_features(reader, *code_points_many([w for w, _ in s])) for s in sentences]
        keys, tags = (np.concatenate(part) for part in zip(*found, strict=True))
        labels = np.array([LABELS.index(tag) for sentence in sentences for _, tag in sentence])
        labels = np.where(tags < _FIXED, labels, tags - _FIXED)
        distinct, counts = np.unique(keys, return_counts=True)
        table = KeyTable(distinct[counts >= min_count])
        ids = table.find(keys.ravel()).reshape(keys.shape)
        starts = np.append(0, np.cumsum((ids >= 0).sum(axis=1)))
        features = Features(ids[ids >= 0], starts, np.cumsum([0, *map(len, sentences)]))
        blank = Crf.blank(len(table), allowed_transitions(np.ones((_FIXED, _FIXED), bool)))
        crf = blank.fit(features, labels, **settings)

        pairs = np.zeros((2 * _FIXED, _FIXED), np.int64)
        np.add.at(pairs, (tags, labels), 1)
        allowed = pairs[:_FIXED] >= min_count
        allowed[1:] |= np.eye(_FIXED, dtype=bool)[1:] & ~allowed[1:].any(axis=1, keepdims=True)
        weights = np.rint(crf.weights / _UNIT).clip(-127, 127).astype(np.int8)
        weights[abs(weights) < _MIN_STEPS] = 0
        is_used = weights.any(axis=1)
        return cls(KeyTable(table.keys[is_used]), weights[is_used], crf.transitions, allowed)

    def for_words_of(self, segmenter: Segmenter) -> Callable[[Sequence[str]], list[str]]:
        """Return the function that gives a tag for each word of a text."""
        allowed = np.concatenate([self.allowed, np.eye(_FIXED, dtype=bool)])
        bars = np.where(allowed, 0, -np.inf).astype(np.float32)
        model = (*self.table.arrays, self.weights, self.transitions, bars)
        label = bind(_label, _reader(segmenter), model, then=code_points_many([]))

        def tag(words: Sequence[str]) -> list[str]:
            return [
                LABELS[index]
                for start in range(0, len(words), _BATCH_WORDS)
                for index in label(*code_points_many(words[start : start + _BATCH_WORDS])).tolist()
            ]

        return tag

    def to_record(self) -> Record:
        arrays = {"weights": self.weights, "transitions": self.transitions, "allowed": self.allowed}
        return Record(arrays={"keys": self.table.keys, **arrays})

    @classmethod
    def from_record(cls, record: Record) -> Self:
        table = KeyTable(record.array("keys", np.uint64))
        return cls(
            table,
            record.array("weights", np.int8, (len(table), _FIXED)),
            record.array("transitions", np.float32, (_FIXED + 1, _FIXED + 1), finite=True),
            record.array("allowed", bool, (_FIXED, _FIXED)),
        )


def _reader(segmenter: Segmenter) -> tuple[Array, ...]:
    """Return what `_features` needs. A template is rows of a column and a distance, then -1s."""
    templates = np.full((len(_TEMPLATES), 3, 2), -1, np.int64)
    for row, template in zip(templates, _TEMPLATES, strict=True):
        for index, part in enumerate(template.split()):
            name = part.rstrip("+-12")
            row[index] = _COLUMNS.index(name), int(part[len(name) :] or 0)
    characters, lexicon = segmenter.characters, segmenter.lexicon
    entries = lexicon.word_features() & np.uint32(_ENTRY_MASK)
    trie = lexicon.trie
    return characters.kinds, characters.folds, trie.codes, trie.nodes, entries, templates


@kernel(_nrt=False)
def _entry_of(reader: Any, folded: Array, start: int, end: int) -> int:
    match_end, entry = longest_match(reader[2], reader[3], ROOT, folded, start, end)
    return reader[4][entry if match_end == end and entry != NONE else UNKNOWN]


@kernel(_nrt=False)
def _describe(reader: Any, folded: Array, kinds: Array, start: int, end: int, row: Array) -> None:
    """Fill in one word's columns."""
    word, has_han, has_letter, has_digit = np.uint64(0), False, False, False
    for i in range(start, end):
        word = (word ^ word >> np.uint64(29) ^ np.uint64(folded[i])) * _MIX
        has_han |= kinds[i] <= NUMERAL
        has_letter |= kinds[i] == LETTER
        has_digit |= kinds[i] == DIGIT
    if not has_han:
        label = _FOREIGN if has_letter else _NUMBER if has_digit else _OTHER
        row[_WORD] = word if label == _OTHER else np.uint64(1 + label)
        row[_TAG] = row[_ENTRY] = _FIXED + label
        return
    entry = _entry_of(reader, folded, start, end)
    row[_WORD], row[_TAG], row[_ENTRY] = word, min(entry & _TAG_MASK, _FIXED - 1), entry
    row[_LENGTH] = min(end - start, 5)
    for column, i in ((_FIRST, start), (_LAST, end - 1)):
        row[column] = folded[i] if kinds[i] <= NUMERAL else kinds[i]
        cluster = (_entry_of(reader, folded, i, i + 1) & (1 << _BAND_SHIFT) - 1) >> _GROUP_SHIFT
        row[column + _FIRST_CLASS - _FIRST] = cluster << 4 | kinds[i]


@kernel
def _features(reader: Any, points: Array, offsets: Array) -> tuple[Array, Array]:
    """Return the keys of one text's words (uint64, words × templates), and each word's `tag`."""
    folded, kinds = read_characters(points, reader[0], reader[1])
    n_words, templates = len(offsets) - 1, reader[5]
    columns = np.zeros((n_words + 2 * _REACH, _N_COLUMNS), np.uint64)
    for i in range(_REACH):  # a text's edges read as punctuation does
        columns[i, _TAG] = columns[-1 - i, _TAG] = _FIXED + _OTHER
    keys, tags = np.empty((n_words, len(templates)), np.uint64), np.empty(n_words, np.int64)
    for i in range(n_words):
        _describe(reader, folded, kinds, offsets[i], offsets[i + 1], columns[_REACH + i])
        tags[i] = columns[_REACH + i, _TAG]
    for i in range(n_words):
        for row in range(len(templates)):
            key = np.uint64(row + 1) * _MIX
            for part in range(templates.shape[1]):
                if templates[row, part, 0] >= 0:
                    value = columns[_REACH + i + templates[row, part, 1], templates[row, part, 0]]
                    key = (key ^ key >> np.uint64(29) ^ value) * _MIX
            keys[i, row] = key
    return keys, tags


@kernel
def _label(reader: Any, model: Any, points: Array, offsets: Array) -> Array:
    """Return the index in `LABELS` for each word of one text."""
    known, slots, weights, transitions, bars = model
    keys, tags = _features(reader, points, offsets)
    scores = np.empty((len(keys), _FIXED), np.float32)
    for i in range(len(keys)):
        for label in range(_FIXED):
            scores[i, label] = bars[tags[i], label]
        for row in range(keys.shape[1] if tags[i] < _FIXED else 0):
            feature = slots[probe(keys[i, row], known, slots, len(slots) - 1)]
            if feature >= 0:
                for label in range(_FIXED):
                    scores[i, label] += np.float32(_UNIT) * weights[feature, label]
    whole = np.zeros(2, np.int64)
    whole[1] = len(keys)
    return viterbi(scores, whole, transitions)
