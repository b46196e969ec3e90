"""Opening a stored conversation, which an older release or an older domain may have written."""

import json
from typing import Any

from ..core.errors import DataError
from .conversation import FORMAT_VERSION, Conversation
from .domain import LISTEN, REQUESTED_SLOT, TWO_STAGE_FALLBACK, Domain
from .events import REJECTED, Event, checked, event, slot_set, user_uttered


def load(stored: str | None, domain: Domain) -> Conversation:
    """Return the conversation that `Conversation.to_json` wrote, or for None a new one."""
    if stored is None:
        return Conversation(domain)
    fields = _fields(stored)
    written = fields.pop("events"), fields.pop("earlier")
    conversation = Conversation(domain, *written)
    changes = []
    if fields.pop("domain") != domain.fingerprint:
        changes = _changes(conversation)
        # A rewind must not bring back what the domain forbids.
        conversation = Conversation(
            domain, *([_allowed(e, domain) for e in own] for own in written)
        )
    vars(conversation).update(fields)
    conversation.add(*changes)
    return conversation


def unlogged(stored: str) -> list[Event]:
    """Return the events of a stored conversation that no log has been given yet."""
    return _fields(stored)["unlogged"]


def _fields(stored: str) -> dict[str, Any]:
    fields = json.loads(stored)
    if "version" not in fields:
        fields = _migrate(fields)
    if fields.pop("version") > FORMAT_VERSION:
        raise DataError("a later release has stored this conversation: upgrade spacy-nlpext")
    return fields


def _allowed(old: Event, domain: Domain) -> Event:
    """Return an event without the value or the form that the domain does not allow."""
    kind, name = old["event"], old.get("name")
    if kind == "slot" and name in domain.slots and not domain.slots[name].allows(old["value"]):
        return old | {"value": None}
    if kind == "active_loop" and name not in (*domain.forms, TWO_STAGE_FALLBACK, None):
        return old | {"name": None}
    return old


def _changes(conversation: Conversation) -> list[Event]:
    """Return the events that make a conversation fit its domain."""
    domain, form = conversation.domain, conversation.form
    emptied = [n for n, value in conversation.slots.items() if not domain.slots[n].allows(value)]
    changes = [slot_set(name, None) for name in emptied]
    if form and form not in (*domain.forms, TWO_STAGE_FALLBACK):
        return [*changes, event("active_loop", name=None), slot_set(REQUESTED_SLOT, None)]
    required = domain.forms[form].required_slots if form in domain.forms else []
    asked = conversation.requested_slot
    # The open question may be a confirmation of a value that is gone, so its answer must not count.
    if set(emptied) & set(required) or (asked and asked not in domain.slots):
        changes.append(slot_set(REQUESTED_SLOT, None))
    return changes


def _migrate(old: dict[str, Any]) -> dict[str, Any]:
    """Turn the slots and the states that release 0.2.0 kept into events that give them."""
    slots = [slot_set(name, value) for name, value in old["slots"].items()]
    earlier, form = list(slots), None
    for action, intent, labels, running, _ in old["history"]:
        earlier.append(event("action", name=action))
        if action == LISTEN:
            entities = [{"entity": label, "value": None} for label in labels if "#" not in label]
            earlier.append(user_uttered(None, {"intent": {"name": intent}, "entities": entities}))
        if running != form:
            earlier.append(event("active_loop", name=(form := running)))
        if action == LISTEN and form:
            earlier.append(event(REJECTED, name=form))
    if old["suspended"] or form != old["form"]:
        earlier += [event("active_loop", name=name) for name in (*old["suspended"], old["form"])]
    earlier += [event("action", name=LISTEN), *[event("pause")] * old["paused"]]
    logged = [checked(one) | {"timestamp": one["timestamp"]} for one in old["events"]]
    logged = logged or [one | {"timestamp": old["time"]} for one in earlier]
    return {
        "version": FORMAT_VERSION,
        "domain": None,
        "earlier": earlier,
        "events": [],
        "unlogged": logged,
        "turns": old["turns"],
        "message_time": old["time"],
        "channel": "rest",
        "last_reply": old["last_reply"],
    }
