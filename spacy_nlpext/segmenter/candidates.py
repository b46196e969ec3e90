"""The word lattice of a text, for display."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.arrays import code_points
from .cutter import Cutter, read_text
from .lattice import END, ENTRY, START, UNKNOWN, find_edges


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
    known = known_spans(cutter, text)
    chosen = set(pairwise(cutter.boundaries([text])[0].tolist()))
    return [
        Candidate(text[start:end], start, end, (start, end) in chosen, (start, end) in known)
        for start, end in sorted(known | chosen)
    ]


def known_spans(cutter: Cutter, text: str) -> set[tuple[int, int]]:
    """Return the start and end of each listed or added word that cuts no protected span."""
    folded, _, gaps = read_text(code_points(text), cutter.characters, cutter.protect)
    edges = np.concatenate([find_edges(t.codes, t.nodes, folded, gaps) for t in cutter.known_words])
    edges = edges[edges[:, ENTRY] != UNKNOWN]  # which is also the value of a removed word
    return set(zip(edges[:, START].tolist(), edges[:, END].tolist(), strict=True))
