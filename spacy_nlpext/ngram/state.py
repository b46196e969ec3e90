"""A decoder's state and a word's score, named as in the ``kenlm`` module."""

from typing import Any, NamedTuple

import numpy as np

from .trie import MAX_ORDER

_NO_CONTEXT = np.full(MAX_ORDER - 1, -1, np.int64)


class State:
    """The context of the next word. Equal states of a model give every continuation one score."""

    __slots__ = ("nodes",)

    def __init__(self) -> None:
        self.nodes = _NO_CONTEXT.copy()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self.nodes.tobytes() == other.nodes.tobytes()

    def __lt__(self, other: "State") -> bool:
        return self.nodes.tobytes() < other.nodes.tobytes()

    def __le__(self, other: "State") -> bool:
        return not other < self

    def __hash__(self) -> int:
        return hash(self.nodes.tobytes())

    def __copy__(self, memo: Any = None) -> "State":
        state = State()
        state.nodes[:] = self.nodes
        return state

    __deepcopy__ = __copy__


class FullScoreReturn(NamedTuple):
    """A word's log10 probability, the length of the n-gram that gave it, and if it is unknown."""

    log_prob: float
    ngram_length: int
    oov: bool
