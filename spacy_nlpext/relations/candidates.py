"""Which pairs of spans are worth scoring.

A candidate function takes a Doc and its spans, sorted and without duplicates.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from spacy.attrs import IS_SPACE, LOWER
from spacy.tokens import Doc, Span

from ..core.arrays import Array
from ..pipeline.sentences import sentence_bounds
from .results import GIVEN, GOLD, arcs_of, two_columns

#: A sentence of more tokens is taken in equal parts, since its pairs grow with the square.
MAX_SENTENCE_LENGTH = 256
#: A feature's values run from 0 to one less than this.
N_VALUES = 32
_BUCKET_STARTS = np.array([1, 2, 3, 4, 5, 6, 8, 11, 16, 23, 32, 64, 128, 256, 512])


class Candidates(NamedTuple):
    """The pairs to score in one Doc."""

    #: The first token of each span, and the one after its last: int64 ``[n, 2]``.
    spans: Array
    #: The head's row of `spans` and the child's: int64 ``[m, 2]``.
    pairs: Array
    #: Whole numbers below `N_VALUES`, each of which is embedded: ``[m, k]``.
    features: Array | None = None


Suggester: TypeAlias = Callable[[Doc, Sequence[Span]], Candidates]


def bucket(counts: Array) -> Array:
    """Return a number from 0 to 15 that grows as the logarithm of each count."""
    return np.searchsorted(_BUCKET_STARTS, counts, "right")


def bounds_of(spans: Sequence[Span]) -> Array:
    """Return the first token of each span, and the one after its last."""
    return two_columns([(span.start, span.end) for span in spans])


def sentence_edges(doc: Doc) -> Array:
    """Return where each sentence, or part of a very long one, starts, then the Doc's length."""
    edges = sentence_bounds(doc) if len(doc) else np.zeros(1, np.int64)
    if len(doc) <= MAX_SENTENCE_LENGTH:
        return edges
    parts = [
        np.linspace(start, end, -((start - end) // MAX_SENTENCE_LENGTH), False, dtype=np.int64)
        for start, end in pairwise(edges.tolist())
    ]
    return np.concatenate([*parts, edges[-1:]])


def sentence_numbers(doc: Doc, tokens: Array) -> Array:
    """Return the number of the sentence that holds each token."""
    return np.searchsorted(sentence_edges(doc), tokens, "right") - 1


def ranges(starts: Array, ends: Array) -> Array:
    """Return each (i, j) with ``starts[i] <= j < ends[i]``, in order."""
    counts = np.maximum(ends - starts, 0)
    rows = np.repeat(np.arange(len(counts)), counts)
    return np.stack([rows, np.arange(len(rows)) + (starts - counts.cumsum() + counts)[rows]], 1)


def span_pairs(doc: Doc, spans: Sequence[Span], reach: int = 0) -> Candidates:
    """Each two spans with at most `reach` sentence ends between them, the earlier as head."""
    bounds = bounds_of(spans)
    numbers = sentence_numbers(doc, bounds[:, 0])
    ends = np.searchsorted(numbers, numbers + reach, "right")
    return Candidates(bounds, ranges(np.arange(len(bounds)) + 1, ends))


def token_pairs(doc: Doc, spans: Sequence[Span] = ()) -> Candidates:
    """Each word with each word of its sentence, itself included."""
    words = _words(doc)
    return Candidates(words, _within_sentences(doc, words, words))


def span_token_pairs(doc: Doc, spans: Sequence[Span]) -> Candidates:
    """Each span as the head of each word of its sentence, its own included."""
    bounds, words = bounds_of(spans), _words(doc)
    pairs = _within_sentences(doc, bounds, words) + np.array([0, len(bounds)])
    return Candidates(np.concatenate([bounds, words]), pairs)


def earlier_spans(doc: Doc, spans: Sequence[Span], limit: int = 100) -> Candidates:
    """Each span as the child of the `limit` spans before it."""
    bounds, rows = bounds_of(spans), np.arange(len(spans))
    children, heads = ranges(np.maximum(rows - limit, 0), rows).T
    numbers = sentence_numbers(doc, bounds[:, 0])
    ids: dict[str, int] = {}
    texts = np.array([ids.setdefault(span.text.lower(), len(ids)) for span in spans], np.int64)
    last_words = doc.to_array(LOWER)[bounds[:, 1] - 1]
    features = [
        bucket(children - heads),
        bucket(numbers[children] - numbers[heads]),
        texts[heads] == texts[children],
        last_words[heads] == last_words[children],
        bounds[children, 0] < bounds[heads, 1],
    ]
    return Candidates(bounds, np.stack([heads, children], 1), np.stack(features, 1))


def single_spans(doc: Doc, spans: Sequence[Span]) -> Candidates:
    """Each span with itself, which gives it a label of its own."""
    return Candidates(bounds_of(spans), np.arange(len(spans)).repeat(2).reshape(-1, 2))


def given_pairs(doc: Doc, spans: Sequence[Span] = ()) -> Candidates:
    """The pairs that were put on the Doc, each with its earlier span as head."""
    arcs = arcs_of(doc, GIVEN)
    arcs = arcs if len(arcs.pairs) else arcs_of(doc, GOLD)
    bounds, rows = np.unique(arcs.spans, axis=0, return_inverse=True)
    return Candidates(bounds, np.unique(np.sort(rows.ravel()[arcs.pairs], 1), axis=0))


def span_edges(doc: Doc, widest: int) -> Candidates:
    """The first and last word of each possible span of up to `widest` tokens."""
    words = _words(doc)
    starts = words[:, 0]
    sentence_ends = sentence_edges(doc)[sentence_numbers(doc, starts) + 1]
    ends = np.searchsorted(starts, np.minimum(starts + widest, sentence_ends))
    return Candidates(words, ranges(np.arange(len(words)), ends))


def _words(doc: Doc) -> Array:
    return np.flatnonzero(doc.to_array(IS_SPACE) == 0)[:, None] + np.array([0, 1])


def _within_sentences(doc: Doc, heads: Array, children: Array) -> Array:
    """Pair each head with the children, which are sorted, that start in its sentence."""
    edges = sentence_edges(doc)
    numbers = np.searchsorted(edges, heads[:, 0], "right")
    firsts = np.searchsorted(children[:, 0], edges)
    return ranges(firsts[numbers - 1], firsts[numbers])
