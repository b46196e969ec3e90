"""Events, in the shapes that Rasa gives them, and which of a conversation's events still apply."""

import time
from collections.abc import Container, Iterable, Sequence
from datetime import datetime
from typing import Any, TypeAlias
from uuid import uuid4

Event: TypeAlias = dict[str, Any]
REJECTED = "action_execution_rejected"
#: The fields of each kind of event, with their defaults.
_FIELDS: dict[str, dict[str, Any]] = {
    "user": {"text": None, "parse_data": None, "input_channel": None, "message_id": None},
    "bot": {"text": None, "data": None},
    "agent": {"text": None, "data": None},
    "action": dict.fromkeys(("name", "policy", "confidence", "action_text"))
    | {"hide_rule_turn": False},
    REJECTED: {"name": None, "policy": None, "confidence": None},
    "slot": {"name": None, "value": None},
    "active_loop": {"name": None},
    "followup": {"name": None},
    "loop_interrupted": {"is_interrupted": False},
    "user_featurization": {"use_text_for_featurization": False},
    "entities": {"entities": None},
    "reminder": dict.fromkeys(("intent", "date_time", "entities", "name"))
    | {"kill_on_user_msg": True},
    "cancel_reminder": {"name": None, "intent": None, "entities": None},
    **{kind: {} for kind in ("restart", "session_started", "rewind", "undo", "reset_slots")},
    **{kind: {} for kind in ("pause", "resume", "export")},
}


def event(kind: str, **fields: Any) -> Event:
    """Return a new event of a kind, timed now."""
    return {"event": kind, "timestamp": time.time(), **_FIELDS[kind], **fields}


def slot_set(name: str, value: Any) -> Event:
    """Return the event that gives a slot a value."""
    return event("slot", name=name, value=value)


def user_uttered(text: str | None, parse_data: dict[str, Any], **fields: Any) -> Event:
    """Return the event of a user's message. `fields` may hold its ``metadata`` and the like."""
    said = event("user", text=text, **{"metadata": {}, **fields})
    own = {key: said[key] for key in ("text", "message_id", "metadata")}
    return said | {"parse_data": {"intent": {}, "entities": [], **own, **parse_data}}


def checked(given: Any) -> Event:
    """Return an event that another program has sent, complete and timed now.

    Raises:
        ValueError: It is of no known kind, or a field is missing or of the wrong type.
    """
    kind = given.get("event") if isinstance(given, dict) else None
    kind = "active_loop" if kind == "form" else kind
    if not isinstance(kind, str) or kind not in _FIELDS:
        raise ValueError(f'an event is an object whose "event" is one of {", ".join(_FIELDS)}')
    fields = {key: given[key] for key in (*_FIELDS[kind], "metadata") if given.get(key) is not None}
    needed = {"reminder": ("intent", "date_time")}.get(kind, ())
    for key in ("name",) if kind in ("slot", "action", "followup") else needed:
        if key not in fields:
            raise ValueError(f"a {kind} event needs {key!r}")
    for key, value in fields.items():
        if key in ("name", "text", "intent", "date_time") and not isinstance(value, str):
            raise ValueError(f"{key!r} of a {kind} event must be a string, got {value!r}")
        if key in ("metadata", "parse_data", "data") and not isinstance(value, dict):
            raise ValueError(f"{key!r} of a {kind} event must be an object, got {value!r}")
    if kind == "user":
        parsed = {k: v for k, v in fields.pop("parse_data", {}).items() if v is not None}
        intent = parsed.get("intent", {})
        if not isinstance(intent, dict) or not isinstance(intent.get("name") or "", str):
            raise ValueError(f"an intent is an object with a name, got {intent!r}")
        parsed["entities"] = entity_list(parsed.get("entities"))
        return user_uttered(fields.pop("text", None), parsed, **fields)
    if kind == "reminder":
        entity_list(fields.get("entities"))
        datetime.fromisoformat(fields["date_time"])
        fields.setdefault("name", str(uuid4()))
    return event(kind, **({"data": {}} if kind == "bot" else {}) | fields)


def entity_list(entities: Any) -> list[dict[str, Any]]:
    """Return entities that are given as a list, as values by name, or as None."""
    if isinstance(entities, dict):
        return [{"entity": name, "value": value} for name, value in entities.items()]
    if entities and not (isinstance(entities, list) and all(map(_is_entity, entities))):
        raise ValueError('entities are values by name, or objects with "entity" and "value"')
    return entities or []


def entity_of(slot: dict[str, Any], extractor: str = "nlpext_nlu") -> dict[str, Any]:
    """Return a slot of the NLU's frame as Rasa's entity."""
    entity = {"entity": slot["name"], "start": slot["start"], "end": slot["end"]}
    entity["confidence_entity"] = slot["confidence"]
    for key in ("role", "group"):
        if slot[key] is not None:
            entity |= {key: slot[key], f"confidence_{key}": slot["confidence"]}
    return entity | {"value": slot["value"], "extractor": extractor}


def _is_entity(given: Any) -> bool:
    return isinstance(given, dict) and isinstance(given.get("entity"), str)


def after_restart(events: Sequence[Event]) -> list[Event]:
    """Return the events since the latest restart."""
    restarts = [i for i, one in enumerate(events) if one["event"] == "restart"]
    return list(events[restarts[-1] + 1 if restarts else 0 :])


def applied_events(events: Iterable[Event]) -> list[Event]:
    """Return the events that nothing has undone, with each run of a form as one action."""
    applied: list[Event] = []
    loops: set[str] = set()
    for one in events:
        if one["event"] == "active_loop":
            loops.add(one["name"])
        extend_applied(applied, one, loops)
    return applied


def extend_applied(applied: list[Event], new: Event, loops: Container[str]) -> bool:
    """Take one more event into the applied ones. Return False if that has removed any."""
    kind = new["event"]
    if kind in ("restart", "session_started"):
        applied.clear()
    elif kind in ("rewind", "undo"):
        for last in ("user", "action") if kind == "rewind" else ("action",):
            while applied and applied.pop()["event"] != last:
                pass
    elif kind == "action" and new["name"] in loops and (start := _run_start(applied, new["name"])):
        dropped = ("action", "user", "user_featurization")
        applied[start:] = [one for one in applied[start:] if one["event"] not in dropped]
    else:
        applied.append(new)
        return True
    return False


def _run_start(applied: list[Event], loop: str) -> int:
    """Return the place after a loop's last action if it has run undisturbed since, or else 0."""
    following = None
    for place in range(len(applied), 0, -1):
        kind, name = applied[place - 1]["event"], applied[place - 1].get("name")
        if (kind, name) in (("active_loop", None), (REJECTED, loop)):
            break
        if kind == "user" and following not in (None, loop):
            break
        if kind == "action":
            if name == loop:
                return place
            following = name
    return 0
