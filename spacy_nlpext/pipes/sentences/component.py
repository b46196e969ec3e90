"""The ``nlpext_sentences`` pipe."""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.pipeline.senter import senter_score
from spacy.tokens import Doc
from spacy.training import Example

from ...core.errors import NlpextError
from ...pipeline.base import Annotator
from ...pipeline.sentences import set_sentences


class SentenceSplitter(Annotator):
    """Sets ``token.is_sent_start`` wherever it is unset, or with `overwrite`, everywhere."""

    def __init__(self, nlp: Language, name: str, overwrite: bool) -> None:
        super().__init__(nlp, name)
        self.overwrite = overwrite

    def annotate(self, docs: Sequence[Doc]) -> None:
        for doc in docs:
            if doc.has_annotation("DEP"):  # its trees are its sentences
                if self.overwrite:
                    raise NlpextError(
                        f"put {self.name!r} before the parser, to overwrite sentences"
                    )
            elif self.overwrite or not doc.has_annotation("SENT_START"):
                set_sentences(doc)
            else:
                earlier = doc.to_array(SENT_START)
                set_sentences(doc)
                marks: Any = doc.to_array(SENT_START)
                marks[earlier != 0] = earlier[earlier != 0]
                doc.from_array([SENT_START], marks)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return spaCy's own sentence scores."""
        return senter_score(examples, **kwargs)

    def to_json(self, doc: Doc) -> dict[str, Any]:
        return {"sentences": [[sent.start_char, sent.end_char] for sent in doc.sents]}
