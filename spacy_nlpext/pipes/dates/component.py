"""The ``nlpext_dates`` pipe."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from ...pipeline.base import Annotator
from ...pipeline.reference import reference_of, register_reference
from ...pipeline.results import ResultKind
from ...text.dates.reader import DateReader, Mention
from .tense import IS_PAST

_IN_TIME = ("date", "time", "date_range", "time_range")


def _as_dicts(mentions: Sequence[Any], _: Doc | Span) -> list[dict[str, Any]]:
    found = [dict(zip(Mention._fields, mention, strict=True)) for mention in mentions]
    for mention in found:
        if isinstance(mention["value"], (list, tuple)):
            mention["value"] = list(mention["value"])
    return found


def _in_span(mentions: Sequence[Any], span: Span) -> list[dict[str, Any]]:
    first = bisect_left(mentions, span.start_char, key=itemgetter(1))
    last = bisect_right(mentions, span.end_char, key=itemgetter(2))
    return _as_dicts(mentions[first:last], span)


RESULTS = ResultKind("dates", doc={"dates": _as_dicts}, span={"dates": _in_span})


class DateAnnotator(Annotator):
    """Writes ``doc._.dates``, and a span for each mention, labelled with its kind."""

    results = RESULTS
    uses_blas = False

    def __init__(
        self, nlp: Language, name: str, reader: DateReader, spans_key: str | None, reads_tense: bool
    ) -> None:
        super().__init__(nlp, name, spans_key)
        self.reader = reader
        self._is_past = IS_PAST.get(nlp.lang or "") if reads_tense else None

    def annotate(self, docs: Sequence[Doc]) -> None:
        for doc in docs:
            mentions = self.reader.find(doc.text, *reference_of(doc))
            if self._is_past and mentions and doc.has_annotation("DEP"):
                mentions = self._in_their_tense(doc, mentions, self._is_past)
            RESULTS.store(doc, self.name, [tuple(mention) for mention in mentions])
            if self.spans_key is not None:
                spans = (
                    doc.char_span(found.start, found.end, found.kind, alignment_mode="expand")
                    for found in mentions
                )
                doc.spans[self.spans_key] = [span for span in spans if span is not None]

    def _in_their_tense(
        self, doc: Doc, mentions: list[Mention], is_past: Callable[[Token], bool]
    ) -> list[Mention]:
        """Return the mentions, with those of past clauses read as the latest such day."""
        past = set()
        for found in mentions:
            span = doc.char_span(found.start, found.end, alignment_mode="expand")
            if found.kind in _IN_TIME and span and is_past(span.root):
                past.add((found.start, found.end))
        if not past:
            return mentions
        again = replace(self.reader, prefer="past").find(doc.text, *reference_of(doc))
        latest = {place: found for found in again if (place := (found.start, found.end)) in past}
        return [latest.get((found.start, found.end), found) for found in mentions]

    def _register(self) -> None:
        super()._register()
        register_reference()
