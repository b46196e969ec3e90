"""Trees on a Doc, read through benepar's extensions.

A constituent is a span with a chain of labels; every word is one. A Doc stores them in pre-order:
`nodes` (int32) has a row of start, end, parent and first row past its descendants, `labels` has
each chain and `tags` each token's tag. `sentences` (int32) has a row of start, end and root for
each sentence, with UNPARSED for no root, and `log_probs` their trees' scores. Whitespace tokens
are in no tree, and are ignored at the edges of a span.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from spacy.tokens import Doc, Span, Token

from ..core.errors import ResultError
from ..pipeline.results import ResultKind
from .heads import head_position
from .tree import ROOT_LABELS, Step, Tree, build_tree

START, END, PARENT, PAST = range(4)
UNPARSED = -1
Data: TypeAlias = dict[str, Any]


class NonConstituentError(ResultError):
    """An extension was read on a span that is not a constituent."""


def pack(
    bounds: Sequence[int], positions: Sequence[Sequence[int]], trees: Sequence[Tree | None]
) -> Data:
    """Return what a Doc stores, from its sentences' bounds, words' positions and trees."""
    nodes: list[list[int]] = []
    labels: list[tuple[str, ...]] = []
    tags = [""] * bounds[-1]
    sentences = []
    for (start, end), places, tree in zip(pairwise(bounds), positions, trees, strict=True):
        if tree is None or not places:
            sentences.append((start, end, UNPARSED))
            continue
        sentences.append((start, end, len(nodes)))
        above: list[int] = []
        for (first, last), chain in _chains(tree, len(places)):
            row, place = len(nodes), places[first]
            nodes.append([place, places[last] + 1, above[-1] if above else -1, row + 1])
            if first < last:
                above.append(row)
            else:
                tags[place] = chain.pop() if chain else ""
                while above and nodes[above[-1]][END] == place + 1:
                    nodes[above.pop()][PAST] = row + 1
            labels.append(tuple(chain))
    return {
        "nodes": np.array(nodes, np.int32).reshape(-1, 4),
        "labels": labels,
        "tags": tags,
        "sentences": np.array(sentences, np.int32).reshape(-1, 3),
        "log_probs": [tree and tree.log_prob for tree in trees],
    }


def sentence_trees(doc: Doc) -> Iterator[tuple[Tree, list[int]]]:
    """Yield the tree of each parsed sentence, and the positions of its words in the Doc."""
    data = RESULTS.latest(doc)
    for start, end, _ in data["sentences"].tolist():
        sentence = doc[start:end]
        if (tree := _tree(data, sentence)) is not None:
            yield tree, [token.i for token in sentence if not token.is_space]


def _chains(tree: Tree, n_words: int) -> list[tuple[tuple[int, int], list[str]]]:
    """Return the first and last word of each constituent, and its labels, in pre-order."""
    chains: dict[tuple[int, int], list[str]] = {(i, i): [] for i in range(n_words)}
    for node, start, end in tree.spans():
        if start < end:
            chains.setdefault((start, end - 1), []).append(node.label)
    top = chains[0, n_words - 1]
    if len(top) > 1 and top[0] in ROOT_LABELS:
        del top[0]
    return sorted(chains.items(), key=lambda item: (item[0][0], -item[0][1]))


def _find(data: Data, owner: Span | Token) -> int:
    """Return a constituent's row, or UNPARSED for whitespace and within an unparsed sentence."""
    doc = owner.doc
    start, end = (owner.i, owner.i + 1) if isinstance(owner, Token) else (owner.start, owner.end)
    while start < end and doc[start].is_space:
        start += 1
    while start < end and doc[end - 1].is_space:
        end -= 1
    if start == end:
        return UNPARSED
    _, sentence_end, root = data["sentences"][_sentence_at(data, start)]
    if root == UNPARSED and end <= sentence_end:
        return UNPARSED
    nodes = data["nodes"]
    row = bisect_left(nodes, (start, -end), key=lambda node: (node[START], -node[END]))
    if row == len(nodes) or nodes[row, START] != start or nodes[row, END] != end:
        raise NonConstituentError(f"the span is not a constituent: {owner.text[:80]!r}")
    return row


def _sentence_at(data: Data, token: int) -> int:
    return bisect_right(data["sentences"][:, START], token) - 1


def _span(data: Data, doc: Doc, row: int) -> Span:
    start, end, parent, _ = data["nodes"][row].tolist()
    if parent < 0:  # the sentence, with the whitespace at its edges
        start, end, _ = data["sentences"][_sentence_at(data, start)].tolist()
    return Span(doc, start, end)


def _child_rows(data: Data, row: int) -> Iterator[int]:
    child = row + 1
    while row != UNPARSED and child < data["nodes"][row, PAST]:
        yield child
        child = int(data["nodes"][child, PAST])


def _tree(data: Data, owner: Span | Token) -> Tree | None:
    first = _find(data, owner)
    if first == UNPARSED:
        return None
    nodes = data["nodes"][first : data["nodes"][first, PAST]]
    n_children = np.bincount(nodes[1:, PARENT] - first, minlength=len(nodes)).tolist()
    steps: list[Step] = []
    for row, (start, width) in enumerate(zip(nodes[:, START].tolist(), n_children, strict=True)):
        chain = data["labels"][first + row]
        if width:
            steps += [*((label, 1) for label in chain[:-1]), (chain[-1], width)]
        else:
            # A word that a written rule holds directly has no tag.
            tag = data["tags"][start] or (None if row else "")
            steps += [*((label, 1) for label in chain), (tag, 1), owner.doc[start].text]
    is_sentence = nodes[0, PARENT] < 0
    log_prob = data["log_probs"][_sentence_at(data, nodes[0, START])] if is_sentence else None
    return build_tree(steps, log_prob)


def _parse_string(data: Data, owner: Span | Token) -> str | None:
    tree = _tree(data, owner)
    if tree is None:
        return None if owner.text.strip() else ""
    return tree.to_string(all_brackets=True)


def _labels(data: Data, owner: Span | Token) -> tuple[str, ...]:
    row = _find(data, owner)
    return () if row == UNPARSED else tuple(data["labels"][row])


def _parent(data: Data, owner: Span | Token) -> Span | None:
    row = _find(data, owner)
    parent = -1 if row == UNPARSED else data["nodes"][row, PARENT]
    return None if parent < 0 else _span(data, owner.doc, parent)


def _children(data: Data, span: Span) -> Iterator[Span]:
    return (_span(data, span.doc, row) for row in _child_rows(data, _find(data, span)))


def _constituents(data: Data, span: Span) -> Iterator[Span]:
    first = _find(data, span)
    rows = () if first == UNPARSED else range(first, data["nodes"][first, PAST])
    return (_span(data, span.doc, row) for row in rows)


def _head_token(data: Data, span: Span) -> Token | None:
    row, nodes = _find(data, span), data["nodes"]
    while children := list(_child_rows(data, row)):
        tops = [
            (*data["labels"][child], data["tags"][nodes[child, START]])[0] for child in children
        ]
        row = children[head_position(data["labels"][row][-1], tops)]
    return None if row == UNPARSED else span.doc[int(nodes[row, START])]


def _is_parsed(data: Data, span: Span) -> bool:
    sentences = data["sentences"][
        _sentence_at(data, span.start) : _sentence_at(data, span.end - 1) + 1
    ]
    return bool(len(sentences) and (sentences[:, 2] != UNPARSED).all())


_SHARED = {"labels": _labels, "parse_string": _parse_string, "parent": _parent}
RESULTS = ResultKind(
    "pcfg",
    span={
        **_SHARED,
        "children": _children,
        "constituents": _constituents,
        "tree": _tree,
        "head_token": _head_token,
        "is_parsed": _is_parsed,
    },
    token=_SHARED,
)
