"""The ``Split`` pre-tokenizer of ``tokenizer.json``: what becomes of a pattern's matches."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ..kernels.patterns import AFTER_EMPTY_MATCH, IN_MATCH, MARKS_SHIFT, MATCH_START
from ..kernels.split import CONTIGUOUS, REMOVED, WITH_NEXT, WITH_PREVIOUS
from .automaton import Automaton


class Split(NamedTuple):
    """A step that splits by an automaton, as `chunking` needs to know it."""

    automaton: Automaton
    #: What `Automaton.cut_safety` gives for this step.
    safety: Array
    #: The characters that a space of the text may have become by this step.
    spaces: Array
    keeps_matches: bool

    def safety_between(self, lefts: Array, rights: Array) -> int:
        """Return the lowest safety of a cut between characters of two sets."""
        return int(self.safety[np.ix_(*map(self.automaton.classes_in, (lefts, rights)))].min())


def split_actions(behaviour: int, invert: bool) -> list[int]:
    """Return the `actions` of `kernels.patterns.split_at_matches`."""

    def parts(left_matches: bool, right_matches: bool) -> bool:
        """Say whether two neighbouring matches or gaps are in different words."""
        left, right = left_matches != invert, right_matches != invert
        rules = {CONTIGUOUS: left != right, WITH_NEXT: right or not left}
        return (rules | {WITH_PREVIOUS: left or not right}).get(behaviour, True)

    actions = []
    for index in range(16):
        marks, after_match = index >> 1 << MARKS_SHIFT, bool(index & 1)
        in_match = bool(marks & IN_MATCH)
        if marks & AFTER_EMPTY_MATCH:
            starts = parts(after_match, True) or parts(True, in_match)
        else:
            is_first = bool(marks & MATCH_START) or in_match != after_match
            starts = is_first and parts(after_match, in_match)
        actions.append(starts + 2 * (behaviour != REMOVED or in_match == invert))
    return actions
