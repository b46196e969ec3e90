"""The accurate mode: a linear-chain CRF with BMES labels (begin, middle, end, single)."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from ..core.machine import choose
from ..core.record import Record
from ..learn.chain import allowed_transitions
from .characters import SPACE
from .features import MAX_DISTANCE, PADDING, compile_templates, feature_columns, fill_keys
from .lattice import find_edges
from .lexicon import Lexicon
from .protect import BREAK, HARD_BREAK, JOINED, OPEN
from .user_words import is_removed
from .weights import N_LABELS, Weights, lane, lanes, look_up

# A label is two bits: whether a word starts with the character, and whether one ends with it.
STARTS, ENDS = 1, 2
_MIDDLE, _BEGIN, _END, _WHOLE = 0, STARTS, ENDS, STARTS | ENDS
_LABELS = np.arange(N_LABELS)
TRANSITIONS = allowed_transitions(
    (_LABELS[:, None] & ENDS > 0) == (_LABELS & STARTS > 0),
    _LABELS & STARTS > 0,
    _LABELS & ENDS > 0,
)
# Four lanes of 16 bits hold the sum of this many bytes.
_MAX_TEMPLATES = 256
# This many keys are looked up at a time, which keeps them in the processor's first cache.
_BLOCK = 1024
# Short texts are scored together, up to this many characters.
_GROUP_LENGTH = 2040
_FORBIDDEN = -(1 << 60)


@dataclass(frozen=True, eq=False)
class Tagger:
    """A trained CRF."""

    templates: list[str]
    weights: Weights
    #: As in `learn.chain`.
    transitions: Array

    def arrays(self, lexicon: Lexicon) -> tuple[Any, ...]:
        """Return the `tagger` argument of `cut_tagged`."""
        return (
            lexicon.trie.codes,
            lexicon.trie.nodes,
            lexicon.word_features(),
            lexicon.path_costs(),
            compile_templates(self.templates),
            self.weights.pilots,
            self.weights.slots,
            np.rint(np.where(TRANSITIONS, 0, self.transitions) / self.weights.unit).astype(
                np.int64
            ),
        )

    def to_record(self) -> Record:
        """Return the tagger, for `Record.add_part`."""
        record = Record({"templates": self.templates}, {"transitions": self.transitions})
        record.add_part("weights", self.weights.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Load what `to_record` gave."""
        transitions = record.array("transitions", np.float32, TRANSITIONS.shape)
        if not (np.where(TRANSITIONS, transitions == -np.inf, abs(transitions) < 100)).all():
            raise ValueError("a transition's score is out of range")
        if not 0 < len(compile_templates(record.meta["templates"])) <= _MAX_TEMPLATES:
            raise ValueError("there are no feature templates, or too many")
        weights = Weights.from_record(record.part("weights"))
        return cls(record.meta["templates"], weights, transitions)


@kernel
def cut_tagged(
    tagger: Any, user_trie: Any, offsets: Array, folded: Array, kinds: Array, gaps: Array
) -> Array:
    """Return the CRF's best path through each text, as far as gaps and removed words allow it."""
    codes, nodes, word_features, costs, templates, pilots, slots, transitions = tagger
    cuts, choices = np.zeros(len(folded), np.bool_), np.empty(len(folded), np.uint8)
    first = 0
    while first < len(offsets) - 1:
        last = first + 1
        while last < len(offsets) - 1 and (
            offsets[last + 1] - offsets[first] + MAX_DISTANCE * (last - first) <= _GROUP_LENGTH
        ):
            last += 1
        points, own_kinds, own_gaps = _spaced(offsets[first : last + 1], folded, kinds, gaps)
        edges = find_edges(codes, nodes, points, own_gaps)
        columns = feature_columns(points, own_kinds, edges, word_features, costs)
        sums = np.zeros(len(points) + -len(points) % PADDING, np.uint64)
        keys, found = np.empty((2, _BLOCK), np.uint32), np.empty(_BLOCK, np.uint64)
        _add_scores(columns, templates, pilots, slots, keys[0], keys[1], found, sums)
        for text in range(first, last):
            start, end = offsets[text], offsets[text + 1]
            own = sums[start - offsets[first] + MAX_DISTANCE * (text - first) :][: end - start]
            while end > start:
                best_cuts(own, transitions, gaps[start:], choices, cuts[start:end])
                if len(user_trie[1]) == 1 or not _break_removed(
                    user_trie, folded[start:end], own, cuts[start:end], gaps[start:]
                ):
                    break
        first = last
    return cuts


@kernel
def _spaced(offsets: Array, folded: Array, kinds: Array, gaps: Array) -> tuple[Array, Array, Array]:
    """Join some texts with enough spaces that no feature of one sees another."""
    n = offsets[-1] - offsets[0] + MAX_DISTANCE * (len(offsets) - 2)
    points, own_kinds = np.empty(n, np.uint32), np.empty(n, np.uint8)
    own_gaps = np.empty(n + 1, np.uint8)
    filled = 0
    for text in range(len(offsets) - 1):
        for _ in range(MAX_DISTANCE if text else 0):
            points[filled], own_kinds[filled], own_gaps[filled] = ord(" "), SPACE, HARD_BREAK
            filled += 1
        for i in range(offsets[text + 1] - offsets[text]):
            source, target = np.uint64(offsets[text] + i), np.uint64(filled + i)
            points[target], own_kinds[target] = folded[source], kinds[source]
            own_gaps[target] = gaps[source]
        filled += offsets[text + 1] - offsets[text]
    own_gaps[n] = HARD_BREAK
    return points, own_kinds, own_gaps


@kernel(_nrt=False)
def _add_scores(
    columns: Array,
    templates: Array,
    pilots: Array,
    slots: Array,
    keys: Array,
    places: Array,
    found: Array,
    sums: Array,
) -> None:
    for start in range(0, len(sums), _BLOCK):
        block = sums[start : start + _BLOCK]
        size = len(block)
        for first in range(0, len(templates), _BLOCK // size):
            n_rows = min(_BLOCK // size, len(templates) - first)
            for row in range(n_rows):
                fill_keys(columns, templates[first + row], start, keys[row * size :][:size])
            look_up(pilots, slots, keys[: n_rows * size], places, found)
            for row in range(n_rows):
                own_keys, own_slots = keys[row * size :], found[row * size :]
                for i in range(size):
                    block[i] += lanes(own_slots[i], own_keys[i])


@kernel(_nrt=False)
def best_cuts(sums: Array, transitions: Array, gaps: Array, choices: Array, cuts: Array) -> None:
    """Viterbi for a text that is not empty. A label can follow only two others, which makes this
    several times faster than `learn.chain`. `choices` (uint8) is room for the back pointers."""
    middle = end = _FORBIDDEN
    begin = transitions[N_LABELS, _BEGIN] + lane(sums[0], _BEGIN)
    whole = transitions[N_LABELS, _WHOLE] + lane(sums[0], _WHOLE)
    for i in range(1, len(sums)):
        to_middle = middle + transitions[_MIDDLE, _MIDDLE], begin + transitions[_BEGIN, _MIDDLE]
        to_begin = end + transitions[_END, _BEGIN], whole + transitions[_WHOLE, _BEGIN]
        to_end = middle + transitions[_MIDDLE, _END], begin + transitions[_BEGIN, _END]
        to_whole = end + transitions[_END, _WHOLE], whole + transitions[_WHOLE, _WHOLE]
        # For each label: whether the character before starts a word.
        choices[i] = (
            (to_middle[1] > to_middle[0]) << _MIDDLE
            | (to_begin[1] > to_begin[0]) << _BEGIN
            | (to_end[1] > to_end[0]) << _END
            | (to_whole[1] > to_whole[0]) << _WHOLE
        )
        must_cut, joined = gaps[i] >= BREAK, gaps[i] == JOINED
        middle = choose(must_cut, _FORBIDDEN, max(to_middle) + lane(sums[i], _MIDDLE))
        begin = choose(joined, _FORBIDDEN, max(to_begin) + lane(sums[i], _BEGIN))
        end = choose(must_cut, _FORBIDDEN, max(to_end) + lane(sums[i], _END))
        whole = choose(joined, _FORBIDDEN, max(to_whole) + lane(sums[i], _WHOLE))
    is_whole = whole + transitions[_WHOLE, N_LABELS] > end + transitions[_END, N_LABELS]
    label = _WHOLE if is_whole else _END
    for i in range(len(sums) - 1, -1, -1):
        cuts[i] = label & ENDS
        label = ENDS * (label & STARTS) | choices[i] >> label & 1


@kernel(_nrt=False)
def _break_removed(user_trie: Any, folded: Array, sums: Array, cuts: Array, gaps: Array) -> bool:
    """Put a break at the weakest gap of each removed word on the path. Say if there was one."""
    found, start = False, 0
    for end in range(1, len(cuts) + 1):
        if not cuts[end - 1]:
            continue
        if is_removed(user_trie, folded, start, end):
            weakest, most = 0, _FORBIDDEN
            for i in range(start + 1, end):
                gain = max(lane(sums[i], _BEGIN), lane(sums[i], _WHOLE))
                gain -= max(lane(sums[i], _MIDDLE), lane(sums[i], _END))
                if gaps[i] == OPEN and gain > most:
                    weakest, most = i, gain
            if weakest:
                gaps[weakest], found = BREAK, True
        start = end
    return found
