"""What the encoder reads: whole Docs, their sentences, or sentences with spans marked in them.

Marks are punctuation, which a pretrained encoder already knows (Zhou and Chen 2022, "An Improved
Baseline for Sentence-level Relation Extraction").
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..core.arrays import Array
from .candidates import sentence_edges
from .layer import Question

_HEAD_MARK, _CHILD_MARK = "@", "#"
_MAX_PASSES = 16


class Placed(NamedTuple):
    """Some of a question's pairs, with their spans located in a run of tokens."""

    #: Each span's first and end token, then its sentence's: int64 ``[n, 4]``.
    bounds: Array
    #: Each span's row in the question.
    spans: Array
    #: The head's row of `bounds` and the child's.
    pairs: Array
    #: Each pair's row in the question.
    rows: Array


def sentences_of(doc: Doc) -> list[Doc]:
    """Return a Doc's sentences as Docs."""
    edges = sentence_edges(doc).tolist()
    if len(edges) == 2:
        return [doc]
    words = [token.text for token in doc]
    return [Doc(doc.vocab, words[start:end]) for start, end in pairwise(edges)]


def place(question: Question) -> Placed:
    """Locate all of a question's pairs in its Doc."""
    bounds = np.concatenate([question.spans, _sentences_around(question)], 1)
    return Placed(bounds, np.arange(len(bounds)), question.pairs, np.arange(len(question.pairs)))


def marked(question: Question, mark: str) -> Iterator[tuple[Doc, Placed]]:
    """Yield a passage for each pair, or for each head with all its pairs."""
    words = [token.text for token in question.doc]
    sentences = _sentences_around(question)
    groups = _passage_numbers(question, mark)
    order = np.argsort(groups, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        spans, pairs = np.unique(question.pairs[rows], return_inverse=True)
        pairs = pairs.reshape(-1, 2)
        start, end = sentences[spans].min(), sentences[spans].max()
        head, child = pairs[0].tolist()
        marks = {child: _CHILD_MARK, head: _HEAD_MARK} if mark == "pair" else {head: _HEAD_MARK}
        passage, bounds = _with_marks(words[start:end], question.spans[spans] - start, marks)
        bounds = np.concatenate([bounds, np.tile([0, len(passage)], (len(bounds), 1))], 1)
        yield Doc(question.doc.vocab, passage), Placed(bounds, spans, pairs, rows)


def thinned(question: Question, mark: str) -> Question:
    """Keep a random few passages a sentence, so that a long list of names cannot fill memory."""
    if mark == "none":
        return question
    groups = _passage_numbers(question, mark)
    most = _MAX_PASSES * (len(sentence_edges(question.doc)) - 1)
    is_kept = np.isin(groups, np.random.permutation(np.unique(groups))[:most])
    return question._replace(pairs=question.pairs[is_kept], features=question.features[is_kept])


def _passage_numbers(question: Question, mark: str) -> Array:
    return question.pairs[:, 0] if mark == "head" else np.arange(len(question.pairs))


def _sentences_around(question: Question) -> Array:
    edges = sentence_edges(question.doc)
    firsts = np.searchsorted(edges, question.spans[:, 0], "right") - 1
    return edges[np.stack([firsts, np.searchsorted(edges, question.spans[:, 1])], 1)]


def _with_marks(
    words: Sequence[str], spans: Array, marks: dict[int, str]
) -> tuple[list[str], Array]:
    """Put a mark on each side of some spans, which then include their marks."""
    # At one place, spans close before others open, and the inner ones lie nearest their words.
    inserts = sorted(
        (spans[row, side], -side, -spans[row, 1 - side], row) for row in marks for side in (0, 1)
    )
    places = [insert[0] for insert in inserts]
    shifts = [np.searchsorted(places, spans[:, 0], "right"), np.searchsorted(places, spans[:, 1])]
    bounds, passage = spans + np.stack(shifts, 1), list(words)
    for n_before, (at, side, _, row) in enumerate(inserts):
        passage.insert(at + n_before, marks[row])
        bounds[row, -side] = at + n_before - side
    return passage, bounds
