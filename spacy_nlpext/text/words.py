"""A word splitter in the style of the newer Penn treebanks, with no spaCy.

Punctuation, hyphens and English clitics are split off (``do n't``, ``it 's``). Numbers,
abbreviations, addresses and emoji stay whole, and each Chinese character stands alone. Words
are slices of the text, and together hold all of it but the whitespace.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..core.arrays import Array, utf8_many
from ..core.kernel import kernel
from .characters import (
    DIGIT,
    LOWER,
    MARK,
    SPACE,
    UPPER,
    character_at,
    character_kinds,
    character_offsets,
    kind_of,
)
from .packed_words import (
    ABBREVIATIONS,
    BEFORE_NUMBERS,
    CLITICS,
    FUSED,
    PREFIXES,
    WWW,
    listed,
)

_DOT, _COMMA, _COLON, _SLASH, _HYPHEN, _AT, _AMPERSAND, _HASH, _PLUS = b".,:/-@&#+"
_OPEN, _CLOSE, _APOSTROPHE, _I, _N, _T = b"()'Int"
_CURLY_APOSTROPHE, _JOINER, _FLAGS = 0x2019, 0x200D, 0x1F1E6
_NOT_IN_URL = tuple(b'"<>')
_NOT_LAST_IN_URL = tuple(b".,;:!?']}")
_REPEATABLE = tuple(map(ord, ".-!?*=`'—…"))
_MAX_MAILBOX_LENGTH = 64


def split_words(text: str) -> list[str]:
    """Return a text's words."""
    return [text[start:end] for start, end in word_spans(text)]


def word_spans(text: str) -> list[tuple[int, int]]:
    """Return where each word starts and ends, in characters."""
    data, offsets = utf8_many([text])
    starts, ends, _ = find_words(data, offsets)
    starts, ends = character_offsets(data, starts), character_offsets(data, ends)
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def split_words_many(texts: Sequence[str]) -> list[list[str]]:
    """Return the words of each text."""
    data, offsets = utf8_many(texts)
    starts, ends, firsts = find_words(data, offsets)
    joined = "".join(texts)
    spans = character_offsets(data, starts).tolist(), character_offsets(data, ends).tolist()
    words = [joined[start:end] for start, end in zip(*spans, strict=True)]
    return [words[first:last] for first, last in pairwise(firsts.tolist())]


def find_words(data: Array, offsets: Array) -> tuple[Array, Array, Array]:
    """Split a batch of UTF-8 texts, as `utf8_many` gives it.

    Return each word's start and end in bytes, and each text's first word followed by the number
    of words (all int64).
    """
    starts, ends = np.empty(len(data), np.int64), np.empty(len(data), np.int64)
    firsts = np.zeros(len(offsets), np.int64)
    _find_words(character_kinds(), data, offsets, starts, ends, firsts)
    return starts[: firsts[-1]], ends[: firsts[-1]], firsts


@kernel(_nrt=False)
def _kind_at(kinds: Array, data: Array, i: int, end: int) -> int:
    return kind_of(kinds, character_at(data, i, end)[0])


@kernel(_nrt=False)
def _run_end(kinds: Array, data: Array, i: int, end: int) -> int:
    """Return where a run of letters, digits and marks ends."""
    while True:
        point, after = character_at(data, i, end)
        if kind_of(kinds, point) < MARK:
            return i
        i = after


@kernel(_nrt=False)
def _url_end(data: Array, i: int, end: int) -> int:
    """Return where a URL ends, leaving out the punctuation of the sentence around it."""
    last, depth = i, 0
    while i < end and 32 < data[i] < 127 and np.int64(data[i]) not in _NOT_IN_URL:
        depth += int(data[i] == _OPEN) - int(data[i] == _CLOSE)
        if depth < 0:
            break
        i += 1
        if np.int64(data[i - 1]) not in _NOT_LAST_IN_URL:
            last = i
    return last


@kernel(_nrt=False)
def _address_end(kinds: Array, data: Array, start: int, end: int) -> int:
    """Return where an e-mail address at `start` ends, or `start` if there is none."""
    i, last, in_host = start, start, False
    while in_host or i - start <= _MAX_MAILBOX_LENGTH:
        stop = _run_end(kinds, data, i, end)
        if stop == i:
            break
        if in_host:
            last = stop
        point, i = character_at(data, stop, end)
        if point == _AT and not in_host:
            in_host = True
        elif point != _DOT and point != _HYPHEN and point != _PLUS:
            break
    return last


@kernel(_nrt=False)
def _takes_dot(kinds: Array, data: Array, start: int, part: int, dot: int, end: int) -> bool:
    """Say whether a word is an abbreviation. Its last run of letters starts at `part`."""
    if dot + 1 < end and data[dot + 1] == _DOT:
        return False
    first, second = character_at(data, part, end)
    kind = kind_of(kinds, first)
    if part > start:  # U.S., e.g., Ph.D.
        return second == dot and kind != DIGIT and data[part - 1] == _DOT
    gap, after = character_at(data, dot + 1, end)
    is_gap = gap < 0x80 or kind_of(kinds, gap) == SPACE
    after_gap = _kind_at(kinds, data, after, end) if is_gap else SPACE
    if second == dot:  # an initial
        return kind == UPPER and first != _I and after_gap == UPPER
    if listed(BEFORE_NUMBERS, data, start, dot):
        return after_gap == DIGIT
    return listed(ABBREVIATIONS, data, start, dot)


@kernel(_nrt=False)
def _word_end(kinds: Array, data: Array, start: int, stop: int, end: int) -> int:
    """Return the end of a word whose first run of letters and digits meets a symbol at `stop`."""
    if stop + 3 < end and data[stop] == _COLON and data[stop + 1] == data[stop + 2] == _SLASH:
        return _url_end(data, stop, end)
    if data[stop] == _DOT and listed(WWW, data, start, stop):
        return _url_end(data, stop, end)
    address = _address_end(kinds, data, start, end)
    if address > start:
        return address
    part = start
    while True:
        point, after = character_at(data, stop, end)
        before, following = (
            kind_of(kinds, min(data[stop - 1], 97)),
            _kind_at(kinds, data, after, end),
        )
        further = _run_end(kinds, data, after, end) if following >= LOWER else after
        numeric = before == DIGIT and following == DIGIT
        if point == _DOT:
            letters = following == UPPER and further == after + 1 and stop - part <= 2
            joined = numeric or letters or (following == LOWER and before != DIGIT)
            if not joined:
                return stop + _takes_dot(kinds, data, start, part, stop, end)
        elif point in (_APOSTROPHE, _CURLY_APOSTROPHE):
            if further == after + 1 and data[after] | 32 == _T and data[stop - 1] | 32 == _N:
                return stop - 1 if stop - 1 > start else further
            joined = following >= LOWER and not listed(CLITICS, data, after, further)
        elif point == _COMMA:
            joined = numeric and further == after + 3
        elif point == _HYPHEN:
            joined = following >= LOWER and listed(PREFIXES, data, start, stop)
        elif point == _AMPERSAND:
            joined = before == UPPER and following == UPPER
        else:
            joined = numeric and (point in (_COLON, _SLASH))
        if not joined:
            return stop
        part, stop = after, further


@kernel(_nrt=False)
def _symbol_end(kinds: Array, data: Array, start: int, end: int, spaced: bool) -> int:
    """Return the end of a token that starts with a symbol or a Chinese character."""
    first, i = character_at(data, start, end)
    following = _kind_at(kinds, data, i, end)
    if following >= LOWER:
        if first in (_APOSTROPHE, _CURLY_APOSTROPHE):
            stop = _run_end(kinds, data, i, end)
            quoted = spaced and character_at(data, stop, end)[0] == first
            return stop if listed(CLITICS, data, i, stop) and not quoted else i
        if spaced and (first == _DOT if following == DIGIT else first in (_AT, _HASH)):
            return _run_end(kinds, data, i, end)
    point, after = character_at(data, i, end)
    if _FLAGS <= first < _FLAGS + 26 and _FLAGS <= point < _FLAGS + 26:
        return after
    joined = False
    while True:
        kind = kind_of(kinds, point)
        if not (kind == MARK or (joined and kind < SPACE) or (point == first in _REPEATABLE)):
            return i
        i, joined = after, point == _JOINER
        point, after = character_at(data, i, end)


@kernel(_nrt=False)
def _find_words(
    kinds: Array, data: Array, offsets: Array, starts: Array, ends: Array, firsts: Array
) -> None:
    n_words = 0
    for text in range(len(offsets) - 1):
        i, end = offsets[text], offsets[text + 1]
        spaced = True
        while i < end:
            point, stop = character_at(data, i, end)
            kind = kind_of(kinds, point)
            if kind >= LOWER:
                stop = _run_end(kinds, data, stop, end)
                if 5 <= stop - i <= 6 and listed(FUSED, data, i, stop):
                    stop = i + 3
                elif stop < end and data[stop] != 32:
                    stop = _word_end(kinds, data, i, stop, end)
            elif kind != SPACE:
                stop = _symbol_end(kinds, data, i, end, spaced)
            spaced = kind == SPACE
            if not spaced:
                starts[n_words], ends[n_words] = i, stop
                n_words += 1
            i = stop
        firsts[text + 1] = n_words
