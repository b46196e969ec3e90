"""Extracting slots and running forms, step for step as Rasa 3.6 does.

Each function returns events and applies none. Validators of ``rasa-sdk`` read the slot events at
the end of the conversation that they are sent, so its order matters.
"""

import logging
from itertools import takewhile
from typing import Any

from .actions import ActionError, ActionRejectedError
from .conversation import Conversation
from .display import display
from .domain import LISTEN, REQUESTED_SLOT, VALIDATE_MAPPINGS
from .events import REJECTED, Event, event, slot_set
from .tracking.mappings import Match, mapped_values
from .turn import Turn

log = logging.getLogger(__name__)


def extract_slots(
    turn: Turn, conversation: Conversation, matches: list[Match] | None = None
) -> list[Event]:
    """Return the slot events for the latest message: those of `matches`, or of the mappings."""
    events, done = [], set()
    for name, mapping, value in mapped_values(conversation) if matches is None else matches:
        if mapping.type != "custom":
            is_refused = turn.repairs and not turn.domain.slots[name].is_in_range(value)
            events.append(slot_set(name, None if is_refused else value))
        elif mapping.action not in done:
            done.add(mapping.action)
            events += _of_kind(_call_extractor(turn, str(mapping.action), conversation), "slot")
    if VALIDATE_MAPPINGS not in turn.domain.actions:
        return events
    validated = _call_extractor(turn, VALIDATE_MAPPINGS, conversation.after(*events))
    return _with_unvalidated(_of_kind(validated, "slot", "bot"), events)


def _call_extractor(turn: Turn, name: str, conversation: Conversation) -> list[Event]:
    try:
        return turn.call(name, conversation)
    except ActionRejectedError:
        return []
    except ActionError as error:
        if turn.repairs:
            raise
        log.error("%s", error, exc_info=error.__cause__)
        return []


def _of_kind(events: list[Event], *kinds: str) -> list[Event]:
    return [one for one in events if one["event"] in kinds]


def _with_unvalidated(validated: list[Event], extracted: list[Event]) -> list[Event]:
    names = {one["name"] for one in _of_kind(validated, "slot")}
    return validated + [one for one in _of_kind(extracted, "slot") if one["name"] not in names]


class FormRun:
    """One run of a form: it starts or validates, and then asks for a slot or ends."""

    def __init__(self, turn: Turn, name: str, conversation: Conversation) -> None:
        self._turn, self._name, self._conversation = turn, name, conversation
        self._required = turn.domain.forms[name].required_slots
        self._asked = conversation.requested_slot if conversation.form == name else None

    def events(self, resumes: bool = False) -> list[Event]:
        """Return the run's events. A form that `resumes` takes nothing from the latest message.

        Raises:
            ActionRejectedError: The message has given the form nothing.
        """
        events = []
        if self._conversation.form != self._name:
            events = [event("active_loop", name=self._name)]
            events += [] if resumes else self._activate(self._conversation.after(*events))
        if not _is_done(events):
            is_validated = any(one["event"] != "active_loop" for one in events)
            validation = [] if is_validated else self._validate_message(resumes)
            events += validation
            if not _of_kind(validation, REJECTED):
                events += self._request_next_slot(events)
        events = self._with_corrections(events)
        return [*events, event("active_loop", name=None)] if _is_done(events) else events

    def _activate(self, started: Conversation) -> list[Event]:
        extracted = extract_slots(self._turn, started, self._turn.typed(mapped_values(started)))
        started.add(*extracted)
        filled = {n: started.slots[n] for n in self._required if started.slots[n] is not None}
        return _with_unvalidated(self._validate(filled, started), extracted)

    def _validate_message(self, resumes: bool) -> list[Event]:
        conversation = self._conversation
        has_spoken = conversation.action == LISTEN and not conversation.is_interrupted
        if resumes or (conversation.form and not has_spoken):
            return self._validate({}, conversation)
        own = {*self._required, self._asked}
        values = {name: value for name, value in conversation.slots_set().items() if name in own}
        events = self._validate(values, conversation)
        has_filled = any(one["name"] != REQUESTED_SLOT for one in _of_kind(events, "slot"))
        if self._asked and not (values or has_filled or _of_kind(events, REJECTED)):
            raise ActionRejectedError(self._name)
        return events

    def _validate(self, values: dict[str, Any], conversation: Conversation) -> list[Event]:
        name = f"validate_{self._name}"
        if name not in self._turn.domain.actions:
            return []
        candidates = [slot_set(slot, value) for slot, value in values.items()]
        return self._turn.call(name, self._as_if_run(conversation, candidates))

    def _as_if_run(self, conversation: Conversation, events: list[Event]) -> Conversation:
        asked = conversation.requested_slot if conversation.form == self._name else None
        running = slot_set(REQUESTED_SLOT, asked), event("action", name=self._name)
        return conversation.after(*running, *events)

    def _request_next_slot(self, events: list[Event]) -> list[Event]:
        if _is_done(events):
            return [slot_set(REQUESTED_SLOT, None)]
        if slot := next(iter(_requested(events)), None):
            return ask(self._turn, self._name, slot, self._as_if_run(self._conversation, events))
        after = self._as_if_run(self._conversation, events)
        slot = next((name for name in self._required if after.slots[name] is None), None)
        question = ask(self._turn, self._name, slot, after) if slot else []
        return [slot_set(REQUESTED_SLOT, slot), *question]

    def _with_corrections(self, events: list[Event]) -> list[Event]:
        """Say which filled slots have changed, unless a validator has told the new values."""
        turn, notes = self._turn, []
        slots = self._conversation.after(*events).slots if turn.corrected else {}
        before_question = takewhile(lambda one: one.get("name") != REQUESTED_SLOT, events)
        said = " ".join(str(one["text"]) for one in before_question if one["event"] == "bot")
        for name, old in turn.corrected.items():
            new = display(turn.shown(name, slots[name]), "", turn.lang)
            # A digit or two may stand anywhere in a text, so that is no sign.
            if slots[name] not in (None, old) and (len(new) < 3 or new not in said):
                notes += turn.utter("utter_slot_changed", slot=turn.slot_title(name), value=new)
        turn.corrected = {}
        return notes + events


def ask(turn: Turn, form: str, slot: str, conversation: Conversation) -> list[Event]:
    """Return the events of a form's question."""
    question = turn.domain.question(form, slot)
    if question is None:
        return turn.utter("utter_ask", slot=turn.slot_title(slot)) if turn.repairs else []
    if question in turn.domain.actions:
        return turn.call(question, conversation)
    return turn.utter(question, conversation)


def _requested(events: list[Event]) -> list[Any]:
    return [one["value"] for one in _of_kind(events, "slot") if one["name"] == REQUESTED_SLOT]


def _is_done(events: list[Event]) -> bool:
    loops = [one["name"] for one in _of_kind(events, "active_loop")]
    return [None] in (_requested(events)[-1:], loops[-1:]) and not _of_kind(events, REJECTED)
