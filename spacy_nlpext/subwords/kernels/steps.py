"""Preprocessing a chunk of text: from UTF-8 to normalised cells, split into words.

A step is a kernel ``(source, target, classes, first, second, a, b)``. It reads the cells of
`source`, writes `target` and returns how many cells it wrote. `classes` are the characters'; the
two arrays and two numbers after them are the step's own settings.

A program is `steps` (int64, a row for each) and the `data` (int64) that holds their arrays.
"""

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from ...text.characters import character_at
from ..characters import SPACE
from .calls import call_step
from .cells import (
    BOUNDARY,
    MARKER,
    NO_ROOM,
    START_SHIFT,
    SYMBOL,
    WIDTH_SHIFT,
    inlined,
    inner,
    int64,
)

#: The columns of `steps`: the kernel's address; the classes of which a chunk must hold one, or 0;
#: the place at which it must lie, or 0; whether the step is a normalizer; `a`; `b`; and from
#: `BOUNDS` on, where the first array starts in `data`, where the second does, and its end.
ADDRESS, TRIGGER, PLACE, NORMALIZES, A, B, BOUNDS = range(7)
N_COLUMNS = BOUNDS + 3
#: In place of an address: note whether the chunk is empty or ends in a space. Such a chunk is
#: open, which means that the text after it may change its pieces.
CHECK_END = 0

#: Where a chunk lies: at the start or the end of its segment, or at the start of a whole text.
FIRST, LAST, OPENING = 1, 2, 4
WHOLE_TEXT = FIRST | LAST | OPENING
#: A byte that UTF-8 never holds.
ACCEPTS = 0xFF


@inlined()
def is_one_word(text: Array, automaton: Array, cells: Array) -> bool:
    """Say whether a chunk is one word that no step changes, and if so leave it in ``cells[0]``.

    That holds for most chunks. `automaton` (uint8, states × 256) is a DFA over bytes, or empty. It
    starts in state 1, and column `ACCEPTS` says whether a state accepts.
    """
    if not len(automaton) or 4 * len(text) + 64 > cells.shape[1]:
        return False
    state = np.uint64(1)
    for i in range(len(text)):
        state = np.uint64(automaton[state, text[i]])
        cells[0, i] = i << START_SHIFT | 1 << WIDTH_SHIFT | text[i]
    return automaton[state, ACCEPTS] != 0


@inner()
def run_steps(
    text: Array, place: int, classes: Array, steps: Array, data: Array, cells: Array
) -> tuple[int, int, int, bool]:
    """Turn UTF-8 into cells, using both rows of `cells` (int64, 2 × capacity).

    Returns the row and the number of the cells (or `NO_ROOM`), the number of characters read,
    and whether the chunk's end is open. Unless it is `NO_ROOM`, they fill under a quarter.
    """
    room = cells.shape[1] // 4 - 16
    row, n, at, seen, is_open = int64(0), int64(0), int64(0), 0, False
    while at < len(text) and n <= room:
        point, at = character_at(text, at, len(text))
        cells[0, n] = n << START_SHIFT | 1 << WIDTH_SHIFT | point
        seen |= classes[point]
        n += 1
    n_characters = n
    for i in range(len(steps)):
        if not 0 <= n <= room:
            break
        step = steps[i]
        if (step[TRIGGER] and not seen & step[TRIGGER]) or step[PLACE] & ~place:
            continue
        if step[ADDRESS] == CHECK_END:
            last = cells[row, n - 1] & SYMBOL if n else MARKER
            is_open |= last == MARKER or classes[last] & SPACE != 0
            continue
        first, second = (
            data[step[BOUNDS] : step[BOUNDS + 1]],
            data[step[BOUNDS + 1] : step[BOUNDS + 2]],
        )
        n = call_step(
            step[ADDRESS],
            (cells[row][:n], cells[1 - row], classes, first, second, step[A], step[B]),
        )
        row = 1 - row
        if step[NORMALIZES]:
            for j in range(n):
                seen |= classes[cells[row, j] & SYMBOL]
        else:
            seen = -1
    return row, n if n <= room else NO_ROOM, n_characters, is_open


@kernel(_nrt=False)
def prepare(
    text: Array,
    starts: Array,
    ends: Array,
    places: Array,
    classes: Array,
    steps: Array,
    data: Array,
    cells: Array,
    out: Array,
    bounds: Array,
) -> int:
    """Write the cells of each slice of `text` to `out`, with a boundary after them.

    ``bounds[i + 1]`` becomes the end of slice i's. Returns how many cells, or `NO_ROOM`.
    """
    m = 0
    for i in range(len(starts)):
        row, n, _, _ = run_steps(text[starts[i] : ends[i]], places[i], classes, steps, data, cells)
        if n == NO_ROOM or m + n >= len(out):
            return NO_ROOM
        for j in range(n):
            out[m + j] = cells[row, j]
        out[m + n] = BOUNDARY
        m += n + 1
        bounds[i + 1] = m
    return m
