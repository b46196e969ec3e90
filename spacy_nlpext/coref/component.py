"""The ``nlpext_coref`` pipe: the pair labeller, with each mention choosing one antecedent."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span, Token
from spacy.training import Example

from ..core.arrays import Array, offsets_of
from ..pipeline.results import Result, ResultKind
from ..relations.component import RelationLabeller
from ..relations.layer import Instance
from ..relations.results import GOLD, Arcs, arcs_of, two_columns
from ..relations.samples import MAIN
from . import parts
from .antecedents import without_clashes
from .clusters import LABEL, components, grouped
from .metrics import conll_scores


def _members(data: dict[str, Any], doc: Doc, cluster: int) -> list[Span]:
    first, last = data["offsets"][cluster : cluster + 2]
    return [doc[start:end] for start, end in data["members"][first:last].tolist()]


def _clusters(data: dict[str, Any], doc: Doc) -> list[list[Span]]:
    return [_members(data, doc, cluster) for cluster in range(len(data["offsets"]) - 1)]


def _span_cluster(data: dict[str, Any], span: Span) -> list[Span]:
    key = span.start * (len(span.doc) + 1) + span.end
    at = np.searchsorted(data["keys"], key)
    return (
        _members(data, span.doc, data["clusters"][at]) if key in data["keys"][at : at + 1] else []
    )


def _token_cluster(data: dict[str, Any], token: Token) -> list[Span]:
    cluster = data["of_tokens"][token.i]
    return _members(data, token.doc, cluster) if cluster >= 0 else []


class Coreferencer(RelationLabeller):
    """Finds mentions if a Doc has none, and groups those that refer to the same thing."""

    results = ResultKind(
        "coref", {"clusters": _clusters}, {"cluster": _span_cluster}, {"cluster": _token_cluster}
    )

    def annotate(self, docs: Sequence[Doc]) -> None:
        longest = parts.PART + parts.OVERLAP
        super().annotate([doc for doc in docs if len(doc) <= longest])
        for doc in docs:
            if len(doc) > longest:
                self.store(doc, {MAIN: parts.resolve_in_parts(doc, self.group_key, self._resolve)})

    def entities(self, doc: Doc, arcs: Arcs) -> list[list[tuple[int, int]]]:
        """Return the token bounds of each entity's mentions, lone ones included, in order."""
        linked = list(map(tuple, arcs.spans[arcs.pairs.ravel()].tolist()))
        mentions = sorted({*linked, *((s.start, s.end) for s in self.group(doc) if len(s))})
        rows = {mention: row for row, mention in enumerate(mentions)}
        numbers = components(len(mentions), [rows[mention] for mention in linked])
        return grouped(mentions, numbers.tolist())

    def store(self, doc: Doc, layers: dict[str, Arcs]) -> None:
        arcs = without_clashes(doc, layers[MAIN])
        entities = self.entities(doc, arcs)
        chains = [mentions for mentions in entities if len(mentions) > 1]
        members = two_columns([mention for chain in chains for mention in chain])
        numbers = np.arange(len(chains)).repeat([len(chain) for chain in chains])
        keys = members @ [len(doc) + 1, 1]
        # A token belongs to the shortest mention around it, even if that one is alone.
        of_tokens = np.full(len(doc), -1, np.int32)
        number_of = dict(zip(map(tuple, members.tolist()), numbers.tolist(), strict=True))
        for start, end in sorted((m for e in entities for m in e), key=lambda m: m[0] - m[1]):
            of_tokens[start:end] = number_of.get((start, end), -1)
        data = {"members": members, "offsets": offsets_of(chains), "of_tokens": of_tokens}
        data |= {"keys": np.sort(keys), "clusters": numbers[np.argsort(keys)]}
        self.results.store(doc, self.name, data | {"layers": {MAIN: tuple(arcs)}})

    def to_json(self, doc: Doc) -> dict[str, Any]:
        """Return the clusters, with offsets in characters."""
        return {
            "clusters": [
                [{"start": s.start_char, "end": s.end_char, "text": s.text} for s in cluster]
                for cluster in Result(doc, self.name)["clusters"]
            ]
        }

    def partitions(self, example: Example) -> list[list[list[tuple[int, int]]]]:
        """Return the gold and the predicted entities by characters, so that tokens may differ."""
        return [
            [
                [(doc[start].idx, doc[start:end].end_char) for start, end in mentions]
                for mentions in self.entities(doc, arcs_of(doc, name))
            ]
            for doc, name in ((example.reference, GOLD), (example.predicted, self.name))
        ]

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return the CoNLL F1, without lone mentions and with them."""
        pairs: Any = [self.partitions(example) for example in self.labelled(examples)]
        keys = {"coref_f": False, "coref_singletons_f": True}
        return {k: conll_scores(pairs, lone)["conll"]["f1"] for k, lone in keys.items() if pairs}

    def gold(self, layer: str, instance: Instance) -> Arcs:
        """Return each candidate pair of one entity: any earlier mention is a right antecedent."""
        gold = super().gold(layer, instance)
        if layer != MAIN:
            return gold
        entities = enumerate(self.entities(instance.doc, gold))
        number_of = {mention: number for number, mentions in entities for mention in mentions}
        numbers: Array = np.array([number_of[s, e] for s, e in instance.spans.tolist()], np.int64)
        pairs = instance.pairs[np.equal(*numbers[instance.pairs].T)]
        labels = [LABEL] * len(pairs)
        return Arcs(instance.spans, instance.span_labels, pairs, labels, np.ones(len(pairs)))

    def _resolve(self, part: Doc) -> Arcs:
        super().annotate([part])
        return arcs_of(part, self.name)
