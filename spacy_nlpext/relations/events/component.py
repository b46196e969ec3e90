"""The ``nlpext_events`` pipe."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from ...core.errors import NlpextError, ResultError
from ...pipeline.base import Annotator
from ...pipeline.places import place_of
from ...pipeline.reference import reference_of, register_reference
from ...pipeline.results import Result, ResultKind
from ...pipes.dates.component import DateAnnotator
from ...text.dates.reader import DateReader, Mention
from ..results import Arcs, Relation
from ..samples import MAIN
from .reading import Reading, is_news, read
from .scene import Scene, scene_of
from .triggers import EventTypes, Trigger, untyped_triggers
from .values import Value, values_of


class Participant(NamedTuple):
    """Who or what takes part. A span that is a named entity has its label."""

    role: str
    span: Span


class Event(NamedTuple):
    """One event. Its date and amount are dicts like those of ``doc._.dates``."""

    type: str | None
    trigger: Span
    participants: list[Participant]
    date: dict[str, Any] | None
    amount: dict[str, Any] | None
    negated: bool
    #: That of its least sure part, from 0 to 1. A Doc stored by version 0.2 has None.
    confidence: float | None = None


def _as_dict(mention: Sequence[Any]) -> dict[str, Any]:
    plain = (list(item) if isinstance(item, (list, tuple)) else item for item in mention)
    return dict(zip(Mention._fields, plain, strict=True))


def _events(data: dict[str, Any], owner: Doc | Span) -> list[Event]:
    doc, span, events = owner.doc, owner[:], data["events"]
    if events is None:
        raise ResultError(
            "nlpext_events needs a dependency tree: put it after a parser, as in en_nlpext_sm, or "
            "after a model from 'nlpext train roles DATA --output DIR'"
        )
    first, last = (bisect_left(events, at, key=itemgetter(0)) for at in (span.start, span.end))
    return [
        Event(
            name,
            doc[start:end],
            [Participant(role, Span(doc, *bounds)) for role, *bounds in participants],
            date and _as_dict(date),
            amount and _as_dict(amount),
            *rest,
        )
        for start, end, name, participants, date, amount, *rest in events[first:last]
    ]


RESULTS = ResultKind("events", {"events": _events}, {"events": _events})


class EventFinder(Annotator):
    """Writes ``doc._.events``, from the parse, the roles, the entities and coreference."""

    results = RESULTS

    def __init__(
        self, nlp: Language, name: str, types: Mapping[str, Any], threshold: float
    ) -> None:
        if not 0 <= threshold <= 1:
            raise NlpextError(f"threshold must be from 0 to 1, got {threshold}")
        super().__init__(nlp, name)
        self.nlp, self.threshold = nlp, threshold
        self.types = EventTypes(types, lambda text: [token.text for token in nlp.make_doc(text)])

    def annotate(self, docs: Sequence[Doc]) -> None:
        readers = [
            pipe.reader for _, pipe in self.nlp.components if isinstance(pipe, DateAnnotator)
        ]
        reader = readers[-1] if readers else DateReader(lang=self.nlp.lang)
        for doc in docs:
            # A pipeline loaded without its parser still runs. Reading its events is the error.
            scene = scene_of(doc)
            data = self._find(doc, scene, reader) if scene else {"events": None}
            RESULTS.store(doc, self.name, data)

    def to_json(self, doc: Doc) -> dict[str, Any]:
        """Return the events, with offsets in characters."""
        events = [
            event._asdict()
            | {
                "trigger": place_of(event.trigger),
                "participants": [
                    {"role": role, **place_of(span), "entity": span.label_ or None}
                    for role, span in event.participants
                ],
            }
            for event in Result(doc, self.name).events
        ]
        return {"events": events}

    def _register(self) -> None:
        super()._register()
        register_reference()

    def _find(self, doc: Doc, scene: Scene, reader: DateReader) -> dict[str, Any]:
        """Return the events as they are stored, and as arcs for pictures."""
        text, reference = doc.text, reference_of(doc)
        values = values_of(doc, replace(reader, prefer="past").find(text, *reference))
        readings = self._readings(doc, scene, values)
        ahead = {}
        if any(reading.date and reading.is_future for _, reading in readings):
            ahead = {m.start: m for m in replace(reader, prefer="future").find(text, *reference)}
        events, arcs = [], []
        for trigger, reading in readings:
            date, amount = (value and value.mention for value in (reading.date, reading.amount))
            if date and reading.is_future:
                date = ahead.get(date.start, date)
            own = self.types.roles.get(trigger.type, {})
            head = Span(doc, trigger.start, trigger.end, trigger.type or "")
            parts = []
            for name, role, preposition, confidence in reading.participants:
                role = own.get(preposition) or own.get(role.lower(), role)
                parts.append((role, *name))
                arcs.append(Relation(head, doc[name.start : name.end], role, confidence))
            for role, value in (("date", reading.date), ("amount", reading.amount)):
                if value:
                    arcs.append(
                        Relation(head, doc[value.start : value.end], role, value.confidence)
                    )
            details = (date and tuple(date), amount and tuple(amount), reading.is_negated)
            events.append(
                (*trigger[:2], trigger.type, parts, *details, round(reading.confidence, 2))
            )
        return {"events": events, "layers": {MAIN: tuple(Arcs.of(arcs))}}

    def _readings(
        self, doc: Doc, scene: Scene, values: Mapping[int, Value]
    ) -> list[tuple[Trigger, Reading]]:
        """Read the user's triggers or, with none, each predicate that is worth giving."""
        if self.types.roles:
            triggers = self.types.find(scene.tree, [token.lemma_ for token in doc])
        else:
            triggers = untyped_triggers(scene)
        found = [
            (trigger, read(scene, trigger, values, self.threshold))
            for trigger in triggers
            if trigger.head not in scene.names
        ]
        found = [(t, reading) for t, reading in found if t.type or is_news(scene, t, reading)]
        # "agreed to buy" is one event, unless its words are triggers of two types.
        supports = {(word, t.type) for t, reading in found for word in reading.supports}
        return [
            (trigger, reading)
            for trigger, reading in found
            if (trigger.head, trigger.type) not in supports and reading.confidence >= self.threshold
        ]
