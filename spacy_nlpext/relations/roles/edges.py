"""An argument's phrase, from scores of its first and last word and from the Doc's parse."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from math import log

import numpy as np
from spacy.tokens import Doc

from ..candidates import sentence_edges
from ..results import Arcs
from .tree import ROOT, Tree

#: The layers of arcs from a predicate to each argument's first word, and to its last.
FIRSTS, LASTS = EDGES = "firsts", "lasts"
#: An arc with a lower score is dropped, and counts as having this one.
MIN_EDGE_SCORE = 0.01
# What the parse's choice of an edge adds to its log score.
_PARSE_BONUS = 1.5


def edge_arcs(phrases: Arcs, layer: str) -> Arcs:
    """Return arcs to phrases as arcs to their first or last words."""
    starts, ends = phrases.spans[phrases.pairs[:, 1]].T
    words = (starts if layer == FIRSTS else ends - 1)[:, None] + np.array([0, 1])
    spans = np.concatenate([phrases.spans, words])
    pairs = np.stack([phrases.pairs[:, 0], len(phrases.spans) + np.arange(len(words))], 1)
    return Arcs(spans, [""] * len(spans), pairs, phrases.labels, phrases.scores)


class EdgeChooser:
    """Chooses the phrases of one Doc's arguments."""

    def __init__(self, doc: Doc, firsts: Arcs, lasts: Arcs) -> None:
        self._firsts, self._lasts = _by_predicate(firsts), _by_predicate(lasts)
        self._sentences = sentence_edges(doc)
        self._tree = _parse_of(doc) if doc.has_annotation("DEP") else None

    def phrase(self, head: int, predicate: int, others: Collection[int] = ()) -> tuple[int, int]:
        """Return the first word of an argument, and the one after its last.

        It reaches neither the predicate nor the `others`, which head its other arguments.
        """
        at = self._sentences.searchsorted(head, "right")
        stops = [int(self._sentences[at - 1]) - 1, int(self._sentences[at]), predicate, *others]
        before = max(stop for stop in stops if stop < head)
        after = min(stop for stop in stops if stop > head)
        start, end = self._tree.phrase(head, predicate, others) if self._tree else (head, head + 1)
        bonus = _PARSE_BONUS if self._tree else 0
        first = _best(self._firsts[predicate], range(head, before, -1), start, bonus)
        return first, _best(self._lasts[predicate], range(head, after), end - 1, bonus) + 1


def _best(scores: dict[int, float], words: Iterable[int], parsed: int, bonus: float) -> int:
    """Return the likeliest edge, or of equals the first."""
    return max(words, key=lambda i: log(scores.get(i, MIN_EDGE_SCORE)) + bonus * (i == parsed))


def _by_predicate(arcs: Arcs) -> defaultdict[int, dict[int, float]]:
    found: defaultdict[int, dict[int, float]] = defaultdict(dict)
    pairs = arcs.spans[arcs.pairs, 0].tolist()
    for (predicate, word), score in zip(pairs, arcs.scores.tolist(), strict=True):
        found[predicate][word] = max(score, MIN_EDGE_SCORE)
    return found


def _parse_of(doc: Doc) -> Tree:
    heads = [ROOT if token.head.i == token.i else token.head.i for token in doc]
    return Tree.universal([token.text for token in doc], heads, [token.dep_ for token in doc])
