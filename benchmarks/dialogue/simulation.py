"""A seeded user who books flights with the demo's assistant, and sees only its replies.

It answers out of order, takes values back, asks side questions and makes remarks that name places,
days and numbers. At the summary it confirms, corrects, or says something that is nearly a yes.
A booking is right if it has the right values, follows a real yes and comes within `MAX_TURNS`.

    python -m benchmarks.dialogue.simulation training/assistant-en
"""

import argparse
import json
import re
from dataclasses import dataclass, field
from random import Random

from spacy_nlpext import Assistant
from spacy_nlpext.text.dates.reader import DateReader

from .wording import MEANINGS, REFERENCE, wording

MAX_TURNS = 20
_KINDS = {"origin": "city", "destination": "city", "date": "day", "tickets": "count"}


@dataclass
class User:
    """One booking. `texts` holds the assistant's responses, to recognise them by."""

    say: dict[str, list[str]]
    texts: dict[str, list[re.Pattern[str]]]
    random: Random
    lang: str
    goal: dict[str, str] = field(default_factory=dict)
    told: dict[str, str] = field(default_factory=dict)
    #: How often the summary showed a value that the user had not given, or had taken back.
    repairs: int = 0
    asides: int = 0
    #: What its latest message was, where that matters: "yes", or an "aside" of any kind.
    latest: str = ""

    def __post_init__(self) -> None:
        origin, destination, self.other_city = self.random.sample(self.say["city"], 3)
        tickets = self.pick("count") if self.chance(0.5) else "1"
        self.goal = {"origin": origin, "destination": destination, "date": self.pick("day")}
        self.goal["tickets"], self.told["tickets"] = tickets, "1"
        #: The slot that the user gets wrong at first.
        self.slip = self.random.choice(list(_KINDS)) if self.chance(0.5) else None

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, name: str) -> str:
        return self.random.choice(self.say[name])

    def tell(self, slot: str, form: str = "") -> str:
        value = self.goal[slot]
        if slot == self.slip:
            others = [other for other in self.say[_KINDS[slot]] if _meant(other) != _meant(value)]
            value = self.other_city if _KINDS[slot] == "city" else self.random.choice(others)
            self.slip = None
        self.told[slot] = value
        return self.pick(f"{slot} {form}".strip()).format(value)

    def several(self, frame: str, slots: list[str]) -> str:
        parts = [self.tell(slot, "part") for slot in slots]
        return self.pick(frame).format(("" if self.lang == "zh" else " ").join(parts))

    def untold(self) -> list[str]:
        wants_more = self.goal["tickets"] != "1" == self.told["tickets"]
        slots = [slot for slot in _KINDS if slot not in self.told] + ["tickets"] * wants_more
        return self.random.sample(slots, len(slots))

    def fix(self, slot: str, old: str) -> str:
        self.told[slot] = self.goal[slot]
        return self.pick(f"{slot} fix").format(old=old, new=self.goal[slot])

    def open(self) -> str:
        slots = self.untold()[: self.random.randint(0, 4)]
        return self.several("open with", slots) if slots else self.pick("open")

    def heard(self, name: str, replies: list[str]) -> re.Match[str] | None:
        matches = (text.fullmatch(reply) for text in self.texts[name] for reply in replies)
        return next(filter(None, matches), None)

    def wrong(self, shown: re.Match[str]) -> dict[str, str]:
        values = {"tickets": "1", **shown.groupdict()}
        return {s: values[s] for s in _KINDS if values[s] != _meant(self.goal[s])}

    def answer(self, replies: list[str]) -> str:
        """Return what to say to the assistant's latest replies."""
        self.latest = ""
        asked = next((s for s in _KINDS if self.heard(f"utter_ask_{s}", replies[-1:])), None)
        summary = self.heard("utter_ask_confirmed", replies[-1:])
        if self.heard("utter_ask_city", replies[-1:]):
            return self.other_city
        if self.heard("utter_ask_change", replies[-1:]):
            if self.objection and self.chance(0.4):
                return self.pick(f"{self.objection[0]} name")
            return self.fix(*self.objection) if self.objection else self.judge({})
        if not asked and not summary:
            self.told = {"tickets": "1"}
            return self.open()
        if self.asides < 3 and self.chance(0.3):
            self.asides, self.latest = self.asides + 1, "aside"
            kinds = ["aside", "distraction", *["near miss"] * 2 * bool(summary)]
            return self.pick(self.random.choice(kinds)).format(self.other_city)
        if summary:
            return self.judge(self.wrong(summary))
        slips = [s for s, value in self.told.items() if value not in (self.goal[s], "1")]
        others = [slot for slot in self.untold() if slot != asked]
        if slips and self.chance(0.6):
            return self.fix(slips[0], self.told[slips[0]])
        if others and self.chance(0.25):
            return self.tell(others[0], "unasked")
        if others and self.chance(0.25):
            return self.several("several", [str(asked), others[0]])
        return self.tell(str(asked))

    objection: tuple[str, str] | None = None

    def judge(self, wrong: dict[str, str]) -> str:
        if not wrong:
            self.objection, self.latest = None, "yes"
            return self.pick("yes")
        slot, shown = next(iter(wrong.items()))
        as_told = shown == _meant(self.told.get(slot, ""))
        self.repairs += not as_told
        self.objection = slot, self.told[slot] if as_told else shown
        return self.pick("no") if self.chance(0.3) else self.fix(*self.objection)


def _meant(words: str) -> str:
    return MEANINGS.get(words, words)


def _pattern(template: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", re.escape(template)))


def _trip(assistant: Assistant, sender: str) -> list[object]:
    slots = assistant.slots(sender)
    return [slots[name] for name in _KINDS]


def simulate(
    assistant: Assistant, bookings: int = 1000, split: str = "test", seed: int = 0
) -> tuple[dict[str, float], list[list[str]]]:
    """Return the figures, and the transcripts of the bookings that failed or needed repair."""
    lang, responses = assistant.dialogue.lang, assistant.dialogue.domain.responses
    texts = {name: [_pattern(v["text"]) for v in own] for name, own in responses.items()}
    say, flawed = wording(lang, split), []
    n_right = n_clean = n_wrong = n_turns = n_asides = n_disturbed = 0
    for number in range(bookings):
        sender = f"{split} {seed} {number}"
        user, transcript, booked = User(say, texts, Random(sender), lang), [], None
        text = user.open()
        while not booked and len(transcript) < MAX_TURNS:
            before, latest = _trip(assistant, sender), user.latest
            replies = assistant.reply(text, sender)
            is_disturbed = latest == "aside" and _trip(assistant, sender) != before
            n_asides, n_disturbed = n_asides + (latest == "aside"), n_disturbed + is_disturbed
            transcript.append(f"{'! ' * is_disturbed}{text} → {' '.join(replies)}")
            booked, text = user.heard("utter_booked", replies), user.answer(replies)
        is_right = booked is not None and latest == "yes" and not user.wrong(booked)
        n_right, n_wrong = n_right + is_right, n_wrong + (bool(booked) and not is_right)
        n_clean, n_turns = n_clean + (is_right and not user.repairs), n_turns + len(transcript)
        flawed += [transcript] * (not is_right or bool(user.repairs))
    counts = {"right": n_right, "right_unrepaired": n_clean, "wrong": n_wrong, "turns": n_turns}
    figures = {name: count / bookings for name, count in counts.items()}
    return figures | {"asides_that_changed_a_slot": n_disturbed / max(n_asides, 1)}, flawed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipeline")
    parser.add_argument("--bookings", type=int, default=1000)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    options = parser.parse_args()
    loaded = Assistant.load(options.pipeline, dates=DateReader(REFERENCE))
    print(json.dumps(simulate(loaded, options.bookings, options.split)[0]))
