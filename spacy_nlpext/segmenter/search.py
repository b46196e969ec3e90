"""The overlapping terms of the search mode.

They are a text's words, the known words inside them, the known compounds that they make up, and
the runs of them that read as the name of an organisation: nouns and names that end in a head word
such as 大学 or 委员会.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from ..core.arrays import Array, code_points, offsets_of
from ..core.kernel import bind, kernel
from ..core.trie import NONE, ROOT, Trie, longest_match
from ..text.word_lists import word_list
from .characters import LETTER, NUMERAL, SPACE
from .cutter import NO_SPANS, Cutter, checked_points, read_texts
from .lattice import END, ENTRY, START, UNKNOWN, find_edges
from .lexicon import TAG, TAGS
from .user_words import empty_trie, is_removed

#: A word, its start and its end. A named tuple would take longer to make than the word to find.
Word: TypeAlias = tuple[str, int, int]

MAX_NAME_WORDS = 8
# What a word may be in an organisation's name: nothing; a word inside it; its first word, unless
# a noun or name comes before; its first word.
_OUTSIDE, _INSIDE, _NOUN, _NAME = range(4)
_ROLES = {
    **dict.fromkeys(["v", "a", "an", "ad", "m", "f", "s", "t", "i", "z", "ng"], _INSIDE),
    **dict.fromkeys(["n", "vn", "b", "l"], _NOUN),
    **dict.fromkeys(["", "nr", "nrt", "nrfg", "ns", "nt", "nz", "j"], _NAME),
}
_LOW = (1 << 32) - 1


class Searcher:
    """Finds the search terms of a `Cutter`. Any number of threads may share it."""

    def __init__(self, cutter: Cutter) -> None:
        self.cutter = cutter

    @cached_property
    def _find(self) -> Callable[..., Array]:
        cutter, lexicon = self.cutter, self.cutter.lexicon
        tags = np.minimum(lexicon.entries[:, TAG], len(TAGS) - 1).astype(np.int64)
        roles = np.array([_ROLES.get(tag, _OUTSIDE) for tag in TAGS], np.uint8)[tags]
        heads = empty_trie()
        if tags.any():  # the model has the bundled word list
            heads = Trie.build(*cutter.characters.fold(sorted(word_list("organisations", "heads"))))
        names = (lexicon.trie.codes, lexicon.trie.nodes, roles, heads.codes, heads.nodes)
        known = tuple((trie.codes, trie.nodes) for trie in cutter.known_words)
        examples = (code_points(""), offsets_of([]), np.empty(0, bool), NO_SPANS)
        return bind(_find_terms, cutter.reader, known, names, then=examples)

    def terms(self, texts: Sequence[str]) -> list[list[Word]]:
        """Return each text's terms by start, the longest first. Whitespace is no term."""
        joined, offsets = "".join(texts), offsets_of(texts)
        points = checked_points(joined)
        keys = self._find(points, offsets, self.cutter.cuts(points, offsets), NO_SPANS)
        keys.sort()
        starts, ends, local, limits = _unpack(keys, offsets)
        strings = [joined[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
        terms = list(zip(strings, *local.tolist(), strict=True))
        return [terms[first:last] for first, last in pairwise(limits.tolist())]


@kernel(inline="always")
def _key(start: int, end: int) -> int:
    return int(np.int64(start) << 32 | _LOW - end)


@kernel
def _find_terms(
    reader: Any, known: Any, names: Any, points: Array, offsets: Array, cuts: Array, kept: Array
) -> Array:
    """Return the `_key` of each term (int64), in no order and with repeats."""
    folded, kinds, gaps = read_texts(reader, points, offsets, kept)
    listed = find_edges(known[0][0], known[0][1], folded, gaps)
    added = find_edges(known[1][0], known[1][1], folded, gaps)
    # Where each word starts, and the word that each character is in.
    bounds, word_at = np.zeros(len(points) + 1, np.int64), np.empty(len(points), np.int64)
    keys = np.empty(len(listed) + len(added) + MAX_NAME_WORDS * len(points), np.int64)
    size = n_words = 0
    for i in range(len(points)):
        word_at[i], bounds[n_words + 1] = n_words, i + 1
        keys[size] = _key(bounds[n_words], i + 1)
        size += cuts[i] & (kinds[bounds[n_words]] != SPACE)
        n_words += cuts[i]
    for edges in (listed, added):
        for edge in range(len(edges)):
            start, end = edges[edge, START], edges[edge, END]
            is_inside = word_at[start] == word_at[end - 1]
            is_compound = (bounds[word_at[start]] == start) & cuts[end - 1]
            keys[size] = _key(start, end)
            size += (edges[edge, ENTRY] != UNKNOWN) & (end > start + 1) & (is_inside ^ is_compound)
    if len(names[4]) > 1:
        roles = np.empty(n_words, np.uint8)
        for text in range(len(offsets) - 1):
            if offsets[text] < offsets[text + 1]:
                own = bounds[word_at[offsets[text]] : word_at[offsets[text + 1] - 1] + 2]
                size += _find_names(names, reader[3], folded, kinds, own, roles, keys[size:])
    return keys[:size]


@kernel(_nrt=False)
def _find_names(
    names: Any,
    user_trie: Any,
    folded: Array,
    kinds: Array,
    bounds: Array,
    roles: Array,
    keys: Array,
) -> int:
    """Write the keys of one text's organisations, and return their number."""
    size = 0
    for last in range(len(bounds) - 1):
        end, is_head = bounds[last + 1], False
        roles[last] = _role(names, folded, kinds, bounds[last], end)
        for start in range(bounds[last], end):
            is_head |= longest_match(names[3], names[4], ROOT, folded, start, end)[0] == end
        if not is_head:
            continue
        roles[last] = max(roles[last], _INSIDE)
        for first in range(last - 1, max(last - MAX_NAME_WORDS, -1), -1):
            if roles[first] == _OUTSIDE:
                break
            leads = roles[first] == _NOUN and (first == 0 or roles[first - 1] < _NOUN)
            if leads or roles[first] == _NAME:
                keys[size] = _key(bounds[first], end)
                size += not is_removed(user_trie, folded, bounds[first], end)
    return size


@kernel(_nrt=False)
def _role(names: Any, folded: Array, kinds: Array, start: int, end: int) -> int:
    if kinds[start] > NUMERAL:
        return _NAME if kinds[start] == LETTER else _OUTSIDE
    match_end, entry = longest_match(names[0], names[1], ROOT, folded, start, end)
    role = names[2][entry if match_end == end and entry != NONE else UNKNOWN]
    return _OUTSIDE if end == start + 1 and role == _INSIDE else role


@kernel
def _unpack(keys: Array, offsets: Array) -> tuple[Array, Array, Array, Array]:
    """Return the starts and ends of sorted terms, those in their texts, and each text's first."""
    starts, ends = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    limits = np.zeros(len(offsets), np.int64)
    size = i = 0
    for text in range(1, len(offsets)):
        while i < len(keys) and keys[i] >> 32 < offsets[text]:
            starts[size], ends[size] = keys[i] >> 32, _LOW - (keys[i] & _LOW)
            size += i == 0 or keys[i] != keys[i - 1]
            i += 1
        limits[text] = size
    local = np.empty((2, size), np.int64)
    for text in range(len(offsets) - 1):
        for term in range(limits[text], limits[text + 1]):
            local[0, term], local[1, term] = (
                starts[term] - offsets[text],
                ends[term] - offsets[text],
            )
    return starts[:size], ends[:size], local, limits
