"""Stored conversations as Rasa's YAML: test stories, and NLU examples for a person to correct."""

import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, TypeAlias

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import LiteralScalarString

from .domain import LISTEN, NLU_FALLBACK, REQUESTED_SLOT, SESSION_START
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
_ANSWER = "action_answer"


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
        for parsed in _open_messages(events):
            intent = parsed["intent"]
            if intent["name"] == NLU_FALLBACK:
                guesses = (one["name"] for one in parsed.get("intent_ranking", ()))
                guess = next((name for name in guesses if name != NLU_FALLBACK), "out_of_scope")
                groups["refused", guess][_with_markup(parsed)] += 1
            elif intent.get("confidence", 1.0) < min_confidence:
                groups["unsure", _intent_name(intent)][_with_markup(parsed)] += 1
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
            step = (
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


def _open_messages(events: list[Event]) -> Iterator[dict[str, Any]]:
    """Yield how typed messages were parsed, leaving out those whose intent did not matter.

    Those are the answers that a form has taken, such as an address, and the questions that the
    responder has answered.
    """
    asked = None
    pending: tuple[dict[str, Any], str | None] | None = None
    for event, following in pairwise([*events, {}]):
        kind, name = event["event"], event.get("name")
        if (following.get("metadata") or {}).get("utter_action") == "utter_suggestions":
            continue  # the responder had no answer either
        if kind == "user":
            if pending:
                yield pending[0]
            parsed = event["parse_data"]
            is_usable = _is_typed(event) and len(event["text"]) <= MAX_EXAMPLE_CHARACTERS
            pending = (parsed, asked) if is_usable and parsed["intent"].get("name") else None
        elif kind == "slot" and name == REQUESTED_SLOT:
            asked = event["value"]
        elif pending and (kind, name) in (("slot", pending[1]), ("action", _ANSWER)):
            pending = None
    if pending:
        yield pending[0]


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
