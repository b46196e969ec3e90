"""The ``nlpext_sentences`` pipe."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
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

_COLUMNS = [ORTH, SPACY, SENT_START]
_MARKS = [SENT_START]
#: With fewer, a batch's NumPy calls cost more than they save.
_MIN_BATCH_TOKENS = 100


class SentenceSplitter(Annotator):
    """Sets ``token.is_sent_start`` wherever it is unset, or with `overwrite`, everywhere."""

    uses_blas = False

    def __init__(
        self, nlp: Language, name: str, overwrite: bool, abbreviations: Iterable[str] = ()
    ) -> None:
        super().__init__(nlp, name)
        self.overwrite = overwrite
        self.abbreviations = Abbreviations([*abbreviations_of(nlp.lang or ""), *abbreviations])
        self._texts = TokenTexts(nlp.vocab)

    def annotate(self, docs: Sequence[Doc]) -> None:
        if sum(map(len, docs)) < _MIN_BATCH_TOKENS or not self._split_batch(docs):
            for doc in docs:
                self._split(doc)

    def _split_batch(self, docs: Sequence[Doc]) -> bool:
        """Split Docs together, unless one has sentences already. Say whether it was done."""
        bounds = [0, *accumulate(map(len, docs))]
        table = np.concatenate([doc.to_array(_COLUMNS) for doc in docs])  # type: ignore[arg-type]
        orths, spaces, earlier = table.T
        # spaCy marks the first token of every Doc, and a parser marks them all.
        if np.count_nonzero(earlier) > len(set(bounds)) - 1:
            return False
        pieces, abbreviations = self._texts.of(docs, orths, spaces), self.abbreviations
        marks = np.full((len(table), 1), -1, np.int64).view(np.uint64)
        marks[bounds[: bisect_left(bounds, len(table))]] = 1
        for doc, (first, end) in zip(docs, pairwise(bounds), strict=True):
            starts = sentence_starts(text := "".join(pieces[first:end]), abbreviations)
            offsets = doc.to_array(IDX).tolist() if len(starts) > 1 else []
            for start in starts[1:]:
                token = bisect_right(offsets, start) - 1
                if offsets[token] != start:  # inside a token
                    _mark_afresh(doc, text, starts)
                    break
                marks[first + token, 0] = 1
            else:
                doc.from_array(_MARKS, marks[first:end])  # type: ignore[arg-type]
        return True

    def _split(self, doc: Doc) -> None:
        if doc.has_annotation("DEP"):  # its trees are its sentences
            if self.overwrite:
                raise NlpextError(f"put {self.name!r} before the parser, to overwrite sentences")
            return
        text = doc.text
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
