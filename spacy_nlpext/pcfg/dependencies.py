"""A model of head-word dependencies, to rescore a grammar's best trees.

It is Collins's (1999) first model without distances. A head child's siblings are drawn outwards
until a stop: each one's label and head tag, then its head word, given the phrase and its head.
Estimates back off from the head word to its tag to neither, by Witten-Bell interpolation.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from ..core.record import Record
from .lexicon import normal_form
from .parser import Candidate
from .tree import Tree

#: How many of a grammar's trees are rescored.
N_CANDIDATES = 32
_WITTEN_BELL_FACTOR = 4
_UNSEEN_PROBABILITY = 1e-5

#: An outcome, and the contexts to predict it from, widest first.
Event = tuple[str, tuple[str, ...]]


class Dependencies:
    """Counts of outcomes in contexts, each keyed by the context, a tab and the outcome."""

    def __init__(self, counts: dict[str, int]) -> None:
        self._counts = counts
        self._totals: Counter[str] = Counter()
        self._kinds: Counter[str] = Counter()
        for key, count in counts.items():
            context = key.partition("\t")[0]
            self._totals[context] += count
            self._kinds[context] += 1
        self._log_prob = lru_cache(maxsize=1 << 16)(self._estimate)

    @classmethod
    def train(cls, trees: Iterable[Tree]) -> "Dependencies":
        """Count the events of cleaned trees."""
        events = (event for tree in trees for event in _events(tree))
        return cls(Counter(f"{c}\t{outcome}" for outcome, contexts in events for c in contexts))

    def log_prob(self, tree: Tree) -> float:
        """Return the natural log of a tree's probability."""
        return sum(map(self._log_prob, _events(tree)))

    def rescore(self, candidates: Sequence[Candidate], weight: float) -> list[Candidate]:
        """Add to each tree's score, and sort them again."""
        scored = [Candidate(s + weight * self.log_prob(tree), tree) for s, tree in candidates]
        return sorted(scored, key=lambda candidate: -candidate.score)

    def to_record(self) -> Record:
        """Return the stored form."""
        record = Record({}, {"counts": np.array(list(self._counts.values()), np.int32)})
        record.add_strings("keys", list(self._counts))
        return record

    @classmethod
    def from_record(cls, record: Record) -> "Dependencies":
        """Load what `to_record` gave."""
        counts = record.array("counts", np.int32, within=(1, 2**31))
        return cls(dict(zip(record.strings("keys"), counts.tolist(), strict=True)))

    def _estimate(self, event: Event) -> float:
        outcome, contexts = event
        prob = _UNSEEN_PROBABILITY
        for context in contexts:
            if context in self._totals:
                escape = _WITTEN_BELL_FACTOR * self._kinds[context]
                count = self._counts.get(f"{context}\t{outcome}", 0)
                prob = (count + escape * prob) / (self._totals[context] + escape)
        return math.log(prob)


def _events(tree: Tree) -> Iterator[Event]:
    heads: dict[int, tuple[str, str]] = {}
    for node in reversed(tree.subtrees()):
        if node.is_tag:
            heads[id(node)] = node.label, normal_form(str(node.children[0])).lower()
            continue
        children = [child for child in node.children if isinstance(child, Tree)]
        position = node.head_child
        tag, word = heads[id(node)] = heads[id(children[position])]
        yield children[position].label, _contexts(f"head {node.label}", tag, word)
        for side, siblings in (("<", children[:position][::-1]), (">", children[position + 1 :])):
            phrase, last = f"{side} {node.label} {children[position].label}", ""
            for sibling in siblings:
                own_tag, own_word = heads[id(sibling)]
                drawn = f"{sibling.label} {own_tag}"
                yield drawn, _contexts(f"{phrase} {last}", tag, word)
                yield own_word, (f"word {own_tag}", *_contexts(f"{drawn} {phrase}", tag, word)[1:])
                last = sibling.label
            yield "", _contexts(f"{phrase} {last}", tag, word)


def _contexts(phrase: str, tag: str, word: str) -> tuple[str, ...]:
    return phrase, f"{phrase} {tag}", f"{phrase} {tag} {word}"
