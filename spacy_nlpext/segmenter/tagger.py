"""The accurate mode: a linear-chain CRF with BMES labels (begin, middle, end, single)."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from ..core.machine import choose
from ..core.record import Record
from ..learn.chain import allowed_transitions
from .features import PADDING, compile_templates, feature_columns, fill_keys
from .lattice import find_edges
from .lexicon import Lexicon
from .protect import BREAK, JOINED, OPEN
from .user_words import is_removed
from .weights import N_LABELS, Weights, lane, look_up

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
# The keys of this many characters, for every template, stay in the processor's first cache.
_BLOCK = 64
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
    tagger: Any, user_trie: Any, folded: Array, kinds: Array, gaps: Array, cuts: Array
) -> None:
    """Write the CRF's best path through one text, as far as gaps and removed words allow it."""
    codes, nodes, word_features, costs, templates, pilots, slots, transitions = tagger
    n = len(folded)
    columns = feature_columns(
        folded, kinds, find_edges(codes, nodes, folded, gaps), word_features, costs
    )
    sums = np.zeros(n + -n % PADDING, np.uint64)
    keys = np.empty(len(templates) * min(len(sums), _BLOCK), np.uint32)
    _add_scores(columns, templates, pilots, slots, keys, np.empty(len(keys), np.uint64), sums)
    choices = np.empty(n, np.uint8)
    while n:
        best_cuts(sums[:n], transitions, gaps, choices, cuts)
        if len(user_trie[1]) == 1 or not _break_removed(user_trie, folded, sums, cuts, gaps):
            return


@kernel(_nrt=False)
def _add_scores(
    columns: Array,
    templates: Array,
    pilots: Array,
    slots: Array,
    keys: Array,
    found: Array,
    sums: Array,
) -> None:
    for start in range(0, len(sums), _BLOCK):
        block = sums[start : start + _BLOCK]
        size = len(block)
        for row in range(len(templates)):
            fill_keys(columns, templates[row], start, keys[row * size : (row + 1) * size])
        look_up(pilots, slots, keys[: len(templates) * size], found)
        for row in range(len(templates)):
            scores = found[row * size :]
            for i in range(size):
                block[i] += scores[i]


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
