"""Stored conversations as Rasa's YAML: test stories, and NLU examples for a person to correct."""

import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any, TypeAlias

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import LiteralScalarString

from .domain import FALLBACK, LISTEN, NLU_FALLBACK, REPAIR_ACTIONS, REQUESTED_SLOT, SESSION_START
from .events import Event
from .snapshots import unlogged
from .stores import Snapshot, Store

#: Senders' names with their events.
Transcripts: TypeAlias = Iterable[tuple[str, list[Event]]]

#: A longer message is no useful training example.
MAX_EXAMPLE_CHARACTERS = 500
# Rasa's markup has no escape, so a user's brackets that look like it become round ones.
_LIKE_MARKUP = re.compile(r"\](?= *[({\[\uff08])")
_ROUND = str.maketrans("[]", "()")
_REFUSALS = ("utter_default", "utter_ask_rephrase", "utter_suggestions")


def whole_log(store: Store, sender: str) -> tuple[Snapshot, list[Event]]:
    """Return a sender's snapshot and all events up to it, without waiting for the sender's lock.

    The snapshot itself holds the events of a turn that is under way or has crashed, and those
    that release 0.2.0 kept.
    """
    snapshot = store.load(sender)
    while snapshot.conversation is not None:
        events, latest = store.events(sender), store.load(sender)
        if latest.revision == snapshot.revision:
            return snapshot, events + unlogged(snapshot.conversation)
        snapshot = latest
    return snapshot, []


def dump_yaml(content: Any) -> str:
    """Return YAML in block style, with the keys in their order."""
    yaml, text = YAML(), io.StringIO()
    yaml.width = 4096
    yaml.representer.ignore_aliases = lambda value: True
    yaml.dump(content, text)
    return text.getvalue()


def stories_yaml(transcripts: Transcripts, all_sessions: bool = True) -> str:
    """Return a test story for each session, or for each sender's latest one."""
    stories = []
    for sender, events in transcripts:
        sessions = [steps for steps in map(_steps, _sessions(events)) if steps]
        sessions = sessions if all_sessions else sessions[-1:]
        for number, steps in enumerate(sessions, 1):
            name = f"{sender}, story {number}" if len(sessions) > 1 else sender
            stories.append({"story": name, "steps": steps})
    return dump_yaml({"version": "3.1", "stories": stories})


def review_yaml(transcripts: Transcripts, min_confidence: float) -> tuple[str, int]:
    """Return the messages that were refused or unsure as NLU data, and how many there are.

    Each stands once, under the NLU's best guess. The most frequent come first.
    """
    groups: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for _, events in transcripts:
        for parsed, is_refused in _open_messages(events):
            intent = parsed["intent"]
            if intent["name"] == NLU_FALLBACK:
                guesses = (one["name"] for one in parsed.get("intent_ranking", ()))
                guess = next((name for name in guesses if name != NLU_FALLBACK), "out_of_scope")
                groups["refused", guess][_with_markup(parsed)] += 1
            elif is_refused or intent.get("confidence", 1.0) < min_confidence:
                verdict = "refused" if is_refused else "unsure"
                groups[verdict, _intent_name(intent)][_with_markup(parsed)] += 1
    items = [
        {
            "intent": intent,
            "metadata": {"review": verdict},
            "examples": LiteralScalarString("".join(f"- {t}\n" for t, _ in texts.most_common())),
        }
        for (verdict, intent), texts in sorted(groups.items())
    ]
    return dump_yaml({"version": "3.1", "nlu": items}), sum(map(len, groups.values()))


def _sessions(events: list[Event]) -> list[list[Event]]:
    sessions: list[list[Event]] = [[]]
    for event in events:
        if event["event"] == "session_started":
            sessions.append([])
        sessions[-1].append(event)
    return sessions


def _steps(events: list[Event]) -> list[dict[str, Any]]:
    steps: list[dict[str, Any]] = []
    for event in events:
        kind, name = event["event"], event.get("name")
        if kind == "user":
            parsed = event["parse_data"]
            step: dict[str, Any] = (
                {"intent": _intent_name(parsed["intent"])} if parsed["intent"].get("name") else {}
            )
            if _is_typed(event):
                step["user"] = LiteralScalarString(_with_markup(parsed))
            elif parsed["entities"]:
                step["entities"] = [{one["entity"]: one.get("value")} for one in parsed["entities"]]
            steps += [step] if step else []
        elif kind == "action" and name not in (LISTEN, SESSION_START):
            steps.append({"action": name})
        elif kind == "slot":
            steps.append({"slot_was_set": [{name: event["value"]}]})
        elif kind == "active_loop":
            steps.append({"active_loop": name})
    return steps


def _open_messages(events: list[Event]) -> Iterator[tuple[dict[str, Any], bool]]:
    """Yield how each typed message was parsed, and whether the assistant refused it.

    Those whose intent did not matter are left out: what a form has taken, such as an address or a
    correction, and what a repair or the responder has answered.
    """
    form = asked = None
    for at, event in enumerate(events):
        kind, name = event["event"], event.get("name")
        if kind == "active_loop":
            form = name
        elif (kind, name) == ("slot", REQUESTED_SLOT):
            asked = event["value"]
        elif kind == "user" and _is_typed(event) and len(event["text"]) <= MAX_EXAMPLE_CHARACTERS:
            later = (events[index] for index in range(at + 1, len(events)))
            turn = list(
                takewhile(lambda e: e["event"] != "user" and e.get("name") != LISTEN, later)
            )
            parsed = event["parse_data"]
            if not parsed["intent"].get("name"):
                continue
            if any(map(_is_refusal, turn)):
                yield parsed, True
            elif not _is_handled(turn, form, asked):
                yield parsed, parsed["intent"]["name"] == NLU_FALLBACK


def _is_refusal(event: Event) -> bool:
    if event["event"] == "bot":
        return (event.get("metadata") or {}).get("utter_action") in _REFUSALS
    return event["event"] == "action" and event["name"] == FALLBACK


def _is_handled(turn: list[Event], form: str | None, asked: str | None) -> bool:
    actions = [event["name"] for event in turn if event["event"] == "action"]
    slots = {event["name"] for event in turn if event["event"] == "slot"} - {REQUESTED_SLOT}
    is_taken = asked in slots or (bool(slots) and actions[:1] == [form])
    return is_taken or any(name in REPAIR_ACTIONS for name in actions)


def _is_typed(event: Event) -> bool:
    """Say whether a user event holds a person's words, and no payload or trigger."""
    text = _printable(event["text"] or "").strip()
    is_external = (event.get("metadata") or {}).get("is_external")
    return bool(text) and not text.startswith("/") and not is_external


def _intent_name(intent: dict[str, Any]) -> str:
    return intent.get("full_retrieval_intent_name") or intent["name"]


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _with_markup(parsed: dict[str, Any]) -> str:
    """Return a message on one line, with the entities that the NLU found in Rasa's markup."""
    text = _printable(parsed.get("text") or "")
    if _LIKE_MARKUP.search(text):
        text = text.translate(_ROUND)
    found = [
        one
        for one in parsed["entities"]
        if all(isinstance(one.get(key), int) for key in ("start", "end"))
        # The built-in entities, such as dates, are found without examples.
        and "additional_info" not in one
    ]
    pieces, position = [], 0
    for entity in sorted(found, key=lambda one: one["start"]):
        start, end = entity["start"], entity["end"]
        if start < position or not text[start:end].strip() or {"[", "]"} & set(text[:end]):
            continue
        labels = {key: entity[key] for key in ("entity", "role", "group") if entity.get(key)}
        label = (
            json.dumps(labels, ensure_ascii=False) if len(labels) > 1 else f"({labels['entity']})"
        )
        pieces += [text[position:start], f"[{text[start:end]}]{label}"]
        position = end
    return "".join([*pieces, text[position:]]).strip()
