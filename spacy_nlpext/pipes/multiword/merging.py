"""Merging tokens in time that grows with a Doc's length, and with its span groups kept right."""

import re
from collections.abc import Sequence

import numpy as np
from spacy.attrs import ENT_IOB, SENT_START
from spacy.tokens import Doc, Span

# What `Doc.retokenize` ends in. Its public `merge` first looks for each span in a list of all
# the earlier ones, which takes minutes on a book.
from spacy.tokens._retokenize import _merge  # type: ignore[attr-defined]

from .patterns import SEPARATORS

_INSIDE, _BEGINS = 1, 3
_NUMBER = re.compile(f"[-\u2212]?[0-9][0-9{SEPARATORS}.,]*")


def merge_ranges(doc: Doc, ranges: Sequence[tuple[int, int]]) -> None:
    """Merge ranges of tokens, which are in order and apart, as `Doc.retokenize` would.

    One that crosses a sentence's start or an entity's edge is left alone. A number's norm is its
    digits, without spaces.
    """
    marks = doc.to_array([SENT_START, ENT_IOB])
    if np.count_nonzero(marks[1:]) or marks[0, 1]:
        ranges = [(a, b) for a, b in ranges if _crosses_nothing(*marks[a:b].T.tolist())]
    spans = [Span(doc, first, after) for first, after in ranges]
    if not spans:
        return
    groups = {key: list(group) for key, group in doc.spans.items()} if doc.spans else {}
    renumber = _renumbering(len(doc), spans) if groups else []
    _merge(doc, [(span, {}) for span in spans])
    removed = 0
    for first, after in ranges:
        if _NUMBER.fullmatch((token := doc[first - removed]).text):
            token.norm_ = "".join(token.text.split())
        removed += after - first - 1
    for key, members in groups.items():
        for i, member in enumerate(members):
            doc.spans[key][i] = _moved(member, renumber)


def _crosses_nothing(sentence_starts: list[int], marks: list[int]) -> bool:
    """Say whether tokens lie in one sentence, and all in one entity or all in none."""
    if 1 in sentence_starts[1:]:
        return False
    if marks[0] in (_INSIDE, _BEGINS):
        return marks[1:].count(_INSIDE) == len(marks) - 1
    return _BEGINS not in marks


def _renumbering(length: int, spans: Sequence[Span]) -> list[int]:
    """Return the new place of each token, then the new length."""
    stays = np.ones(length + 1, np.int64)
    for span in spans:
        stays[span.start + 1 : span.end] = 0
    return (np.cumsum(stays) - 1).tolist()


def _moved(span: Span, places: list[int]) -> Span:
    """Return a span on the new tokens. One that ended inside a multiword takes it whole."""
    start = places[span.start]
    end = places[span.end - 1] + 1 if span.end > span.start else start
    return Span(span.doc, start, end, span.label, kb_id=span.kb_id, span_id=span.id)
