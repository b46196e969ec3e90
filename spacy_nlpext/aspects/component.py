"""The ``nlpext_aspects`` pipe."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Model

from ..pipeline.places import place_of
from ..pipeline.results import Result, ResultKind
from ..relations.candidates import sentence_edges, single_spans
from ..relations.component import RelationLabeller
from ..relations.encoded import EncodedDocs
from ..relations.finder import SPANS, spans_of
from ..relations.layer import Layer
from ..relations.results import GOLD, Arcs, Relation
from ..relations.samples import MAIN
from ..relations.scoring import micro, tally_sets, triples
from .opinion_words import OPINION_WORDS
from .opinions import is_judged, opinions_of

_MAX_ASPECT_WIDTH = 8
# The network doubts terms from outside its corpus's domain, above all those of several words.
_JUDGED_ODDS = 20


class Aspect(NamedTuple):
    """What a text has an opinion on."""

    term: Span
    polarity: str
    #: The polarity's probability.
    score: float
    opinions: list[Span]


def _aspects(data: dict[str, Any], owner: Doc | Span) -> list[Aspect]:
    doc, span, arcs = owner.doc, owner[:], Arcs(*data["terms"])
    rows = np.arange(*np.searchsorted(arcs.spans[:, 0], [span.start, span.end]))
    return [
        Aspect(term, label or "", score, [doc[start:end] for start, end in data["opinions"][row]])
        for row, (term, _, label, score) in zip(rows, arcs.relations(doc, rows), strict=True)
    ]


RESULTS = ResultKind("aspects", {"aspects": _aspects}, {"aspects": _aspects})


class AspectLabeller(RelationLabeller):
    """Finds aspect terms, the polarity of each, and the words that give the opinion."""

    results = RESULTS

    def __init__(
        self, nlp: Language, name: str, model: Model, opinion_words: Iterable[str], **settings: Any
    ) -> None:
        settings |= {"task": "aspects", "decision": "all", "max_span_width": _MAX_ASPECT_WIDTH}
        super().__init__(nlp, name, model, single_spans, **settings)
        self.opinion_words = OPINION_WORDS | {word.strip().lower() for word in opinion_words}

    def _find_spans(self, finder: Layer, docs: Sequence[Doc], encoded: EncodedDocs) -> None:
        """Find terms, and raise the odds of those that an opinion word plainly describes."""
        lenient = replace(finder, threshold=finder.threshold / _JUDGED_ODDS)
        instances = [lenient.instance(doc, ()) for doc in docs]
        found = encoded.predict(lenient, self.network.scorers[SPANS], instances)
        for doc, arcs in zip(docs, found, strict=True):
            words = ["", *(token.lower_ for token in doc)]
            judged = [
                is_judged(words[a], words[a + 1 : b + 2], words[b + 2 : b + 6], self.opinion_words)
                for a, b in arcs.spans[arcs.pairs, 0].tolist()
            ]
            raised = arcs.scores * np.where(judged, _JUDGED_ODDS, 1)
            scores = raised / (raised + 1 - arcs.scores)
            kept = scores > finder.threshold
            likely = Arcs(*arcs[:2], arcs.pairs[kept], [None] * kept.sum(), scores[kept])
            doc.spans[self.group_key] = spans_of(doc, likely, nested=False)

    def store(self, doc: Doc, layers: dict[str, Arcs]) -> None:
        arcs, edges = layers[MAIN], sentence_edges(doc)
        polarities = [label or "" for label in arcs.labels]
        firsts = np.searchsorted(arcs.spans[:, 0], edges).tolist()
        opinions = []
        for (start, end), (first, last) in zip(
            pairwise(edges.tolist()), pairwise(firsts), strict=True
        ):
            if first < last:
                words = [token.text for token in doc[start:end]]
                terms = [(a - start, b - start) for a, b in arcs.spans[first:last].tolist()]
                for found in opinions_of(words, terms, polarities[first:last], self.opinion_words):
                    opinions.append([(a + start, b + start) for a, b in found])
        own = arcs.relations(doc)
        links = [
            Relation(relation.head, doc[start:end], "opinion")
            for relation, found in zip(own, opinions, strict=True)
            for start, end in found
        ]
        drawn = {MAIN: tuple(Arcs.of(own + links))}
        RESULTS.store(doc, self.name, {"layers": drawn, "terms": tuple(arcs), "opinions": opinions})

    def tally(self, examples: Iterable[Example]) -> dict[str, PRFScore]:
        """Count right and wrong terms by polarity."""
        return tally_sets(
            ({arc for arc in triples(e.x, self.name) if arc[0] == arc[1]}, triples(e.y, GOLD))
            for e in examples
        )

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return the F-score of terms with their polarity: with the terms given, the accuracy."""
        tallies = self.tally(examples)
        return {"aspects_f": micro(tallies).fscore if tallies else None}

    def to_json(self, doc: Doc) -> dict[str, Any]:
        """Return each aspect and its opinions, with offsets in characters."""
        aspects = [
            place_of(term)
            | {
                "polarity": polarity,
                "score": round(score, 4),
                "opinions": [*map(place_of, opinions)],
            }
            for term, polarity, score, opinions in Result(doc, self.name).aspects
        ]
        return {"aspects": aspects}
