"""The trees stored on Docs as a table of nodes, without building a `Tree`."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from spacy.attrs import ORTH
from spacy.tokens import Doc, Span

from ...core.arrays import Array, ranges
from ..extensions import END, PARENT, PAST, RESULTS, START
from .nodes import NO_PARENT, Nodes


class DocNodes:
    """The `nodes` of the sentences that some Docs or Spans touch.

    A stored constituent becomes a row for each label of its chain. A token's has up to two more,
    its tag and its word.
    """

    def __init__(self, owners: Sequence[Doc | Span]) -> None:
        self._owners = owners
        blocks, words = [], []
        chains: list[tuple[str, ...]] = []
        tags: list[str] = []
        for owner in owners:
            data, (start, end) = RESULTS.latest(owner), _bounds(owner)
            stored, first, past = data["nodes"], 0, len(data["nodes"])
            if end - start < len(owner.doc):
                first, past = _touched_rows(data["sentences"], stored, start, end)
                start, end = (
                    (int(stored[first, START]), int(stored[past - 1, END])) if past else (0, 0)
                )
            blocks.append((stored[first:past], first - len(chains), start - len(tags)))
            chains += data["labels"][first:past]
            tags += data["tags"][start:end]
            read: Any = owner.doc if end - start == len(owner.doc) else owner.doc[start:end]
            words.append(read.to_array([ORTH]).ravel())
        sizes = [len(block) for block, _, _ in blocks]
        stored = np.concatenate([block for block, _, _ in blocks]).astype(np.int64)
        row_shift, token_shift = np.repeat([shifts for _, *shifts in blocks], sizes, 0).T
        self._stored, self._owner = stored, np.repeat(np.arange(len(owners)), sizes)

        names = dict.fromkeys(chain([""], chain.from_iterable(set(chains)), set(tags)))
        ids = {name: i for i, name in enumerate(names)}
        past = stored[:, PAST] - row_shift
        is_token = past == np.arange(len(stored)) + 1
        tokens = (stored[:, START] - token_shift)[is_token]
        tag_ids = np.fromiter(map(ids.__getitem__, tags), np.int64, len(tags))[tokens]
        hashes, word_places = np.unique(np.concatenate(words), return_inverse=True)
        texts = _texts(hashes, owners)
        word_ids = np.array([ids.setdefault(text, len(ids)) for text in texts], np.int64)

        lengths = np.fromiter(map(len, chains), np.int64, len(chains))
        counts = lengths + is_token
        counts[is_token] += tag_ids > 0
        ends = np.cumsum(counts)
        firsts = ends - counts
        self._source = np.repeat(np.arange(len(stored)), counts)
        self._is_word = np.zeros(len(self._source), bool)
        self._is_word[ends[is_token] - 1] = True
        labels = np.empty(len(self._source), np.int64)
        labels[ranges(firsts, lengths)] = list(map(ids.__getitem__, chain.from_iterable(chains)))
        labels[ends[is_token][tag_ids > 0] - 2] = tag_ids[tag_ids > 0]
        labels[self._is_word] = word_ids[word_places[tokens]]
        parent = np.arange(len(labels)) - 1
        has_parent = stored[:, PARENT] >= 0
        parent[firsts] = NO_PARENT
        parent[firsts[has_parent]] = ends[(stored[:, PARENT] - row_shift)[has_parent]] - 1
        self.nodes = Nodes(list(ids), labels, ends[past - 1][self._source], parent)

    def owners(self, rows: Array) -> Array:
        """Return which owner each row lies within, or -1 if it reaches outside its own."""
        sources = self._source[rows]
        owners = self._owner[sources]
        start, end = np.array(list(map(_bounds, self._owners)), np.int64)[owners].T
        is_within = (start <= self._stored[sources, START]) & (self._stored[sources, END] <= end)
        return np.where(is_within, owners, -1)

    def items(self, rows: Array) -> list[Span]:
        """Return each row as a Span, labelled unless it is a word."""
        sources, names = self._source[rows], self.nodes.names
        docs = [owner.doc for owner in self._owners]
        labels = np.where(self._is_word[rows], 0, self.nodes.labels[rows])
        columns = self._owner[sources], *self._stored[sources, : END + 1].T, labels
        return [
            Span(docs[owner], start, end, names[label])
            for owner, start, end, label in zip(*(c.tolist() for c in columns), strict=True)
        ]


def _bounds(owner: Doc | Span) -> tuple[int, int]:
    return (owner.start, owner.end) if isinstance(owner, Span) else (0, len(owner))


def _touched_rows(sentences: Array, stored: Array, start: int, end: int) -> tuple[int, int]:
    """Return the range of stored rows that holds the sentences which some tokens lie in."""
    first, past = (
        sentences[:, END].searchsorted(start, "right"),
        sentences[:, START].searchsorted(end),
    )
    roots = [root for root in sentences[first:past, 2].tolist() if root >= 0]
    return (roots[0], int(stored[roots[-1], PAST])) if roots else (0, 0)


def _texts(hashes: Array, owners: Sequence[Doc | Span]) -> list[str]:
    """Return the words that have these hashes. The Docs may come from several pipelines."""
    first, *others = {id(owner.vocab): owner.vocab.strings for owner in owners}.values()
    if not others:
        return list(map(first.__getitem__, hashes.tolist()))
    return [next(s[key] for s in (first, *others) if key in s) for key in hashes.tolist()]
