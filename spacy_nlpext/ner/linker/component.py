"""The ``nlpext_names`` pipe, which gives ``entity_linker`` its names and sentences."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.training import Example

from ...pipeline.base import EnginePipe
from ...pipeline.sentences import sentence_bounds
from .knowledge import name_from_id, names_of
from .names import TITLES, NameList, key_of
from .readers import NIL, Entity, read_sources

LABEL = "ENTITY"
#: Words that have a capital beside a name without being part of it.
_NOT_NAMES = TITLES | frozenset(
    "monday tuesday wednesday thursday friday saturday sunday today tonight tomorrow yesterday "  # noqa: SIM905
    "ask dear email meet tell thank thanks visit".split()
)
_VERBS_AND_ADVERBS = ("ing", "ed", "ally", "ely", "tly", "sly", "ily")
_MAX_EXTRA_WORDS = 4


class NameFinder(EnginePipe[NameList]):
    """Adds a knowledge base's names to ``doc.ents``, where no entity is marked yet."""

    engine_class = NameList
    task = "linker"

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        data: Path | None = None,
        kb: Path | None = None,
        encoding: str = "utf-8",
    ) -> None:
        """List the names in the files that the knowledge base is built from."""
        if data is None:
            return
        entities, samples = read_sources(data, kb, encoding)
        linked = [
            (span.label, sample.text[span.start : span.end])
            for sample in samples
            for span in sample.spans
            if span.label != NIL
        ]
        entities += [Entity(id_, name_from_id(id_) or name, [name]) for id_, name in linked]
        self.engine = NameList.of(name for entity in entities for name, _ in names_of(entity))

    def annotate(self, docs: Sequence[Doc]) -> None:
        for doc in docs:
            sentence_bounds(doc)
            if found := list(self._find(doc)):
                doc.set_ents(found, default="unmodified")

    def to_json(self, doc: Doc) -> dict[str, Any]:
        links = [(e.start_char, e.end_char, e.text, e.kb_id_) for e in doc.ents if e.kb_id]
        keys = ("start", "end", "text", "id")
        return {"links": [dict(zip(keys, link, strict=True)) for link in links if link[3] != NIL]}

    def _find(self, doc: Doc) -> Iterator[Span]:
        done = 0
        for start, end in self.engine.find([token.text for token in doc]):
            span = doc[start:end]
            if start < done or any(token.ent_type for token in span) or _is_plain_word(span):
                continue
            # "Denzel Washington" is another name than "Washington".
            for _ in range(_MAX_EXTRA_WORDS if _is_capitalised(span[0]) else 0):
                if start > done and not doc[start].is_sent_start and _may_join(doc[start - 1]):
                    start -= 1
                if end < len(doc) and not doc[end].is_sent_start and _may_join(doc[end]):
                    end += 1
            done = end
            yield Span(doc, start, end, LABEL)


def _is_plain_word(span: Span) -> bool:
    """Say whether a match is a word such as "Who" or "May" that only opens a sentence."""
    token = span[0]
    is_acronym = token.is_upper and len(token) > 1
    return len(span) == 1 and token.is_stop and bool(token.is_sent_start) and not is_acronym


def _is_capitalised(token: Token) -> bool:
    return token.text[0].isupper()


def _may_join(token: Token) -> bool:
    if not token.is_title or token.is_stop or token.ent_type or key_of(token.text) in _NOT_NAMES:
        return False
    return not (token.is_sent_start and len(token) > 5 and token.text.endswith(_VERBS_AND_ADVERBS))
