"""The ``nlpext_events`` pipe."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from ...core.errors import NlpextError
from ...pipeline.base import Annotator
from ...pipeline.places import place_of
from ...pipeline.reference import reference_of, register_reference
from ...pipeline.results import KEY, Result, ResultKind
from ...pipes.dates.component import DateAnnotator
from ...text.dates.reader import DateReader, Mention
from ..results import Arcs, Relation, arcs_of
from ..roles.component import RESULTS as ROLES
from ..roles.component import roles_of, tree_of
from ..roles.corpus import SYNTAX
from ..roles.tree import ROOT, Tree
from ..samples import MAIN
from . import words
from .reading import Name, Reading, Scene, Value
from .triggers import EventTypes, Trigger

_DATES = ("date", "date_range", "time", "time_range")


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


def _as_dict(mention: Sequence[Any]) -> dict[str, Any]:
    plain = (list(item) if isinstance(item, (list, tuple)) else item for item in mention)
    return dict(zip(Mention._fields, plain, strict=True))


def _events(data: dict[str, Any], owner: Doc | Span) -> list[Event]:
    doc, span, events = owner.doc, owner[:], data["events"]
    first, last = (bisect_left(events, at, key=itemgetter(0)) for at in (span.start, span.end))
    return [
        Event(
            name,
            doc[start:end],
            [Participant(role, Span(doc, *bounds)) for role, *bounds in participants],
            date and _as_dict(date),
            amount and _as_dict(amount),
            negated,
        )
        for start, end, name, participants, date, amount, negated in events[first:last]
    ]


RESULTS = ResultKind("events", {"events": _events}, {"events": _events})


class EventFinder(Annotator):
    """Writes ``doc._.events``, from the roles or the parse, the entities and the dates."""

    results = RESULTS

    def __init__(self, nlp: Language, name: str, types: Mapping[str, Any]) -> None:
        super().__init__(nlp, name)
        self.nlp = nlp
        self.types = EventTypes(types, lambda text: [token.text for token in nlp.make_doc(text)])

    def annotate(self, docs: Sequence[Doc]) -> None:
        readers = [
            pipe.reader for _, pipe in self.nlp.components if isinstance(pipe, DateAnnotator)
        ]
        for doc in docs:
            self._annotate(doc, readers[-1] if readers else DateReader())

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

    def _annotate(self, doc: Doc, reader: DateReader) -> None:
        tree, roles, predicates = self._structure(doc)
        text, reference = doc.text, reference_of(doc)
        mentions = replace(reader, prefer="past").find(text, *reference)
        names = {
            i: Name(entity.start, entity.end, entity.label_)
            for entity in doc.ents
            if entity.label_ not in words.VALUE_LABELS
            for i in range(entity.start, entity.end)
        }
        values = {i: v for v in _values(doc, mentions) for i in range(v.start, v.end)}
        capitals = {t.i for t in doc if t.text[0].isupper() and not t.is_sent_start}
        scene = Scene(tree, roles, names, values, capitals)
        ahead: dict[int, Mention] | None = None
        events, arcs = [], []
        for trigger, reading in self._readings(doc, scene, predicates):
            date, amount = (value and mentions[value.mention] for value in reading[1:3])
            if date and reading.is_future:
                ahead = ahead or {
                    m.start: m for m in replace(reader, prefer="future").find(text, *reference)
                }
                date = ahead.get(date.start, date)
            own = self.types.roles.get(trigger.type, {})
            parts = [
                (own.get(preposition) or own.get(role.lower(), role), *name)
                for name, role, preposition in reading.participants
            ]
            dated = (date and tuple(date), amount and tuple(amount))
            events.append((*trigger[:2], trigger.type, parts, *dated, reading.is_negated))
            ends = [(role, start, end) for role, start, end, _ in parts]
            ends += [
                (role, *v[1:3])
                for role, v in zip(("date", "amount"), reading[1:3], strict=True)
                if v
            ]
            head = Span(doc, trigger.start, trigger.end, trigger.type or "")
            arcs += [Relation(head, doc[start:end], role) for role, start, end in ends]
        RESULTS.store(doc, self.name, {"events": events, "layers": {MAIN: tuple(Arcs.of(arcs))}})

    def _structure(self, doc: Doc) -> tuple[Tree, dict[int, dict[int, str]], set[int]]:
        """Return a Doc's tree, its learnt roles, and its predicates."""
        results = doc.user_data.get(KEY, {})
        if names := [name for name, (kind, *_) in results.items() if kind == ROLES.name]:
            predicates = set(ROLES.latest(doc)["predicates"][:, 0].tolist())
            tree = tree_of(doc, arcs_of(doc, names[-1], SYNTAX))
            return tree, roles_of(arcs_of(doc, names[-1])), predicates
        if not doc.has_annotation("DEP"):
            raise NlpextError(
                f"{self.name} needs nlpext_roles or a dependency parser before it: train one with "
                "'nlpext train roles DATA --output DIR', or add it to a pipeline such as "
                "en_core_web_sm"
            )
        heads = [ROOT if token.head.i == token.i else token.head.i for token in doc]
        tree = Tree.universal([t.text for t in doc], heads, [t.dep_ for t in doc])
        return tree, {}, {token.i for token in doc if token.pos_ == "VERB"}

    def _readings(
        self, doc: Doc, scene: Scene, predicates: set[int]
    ) -> list[tuple[Trigger, Reading]]:
        """Read the user's triggers or, with none, each predicate that has a name or a value."""
        tree = scene.tree
        if self.types.roles:
            triggers = list(self.types.find(tree, [token.lemma_ for token in doc]))
        else:
            triggers = [
                Trigger(i, i + 1 + (i + 1 in tree.children(i, "compound:prt")), i)
                for i, word in enumerate(tree.words)
                if (i in predicates or words.EVENT_NOUN.fullmatch(word))
                and word not in words.STATES
            ]
        found = [
            (trigger, scene.read(trigger.head, range(trigger.start, trigger.end)))
            for trigger in triggers
            if trigger.head not in scene.names
        ]
        if not self.types.roles:
            found = [(trigger, reading) for trigger, reading in found if _is_news(reading)]
        # "agreed to buy" is one event, unless its words are triggers of two types.
        supports = {(word, t.type) for t, reading in found for word in reading.supports}
        return [(t, reading) for t, reading in found if (t.head, t.type) not in supports]


def _is_news(reading: Reading) -> bool:
    """Say whether an event has a named participant, or any participant and a value."""
    return any(part.name.label or reading.date or reading.amount for part in reading.participants)


def _values(doc: Doc, mentions: Sequence[Mention]) -> Iterator[Value]:
    for index, mention in enumerate(mentions):
        span = doc.char_span(mention.start, mention.end, alignment_mode="expand")
        if span is not None and mention.kind in _DATES:
            yield Value(index, span.start, span.end, "date")
        elif span is not None and mention.unit:
            is_money = len(mention.unit) == 3 and mention.unit.isupper()
            yield Value(index, span.start, span.end, "money" if is_money else "measure")
