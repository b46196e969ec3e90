"""The word lattice of a text, and the overlapping terms of the search mode."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from ..core.arrays import Array, code_points, offsets_of
from .characters import SPACE
from .cutter import Cutter, read_text
from .lattice import END, ENTRY, START, UNKNOWN, find_edges

#: A word, its start and its end. A named tuple would take longer to make than the word to find.
Word: TypeAlias = tuple[str, int, int]


class Candidate(NamedTuple):
    """An edge of the word lattice."""

    text: str
    start: int
    end: int
    #: Whether `Segmenter.cut` gives this word.
    chosen: bool
    #: Whether it is in the dictionary or was added by the user.
    known: bool


def find_candidates(cutter: Cutter, text: str) -> list[Candidate]:
    """Return the known words and the chosen words of a text, in order."""
    known = set(map(tuple, _known_spans(cutter, code_points(text)).tolist()))
    chosen = set(pairwise(cutter.boundaries([text])[0].tolist()))
    return [
        Candidate(text[start:end], start, end, (start, end) in chosen, (start, end) in known)
        for start, end in sorted(known | chosen)
    ]


def find_search_terms(cutter: Cutter, texts: Sequence[str]) -> list[list[Word]]:
    """Return each text's words, each followed by the known words of two or more characters
    that lie inside it."""
    joined = "\n".join(texts)
    points, firsts = code_points(joined), offsets_of(texts) + np.arange(len(texts) + 1)
    all_bounds = cutter.boundaries(texts)
    bounds = np.concatenate(all_bounds) + np.repeat(firsts[:-1], list(map(len, all_bounds)))
    words = np.stack([bounds[:-1], bounds[1:]], axis=1)
    known = _known_spans(cutter, points)
    around = words[np.searchsorted(bounds, known[:, 0], "right") - 1]
    lengths = known[:, 1] - known[:, 0]
    inside = (lengths > 1) & (known[:, 1] <= around[:, 1]) & (known != around).any(axis=1)
    words = words[cutter.characters.kinds[points[words[:, 0]]] != SPACE]
    spans = np.concatenate([words, known[inside]])
    spans = spans[np.lexsort((-spans[:, 1], spans[:, 0]))]

    strings = [joined[start:end] for start, end in zip(*spans.T.tolist(), strict=True)]
    limits = np.searchsorted(spans[:, 0], firsts)
    starts, ends = (spans.T - np.repeat(firsts[:-1], np.diff(limits))).tolist()
    terms = list(zip(strings, starts, ends, strict=True))
    return [terms[first:last] for first, last in pairwise(limits.tolist())]


def _known_spans(cutter: Cutter, points: Array) -> Array:
    """Return the start and end of each listed or added word that cuts no protected span."""
    folded, _, gaps = read_text(points, cutter.characters, cutter.protect)
    edges = np.concatenate(
        [find_edges(t.codes, t.nodes, folded, gaps) for t in (cutter.dictionary, cutter.user_trie)]
    ).astype(np.int64)
    edges = edges[edges[:, ENTRY] != UNKNOWN]  # which is also the value of a removed word
    keys = np.sort(edges[:, START] * (len(points) + 1) + edges[:, END])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.stack(np.divmod(keys, len(points) + 1), axis=1)
