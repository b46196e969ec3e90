"""From samples to spaCy's Docs and Examples."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..core.errors import DataError
from ..core.paths import PathLike
from ..formats.files import list_files, name_of, suffix_of
from ..formats.texts import JSON_LINES
from ..text.sentences import sentence_starts
from .jsonl import read_jsonl_samples
from .results import GIVEN, GOLD, RESULTS, Arcs, arcs_of, store_arcs, two_columns
from .samples import ENDPOINT, MAIN, Link, Sample
from .semeval import read_semeval

ENTS = "ents"
_NO_RELATION = ("other", "no_relation")


@dataclass
class SampleCorpus:
    """A corpus for ``spacy train``, from any reader of samples. With no path it is empty.

    The file is read once, since training goes through it several times before it starts.
    """

    read: Callable[[Path, str], Iterable[Sample]]
    path: Path | None
    encoding: str
    spans_key: str
    given: bool = True
    _examples: list[Example] = field(default_factory=list, repr=False)

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if self.path is not None and not (
            self._examples and self._examples[0].x.vocab is nlp.vocab
        ):
            samples = self.read(self.path, self.encoding)
            self._examples = list(examples_of(nlp, samples, self.spans_key, self.given))
        return iter(self._examples)


def read_samples(path: PathLike, encoding: str = "utf-8") -> Iterator[Sample]:
    """Yield the samples of a JSON Lines or SemEval file, or of a folder of them."""
    missing = "examples"
    for file in list_files(path, (".jsonl", ".ndjson", ".txt")):
        if suffix_of(file) == ".spacy":
            cause = "to train from a DocBin, run init-config and set the readers to spacy.Corpus.v1"
            raise DataError(cause, name_of(file))
        read = read_jsonl_samples if suffix_of(file) in JSON_LINES else read_semeval
        for sample in read(file, encoding):
            missing = missing and ("" if sample.links else "relations")
            yield replace(sample, links=[_with_none(link) for link in sample.links])
    if missing:
        raise DataError(f"the file holds no {missing}", name_of(path))


def _with_none(link: Link) -> Link:
    return link._replace(label=None) if (link.label or "").lower() in _NO_RELATION else link


def examples_of(
    nlp: Language, samples: Iterable[Sample], spans_key: str, given: bool = True
) -> Iterator[Example]:
    """Yield examples. With `given`, the predicted Doc has the tokens, spans and pairs."""
    for sample in samples:
        reference = reference_of(nlp, sample, spans_key)
        predicted = _unlabelled(reference, spans_key) if given else nlp.tokenizer(reference.text)
        yield Example(predicted, reference)


def reference_of(nlp: Language, sample: Sample, spans_key: str) -> Doc:
    """Return a sample as a Doc. A token is split where a span starts or ends within it."""
    text = sample.text
    words = sample.words or [(token.idx, token.idx + len(token)) for token in nlp.tokenizer(text)]
    edges = [_trimmed(text, start, end) for start, end, _ in sample.spans]
    doc, starts = _doc_of(nlp, text, words, edges)
    bounds = np.searchsorted(starts, two_columns(edges))

    is_start = np.zeros(len(doc) + 1, bool)
    sentences = sentence_starts(text) if sample.sentences is None else sample.sentences
    is_start[np.searchsorted(starts, [0, *sentences])] = True
    for start, end in bounds.tolist():
        is_start[start + 1 : end] = False
    doc.from_array([SENT_START], np.where(is_start[:-1], 1, -1).view(np.uint64))  # type: ignore[arg-type]

    labels = ["" if span.label == ENDPOINT else span.label for span in sample.spans]
    group = [
        Span(doc, start, end, span.label)
        for (start, end), span in zip(bounds.tolist(), sample.spans, strict=True)
        if span.label != ENDPOINT
    ]
    try:
        _set_group(doc, spans_key, group)
    except ValueError:
        raise sample.error("spans in doc.ents need labels, and must not overlap") from None
    layers: dict[str, list[Link]] = defaultdict(list, {MAIN: []})
    for link in sample.links:
        layers[link.layer].append(link)
    RESULTS.register()
    store_arcs(doc, GOLD, {name: _arcs(bounds, labels, links) for name, links in layers.items()})
    return doc


def group_of(doc: Doc, spans_key: str) -> Iterable[Span]:
    """Return a span group, which may be absent. The key ``ents`` stands for ``doc.ents``."""
    return doc.ents if spans_key == ENTS else doc.spans.get(spans_key, ())


def _set_group(doc: Doc, spans_key: str, spans: list[Span]) -> None:
    if spans_key != ENTS:
        doc.spans[spans_key] = spans
    elif all(span.label for span in spans):
        doc.set_ents(spans)
    else:
        raise ValueError("an entity has no label")


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())


def _doc_of(
    nlp: Language, text: str, words: Iterable[tuple[int, int]], edges: Iterable[tuple[int, int]]
) -> tuple[Doc, list[int]]:
    """Cut a text at all these offsets. Return the Doc, and where its tokens start."""
    cuts = {0, len(text)}.union(*words, *edges)
    tokens: list[str] = []
    spaces: list[bool] = []
    starts = []
    for start, end in pairwise(sorted(cuts)):
        if text[start:end] == " " and spaces and not spaces[-1]:
            spaces[-1] = True
        else:
            tokens.append(text[start:end])
            spaces.append(False)
            starts.append(start)
    return Doc(nlp.vocab, tokens, spaces), starts


def _arcs(spans: np.ndarray, span_labels: list[str], links: list[Link]) -> Arcs:
    pairs = two_columns([link[:2] for link in links])
    return Arcs(spans, span_labels, pairs, [link.label for link in links], np.ones(len(links)))


def _unlabelled(reference: Doc, spans_key: str) -> Doc:
    """Return a copy that says neither the pairs' labels nor their directions."""
    words, spaces = [t.text for t in reference], [bool(t.whitespace_) for t in reference]
    doc = Doc(reference.vocab, words, spaces)
    doc.from_array([SENT_START], reference.to_array(SENT_START))  # type: ignore[arg-type]
    group = group_of(reference, spans_key)
    _set_group(doc, spans_key, [Span(doc, span.start, span.end, span.label) for span in group])
    gold = arcs_of(reference, GOLD)
    backward = gold.spans[gold.pairs[:, :1], 0] > gold.spans[gold.pairs[:, 1:], 0]
    pairs = np.where(backward, gold.pairs[:, ::-1], gold.pairs)
    store_arcs(doc, GIVEN, {MAIN: gold._replace(pairs=pairs, labels=[None] * len(pairs))})
    return doc
