"""The ``nlpext_whitespace`` pipe: a treebank has no whitespace tokens, and raw text does."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.attrs import DEP, HEAD, IS_SPACE
from spacy.tokens import Doc

from ..core.arrays import Array
from ..pipeline.base import Annotator
from ..pipeline.conllu import ROOT


class Whitespace(Annotator):
    """Annotates whitespace tokens by rule, in the layers that the Doc has.

    Each is a ``SPACE`` that depends on the word before it, so none is a head or a sentence.
    """

    def annotate(self, docs: Sequence[Doc]) -> None:
        for doc in docs:
            annotate_whitespace(doc)


def annotate_whitespace(doc: Doc) -> None:
    """Do the work of `Whitespace` on one Doc."""
    is_space = doc.to_array(IS_SPACE) != 0
    if is_space.any():
        _tag(doc, is_space)
        if doc.has_annotation("DEP") and not is_space.all():
            _attach(doc, is_space)


def _tag(doc: Doc, is_space: Array) -> None:
    for i in np.flatnonzero(is_space).tolist():
        token: Any = doc[i]
        if token.pos:
            token.pos_ = "SPACE"
        if token.tag:
            token.tag_ = "_SP"
        if token.lemma:
            token.lemma = token.orth
        if token.has_morph():
            token.set_morph("")


def _attach(doc: Doc, is_space: Array) -> None:
    arcs: Any = doc.to_array([HEAD, DEP])
    offsets, places = arcs.view(np.int64)[:, 0], np.arange(len(doc))
    heads, strings = places + offsets, doc.vocab.strings
    for word in np.flatnonzero(is_space[heads] & ~is_space).tolist():
        head = heads[word]
        while is_space[head] and heads[head] != head:
            head = heads[head]
        if is_space[head]:  # the root, whose place goes to its first word
            heads[head] = head = word
            arcs[word, 1] = strings.add(ROOT)
        heads[word] = head
    last_words = np.maximum.accumulate(np.where(is_space, is_space.argmin(), places))
    heads[is_space], arcs[is_space, 1] = last_words[is_space], strings.add("dep")
    offsets[:] = heads - places
    doc.from_array([HEAD, DEP], arcs)
