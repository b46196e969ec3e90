"""`Knowledge` as the knowledge base of spaCy's ``entity_linker``, and the corpus for it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from spacy.attrs import SENT_START
from spacy.kb import Candidate, KnowledgeBase
from spacy.language import Language
from spacy.pipeline.entity_linker import entity_linker_score
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import filter_spans
from spacy.vocab import Vocab

from ...core.errors import DataError
from ...layers.encoder import Encoder
from ...layers.pretrained import default_name
from ...pipeline.base import EngineHolder
from ...relations.corpus import reference_of
from ...relations.samples import Sample
from ...text.inflections import IRREGULAR_PASTS
from ...text.sentences import sentence_starts
from .component import LABEL
from .knowledge import Knowledge, Occurrence
from .readers import read_linked, read_sources

#: The most characters of context on each side of a name.
_MAX_CONTEXT_LENGTH = 200
_MOTION = "fl(?:y|ies|ying|ew|own|ights?)|mov(?:e[sd]?|ing)|(?:travel|return|arriv)\\w*|trip|went"
_LOCATIVE = re.compile(
    rf"\b(?:[Ii]n|[Nn]ear|across|throughout|outside|(?:{_MOTION}) (?:back )?(?:to|from))\s+$"
)
_PAST = "|".join(["[a-z]{2,}ed", *sorted(IRREGULAR_PASTS)])
_PAST_TENSE_VERB = re.compile(rf" (?:(?:never|then|later|also|\w+ly) )?(?:{_PAST})\b")


class ContextKnowledgeBase(EngineHolder[Knowledge], KnowledgeBase):
    """Gives each candidate, as its ``prior_prob``, its probability in the mention's context.

    The linker's own comparison of contexts copies the whole Doc for each mention, cannot choose
    "no link", and needs linked texts to learn from. So it is switched off, and done here.
    """

    engine_class = Knowledge
    task = "linker"

    def __init__(self, vocab: Vocab, entity_vector_length: int = 1) -> None:
        KnowledgeBase.__init__(self, vocab, entity_vector_length)

    def get_candidates(self, mention: Span) -> Iterable[Candidate]:
        return self.get_candidates_batch([mention])[0]

    def get_candidates_batch(self, mentions: Iterable[Span]) -> list[list[Candidate]]:
        """Return the candidates of one Doc's mentions, best first."""
        spans = list(mentions)
        if not spans:
            return []
        doc, add = spans[0].doc, self.vocab.strings.add
        starts = [doc[i].idx for i in np.flatnonzero(doc.to_array(SENT_START) == 1).tolist()]
        places = [(s.start_char, s.end_char, "" if s.label_ == LABEL else s.label_) for s in spans]
        return [
            [
                # The linker breaks ties at random, so no two are left equal.
                Candidate(self, add(self.engine.ids[entity]), 1, [], 0, probability - 1e-6 * place)
                for place, (entity, probability) in enumerate(ranked)
            ]
            for ranked in self.engine.rank(occurrences(doc.text, places, starts))
        ]


def occurrences(
    text: str, spans: Sequence[tuple[int, int, str]], sentences: Sequence[int]
) -> list[Occurrence]:
    """Return each span of characters with its sentence, given where sentences start."""
    bounds = np.array([0, *sorted(sentences), len(text)])
    found = []
    for start, end, label in spans:
        first = max(bounds[bounds.searchsorted(start, "right") - 1], start - _MAX_CONTEXT_LENGTH)
        last = min(bounds[bounds.searchsorted(end)], end + _MAX_CONTEXT_LENGTH)
        is_located = _LOCATIVE.search(text, max(start - 32, 0), start) is not None
        is_located = is_located and not text.startswith(("'s", "’s"), end)
        is_agent = not is_located and _PAST_TENSE_VERB.match(text, end) is not None
        context = text[first:last].strip()
        found.append(Occurrence(text[start:end], context, label, is_located, is_agent))
    return found


def build_kb(
    vocab: Vocab, data: Path | None, kb: Path | None, encoding: str, encoder: str | None
) -> ContextKnowledgeBase:
    """Build a knowledge base from a table of entities, from linked texts, or from both."""
    if data is None:
        raise DataError("the linker has no entities: set paths.train to their file")
    entities, samples = read_sources(data, kb, encoding)

    documents = [
        occurrences(s.text, s.spans, s.sentences or sentence_starts(s.text)) for s in samples
    ]
    base = ContextKnowledgeBase(vocab)
    network = Encoder.load(encoder or default_name(vocab.lang))
    base.engine = Knowledge.build(entities, documents, network)
    return base


def score_links(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Return spaCy's scores, if there is anything to score."""
    examples = list(examples)
    return entity_linker_score(examples, **kwargs) if examples else {}


def read_examples(nlp: Language, path: Path | None, encoding: str) -> Iterator[Example]:
    """Yield the examples of a file of linked texts, or none if there is no file."""
    for sample in read_linked(path, encoding) if path else ():
        yield from examples_of(nlp, sample)


def examples_of(nlp: Language, sample: Sample) -> Iterator[Example]:
    """Yield examples whose names are given, without their types.

    ``doc.ents`` cannot overlap, so names within names go to further copies of the text.
    """
    doc = reference_of(nlp, sample, "names")
    remaining = {(span.start, span.end): span for span in doc.spans.pop("names")}
    words, spaces = [token.text for token in doc], [bool(token.whitespace_) for token in doc]
    while layer := filter_spans(remaining.values()):
        pair = [Doc(nlp.vocab, words, spaces) for _ in range(2)]
        for copy, is_gold in zip(pair, (False, True), strict=True):
            copy.from_array([SENT_START], doc.to_array(SENT_START))  # type: ignore[arg-type]
            copy.set_ents(
                [Span(copy, s.start, s.end, LABEL, kb_id=s.label * is_gold) for s in layer]
            )
        for span in layer:
            del remaining[span.start, span.end]
        yield Example(*pair)
