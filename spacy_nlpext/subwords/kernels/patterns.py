"""Steps for regular expressions: one marks the matches, and the next splits or replaces them.

The marks are spare bits of a cell's symbol. Marking adds a `BOUNDARY` at the end, and no match
crosses one. The arguments are those of every step: see `steps`.
"""

import numpy as np

from ...core.arrays import Array
from .calls import call_c_function
from .cells import BOUNDARY, NO_ROOM, START, SYMBOL, covering, inner, int64

MARKS_SHIFT = 21
IN_MATCH, MATCH_START, AFTER_EMPTY_MATCH = (1 << MARKS_SHIFT + bit for bit in range(3))
_MARKS = IN_MATCH | MATCH_START | AFTER_EMPTY_MATCH


@inner()
def mark_matches(
    source: Array, target: Array, _classes: Array, kinds: Array, dfa: Array, first_row: int, _b: int
) -> int:
    """Mark the leftmost matches of a DFA.

    `kinds` holds each symbol's class in one byte. ``dfa[row + class]`` is twice the next row, plus
    1 if a match ends before this symbol. Row 0 is dead.
    """
    n = len(source)
    target[n] = BOUNDARY
    start = int64(0)
    while start < n:
        row, end, i = first_row, start, start
        while row:
            point = source[np.uint64(i)] & SYMBOL if i < n else BOUNDARY
            kind = kinds[np.uint64(point >> 3)] >> 8 * (point & 7) & 0xFF
            entry = dfa[np.uint64(row + kind)]
            end = i if entry & 1 else end
            row, i = entry >> 1, i + 1
        marks = IN_MATCH | MATCH_START if end > start else 0
        end = max(end, start + 1)
        while start < end:
            target[np.uint64(start)] = source[np.uint64(start)] | marks
            start, marks = start + 1, IN_MATCH
    return n + 1


@inner()
def mark_matches_in_python(
    source: Array,
    target: Array,
    _classes: Array,
    _first: Array,
    _second: Array,
    address: int,
    _b: int,
) -> int:
    """Mark matches by calling a `patterns.fallback.BacktrackingMatcher`."""
    n = len(source)
    for i in range(n):
        target[i] = source[i]
    target[n], target[n + 1] = BOUNDARY, 0
    call_c_function(address, target, n + 1)
    if not target[n + 1]:
        raise RuntimeError("matching a pattern was interrupted")
    return n + 1


@inner()
def split_at_matches(
    source: Array, target: Array, _classes: Array, actions: Array, _second: Array, _a: int, _b: int
) -> int:
    """Split marked cells.

    ``actions[2 * marks + whether the cell before is in a match]`` has bit 0 set to start a word at
    the cell, and bit 1 to keep it.
    """
    m = after_match = int64(0)
    for cell in source:
        marks = cell >> MARKS_SHIFT & 7
        action = actions[np.uint64(2 * marks + after_match)]
        target[np.uint64(m)] = BOUNDARY
        m += action & 1
        target[np.uint64(m)] = cell & ~_MARKS
        m += action >> 1 | (cell & ~_MARKS == BOUNDARY)
        after_match = marks & 1
    return m


@inner()
def replace_matches(
    source: Array, target: Array, _classes: Array, content: Array, _second: Array, _a: int, _b: int
) -> int:
    """Write `content` for each match in marked cells."""
    i = m = int64(0)
    while i < len(source):
        if m + len(content) + 1 >= len(target):
            return NO_ROOM
        cell, end = source[i], i + 1
        while cell & IN_MATCH and source[end] & _MARKS == IN_MATCH:
            end += 1
        if cell & _MARKS:
            anchor = source[i - 1] if end == len(source) else cell
            origin = covering(cell, source[end - 1]) if cell & IN_MATCH else anchor & START
            for point in content:
                target[m] = origin | point
                m += 1
        target[m] = cell & ~_MARKS
        m += not cell & IN_MATCH and end < len(source)
        i = end
    return m
