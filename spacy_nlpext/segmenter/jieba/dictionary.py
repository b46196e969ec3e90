"""What a `Tokenizer` knows: the bundled word list or a file's, and the user's words."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from threading import RLock
from typing import Any

import numpy as np

from ...core.trie import NONE
from ..lexicon import FREQUENCY, Lexicon
from ..model import Segmenter
from ..search import Searcher
from ..weighted import WeightedCutter
from ..word_lists import Entry


@cache
def bundled_segmenter() -> Segmenter:
    """Return the one copy of the bundled model, which nothing here changes."""
    return Segmenter.default()


def fold(words: list[str]) -> list[str]:
    """Return words in the form by which they are looked up."""
    return bundled_segmenter().characters.fold_strings(words)


class Dictionary(Mapping[str, int]):
    """The frequency of each word, in any of its spellings. A removed word has 0."""

    def __init__(self) -> None:
        self._lock = RLock()
        self.reset(None)

    def reset(self, entries: list[Entry] | None) -> None:
        """Start again from these words, or with None from the bundled list."""
        with self._lock:
            self._entries, self._listed = entries, None
            #: The tags and frequencies that the user has given, by folded word.
            self.tags: dict[str, str] = {}
            self.added: dict[str, float] = {}
            self._searchers: dict[bool, Searcher] = {}
            if entries is not None:
                words = [entry.word for entry in entries]
                counts = np.array([entry.frequency for entry in entries])
                folded = bundled_segmenter().characters.fold(words)
                self._listed = Lexicon.from_counts(*folded, counts).compacted()
                pairs = zip(fold(words), entries, strict=True)
                self.tags = {word: entry.tag for word, entry in pairs if entry.tag}

    def add(self, entries: Iterable[Entry]) -> None:
        """Add words, or with a frequency of 0 remove them."""
        entries = list(entries)
        with self._lock:
            for word, entry in zip(fold([entry.word for entry in entries]), entries, strict=True):
                self.added[word] = entry.frequency
                if entry.tag:
                    self.tags[word] = entry.tag
            self._searchers = {}

    @property
    def lexicon(self) -> Lexicon:
        """The listed words."""
        return self._listed or bundled_segmenter().lexicon

    def searcher(self, finds_new_words: bool) -> Searcher:
        """Return the snapshot that cuts and searches with the words as they now are."""
        if found := self._searchers.get(finds_new_words):
            return found
        with self._lock:
            mode = "accurate" if finds_new_words else "unigram"
            cutter = WeightedCutter(bundled_segmenter(), mode, self.added, self._listed)
            return self._searchers.setdefault(finds_new_words, Searcher(cutter))

    def __getitem__(self, word: str) -> int:
        if (folded := fold([word])[0]) in self.added:
            return int(self.added[folded])
        [entry] = self.lexicon.dictionary.lookup(*bundled_segmenter().characters.fold([word]))
        if entry == NONE:
            raise KeyError(word)
        return round(float(self.lexicon.entries[entry, FREQUENCY]))

    def __iter__(self) -> Iterator[str]:
        return iter(self.lexicon.dictionary.strings() | self.added)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getstate__(self) -> tuple[Any, ...]:
        with self._lock:
            return self._entries, dict(self.added), dict(self.tags)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._lock = RLock()
        self.reset(state[0])
        self.added, self.tags = state[1:]
