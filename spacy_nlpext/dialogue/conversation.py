"""One sender's conversation. It keeps a bounded past, so a turn's cost does not grow."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple, Self

from .domain import LISTEN, SESSION_START, Domain
from .events import REJECTED, Event, applied_events, extend_applied
from .message import MAX_ENTITIES
from .state import State, Tracker

FORMAT_VERSION = 2
#: How many events an action server sees, and how many are kept whole if there is none.
MAX_EVENTS, MAX_LOCAL_EVENTS = 500, 40
#: How many of the applied events before those are kept in outline, for rules and stories.
MAX_EARLIER_EVENTS = 120
MAX_REMINDERS = 100
#: The most characters of a text that are kept once its turn is over.
MAX_KEPT_TEXT = 10_000


class Step(NamedTuple):
    """A state in which an action was chosen."""

    state: State
    #: Whether a rule that no story has chose the action. None: as in the step before.
    is_rule_only: bool | None


class Conversation(Tracker):
    """The current session's events, and the state that they give. Events are never changed."""

    def __init__(
        self, domain: Domain, events: Iterable[Event] = (), earlier: Sequence[Event] = ()
    ) -> None:
        super().__init__(domain)
        #: What still applies of the events before `events`.
        self.earlier = list(earlier)
        self.events = list(events)
        #: The events that have not been handed to a store's log yet.
        self.unlogged: list[Event] = []
        #: The ``reminder`` events that are still to be acted on.
        self.reminders: list[Event] = []
        #: The custom actions that a retry must not run again: see `retries`.
        self.calls: dict[str, dict[str, Any]] = {}
        self.turns = 0
        #: Seconds since the epoch, at the user's latest message.
        self.message_time: float | None = None
        self.channel: str | None = None
        self.last_reply = ""
        self.applied: list[Event] = []
        self._loops: frozenset[str] = frozenset()
        self._steps: list[Step] = []
        self._replayed, self._n_replayed = Tracker(domain), 0
        for event in (*self.earlier, *self.events):
            self.track(event)

    def add(self, *events: Event) -> None:
        """Append new events, and apply them."""
        for event in events:
            kind = event["event"]
            pending = self._scheduled() if kind in ("rewind", "undo") and self.reminders else None
            self.events.append(event)
            self.unlogged.append(event)
            self.track(event)
            if kind == "user":
                self.message_time, self.channel = event["timestamp"], event["input_channel"]
            elif kind == "bot" and event["text"]:
                self.last_reply = str(event["text"])[-MAX_KEPT_TEXT:]
            undone = pending - self._scheduled() if pending else ()
            if self.reminders or kind == "reminder":
                kept = [
                    r for r in self.reminders if not _ends(event, r) and r["name"] not in undone
                ]
                self.reminders = (kept + [event] * (kind == "reminder"))[-MAX_REMINDERS:]

    def _scheduled(self) -> set[str]:
        return {event["name"] for event in self.applied if event["event"] == "reminder"}

    def track(self, event: Event) -> None:
        """Apply an event without appending it."""
        kind = event["event"]
        if kind == "active_loop":
            self._loops |= {event["name"]}
        if not extend_applied(self.applied, event, self._loops) and self._n_replayed:
            self._steps, self._replayed, self._n_replayed = [], Tracker(self.domain), 0
        if kind in ("rewind", "undo"):
            self._reset()
            for kept in self.applied:
                self.apply(kept)
        else:
            self.apply(event)

    def after(self, *events: Event) -> Self:
        """Return a copy with more events."""
        other = self.copy()
        other.add(*events)
        return other

    def copy(self) -> Self:
        other = super().copy()
        other.events, other.applied, other._steps = self.events[:], self.applied[:], self._steps[:]
        other.unlogged, other._replayed = self.unlogged[:], self._replayed.copy()
        return other

    def steps(self) -> list[Step]:
        """Return the state before each applied action, and last the present one."""
        past = self._replayed
        for event in self.applied[self._n_replayed :]:
            if event["event"] == "action":
                self._steps.append(_step(past, event.get("hide_rule_turn", False)))
            past.apply(event)
        self._n_replayed = len(self.applied)
        return [*self._steps, _step(past, False)]

    @property
    def rejected_action(self) -> str | None:
        """The action that has refused to run, if none has run since."""
        last = next((e for e in reversed(self.events) if e["event"] in ("action", REJECTED)), None)
        return last["name"] if last and last["event"] == REJECTED else None

    def slots_set(self, turns_back: int = 0) -> dict[str, Any]:
        """Return the slots that were set since the latest message, or after an earlier one."""
        found: list[Event] = []
        for event in reversed(self.events):
            kind = event["event"]
            if kind == "restart" or (kind == "user" and not turns_back):
                break
            if kind == "user":
                turns_back, found = turns_back - 1, []
            elif kind == "slot":
                found.append(event)
        return {event["name"]: event["value"] for event in reversed(found)}

    @property
    def time(self) -> float:
        """Seconds since the epoch, at the latest event."""
        return self.events[-1]["timestamp"] if self.events else self.message_time or 0.0

    @property
    def next_reminder(self) -> float | None:
        """Seconds since the epoch, at which the first reminder is due."""
        return min(map(due_time, self.reminders), default=None)

    def tracker_state(self, sender: str, events: list[Event] | None = None) -> dict[str, Any]:
        """Return Rasa's JSON for a tracker, with these events or else the recent ones."""
        loop = {
            "name": self.form,
            "is_interrupted": self.is_interrupted,
            "rejected": self.is_rejected,
            "trigger_message": self.trigger_message,
        }
        return {
            "sender_id": sender,
            "slots": self.slots,
            "latest_message": self.message,
            "latest_event_time": self.time or None,
            "followup_action": self.follow_up,
            "paused": self.paused,
            "events": self.events if events is None else events,
            "latest_input_channel": self.channel,
            "active_loop": loop if self.form else {},
            "latest_action": {"action_name": self.action} if self.action else {},
            "latest_action_name": self.action,
        }

    def trim(self, max_events: int) -> None:
        """Forget earlier sessions, and keep only an outline of the turns past `max_events`."""
        events = self.events
        kinds = [event["event"] for event in events]
        if "session_started" in kinds:
            start = len(kinds) - 1 - kinds[::-1].index("session_started")
            actions = [i for i in range(start) if kinds[i] == "action"]
            is_own = actions and events[actions[-1]]["name"] == SESSION_START
            self.earlier, events = [], events[actions[-1] if is_own else start :]
        if len(events) > max_events:
            # The two-stage fallback looks back over three messages.
            messages = [i for i, event in enumerate(events) if event["event"] == "user"][:-3]
            cut = next((i for i in messages if len(events) - i <= max_events), None)
            cut = max(messages, default=0) if cut is None else cut
            cut = max(cut, len(events) - 2 * MAX_EVENTS)
            older = applied_events([*self.earlier, *filter(None, map(_state_only, events[:cut]))])
            self.earlier, events = _compacted(older, self.domain), events[cut:]
        self.events = list(map(_shortened, events))

    def to_json(self) -> str:
        """Return the text that a store keeps. `snapshots.load` reads it."""
        names = ("earlier", "events", "unlogged", "reminders", "calls", "turns", "message_time")
        fields = {name: getattr(self, name) for name in (*names, "channel", "last_reply")}
        header = {"version": FORMAT_VERSION, "domain": self.domain.fingerprint}
        return json.dumps(header | fields, separators=(",", ":"))


def due_time(reminder: Event) -> float:
    """Return when a reminder is due, in seconds since the epoch. With no zone, it is local."""
    return datetime.fromisoformat(reminder["date_time"]).timestamp()


def _ends(event: Event, reminder: Event) -> bool:
    """Say whether an event cancels or replaces a reminder."""
    kind = event["event"]
    if kind == "cancel_reminder":
        return all(not event[k] or event[k] == reminder[k] for k in ("name", "intent", "entities"))
    if kind == "user":
        return reminder["kill_on_user_msg"] and not event["metadata"].get("is_external")
    return kind == "restart" or (kind == "reminder" and event["name"] == reminder["name"])


def _step(tracker: Tracker, is_rule_only: bool) -> Step:
    is_forced = tracker.follow_up or tracker.action == (tracker.form or None)
    return Step(tracker.state(), None if is_forced else is_rule_only)


def _shortened(event: Event) -> Event:
    text = event.get("text")
    if not isinstance(text, str) or len(text) <= MAX_KEPT_TEXT:
        return event
    short = {"text": text[:MAX_KEPT_TEXT]}
    if event["event"] != "user":
        return event | short
    parsed = event["parse_data"]
    return (
        event
        | short
        | {"parse_data": parsed | short | {"entities": parsed["entities"][:MAX_ENTITIES]}}
    )


def _state_only(event: Event) -> Event | None:
    """Return as much of an event as the state depends on."""
    kind = event["event"]
    if kind == "user":
        parsed = {key: event["parse_data"][key] for key in ("text", "intent", "entities")}
        return {"event": kind, "parse_data": parsed}
    if kind in ("bot", "agent", "user_featurization", "reminder", "cancel_reminder"):
        return None
    kept = {key: event[key] for key in ("event", "name", "value", "is_interrupted") if key in event}
    return kept | ({"hide_rule_turn": True} if event.get("hide_rule_turn") else {})


def _compacted(applied: list[Event], domain: Domain) -> list[Event]:
    """Replace the events past `MAX_EARLIER_EVENTS` with the fewest that give the same state."""
    if len(applied) <= MAX_EARLIER_EVENTS + len(domain.slots):
        return applied
    past, cut = Tracker(domain), len(applied) - MAX_EARLIER_EVENTS
    for event in applied[:cut]:
        past.apply(event)
    changed = {k: v for k, v in past.slots.items() if v != domain.slots[k].initial_value}
    forms = (*past.suspended, past.last_form, past.form)
    return [
        *({"event": "slot", "name": name, "value": value} for name, value in changed.items()),
        *({"event": "active_loop", "name": name} for name in forms if any(forms)),
        {"event": "action", "name": past.action or LISTEN},
        *[{"event": REJECTED, "name": past.form}] * past.is_rejected,
        *[{"event": "pause"}] * past.paused,
        *applied[cut:],
    ]
