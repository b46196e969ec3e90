"""Resolving a long Doc in overlapping parts, so that memory does not grow with its length."""

from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np
from spacy.tokens import Doc

from ..core.arrays import Array
from ..relations.candidates import bounds_of, sentence_edges
from ..relations.results import Arcs, two_columns
from .antecedents import traits_of
from .clusters import LABEL

Bounds = tuple[int, int]
#: The tokens that one part resolves, and those before them in which it also seeks antecedents.
PART, OVERLAP = 6000, 1500


def resolve_in_parts(doc: Doc, key: str, resolve: Callable[[Doc], Arcs]) -> Arcs:
    """Return a Doc's links, and write ``doc.spans[key]`` if it is absent.

    A name with no antecedent in its part is linked to its last use before that part.
    """
    words, edges = [token.text for token in doc], sentence_edges(doc)
    given = bounds_of(list(doc.spans[key])) if key in doc.spans else None
    mentions: set[Bounds] = set()
    links: dict[Bounds, tuple[Bounds, float]] = {}
    last_uses: dict[Hashable, Bounds] = {}
    for first, start, end in _ranges(edges):
        own = None if given is None else given[(first <= given[:, 0]) & (given[:, 0] < end)]
        last = end if own is None else int(own[:, 1].max(initial=end))
        starts = np.isin(np.arange(first, last), edges).tolist()
        part = Doc(doc.vocab, words[first:last], sent_starts=starts)
        part.tensor = doc.tensor[first:last]  # type: ignore[index]
        if own is not None:
            part.spans[key] = [part[a:b] for a, b in (own - first).tolist()]
        arcs = resolve(part)
        found = _tuples(arcs.spans + first)
        for (head, child), score in zip(arcs.pairs.tolist(), arcs.scores.tolist(), strict=True):
            if found[child][0] >= start:
                links[found[child]] = found[head], score
                mentions.add(found[head])
        inside = sorted(set(_tuples(bounds_of(list(part.spans.get(key, ()))) + first)))
        for mention in (bounds for bounds in inside if start <= bounds[0] < bounds[1]):
            mentions.add(mention)
            if (traits := traits_of(words[slice(*mention)])).names:
                if (earlier := last_uses.get(traits.text)) and earlier[0] < first:
                    links.setdefault(mention, (earlier, 1.0))
                last_uses[traits.text] = mention
    rows = {mention: row for row, mention in enumerate(sorted(mentions))}
    if given is None:
        doc.spans[key] = [doc[start:end] for start, end in rows]
    pairs = two_columns([(rows[head], rows[child]) for child, (head, _) in links.items()])
    scores = np.array([score for _, score in links.values()])
    return Arcs(two_columns(list(rows)), [""] * len(rows), pairs, [LABEL] * len(pairs), scores)


def _ranges(edges: Array) -> Iterator[tuple[int, int, int]]:
    """Yield where each part's context starts, and where the part starts and ends."""
    start = 0
    while start < edges[-1]:
        first, end = edges[edges.searchsorted([start - OVERLAP, min(start + PART, edges[-1])])]
        yield int(first), start, int(end)
        start = int(end)


def _tuples(bounds: Array) -> Sequence[Bounds]:
    return [(start, end) for start, end in bounds.tolist()]
