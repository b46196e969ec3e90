"""Tregex's relations, each a test on pairs of rows of one tree."""

import re
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from ...core.arrays import Array
from .nodes import NO_PARENT, Nodes

#: Says for each pair of rows ``a`` and ``b`` whether the relation holds (bool).
Test: TypeAlias = Callable[[Nodes, Array, Array], Array]
#: Gives for each row the first row that can be related to it, and the one past the last.
Scope: TypeAlias = Callable[[Nodes, Array], tuple[Array, Array]]


class Relation(NamedTuple):
    """Where to look for a node's relatives, and how to know them."""

    scope: Scope
    test: Test


def _below(t: Nodes, a: Array) -> tuple[Array, Array]:
    return a + 1, t.past[a]


def _before(t: Nodes, a: Array) -> tuple[Array, Array]:
    return t.root[a], a


def _after(t: Nodes, a: Array) -> tuple[Array, Array]:
    return t.past[a], t.past[t.root[a]]


def _at_parent(t: Nodes, a: Array) -> tuple[Array, Array]:
    return t.parent[a], t.parent[a] + 1


def _below_parent(t: Nodes, a: Array) -> tuple[Array, Array]:
    return t.parent[a] + 1, t.past[t.parent[a]] * (t.parent[a] != NO_PARENT)


def _dominates(t: Nodes, a: Array, b: Array) -> Array:
    return (a < b) & (b < t.past[a])


def _are_sisters(t: Nodes, a: Array, b: Array) -> Array:
    return (t.parent[a] == t.parent[b]) & (a != b)


def _child(is_chosen: Callable[[Nodes], Array]) -> Test:
    return lambda t, a, b: (t.parent[b] == a) & is_chosen(t)[b]


def _descendant(is_chosen: Callable[[Nodes], Array]) -> Test:
    return lambda t, a, b: _dominates(t, a, b) & (t.climb(is_chosen(t))[b] <= a)


def _inverse(test: Test) -> Test:
    return lambda t, a, b: test(t, b, a)


def _vertical(symbol: str, test: Test, is_immediate: bool) -> Relation:
    """Return a downward relation if the symbol is made of ``<``, or else its inverse."""
    if symbol[0] == "<":
        return Relation(_below, test)
    return Relation(_at_parent if is_immediate else _before, _inverse(test))


def _precedes(t: Nodes, a: Array, b: Array) -> Array:
    return t.past[a] <= b


def _abuts(t: Nodes, a: Array, b: Array) -> Array:
    return t.end[a] == t.start[b]


def _is_left_sister(t: Nodes, a: Array, b: Array) -> Array:
    return _are_sisters(t, a, b) & (a < b)


def _is_next_to_left(t: Nodes, a: Array, b: Array) -> Array:
    return _are_sisters(t, a, b) & (t.past[a] == b)


#: The children that the mark after ``<``, ``<<``, ``>`` or ``>>`` lets a path go through.
_CHILDREN: dict[str, Callable[[Nodes], Array]] = {
    ",": lambda t: t.rank == 1,
    "-": lambda t: t.rank_from_end == -1,
    "`": lambda t: t.rank_from_end == -1,
    ":": lambda t: (t.rank == 1) & (t.rank_from_end == -1),
    "#": lambda t: t.is_head,
}
_OTHERS = {
    "<": _vertical("<", lambda t, a, b: t.parent[b] == a, True),
    ">": _vertical(">", lambda t, a, b: t.parent[b] == a, True),
    "<<": _vertical("<", _dominates, False),
    ">>": _vertical(">", _dominates, False),
    "..": Relation(_after, _precedes),
    ",,": Relation(_before, _inverse(_precedes)),
    ".": Relation(_after, _abuts),
    ",": Relation(_before, _inverse(_abuts)),
    "$": Relation(_below_parent, _are_sisters),
    **dict.fromkeys(("$++", "$.."), Relation(_below_parent, _is_left_sister)),
    **dict.fromkeys(("$--", "$,,"), Relation(_below_parent, _inverse(_is_left_sister))),
    **dict.fromkeys(("$+", "$."), Relation(_below_parent, _is_next_to_left)),
    **dict.fromkeys(("$-", "$,"), Relation(_below_parent, _inverse(_is_next_to_left))),
    "==": Relation(lambda _, a: (a, a + 1), lambda _, a, b: a == b),
    "<=": Relation(lambda t, a: (a, t.past[a]), lambda t, a, b: (a == b) | (t.parent[b] == a)),
}
#: Matches the symbol of a relation, but for ``<+`` and ``>+``, which take a label.
SYMBOL = re.compile(
    r"[<>]-?[1-9][0-9]{0,8}|(?:<<?|>>?)[-,`:#]|"
    + "|".join(map(re.escape, sorted(_OTHERS, key=len, reverse=True)))
)


def relation_of(symbol: str) -> Relation:
    """Return the relation of a symbol that `SYMBOL` matched."""
    if symbol in _OTHERS:
        return _OTHERS[symbol]
    if symbol[-1].isdigit():
        rank = int(symbol[1:])
        test = _child(lambda t: (t.rank if rank > 0 else t.rank_from_end) == rank)
        return _vertical(symbol, test, True)
    is_immediate, is_chosen = len(symbol) == 2, _CHILDREN[symbol[-1]]
    return _vertical(symbol, (_child if is_immediate else _descendant)(is_chosen), is_immediate)


def relation_through(symbol: str, is_link: Callable[[Nodes], Array]) -> Relation:
    """Return ``<+`` or ``>+``: dominance where every node in between is a link."""

    def test(t: Nodes, a: Array, b: Array) -> Array:
        return _dominates(t, a, b) & (t.climb(is_link(t))[t.parent[b]] <= a)

    return _vertical(symbol, test, False)
