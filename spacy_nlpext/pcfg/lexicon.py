"""P(word | tag) for treebank grammars, in any language.

A tag emits the words seen with it, and classes of words in proportion to the words seen once in
each class. A class is a word's shape and its longest common ending. Half of a class's probability
stands for its unknown words, and half is shared by its rare known ones, which may so take new tags.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby

import numpy as np

from ..core.arrays import Array
from ..core.record import Record
from .tree import unescape

_MAX_RARE_COUNT = 20
_MIN_CLASS_SIZE = 8
_MAX_ENDING_LENGTH = 3
_QUOTES = str.maketrans("“”„‘’`", "\"\"\"'''")


@lru_cache(maxsize=1 << 16)
def normal_form(word: str) -> str:
    """Return one spelling for the ways in which treebanks and texts write quotes and brackets."""
    return unescape(word).translate(_QUOTES).replace("''", '"') or "_"


def shape(word: str) -> str:
    """Return the kinds of character in a word, run by run: ``Xx-d`` for ``Covid-19``."""
    kinds = (
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word[:24]
    )
    return "".join(kind for kind, _ in groupby(kinds))[:4]


def _classes(word: str) -> Iterator[str]:
    """Yield the classes that a word could be in, narrowest first."""
    form = shape(word)
    for length in range(min(_MAX_ENDING_LENGTH, len(word) - 1), 0, -1):
        yield f"{form} {word[-length:].lower()}"
    yield from (form, "")


@dataclass
class Lexicon:
    """Counts of entries with tags. The entries are the words, then the classes, the last "any"."""

    words: list[str]
    classes: list[str]
    n_tags: int
    #: The class of each entry, as an entry (int32). That of a class is "any".
    backoff: Array
    #: Each row's ``entry * n_tags + tag``, sorted (int64). "Any" has a row for every tag.
    keys: Array
    #: Each row's count (int32).
    counts: Array

    @classmethod
    def fit(cls, words: Sequence[str], tags: Array, n_tags: int) -> "Lexicon":
        """Count a treebank's words and the ids of their tags."""
        forms = [normal_form(word) for word in words]
        frequency = Counter(forms)
        sizes = Counter(c for word, n in frequency.items() if n == 1 for c in _classes(word))
        classes = [*sorted(c for c, n in sizes.items() if c and n >= _MIN_CLASS_SIZE), ""]
        empty = np.zeros(0, np.int32)
        lexicon = cls(sorted(frequency), classes, n_tags, empty, empty, empty)
        last = len(frequency) + len(classes) - 1
        backoff = [*map(lexicon._class_of, lexicon.words), *[last] * len(classes)]
        lexicon.backoff = np.array(backoff, np.int32)
        entries = np.array([lexicon._word_ids[form] for form in forms], np.int64)
        once = np.bincount(entries)[entries] == 1
        events = [
            entries * n_tags + tags,
            lexicon.backoff[entries[once]].astype(np.int64) * n_tags + tags[once],
            last * n_tags + np.arange(n_tags),
        ]
        lexicon.keys, counts = np.unique(np.concatenate(events), return_counts=True)
        counts[-n_tags:] -= 1
        lexicon.counts = counts.astype(np.int32)
        return lexicon

    def entries(self, sentences: Sequence[Sequence[str]]) -> Array:
        """Return the entry of each word (int64). An unknown first word is tried in lower case."""
        known, entries = self._word_ids, []
        for sentence in sentences:
            for position, word in enumerate(map(normal_form, sentence)):
                entry = known.get(word)
                if entry is None and position == 0:
                    entry = known.get(word.lower())
                entries.append(self._class_of(word) if entry is None else entry)
        return np.array(entries, np.int64)

    def log_probs(self, entries: Array, tags: Array) -> Array:
        """Return log P(entry | tag), with the two arrays broadcast together."""
        is_word = entries < len(self.words)
        classes = np.where(is_word, self.backoff[entries], entries)
        shares, prior, totals = self._estimates
        from_class = shares[entries] * (self._count(classes, tags) + prior[tags])
        with np.errstate(divide="ignore"):
            return np.log((is_word * self._count(entries, tags) + from_class) / totals[tags])

    def rows(self, entries: Array, tags: Array) -> Array:
        """Return the row of each entry with its tag, or else of its class, or else of "any"."""
        rows = len(self.keys) - self.n_tags + tags
        for level in (self.backoff[entries], entries):
            found, present = self._find(level, tags)
            rows = np.where(present, found, rows)
        return rows

    def seen(self) -> Iterator[tuple[str, int, int]]:
        """Yield the word, tag and count of each row that is a word's. Those rows come first."""
        for key, count in zip(self.keys.tolist(), self.counts.tolist(), strict=True):
            entry, tag = divmod(key, self.n_tags)
            if entry < len(self.words):
                yield self.words[entry], tag, count

    def to_record(self) -> Record:
        """Return the stored form."""
        steps = np.diff(self.keys, prepend=0)  # small numbers compress better
        record = Record({}, {"backoff": self.backoff, "steps": steps, "counts": self.counts})
        record.add_strings("words", self.words)
        record.add_strings("classes", self.classes)
        return record

    @classmethod
    def from_record(cls, record: Record, n_tags: int) -> "Lexicon":
        """Load what `to_record` gave."""
        words, classes = record.strings("words"), record.strings("classes")
        size = len(words) + len(classes)
        backoff = record.array("backoff", np.int32, (size,), within=(len(words), size))
        keys = np.cumsum(record.array("steps", np.int64, within=(0, size * n_tags)))
        counts = record.array("counts", np.int32, keys.shape, within=(0, 2**31))
        last_keys = np.arange((size - 1) * n_tags, size * n_tags)
        if classes[-1] != "" or not np.array_equal(keys[-n_tags:], last_keys):
            raise ValueError("the lexicon lacks its last class")
        if not counts[:-n_tags].all():
            raise ValueError("the lexicon lists a word that it never saw")
        return cls(words, classes, n_tags, backoff, keys, counts)

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        return {word: entry for entry, word in enumerate(self.words)}

    @cached_property
    def _class_ids(self) -> dict[str, int]:
        return {name: entry for entry, name in enumerate(self.classes, len(self.words))}

    @cached_property
    def _estimates(self) -> tuple[Array, Array, Array]:
        """Each entry's share of its class, what each class adds to a tag, and the tags' totals."""
        n_words, size = len(self.words), len(self.backoff)
        entries, tags = np.divmod(self.keys, self.n_tags)
        frequency = np.bincount(entries, self.counts, size)
        is_rare = (frequency <= _MAX_RARE_COUNT) & (np.arange(size) < n_words)
        n_rare = np.bincount(self.backoff, is_rare, size)
        shares = is_rare / np.maximum(2 * n_rare[self.backoff], 1)
        shares[n_words:] = np.where(n_rare[n_words:], 0.5, 1)
        once = np.bincount(tags, self.counts * (entries >= n_words), self.n_tags)
        once += not once.any()
        prior = 0.5 * once / once.sum()
        totals = np.bincount(tags, self.counts, self.n_tags) + prior * len(self.classes)
        return shares, prior, totals

    def _class_of(self, word: str) -> int:
        return next(self._class_ids[c] for c in _classes(word) if c in self._class_ids)

    def _find(self, entries: Array, tags: Array) -> tuple[Array, Array]:
        keys = entries.astype(np.int64) * self.n_tags + tags
        rows = np.searchsorted(self.keys, keys)
        return rows, self.keys[rows] == keys

    def _count(self, entries: Array, tags: Array) -> Array:
        rows, present = self._find(entries, tags)
        return self.counts[rows] * present
