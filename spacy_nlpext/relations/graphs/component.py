"""The ``nlpext_graphs`` pipe."""

import numpy as np
from spacy.tokens import Doc

from ..component import RelationLabeller
from ..layer import Instance
from ..results import Arcs
from ..samples import MAIN
from .markers import Arc, with_markers, without_markers

# Each word picks a best head. One that has none picks itself, under this label.
_NO_HEAD = "<no head>"


class GraphParser(RelationLabeller):
    """Gives each word its heads, of which it may have several."""

    def gold(self, layer: str, instance: Instance) -> Arcs:
        arcs = super().gold(layer, instance)
        known = _arc_list(arcs)
        labels = without_markers([token.text for token in instance.doc], known)
        headless = sorted(set(instance.spans[:, 0].tolist()) - {child for _, child, _ in known})
        pairs = np.array([arc[:2] for arc in known] + [(i, i) for i in headless], np.int64)
        words = np.arange(len(instance.doc))[:, None] + np.array([0, 1])
        labels += [_NO_HEAD] * len(headless)
        return Arcs(words, [""] * len(words), pairs.reshape(-1, 2), labels, np.ones(len(labels)))

    def store(self, doc: Doc, layers: dict[str, Arcs]) -> None:
        arcs = layers[MAIN]
        labels = with_markers([token.text for token in doc], _arc_list(arcs))
        rows = [row for row, label in enumerate(labels) if label != _NO_HEAD]
        kept = [labels[row] for row in rows]
        arcs = arcs._replace(pairs=arcs.pairs[rows], labels=kept, scores=arcs.scores[rows])
        super().store(doc, layers | {MAIN: arcs})


def _arc_list(arcs: Arcs) -> list[Arc]:
    """Return the labelled arcs between tokens. A span stands for its last."""
    ends = (arcs.spans[arcs.pairs, 1] - 1).tolist()
    return [(h, c, label) for (h, c), label in zip(ends, arcs.labels, strict=True) if label]
