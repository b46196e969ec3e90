"""Words that are added with a frequency, as in jieba.

`user_words` always win. These compete with the dictionary's: each is kept whole wherever it lies on
the likeliest path, so adding 大学 leaves 大学生 alone. The model cuts the rest of the text.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Array, code_points, code_points_many, offsets_of
from ..core.kernel import bind, kernel
from ..core.trie import Trie
from .cutter import NO_SPANS, Cutter, read_texts
from .lattice import END, ENTRY, START, UNKNOWN, cheapest_paths, find_edges
from .lexicon import Lexicon
from .model import Segmenter
from .user_words import empty_trie, without_removed

# An added word costs at least this much less than the likeliest way to divide it.
_MARGIN = 1e-3


class WeightedCutter(Cutter):
    """A snapshot of a segmenter, with weighted words.

    Args:
        base: The segmenter. Its mode and its own user words are not read.
        mode: ``accurate`` or ``unigram``.
        frequencies: The added words, the latest last. A frequency of 0 removes a word, and any
            other is raised to what makes the word whole when it stands alone.
        dictionary: Words to use in place of the segmenter's dictionary. They are kept whole as
            the added words are.
    """

    def __init__(
        self,
        base: Segmenter,
        mode: str,
        frequencies: Mapping[str, float],
        dictionary: Lexicon | None = None,
    ) -> None:
        self._listed = listed = dictionary or base.lexicon
        is_kept = {word: frequency > 0 for word, frequency in frequencies.items()}
        spellings = dict(zip(base.characters.fold_strings(list(is_kept)), is_kept, strict=True))
        removed = {word: False for word in spellings.values() if not is_kept[word]}
        # A single character needs no help to be a word, and would break up unlisted names.
        added = sorted((w for w in spellings.values() if is_kept[w] and len(w) > 1), key=len)
        lexicon = base.lexicon if mode == "accurate" else listed
        super().__init__(base.characters, lexicon, base.tagger, mode, base.protect, removed)

        self._added, self._find_kept = empty_trie(), None
        if not added and dictionary is None:
            return
        n_listed, counts = len(listed.entries), np.array([frequencies[word] for word in added])
        costs = np.append(listed.unigram_costs, np.log(listed.total / counts)).astype(np.float32)
        points, offsets = code_points_many(added)
        folded, _, gaps = read_texts(self.reader, points, offsets, NO_SPANS)
        if added:
            self._added = Trie.build(folded, offsets, n_listed + np.arange(len(added)))
        tries = tuple((trie.codes, trie.nodes) for trie in self.known_words)
        _lower_costs(tries, costs, offsets, folded, gaps)
        first_kept = n_listed if dictionary is None else UNKNOWN + 1
        examples = (code_points(""), offsets_of([]), NO_SPANS)
        self._find_kept = bind(_find_kept, self.reader, tries, costs, first_kept, then=examples)

    @cached_property
    def dictionary(self) -> Trie:
        """The listed words, less those that the user has removed."""
        return without_removed(self._listed.dictionary, self.user_trie)

    @property
    def known_words(self) -> tuple[Trie, Trie]:
        return self.dictionary, self._added

    def cuts(self, points: Array, offsets: Array) -> Array:
        kept = self._find_kept(points, offsets, NO_SPANS) if self._find_kept else NO_SPANS
        return self._find_cuts(points, offsets, kept)


@kernel
def _likeliest_path(tries: Any, costs: Array, folded: Array, gaps: Array) -> Any:
    """Return the lattice of two tries, and then what `cheapest_paths` does."""
    listed = find_edges(tries[0][0], tries[0][1], folded, gaps)
    added = find_edges(tries[1][0], tries[1][1], folded, gaps)
    edges = np.empty((len(listed) + len(added), 3), np.int32)
    i = j = 0
    while i + j < len(edges):
        is_listed = j == len(added) or (i < len(listed) and listed[i, START] <= added[j, START])
        for column in range(3):
            edges[i + j, column] = listed[i, column] if is_listed else added[j, column]
        i, j = i + is_listed, j + (not is_listed)
    totals, last_edges = cheapest_paths(edges, (costs,), len(folded))
    return edges, totals, last_edges


@kernel
def _lower_costs(tries: Any, costs: Array, offsets: Array, folded: Array, gaps: Array) -> None:
    """Make each added word, from the shortest up, the likeliest path through its own text."""
    n_words = len(offsets) - 1
    for word in range(n_words):
        start, end = offsets[word], offsets[word + 1]
        totals = _likeliest_path(tries, costs, folded[start:end], gaps[start:])[1]
        costs[len(costs) - n_words + word] = totals[-1, 0] - _MARGIN


@kernel
def _find_kept(
    reader: Any, tries: Any, costs: Array, first: int, points: Array, offsets: Array, kept: Array
) -> Array:
    """Return the start and end of each word on the likeliest path whose entry is `first` or on."""
    folded, _, gaps = read_texts(reader, points, offsets, kept)
    edges, _, last_edges = _likeliest_path(tries, costs, folded, gaps)
    spans = np.empty((len(points) // 2 + 1, 2), np.int64)
    size, end = 0, len(points)
    while end > 0:
        edge = last_edges[end, 0]
        end = edges[edge, START]
        spans[size, 0], spans[size, 1] = end, edges[edge, END]
        size += edges[edge, ENTRY] >= first and edges[edge, END] > end + 1
    return spans[:size]
