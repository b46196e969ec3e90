"""Steps that cut text into the words that pieces never cross.

Each reads the cells of `source`, writes at most four times as many to `target` and returns
their number. Boundaries may double up: an empty word has no pieces.
"""

from ...core.arrays import Array
from ..characters import NUMBER, SPACE
from .cells import (
    BOUNDARY,
    END_OF_WORD,
    ORIGIN,
    START,
    START_SHIFT,
    SYMBOL,
    end_of,
    inlined,
    inner,
    int64,
    utf8_of,
    word_end,
)

#: What becomes of a delimiter, by the names of Hugging Face's tokenizers.
BEHAVIOURS = ("Removed", "Isolated", "Contiguous", "MergedWithNext", "MergedWithPrevious")
REMOVED, ISOLATED, CONTIGUOUS, WITH_NEXT, WITH_PREVIOUS = range(5)

_BLANK, _APOSTROPHE, _LF, _CR, _LONG_S = map(ord, " '\n\rſ")
_S, _T, _M, _D, _R, _V, _L, _E = map(ord, "stmdrvle")


@inner()
def split_at(
    source: Array, target: Array, classes: Array, mask: int, point: int, behaviour: int
) -> int:
    """Cut at the characters of a class, and at one `point`."""
    m, after_delimiter = 0, False
    for cell in source:
        delimiter = cell & SYMBOL == point or classes[cell & SYMBOL] & mask != 0
        if behaviour == CONTIGUOUS:
            cut = delimiter != after_delimiter
        elif behaviour == WITH_NEXT:
            cut = delimiter
        else:
            cut = after_delimiter or (delimiter and behaviour != WITH_PREVIOUS)
        target[m] = BOUNDARY
        m += cut
        target[m] = cell
        m += not (delimiter and behaviour == REMOVED)
        after_delimiter = delimiter
    return m


@inner()
def mark_starts(source: Array, target: Array, marker: int, only_first: int) -> int:
    """Put a marker before each word that lacks it, or only before the text's first character."""
    m, at_start = 0, True
    for cell in source:
        wanted = at_start and cell != BOUNDARY and not (only_first and cell >> START_SHIFT)
        target[m] = cell & START | marker
        m += wanted and cell & SYMBOL != marker
        target[m] = cell
        m, at_start = m + 1, cell == BOUNDARY
    return m


@inner()
def mark_ends(source: Array, target: Array) -> int:
    """Put `END_OF_WORD` after each word."""
    m = 0
    for i in range(len(source)):
        target[m] = source[i]
        target[m + 1] = end_of(source[i]) << START_SHIFT | END_OF_WORD
        last = source[i] != BOUNDARY and (i + 1 == len(source) or source[i + 1] == BOUNDARY)
        m += 1 + last
    return m


@inner()
def to_bytes(source: Array, target: Array) -> int:
    """Write each character as its UTF-8 bytes."""
    m = 0
    for cell in source:
        if cell & SYMBOL < 0x80 or cell == BOUNDARY:
            target[m] = cell
            m += 1
            continue
        packed, width = utf8_of(cell & SYMBOL)
        for i in range(width):
            target[m + i] = cell & ORIGIN | packed >> 8 * i & 0xFF
        m += width
    return m


@inlined()
def _contraction_end(source: Array, i: int, end: int, any_case: bool) -> int:
    """Match ``'s|'t|'re|'ve|'m|'ll|'d`` at an apostrophe; without a match, return `i`."""
    first = source[i + 1] & SYMBOL if i + 1 < end else 0
    second = source[i + 2] & SYMBOL if i + 2 < end else 0
    if any_case:
        first, second = _S if first == _LONG_S else first | 0x20, second | 0x20
    if (first == _S) | (first == _T) | (first == _M) | (first == _D):
        return i + 2
    two = ((first == _R) | (first == _V)) & (second == _E) | (first == _L) & (second == _L)
    return i + 3 if two else i


@inlined()
def _kind(classes: Array, cell: int, letters: int) -> int:
    """Return `letters`, `NUMBER`, `SPACE`, or 0 for any other character."""
    flags = classes[cell & SYMBOL]
    return letters if flags & letters else flags & (NUMBER | SPACE)


@inlined()
def _is_newline(cell: int) -> bool:
    return (cell & SYMBOL == _LF) | (cell & SYMBOL == _CR)


@inlined()
def _match_end(source: Array, i: int, end: int, classes: Array, letters: int, digits: int) -> int:
    """Return where the pattern's match at `i` ends."""
    point, kind = source[i] & SYMBOL, _kind(classes, source[i], letters)
    if point == _APOSTROPHE:
        stop = _contraction_end(source, i, end, digits > 0)
        if stop > i:
            return stop
    stop = i + 1
    if stop < end:
        following = _kind(classes, source[stop], letters)
        if digits and following == letters:
            leads = kind != NUMBER and not _is_newline(source[i])
        else:
            leads = point == _BLANK and (following == 0 if digits else following != SPACE)
        kind = following if leads else kind
    limit = min(end, i + digits) if digits and kind == NUMBER else end
    while stop < limit and _kind(classes, source[stop], letters) == kind:
        stop += 1
    while digits and kind == 0 and stop < end and _is_newline(source[stop]):
        stop += 1
    if kind == SPACE:
        for last in range(stop - 1 if digits else i - 1, i - 1, -1):
            if _is_newline(source[last]):
                return last + 1
        if stop < end and stop > i + 1:  # the last space goes with what follows
            return stop - 1
    return stop


@inner()
def split_like_gpt(source: Array, target: Array, classes: Array, letters: int, digits: int) -> int:
    """Cut by GPT-2's pattern or, given a number of `digits` to a word, by GPT-4's.

    `letters` is the mask of the classes that count as letters. See `program.PATTERNS`.
    """
    i = m = end = int64(0)
    while i < len(source):
        if i >= end:
            end = word_end(source, i, len(source))
        stop = _match_end(source, i, end, classes, letters, digits) if i < end else i + 1
        while i < stop:
            target[m] = source[i]
            i, m = i + 1, m + 1
        target[m] = BOUNDARY
        m += 1
    return m
