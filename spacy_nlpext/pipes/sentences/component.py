"""The ``nlpext_sentences`` pipe."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import IDX, ORTH, SENT_START, SPACY
from spacy.language import Language
from spacy.pipeline.senter import senter_score
from spacy.tokens import Doc
from spacy.training import Example

from ...core.errors import NlpextError
from ...pipeline.base import Annotator
from ...pipeline.sentences import abbreviations_of, mark_sentences, tokens_at
from ...pipeline.texts import TokenTexts
from ...text.sentences import Abbreviations, sentence_starts


class SentenceSplitter(Annotator):
    """Sets ``token.is_sent_start`` wherever it is unset, or with `overwrite`, everywhere."""

    uses_blas = False

    def __init__(
        self, nlp: Language, name: str, overwrite: bool, abbreviations: Iterable[str] = ()
    ) -> None:
        super().__init__(nlp, name)
        self.overwrite = overwrite
        self.abbreviations = Abbreviations([*abbreviations_of(nlp.lang or ""), *abbreviations])
        self._texts = TokenTexts(nlp.vocab, [SENT_START, ORTH, SPACY])

    def annotate(self, docs: Sequence[Doc]) -> None:
        table, bounds, pieces = self._texts.read(docs)
        # spaCy marks the first token of every Doc, and a parser marks them all.
        are_unmarked = np.count_nonzero(table[:, 0]) < len(set(bounds))
        for i, doc in enumerate(docs):
            text = "".join(pieces[bounds[i] : bounds[i + 1]])
            if not are_unmarked:
                self._split(doc, text)
            elif len(starts := sentence_starts(text, self.abbreviations)) == 1 and text:
                mark_sentences(doc, starts)
            else:
                _mark_afresh(doc, text, starts)

    def _split(self, doc: Doc, text: str) -> None:
        if doc.has_annotation("DEP"):  # its trees are its sentences
            if self.overwrite:
                raise NlpextError(f"put {self.name!r} before the parser, to overwrite sentences")
            return
        starts = sentence_starts(text, self.abbreviations)
        if self.overwrite or not doc.has_annotation("SENT_START"):
            _mark_afresh(doc, text, starts)
        else:
            earlier = doc.to_array(SENT_START)
            mark_sentences(doc, tokens_at(doc, text, starts))
            marks: Any = doc.to_array(SENT_START)
            marks[earlier != 0] = earlier[earlier != 0]
            doc.from_array([SENT_START], marks)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return spaCy's own sentence scores."""
        return senter_score(examples, **kwargs)

    def to_json(self, doc: Doc) -> dict[str, Any]:
        return {"sentences": [[sent.start_char, sent.end_char] for sent in doc.sents]}


def _mark_afresh(doc: Doc, text: str, starts: list[int]) -> None:
    if len(starts) > 1:
        _split_glued_tokens(doc, text, starts)
    mark_sentences(doc, tokens_at(doc, text, starts))


def _split_glued_tokens(doc: Doc, text: str, starts: list[int]) -> None:
    """Part the token "Hello!How" at its mark, unless something is already known of the tokens."""
    glued = [start for start in starts[1:] if text[start - 1] in "!?" and text[start].isalpha()]
    if not glued or doc.user_data or doc.spans or doc.tensor.size:
        return
    if any(map(doc.has_annotation, ("TAG", "POS", "LEMMA", "ENT_IOB"))):
        return
    offsets = doc.to_array(IDX).tolist()
    cuts: dict[int, set[int]] = defaultdict(set)
    for start in glued:
        token = bisect_right(offsets, start) - 1
        if offsets[token] < start:
            word_end = len(text[offsets[token] : start].rstrip("!?"))
            cuts[token] |= {word_end, start - offsets[token]}
    with doc.retokenize() as retokenizer:
        for index, places in cuts.items():
            whole = doc[index]
            edges = pairwise(sorted({0, *places, len(whole)}))
            parts = [whole.text[start:end] for start, end in edges]
            retokenizer.split(whole, parts, [(whole, i) for i in range(len(parts))])
