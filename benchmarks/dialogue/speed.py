"""The time of a turn: beside Rasa, and early and late in a long conversation.

Rasa does not install beside this package. Set NLPEXT_RASA_PYTHON to an interpreter that has it.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from random import Random

from spacy_nlpext import Assistant, Dialogue, Nlu, Responder

from ..harness import Row, seconds
from .compare import read_recording, run_peer

ROOT = Path(__file__).parents[2]
CAFE = ROOT / "tests/dialogue/cafe"
_PAYLOADS = (
    *("/greet", "/join", "/thanks", "/order", '/order{"drink": "tea"}'),
    *('/inform{"drink": "cocoa"}', '/inform{"number": 2}', "/affirm", "/deny"),
)
BOOKING = (
    *("Help me book a flight to Beijing tomorrow", "how many suitcases am I allowed?", "Tromsø"),
    *("what's the weather in Rome?", "actually make it two tickets", "yes", "thanks", "xkqzvw"),
)


def cafe_conversations(count: int = 40, turns: int = 12) -> list[list[str]]:
    """Return random orders at the cafe, with digressions, in which each message has a rule."""
    random, conversations = Random(0), []
    for _ in range(count):
        messages, answers = [], [random.choice(_PAYLOADS[3:5]), *_PAYLOADS[5:7]]
        answers[1:] = [*random.sample(answers[1:], 2), random.choice(_PAYLOADS[7:])]
        for answer in answers:
            messages += [*random.choices(_PAYLOADS[:3], k=random.randint(0, 2)), answer]
        conversations.append(messages + random.choices(_PAYLOADS[:5], k=turns - len(messages)))
    return conversations


def ask_rasa(python: str, conversations: list[list[str]]) -> tuple[list[list], float]:
    """Return each message with Rasa's replies, and its seconds."""
    with tempfile.TemporaryDirectory() as folder:
        given = Path(folder) / "given.jsonl"
        given.write_text("".join(f"{json.dumps(texts)}\n" for texts in conversations), "utf-8")
        run_peer(python, CAFE, Path(folder), "--given", str(given))
        header, replies = read_recording(Path(folder) / "recording.jsonl")
    return [
        [[text, [item["text"] for item in items]] for text, items in zip(*pair, strict=True)]
        for pair in zip(conversations, replies, strict=True)
    ], header["seconds"]


def rows() -> list[Row]:
    """Time the same conversations here and in Rasa, and count the replies that differ."""
    python = os.environ.get("NLPEXT_RASA_PYTHON")
    if not python:
        print("Set NLPEXT_RASA_PYTHON to compare with Rasa", file=sys.stderr)
        return []
    conversations, ours = cafe_conversations(), []
    assistant = Assistant(Dialogue.train(CAFE), Nlu.train(CAFE))

    def converse() -> None:
        for number, messages in enumerate(conversations):
            ours.append([[text, assistant.reply(text, str(number))] for text in messages])

    our_seconds = seconds(converse)
    theirs, peer_seconds = ask_rasa(python, conversations)
    same = sum(own == other for own, other in zip(ours, theirs, strict=True))
    print(f"{same} of {len(ours)} conversations are the same as Rasa's", file=sys.stderr)
    turns = sum(map(len, conversations))
    return [Row("turns without NLU", "Rasa 3.6", our_seconds, peer_seconds, 2, turns, "turns")]


def turn_times() -> dict[str, float]:
    """Return the milliseconds of a whole turn of the demo, with its NLU and responder."""
    folder = ROOT / "assets/assistant/en"
    models = Dialogue.train(folder), Nlu.train(folder), Responder.from_file(folder / "faq.csv")
    times = {}
    with tempfile.TemporaryDirectory() as scratch:
        for kind, store in (("memory", None), ("SQLite", Path(scratch) / "store")):
            assistant = Assistant(*models, store=store)

            def run(turns: int, sender: str, assistant: Assistant = assistant) -> float:
                texts = BOOKING * (turns // len(BOOKING))
                return 1000 * seconds(lambda: [assistant.reply(t, sender) for t in texts]) / turns

            run(len(BOOKING), "warming up")
            times[f"{kind}, turns 1 to 200"] = run(200, "one")
            run(4600, "one")
            times[f"{kind}, turns 4,801 to 5,000"] = run(200, "one")
            assistant.close()
    return times
