"""Sets of characters as inversion lists: the sorted code points at which membership changes."""

from functools import cache, reduce

import numpy as np
import regex

from ...core.arrays import Array
from ..characters import characters

#: The symbol after the last code point stands for the end of the text.
END = 0x110000
EMPTY = np.empty(0, np.int64)


def between(first: int, last: int) -> Array:
    """Return the code points from `first` through `last`."""
    return np.array([first, last + 1])


def of(text: str) -> Array:
    """Return the set of a text's characters."""
    return union(*(between(ord(char), ord(char)) for char in text))


def contains(members: Array, points: Array) -> Array:
    """Say for each code point whether it is in a set."""
    return members.searchsorted(points, "right") % 2 == 1


def union(*sets: Array) -> Array:
    """Return the characters that are in any of the sets."""
    edges = np.sort(np.concatenate([EMPTY, *sets]))
    inside = reduce(np.logical_or, (contains(s, edges) for s in sets), np.zeros(len(edges), bool))
    return edges[np.diff(inside, prepend=False)]


def complement(members: Array, limit: int = END) -> Array:
    """Return the symbols below `limit` that are not in a set."""
    return np.setxor1d(members, [0, limit], assume_unique=True)


def intersection(*sets: Array) -> Array:
    """Return the characters that are in all of the sets."""
    return complement(union(*map(complement, sets)))


@cache
def named(name: str) -> Array:
    """Return the characters of ``\\p{name}``. Raises `regex.error` for an unknown property.

    General categories, ``space`` and ``word`` are stored with the package. Other properties come
    from `regex`, for the characters that the stored Unicode version assigns.
    """
    stored = characters().sets
    if parts := [members for key, members in stored.items() if name in (key, key[: len(key) == 2])]:
        return union(*parts)
    everything = str(np.arange(END, dtype="<u4").data, "utf-32-le", "surrogatepass")
    runs = [run.span() for run in regex.finditer(rf"\p{{{name}}}+", everything)]
    return intersection(np.array(runs, np.int64).ravel(), complement(stored["Cn"]))


def partition(sets: list[Array]) -> tuple[Array, Array, Array]:
    """Group the symbols up to `END` into classes whose members no set tells apart.

    Returns where each run of one class starts, that run's class, and a member of each class.
    """
    starts = np.sort(np.concatenate([[0, END], *sets]))
    starts = starts[(np.diff(starts, prepend=-1) > 0) & (starts <= END)]
    classes = (starts == END).astype(np.int64)
    for members in sets:
        classes = np.unique(2 * classes + contains(members, starts), return_inverse=True)[1]
    return starts, classes, starts[np.unique(classes, return_index=True)[1]]


def class_table(starts: Array, classes: Array) -> Array:
    """Return the class (uint8) of every symbol, in a length that is a multiple of eight."""
    return np.repeat(classes.astype(np.uint8), np.diff(starts, append=END + 8))
