"""From a pattern to a minimal DFA that finds what a backtracking engine would.

Thompson's construction is followed by a subset construction over lists of states in order of
priority, cut after the first that matches, as in RE2 (Cox 2010). A match is reported one
character late, which gives each state one character of lookahead.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ...core.arrays import Array
from . import sets
from .syntax import Alternation, Chars, Concat, Lookahead, Node, NotCompilable, matches_empty, parse

MAX_STATES = 2000
MAX_CLASSES = 255
#: What happens if a text is cut between two characters and each side is matched by itself: the
#: words may change; they are the same, but that one may be cut in two; or they are the same.
UNSAFE, INSIDE_WORD, BETWEEN_WORDS = range(3)

_DEAD, _ACCEPT = 0, 0


@dataclass(frozen=True, eq=False)
class Automaton:
    """A DFA over classes of characters. State 0 is dead, and no match is empty."""

    #: Where each run of characters of one class starts, and its class.
    run_starts: Array
    run_classes: Array
    #: By state and class: the next state, and whether a match ends before that character.
    targets: Array
    accepts: Array
    start: int

    def classes_of(self, points: Array) -> Array:
        """Return the class of each code point."""
        return self.run_classes[self.run_starts.searchsorted(points, "right") - 1]

    def classes_in(self, members: Array) -> Array:
        """Return the classes of a set's characters."""
        points = np.append(self.run_starts, members)
        return np.unique(self.classes_of(points[sets.contains(members, points)]))

    def class_sets(self) -> list[Array]:
        """Return the characters of each class."""
        return [
            self.run_starts[np.diff(self.run_classes == number, prepend=False)]
            for number in range(self.targets.shape[1])
        ]

    def kernel_tables(self) -> tuple[Array, Array, int]:
        """Return the classes, transitions and first row, as `kernels.patterns` reads them."""
        width = self.targets.shape[1]
        classes = sets.class_table(self.run_starts, self.run_classes).view("<i8")
        return classes, (self.targets * width << 1 | self.accepts).ravel(), self.start * width

    @cached_property
    def uncrossed(self) -> Array:
        """By the classes on its left and right: whether no match spans a cut or looks across it."""
        return self._for_all_states(self._stops)

    def cut_safety(self, drops_gaps: bool) -> Array:
        """Return, by the classes on its left and right, whether a cut is `UNSAFE` or otherwise.

        `drops_gaps` says that text between matches is removed. If it stays, it makes a word.
        """
        will_match = np.arange(len(self.targets)) != _DEAD
        for _ in self.targets:
            before, will_match = will_match, (self.accepts | will_match[self.targets]).all(axis=1)
            if (before == will_match).all():
                break
        starts_match = will_match[self.targets[self.start]]
        # The left side's match may end at the cut, and the right side's go on as that one would.
        resumes = self.accepts_at_end & (self.targets == self.targets[self.start]) & starts_match
        between_words = self.uncrossed & (starts_match | drops_gaps)
        return self._for_all_states(self._stops | resumes).astype(np.uint8) + between_words

    @property
    def accepts_at_end(self) -> Array:
        """By state, in one column: whether a match ends if the text does."""
        return self.accepts[:, self.run_classes[-1], None]

    @property
    def _stops(self) -> Array:
        """By state and class: whether the character acts as the end of the text does."""
        return (self.targets == _DEAD) & (self.accepts == self.accepts_at_end)

    def _for_all_states(self, holds: Array) -> Array:
        """Say, by two classes, whether `holds` for the second in each state after the first."""
        return np.array([holds[np.unique(after)].all(axis=0) for after in self.targets.T])


@lru_cache(maxsize=64)
def compile_pattern(pattern: str) -> Automaton:
    """Return a pattern's automaton, or raise `NotCompilable`."""
    try:
        tree = parse(pattern)
        if matches_empty(tree):
            raise NotCompilable("matches that may be empty")
        nfa = _Nfa(tree)
    except RecursionError:
        raise NotCompilable("groups nested too deeply") from None
    distinct = {test.members.tobytes(): test.members for test in nfa.tests.values()}
    run_starts, run_classes, examples = sets.partition(list(distinct.values()))
    if len(examples) > MAX_CLASSES:
        raise NotCompilable(f"over {MAX_CLASSES} classes of characters")
    return Automaton(run_starts, run_classes, *_minimize(*_determinize(nfa, examples)))


class _Nfa:
    """Each state has successors in order of priority, and may test a character. State 0 accepts."""

    def __init__(self, tree: Node) -> None:
        self.successors: list[list[int]] = [[]]
        self.tests: dict[int, Chars | Lookahead] = {}
        self.start = self._build(tree, _ACCEPT)

    def _add(self, *successors: int) -> int:
        if len(self.successors) > MAX_STATES:
            raise NotCompilable(f"over {MAX_STATES} states")
        self.successors.append(list(successors))
        return len(self.successors) - 1

    def _build(self, node: Node, then: int) -> int:
        """Return the first state of a node that leads on to `then`."""
        if isinstance(node, Chars | Lookahead):
            self.tests[state := self._add(then)] = node
            return state
        if isinstance(node, Alternation):
            return self._add(*(self._build(part, then) for part in node.parts))
        if isinstance(node, Concat):
            for part in reversed(node.parts):
                then = self._build(part, then)
            return then
        if node.high != 1 and matches_empty(node.part):
            raise NotCompilable("a repeat of what may be empty")
        order, first = -1 if node.lazy else 1, then
        if node.high is None:
            first = self._add()
            self.successors[first] = [self._build(node.part, first), then][::order]
        for _ in range((node.high or node.low) - node.low):
            first = self._add(*[self._build(node.part, first), then][::order])
        for _ in range(node.low):
            first = self._build(node.part, first)
        return first


def _determinize(nfa: _Nfa, examples: Array) -> tuple[Array, Array]:
    """Return the DFA's targets and accepts. State 1 is the start."""
    passes = {s: sets.contains(test.members, examples).tolist() for s, test in nfa.tests.items()}

    def advance(threads: tuple[int, ...], char_class: int) -> tuple[tuple[int, ...], bool]:
        reached: dict[int, None] = {}
        stack, seen = list(reversed(threads)), set()
        while stack:
            state = stack.pop()
            if state == _ACCEPT:
                return tuple(reached), True
            if state in seen or (state in passes and not passes[state][char_class]):
                continue
            seen.add(state)
            if isinstance(nfa.tests.get(state), Chars):
                reached[nfa.successors[state][0]] = None
            else:
                stack += reversed(nfa.successors[state])
        return tuple(reached), False

    states: list[tuple[int, ...]] = [(), (nfa.start,)]
    numbers = {threads: number for number, threads in enumerate(states)}
    entries = []
    for threads in states:
        for char_class in range(len(examples)):
            target, accepts = advance(threads, char_class)
            if numbers.setdefault(target, len(states)) == len(states):
                states.append(target)
            entries.append((numbers[target], accepts))
        if len(states) > MAX_STATES:
            raise NotCompilable(f"over {MAX_STATES} states")
    table = np.array(entries, np.int64).reshape(len(states), -1, 2)
    return table[..., 0], table[..., 1] == 1


def _minimize(targets: Array, accepts: Array) -> tuple[Array, Array, int]:
    """Merge equivalent states by Moore's algorithm. Also returns the new start."""
    groups = np.zeros(len(targets), np.int64)
    while True:
        numbers: dict[bytes, int] = {}
        rows = np.column_stack([groups, groups[targets] << 1 | accepts])
        refined = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in rows])
        if (refined == groups).all():
            kept = np.unique(groups, return_index=True)[1]
            return groups[targets[kept]], accepts[kept], int(groups[1])
        groups = refined
