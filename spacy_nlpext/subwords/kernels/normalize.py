"""Normalizers: the steps that change characters. The arguments are those of every step.

There is room for four times as many cells as are read. A step that may need more checks, and
returns `NO_ROOM`. `table` is laid out as in `characters.Characters`.
"""

from ...core.arrays import Array
from ..characters import COMBINING_CLASS, COMPOSES, PAIR_SHIFT, SPACE
from .cells import NO_ROOM, ORIGIN, START, SYMBOL, covering, inlined, inner


@inlined()
def first_row(table: Array, key: int) -> int:
    """Return the first row of a table whose key is not below `key`."""
    low, high = 0, table[0]
    while low < high:
        middle = (low + high) >> 1
        if table[1 + middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


@inlined()
def row_bounds(table: Array, row: int) -> tuple[int, int]:
    """Return where in a table a row's code points lie."""
    offsets, points = 1 + table[0], 2 + 2 * table[0]
    return points + table[offsets + row], points + table[offsets + row + 1]


@inner()
def substitute(
    source: Array,
    target: Array,
    classes: Array,
    template: Array,
    _second: Array,
    mask: int,
    _b: int,
) -> int:
    """Write `template` for each character of a class. In it, -1 is the character itself."""
    m = 0
    for cell in source:
        if classes[cell & SYMBOL] & mask:
            for point in template:
                target[m] = cell if point < 0 else cell & ORIGIN | point
                m += 1
        else:
            target[m] = cell
            m += 1
    return m


@inner()
def look_up(
    source: Array, target: Array, classes: Array, table: Array, _second: Array, mask: int, _b: int
) -> int:
    """Replace each character that is in the table. All of those are of the class `mask`."""
    m = 0
    for cell in source:
        if m + 32 > len(target):
            return NO_ROOM
        row = first_row(table, cell & SYMBOL) if classes[cell & SYMBOL] & mask else table[0]
        if row < table[0] and table[1 + row] == cell & SYMBOL:
            first, last = row_bounds(table, row)
            for at in range(first, last):
                target[m] = cell & ORIGIN | table[at]
                m += 1
        else:
            target[m] = cell
            m += 1
    return m


@inner()
def reorder(
    source: Array, target: Array, classes: Array, _first: Array, _second: Array, _a: int, _b: int
) -> int:
    """Sort each run of marks by combining class (UAX 15). Origins stay in the text's order."""
    start = 0
    while start < len(source):
        end = start
        while end < len(source) and classes[source[end] & SYMBOL] & COMBINING_CLASS:
            end += 1
        if end == start:
            target[start] = source[start]
            start += 1
        # One pass for each class present, so that a flood of marks takes linear time.
        level, first = 0, start
        while start < end:
            following = COMBINING_CLASS
            for i in range(first, end):
                rank = classes[source[i] & SYMBOL] & COMBINING_CLASS
                if rank == level:
                    target[start] = source[start] & ORIGIN | source[i] & SYMBOL
                    start += 1
                elif rank > level:
                    following = min(following, rank)
            level = following
    return len(source)


@inner()
def compose(
    source: Array, target: Array, classes: Array, table: Array, _second: Array, _a: int, _b: int
) -> int:
    """Join each starter with the marks after it that are not blocked (UAX 15)."""
    m, starter, last_rank = 0, -1, -1
    for cell in source:
        rank = classes[cell & SYMBOL] & COMBINING_CLASS
        if starter >= 0 and last_rank < rank and classes[cell & SYMBOL] & COMPOSES:
            key = (target[starter] & SYMBOL) << PAIR_SHIFT | cell & SYMBOL
            row = first_row(table, key)
            if row < table[0] and table[1 + row] == key:
                target[starter] = covering(target[starter], cell) | table[row_bounds(table, row)[0]]
                continue
        if rank == 0:
            starter = m
        last_rank = rank if rank else -1
        target[m] = cell
        m += 1
    return m


@inner()
def replace(
    source: Array, target: Array, _classes: Array, pattern: Array, content: Array, run: int, _b: int
) -> int:
    """Replace a string. With `run`, it also takes the repeats of its last character."""
    i = m = 0
    while i < len(source):
        if m + len(content) >= len(target):
            return NO_ROOM
        end = i
        while end < min(len(source), i + len(pattern)) and source[end] & SYMBOL == pattern[end - i]:
            end += 1
        if end - i < len(pattern):
            target[m] = source[i]
            i, m = i + 1, m + 1
            continue
        while run and end < len(source) and source[end] & SYMBOL == pattern[-1]:
            end += 1
        for point in content:
            target[m] = covering(source[i], source[end - 1]) | point
            m += 1
        i = end
    return m


@inner()
def trim(
    source: Array,
    target: Array,
    classes: Array,
    _first: Array,
    _second: Array,
    point: int,
    from_left: int,
) -> int:
    """Drop a character, or any whitespace if `point` is negative, from one end."""
    start, end = 0, len(source)
    while start < end:
        symbol = source[start if from_left else end - 1] & SYMBOL
        if symbol != point and not (point < 0 and classes[symbol] & SPACE):
            break
        start, end = (start + 1, end) if from_left else (start, end - 1)
    for i in range(start, end):
        target[i - start] = source[i]
    return end - start


@inner()
def prepend(
    source: Array, target: Array, _classes: Array, content: Array, _second: Array, _a: int, _b: int
) -> int:
    """Put a string before text that is not empty. It stands for no character."""
    if not len(source):
        return 0
    if len(content) + len(source) > len(target):
        return NO_ROOM
    for i in range(len(content)):
        target[i] = source[0] & START | content[i]
    for i in range(len(source)):
        target[len(content) + i] = source[i]
    return len(content) + len(source)
