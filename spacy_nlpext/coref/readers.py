"""Coreference files: ``Entity=`` in CoNLL-U, and the shared JSON Lines format."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ..core.errors import DataError
from ..core.paths import PathLike
from ..formats import conllu
from ..formats.corefud import read_entity_documents
from ..formats.exports import read_annotated
from ..formats.files import list_files, name_of, suffix_of
from ..formats.spans import checked_offsets, record_of
from ..formats.texts import JSON_LINES
from ..relations.jsonl import sample_from
from ..relations.samples import Link, Mention, Sample
from ..text.sentences import sentence_starts
from .clusters import LABEL, components

_CLUSTER_KEYS = ("cluster", "cluster_id", "chain", "entity", "entity_id")


def read_chains(
    path: PathLike, encoding: str = "utf-8", longest: int | None = None
) -> Iterator[Sample]:
    """Yield documents in which each mention is linked to the last one of its entity.

    A document of more than `longest` characters is cut into parts.
    """
    has_chain = False
    for file in list_files(path, (".jsonl", ".ndjson", *conllu.SUFFIXES)):
        read = _json_samples if suffix_of(file) in JSON_LINES else _conllu_samples
        for sample in map(_numbered, read(file, encoding)):
            has_chain = has_chain or any(True for _ in _chain(sample.spans))
            for part in _parts(sample, longest) if longest else [sample]:
                spans = [span._replace(label="") for span in part.spans]
                yield replace(part, spans=spans, links=list(_chain(part.spans)))
    if not has_chain:
        raise DataError("the file holds no two mentions of one entity", name_of(path))


def _json_samples(path: PathLike, encoding: str) -> Iterator[Sample]:
    """Read the shared format. In a file with no cluster and no relation, labels name entities."""
    records = [
        record_of(_flattened(fields), name, line, ["spans", "mentions"])
        for fields, name, line in read_annotated(path, encoding)
    ]
    if any(
        record.fields.get("relations") or any(s.fields.keys() & _CLUSTER_KEYS for s in record.spans)
        for record in records
    ):
        records = [r._replace(spans=[s._replace(label="") for s in r.spans]) for r in records]
    return (sample_from(record, _CLUSTER_KEYS) for record in checked_offsets(records))


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """Turn ``clusters``, lists of mentions as objects or as [start, end], into spans."""
    clusters = record.get("clusters")
    if not isinstance(clusters, list) or not all(isinstance(c, list) for c in clusters):
        return record
    spans = []
    for number, cluster in enumerate(clusters):
        for mention in cluster:
            if isinstance(mention, list) and len(mention) == 2:
                mention = {"start": mention[0], "end": mention[1]}
            spans.append(mention | {"cluster": number} if isinstance(mention, dict) else mention)
    return record | {"spans": spans, "relations": []}


def _conllu_samples(path: PathLike, encoding: str) -> Iterator[Sample]:
    for words, spaces, sentences, mentions, name in read_entity_documents(path, encoding):
        spans = [Mention(*mention[:3]) for mention in mentions]
        forms = [word.form for word in words]
        yield Sample.from_words(forms, spans, [], spaces, sentences, name, words[0].line)


def _chain(spans: Iterable[Mention]) -> Iterator[Link]:
    """Link each labelled span to the last one with its label."""
    last: dict[str, int] = {}
    for index, span in enumerate(spans):
        if span.label in last:
            yield Link(last[span.label], index, LABEL)
        if span.label:
            last[span.label] = index


def _numbered(sample: Sample) -> Sample:
    """Sort the mentions and label each with its entity, whether labels or links gave that."""
    links = [link[:2] for link in (*sample.links, *_chain(sample.spans)) if link.label is not None]
    entities = components(len(sample.spans), links).tolist()
    labels = {span[:2]: str(entity) for span, entity in zip(sample.spans, entities, strict=True)}
    return replace(sample, spans=[Mention(*at, labels[at]) for at in sorted(labels)], links=[])


def _parts(sample: Sample, longest: int) -> Iterator[Sample]:
    """Cut a sample into parts of about equal length, between sentences where it has them."""
    text, n_parts = sample.text, -(-len(sample.text) // longest)
    if n_parts < 2:
        yield sample
        return
    sentences = sorted({0, *(sample.sentences or sentence_starts(text))})
    cuts = [0]
    for wanted in (len(text) * i // n_parts for i in range(1, n_parts)):
        cut = sentences[bisect_right(sentences, wanted) - 1]
        cuts.append(cut if cut > cuts[-1] else wanted)
    for start, end in pairwise([*cuts, len(text)]):
        inside = sentences[bisect_left(sentences, start) : bisect_left(sentences, end)]
        yield replace(
            sample,
            text=text[start:end],
            spans=[Mention(*span) for span in _within(sample.spans, start, end)],
            words=_within(sample.words or [], start, end) or None,
            sentences=[at - start for at in inside],
        )


def _within(ranges: Sequence[Any], start: int, end: int) -> list[Any]:
    """Return the sorted (start, end, …) tuples that lie in a part, counted from its start."""
    inside = ranges[bisect_left(ranges, (start,)) : bisect_left(ranges, (end,))]
    return [(first - start, last - start, *rest) for first, last, *rest in inside if last <= end]
