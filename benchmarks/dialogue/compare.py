"""Compare a project's replies, slots, events and action-server requests with Rasa 3.6.

    python -m benchmarks.dialogue.compare PROJECT WORK_FOLDER --python RASA_PYTHON --walks 500 \\
        --action-url http://localhost:5055/webhook

Rasa plays the project's test stories and random walks against the real action server, and that is
recorded in the work folder. Without ``--python``, the recording that is there is used again. This
package is then given the same intents and entities, and the recorded answers of the server.
Neither side runs a learned policy. It exits with status 1 if anything differs with repairs off.
"""

import argparse
import json
import logging
import subprocess
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

from spacy_nlpext import Dialogue, Nlu
from spacy_nlpext.dialogue.actions import ActionError, ActionRejectedError
from spacy_nlpext.dialogue.context import Context
from spacy_nlpext.dialogue.manager import Manager
from spacy_nlpext.dialogue.message import Message
from spacy_nlpext.dialogue.templates import rest_items

from .recording import comparable, request_summary

Turns = list[dict[str, Any]]


@dataclass
class _Given(Message):
    """A message whose reading is Rasa's own."""

    parsed: dict[str, Any] = field(default_factory=dict)

    def to_rasa(self) -> dict[str, Any]:
        return self.parsed


def run_peer(python: str, project: Path, work: Path, *options: str) -> None:
    """Have Rasa write ``recording.jsonl`` in the work folder."""
    command = [python, str(Path(__file__).with_name("peer.py")), str(project), str(work), *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr[-2000:])


def read_recording(path: Path) -> tuple[dict[str, Any], list[Turns]]:
    """Return a recording's header and its conversations."""
    header, *conversations = map(json.loads, path.read_text("utf-8").splitlines())
    return header, conversations


def make_manager(project: Path, repairs: bool) -> Manager:
    """Train a project as `peer` does: with no learned policy, and no NLU to speak of."""
    with warnings.catch_warnings(action="ignore"):
        dialogue = Dialogue.from_bytes(Dialogue.train(project).to_bytes())
        nlu = Nlu.train([("yes", "yes"), ("no", "no")], encoder=None)
    dialogue.policies.stories = None
    return Manager(dialogue, nlu, action_url="http://127.0.0.1/unused", repairs=repairs)


def play(manager: Manager, sender: str, recorded: Turns) -> Iterator[dict[str, Any]]:
    """Yield this package's turns for recorded messages, in the recording's shape."""
    stored = None
    for theirs in recorded:
        parsed, answers, requests = theirs["message"], iter(theirs["calls"]), []

        def post(request: dict[str, Any], answers: Any = answers, seen: Any = requests) -> Any:
            seen.append(request_summary(request))
            answer = next(answers, {"status": 404})
            if answer["status"] != 200:
                raise (ActionRejectedError if answer["status"] == 400 else ActionError)("recorded")
            return answer["result"]

        intent, entities = parsed["intent"]["name"], parsed["entities"]
        message = _Given(parsed["text"], intent, 1.0, entities, is_payload=True, parsed=parsed)
        first_variants = mock.patch("spacy_nlpext.dialogue.turn.crc32", lambda _: 0)
        with mock.patch.object(manager.runner, "post", post), first_variants:
            turn = manager.handle_message(manager.load(stored), message, Context(sender))
        stored = turn.conversation.to_json()
        yield {
            "requests": requests,
            "events": comparable(turn.events),
            "slots": turn.conversation.slots,
            "replies": rest_items(turn.messages, sender),
        }


def first_difference(ours: Any, theirs: Any, path: str = "") -> str | None:
    """Return where two JSON values first differ, with both sides."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        pairs = [(key, ours.get(key), theirs.get(key)) for key in ours | theirs]
    elif isinstance(ours, list) and isinstance(theirs, list):
        size = max(len(ours), len(theirs))
        pairs = list(zip(range(size), ours + [None] * size, theirs + [None] * size, strict=False))
    else:
        return None if ours == theirs else f"{path}: ours {ours!r}, Rasa's {theirs!r}"
    return next(filter(None, (first_difference(a, b, f"{path}/{k}") for k, a, b in pairs)), None)


def compare(manager: Manager, conversations: list[Turns]) -> tuple[Counter[str], list[str]]:
    """Return counts, and each conversation's first difference.

    With repairs on, a conversation is left at a turn for which the project has nothing: Rasa falls
    back or an action fails, or a form that another has replaced could go on.
    """
    counts: Counter[str] = Counter()
    differences = []
    for number, recorded in enumerate(conversations):
        counts["conversations"] += 1
        turns = zip(play(manager, str(number), recorded), recorded, strict=True)
        for place, (ours, theirs) in enumerate(turns, 1):
            theirs = theirs | {"requests": [call["request"] for call in theirs["calls"]]}
            difference = first_difference(ours, {key: theirs[key] for key in ours})
            if difference and manager.repairs and (reason := _open_case(ours, theirs)):
                counts[reason] += 1
            elif difference:
                differences.append(f"conversation {number}, turn {place}: {difference}")
            if difference:
                break
            counts.update({"same turns": 1, "same requests": len(ours["requests"])})
            counts.update(f"{form} ended" for form in _ended_forms(ours["events"]))
    return counts, differences


def _ended_forms(events: list[dict[str, Any]]) -> Iterator[str]:
    """Yield each form that has run to its end."""
    running = ""
    for event in events:
        if event["event"] == "action":
            running = event["name"]
        elif event["event"] == "active_loop" and not event["name"] and running.endswith("_form"):
            yield running


def _open_case(ours: dict[str, Any], theirs: dict[str, Any]) -> str | None:
    def named(turn: dict[str, Any], kind: str) -> list[str | None]:
        return [event.get("name") for event in turn["events"] if event["event"] == kind]

    if any(call["status"] not in (200, 400) for call in theirs["calls"]):
        return "left at a failed action"
    if "action_default_fallback" in named(theirs, "action"):
        return "left at Rasa's fallback"
    if named(theirs, "action")[-1:] != ["action_listen"] or named(ours, "action")[:1] == [
        "action_listen"
    ]:
        return "left at a pause"
    if named(ours, "active_loop")[:-1] == named(theirs, "active_loop") != []:
        return "left at a resumed form"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--python", help="an interpreter that has Rasa 3.6")
    options, for_peer = parser.parse_known_args()
    if options.python:
        run_peer(options.python, options.project, options.work, *for_peer)
    logging.disable(logging.ERROR)  # the recorded failures of actions
    _, conversations = read_recording(options.work / "recording.jsonl")
    manager, status = make_manager(options.project, repairs=False), 0
    for manager.repairs in (False, True):
        counts, differences = compare(manager, conversations)
        print(
            f"repairs {'on' if manager.repairs else 'off'}: {len(differences)} differ", dict(counts)
        )
        print(*(line[:400] for line in differences[:5]), sep="\n")
        status |= bool(differences) and not manager.repairs
    return status


if __name__ == "__main__":
    sys.exit(main())
