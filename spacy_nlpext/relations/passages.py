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
from .layer import Instance

_HEAD_MARK, _CHILD_MARK = "@", "#"
_MAX_PASSES = 16


class Placed(NamedTuple):
    """Some of an instance's pairs, with their spans located in a run of tokens."""

    #: Each span's first and end token, then its sentence's: int64 ``[n, 4]``.
    bounds: Array
    #: Each span's row in the instance.
    spans: Array
    #: The head's row of `bounds` and the child's.
    pairs: Array
    #: Each pair's row in the instance.
    rows: Array


def sentences_of(doc: Doc) -> list[Doc]:
    """Return a Doc's sentences as Docs."""
    edges = sentence_edges(doc).tolist()
    if len(edges) == 2:
        return [doc]
    words = [token.text for token in doc]
    return [Doc(doc.vocab, words[start:end]) for start, end in pairwise(edges)]


def place(instance: Instance) -> Placed:
    """Locate all of an instance's pairs in its Doc."""
    bounds = np.concatenate([instance.spans, _sentences_around(instance)], 1)
    return Placed(bounds, np.arange(len(bounds)), instance.pairs, np.arange(len(instance.pairs)))


def marked(instance: Instance, mark: str) -> Iterator[tuple[Doc, Placed]]:
    """Yield a passage for each pair, or for each head with all its pairs."""
    words = [token.text for token in instance.doc]
    sentences = _sentences_around(instance)
    groups = _passage_numbers(instance, mark)
    order = np.argsort(groups, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        spans, pairs = np.unique(instance.pairs[rows], return_inverse=True)
        pairs = pairs.reshape(-1, 2)
        start, end = sentences[spans].min(), sentences[spans].max()
        head, child = pairs[0].tolist()
        marks = {child: _CHILD_MARK, head: _HEAD_MARK} if mark == "pair" else {head: _HEAD_MARK}
        passage, bounds = _with_marks(words[start:end], instance.spans[spans] - start, marks)
        bounds = np.concatenate([bounds, np.tile([0, len(passage)], (len(bounds), 1))], 1)
        yield Doc(instance.doc.vocab, passage), Placed(bounds, spans, pairs, rows)


def thinned(instance: Instance, mark: str) -> Instance:
    """Keep a random few passages a sentence, so that a long list of names cannot fill memory."""
    if mark == "none":
        return instance
    groups = _passage_numbers(instance, mark)
    most = _MAX_PASSES * (len(sentence_edges(instance.doc)) - 1)
    is_kept = np.isin(groups, np.random.permutation(np.unique(groups))[:most])
    return instance._replace(pairs=instance.pairs[is_kept], features=instance.features[is_kept])


def _passage_numbers(instance: Instance, mark: str) -> Array:
    return instance.pairs[:, 0] if mark == "head" else np.arange(len(instance.pairs))


def _sentences_around(instance: Instance) -> Array:
    edges = sentence_edges(instance.doc)
    firsts = np.searchsorted(edges, instance.spans[:, 0], "right") - 1
    return edges[np.stack([firsts, np.searchsorted(edges, instance.spans[:, 1])], 1)]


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
