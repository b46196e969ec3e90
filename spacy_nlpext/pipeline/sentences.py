"""The sentences of a Doc, for components that work a sentence at a time.

Most Docs are short, and a NumPy call costs as much as ten tokens do, so this works on lists.
"""

from bisect import bisect_left

import numpy as np
from spacy.attrs import IDX, SENT_START
from spacy.tokens import Doc

from ..core.arrays import Array
from ..text.sentences import sentence_starts

_NO_START = np.array([-1]).view(np.uint64)


def sentence_bounds(doc: Doc, text: str | None = None) -> Array:
    """Return the token at which each sentence starts, then the Doc's length (int64).

    If the Doc has no sentences, they are found and set, so that ``doc.sents`` agrees. A caller
    that has ``doc.text``, which is slow to build, gives it as `text`.
    """
    return np.array([*first_tokens(doc, text), len(doc)], np.int64)


def first_tokens(doc: Doc, text: str | None = None) -> list[int]:
    """Return `sentence_bounds` without its last item, as a list."""
    if not doc.has_annotation("SENT_START"):
        return set_sentences(doc, text)
    starts = doc.to_array(SENT_START) == 1
    starts[:1] = True
    return starts.nonzero()[0].tolist()


def set_sentences(doc: Doc, text: str | None = None) -> list[int]:
    """Split a Doc's text into sentences. Mark the token at which each starts, and return those."""
    firsts = [0] if len(doc) else []
    if later_starts := sentence_starts(text or doc.text)[1:]:
        offsets = doc.to_array(IDX).tolist()
        for start in later_starts:
            first = bisect_left(offsets, start)
            while first < len(offsets) and doc[first].is_space:
                first += 1
            if firsts[-1] < first < len(offsets):
                firsts.append(first)
    marks = _NO_START.repeat(len(doc))
    for first in firsts:
        marks[first] = 1
    doc.from_array([SENT_START], marks)  # type: ignore[arg-type]
    return firsts
