"""Cutting batches of text: a snapshot of a segmenter, laid out for its kernels."""

from codecs import utf_32_le_decode
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ..core.arrays import Array, code_points, offsets_of
from ..core.errors import LimitError
from ..core.kernel import bind, kernel
from ..core.trie import Trie
from .characters import Characters, read_characters
from .lattice import cut_backward, cut_bidirectional, cut_forward, cut_unigram, find_edges
from .lexicon import Lexicon
from .protect import mark_gaps
from .tagger import Tagger, cut_tagged
from .user_words import build_user_trie, keep_whole, mark_user_words, without_removed

MODES = ("forward", "backward", "bidirectional", "unigram", "accurate")
#: Cutting takes about 150 bytes of memory for each character of a text.
MAX_TEXT_LENGTH = 50_000_000
_FORWARD, _BACKWARD, _BIDIRECTIONAL, _UNIGRAM = range(4)
# `str.split` makes words several times faster than slicing does, so kernels write these marks.
_WORD_END, _TEXT_END = "\x00", "\x01"
NO_SPANS = np.empty((0, 2), np.int64)


class Cutter:
    """A segmenter's settings and arrays, fixed, so that any number of threads may share them."""

    def __init__(
        self,
        characters: Characters,
        lexicon: Lexicon,
        tagger: Tagger | None,
        mode: str,
        protect: bool,
        user_words: Mapping[str, bool],
    ) -> None:
        self.lexicon = lexicon
        self.user_trie = user = build_user_trie(user_words, characters)
        self.characters, self.protect = characters, protect
        self.reader = (characters.kinds, characters.folds, protect, (user.codes, user.nodes))
        function: Callable[..., Array]
        if tagger is not None and mode == "accurate":
            function, model = cut_by_tagger, tagger.arrays(lexicon)
        else:
            trie, costs = self.dictionary, lexicon.unigram_costs
            function, model = cut_by_dictionary, (MODES.index(mode), trie.codes, trie.nodes, costs)
        examples = (code_points(""), offsets_of([]), NO_SPANS)
        self._find_cuts = bind(function, self.reader, model, then=examples)

    @cached_property
    def dictionary(self) -> Trie:
        """The words of the dictionary modes, less those that the user has removed."""
        return without_removed(self.lexicon.dictionary, self.user_trie)

    @property
    def known_words(self) -> tuple[Trie, Trie]:
        """The listed words and the added words, which have values above 0."""
        return self.dictionary, self.user_trie

    def cuts(self, points: Array, offsets: Array) -> Array:
        """Return a flag for each character of a batch: a word ends with it."""
        return self._find_cuts(points, offsets, NO_SPANS)

    def words(self, text: str) -> list[str]:
        """Return the words of one text."""
        if not text or _WORD_END in text or _TEXT_END in text:
            return [text[a:b] for a, b in pairwise(self.boundaries([text])[0].tolist())]
        return self._marked(text, np.array((0, len(text)), np.int64))[:-1].split(_WORD_END)

    def words_many(self, texts: Sequence[str]) -> list[list[str]]:
        """Return the words of each text."""
        joined = "".join(texts)
        if _WORD_END in joined or _TEXT_END in joined:
            return list(map(self.words, texts))
        lines = self._marked(joined, offsets_of(texts)).split(_TEXT_END)
        return [line.split(_WORD_END) if line else [] for line in lines[:-1]]

    def boundaries(self, texts: Sequence[str]) -> list[Array]:
        """Return where each text's words start, then its length (int32)."""
        points, offsets = checked_points("".join(texts)), offsets_of(texts)
        bounds, firsts = _bounds(offsets, self.cuts(points, offsets))
        return [bounds[first:last] for first, last in pairwise(firsts.tolist())]

    def _marked(self, joined: str, offsets: Array) -> str:
        points = checked_points(joined)
        marked = _mark(points, offsets, self.cuts(points, offsets))
        return utf_32_le_decode(marked.data, "surrogatepass", True)[0]


def checked_points(text: str) -> Array:
    """Return a text's code points, or raise if there are too many to cut."""
    if len(text) > MAX_TEXT_LENGTH:
        raise LimitError(
            f"a text may have up to {MAX_TEXT_LENGTH:,} characters, and this has {len(text):,}: "
            "give its paragraphs to cut_many"
        )
    return code_points(text)


def read_text(points: Array, characters: Characters, protect: bool) -> tuple[Array, Array, Array]:
    """Return what `read_texts` does, for one text and with no user's words."""
    folded, kinds = read_characters(points, characters.kinds, characters.folds)
    gaps = np.zeros(len(points) + 1, np.uint8)
    mark_gaps(points, folded, kinds, protect, gaps)
    return folded, kinds, gaps


@kernel
def read_texts(
    reader: Any, points: Array, offsets: Array, kept: Array
) -> tuple[Array, Array, Array]:
    """Return a batch's folded code points, their kinds, and its gaps, with breaks between texts.

    Each start and end in `kept` (int64) is made a word.
    """
    kind_table, fold_table, protect, user_trie = reader
    folded, kinds = read_characters(points, kind_table, fold_table)
    gaps = np.zeros(len(points) + 1, np.uint8)
    _mark_texts(points, offsets, folded, kinds, protect, user_trie, gaps)
    for span in range(len(kept)):
        keep_whole(gaps, kept[span, 0], kept[span, 1])
    return folded, kinds, gaps


@kernel(_nrt=False)
def _mark_texts(
    points: Array,
    offsets: Array,
    folded: Array,
    kinds: Array,
    protect: bool,
    user_trie: Any,
    gaps: Array,
) -> None:
    for text in range(len(offsets) - 1):
        start, end = offsets[text], offsets[text + 1]
        mark_gaps(points[start:end], folded[start:end], kinds[start:end], protect, gaps[start:])
        if len(user_trie[1]) > 1:
            mark_user_words(user_trie, folded[start:end], gaps[start:])


@kernel
def cut_by_dictionary(
    reader: Any, dictionary: Any, points: Array, offsets: Array, kept: Array
) -> Array:
    """Return a flag for each character of a batch: a word ends with it."""
    mode, codes, nodes, costs = dictionary
    folded, _, gaps = read_texts(reader, points, offsets, kept)
    cuts = np.zeros(len(points), np.bool_)
    if mode == _FORWARD:
        cut_forward(codes, nodes, folded, gaps, cuts)
    elif mode == _UNIGRAM:
        cut_unigram(find_edges(codes, nodes, folded, gaps), costs, cuts)
    else:
        cut_backward(find_edges(codes, nodes, folded, gaps), cuts)
    if mode == _BIDIRECTIONAL:
        forward = np.zeros(len(cuts), np.bool_)
        cut_forward(codes, nodes, folded, gaps, forward)
        cut_bidirectional(forward, cuts)
    return cuts


@kernel
def cut_by_tagger(reader: Any, tagger: Any, points: Array, offsets: Array, kept: Array) -> Array:
    """Return a flag for each character of a batch: a word ends with it."""
    folded, kinds, gaps = read_texts(reader, points, offsets, kept)
    return cut_tagged(tagger, reader[3], offsets, folded, kinds, gaps)


@kernel
def _mark(points: Array, offsets: Array, cuts: Array) -> Array:
    """Return the code points with `_WORD_END` between words and `_TEXT_END` after each text."""
    marked = np.empty(2 * len(points) + len(offsets), np.uint32)
    size = 0
    for text in range(len(offsets) - 1):
        for i in range(np.uint64(offsets[text]), np.uint64(offsets[text + 1])):
            marked[np.uint64(size)], marked[np.uint64(size + 1)] = points[i], 0
            size += 1 + cuts[i]
        size += offsets[text] == offsets[text + 1]
        marked[size - 1] = 1
    return marked[:size]


@kernel
def _bounds(offsets: Array, cuts: Array) -> tuple[Array, Array]:
    """Return the boundaries of all texts, and where those of each text start."""
    size = len(offsets)
    for cut in cuts:
        size += cut
    bounds, firsts = np.empty(size, np.int32), np.zeros(len(offsets), np.int64)
    for text in range(len(offsets) - 1):
        bounds[firsts[text]] = 0
        size = firsts[text] + 1
        for i in range(offsets[text + 1] - offsets[text]):
            bounds[np.uint64(size)] = i + 1
            size += cuts[np.uint64(offsets[text] + i)]
        firsts[text + 1] = size
    return bounds, firsts
