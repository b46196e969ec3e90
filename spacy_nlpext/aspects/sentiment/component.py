"""The ``nlpext_sentiment`` pipe: the pair labeller, with each sentence paired with itself."""

from collections.abc import Iterable
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example

from ...pipeline.results import Result, ResultKind
from ...pipeline.sentences import sentence_bounds
from ...relations.component import RelationLabeller
from ...relations.layer import Instance
from ...relations.results import Arcs, Relation
from ...relations.samples import MAIN


class Sentiment(NamedTuple):
    """A sentence's label, such as ``positive``, ``negative`` or ``neutral``, and its probability.

    Example:
        >>> import spacy
        >>> doc = spacy.load("en_nlpext_sm")("The soup was wonderful.")
        >>> doc._.sentiments[0].label
        'positive'
    """

    sentence: Span
    label: str
    score: float


def _sentiments(data: dict[str, Any], doc: Doc, rows: slice = slice(None)) -> list[Sentiment]:
    columns = data["bounds"][rows].tolist(), data["labels"][rows], data["scores"][rows].tolist()
    return [Sentiment(doc[a:b], *rest) for (a, b), *rest in zip(*columns, strict=True)]


def _sentiment(data: dict[str, Any], span: Span) -> Sentiment | None:
    """Return the sentiment of the sentence that holds a span, or None if no one sentence does."""
    row = data["bounds"][:, 1].searchsorted(span.start, "right")
    found = _sentiments(data, span.doc, slice(row, row + 1))
    holds = found and found[0].sentence.start <= span.start and span.end <= found[0].sentence.end
    return found[0] if holds else None


class SentimentLabeller(RelationLabeller):
    """Labels each sentence, or each span of ``doc.spans[spans_key]`` if the Doc has that group.

    In a reference Doc, the labels of that group are the gold ones.

    Example:
        >>> import spacy
        >>> doc = spacy.load("en_nlpext_sm")("We arrived at noon. The room was filthy.")
        >>> [sentence._.sentiment.label for sentence in doc.sents]
        ['neutral', 'negative']
    """

    results = ResultKind("sentiment", {"sentiments": _sentiments}, {"sentiment": _sentiment})

    def group(self, doc: Doc) -> Iterable[Span]:
        """Return the spans to label, without any label that they have."""
        if self.group_key in doc.spans:
            return [doc[span.start : span.end] for span in doc.spans[self.group_key]]
        return [doc[start:end] for start, end in pairwise(sentence_bounds(doc).tolist())]

    def has_gold(self, reference: Doc) -> bool:
        """Say whether a reference Doc has a labelled sentence."""
        return any(span.label for span in reference.spans.get(self.group_key, ()))

    def gold(self, layer: str, instance: Instance) -> Arcs:
        """Return an arc from each labelled span to itself."""
        spans = instance.doc.spans.get(self.group_key, ())
        return Arcs.of(Relation(span, span, span.label_ or None) for span in spans)

    def store(self, doc: Doc, layers: dict[str, Arcs]) -> None:
        """Keep each sentence's label and probability on the Doc."""
        arcs = layers[MAIN]
        bounds, scores = arcs.spans[arcs.pairs[:, 0]], np.asarray(arcs.scores, np.float32)
        data = {"bounds": bounds, "labels": list(arcs.labels), "scores": scores}
        self.results.store(doc, self.name, data)

    def to_json(self, doc: Doc) -> dict[str, Any]:
        """Return each sentence's offsets in characters, label and probability."""
        return {
            "sentiments": [
                {"start": s.start_char, "end": s.end_char, "label": label, "score": round(score, 4)}
                for s, label, score in Result(doc, self.name)["sentiments"]
            ]
        }

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return the share of the gold sentences whose first character got their label."""
        right = []
        for example in self.labelled(examples):
            found = Result(example.predicted, self.name)["sentiments"]
            for gold in example.reference.spans.get(self.group_key, ()):
                labels = (label for s, label, _ in found if s.end_char > gold.start_char)
                right.append(next(labels, None) == gold.label_)
        return {"sentiment_acc": fmean(right) if right else None}
