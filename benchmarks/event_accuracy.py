"""Precision and recall of events on the sentences that assets/events/test.txt labels.

    python -m benchmarks.event_accuracy [PIPELINE]

A participant is right if its trigger and role are, and its span holds the label's key word and
that of no other role. All that is given for a trigger with no label is wrong.
"""

import json
import lzma
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import spacy

from spacy_nlpext.formats.conllu import read_documents
from spacy_nlpext.relations.events.words import PRONOUNS

from .harness import CORPORA

LABELS = Path(__file__).parent.parent / "assets/events/test.txt"
_ROLES = {"ARG0": "0", "ARG1": "1"}
_KINDS = {"d": "dates", "m": "amounts"}
_CLOSED = re.compile(r"""[.!?\]]["”“’]?$""")


class Label(NamedTuple):
    """A participant, date or amount of an event."""

    trigger: str
    roles: str
    keys: tuple[str, ...]
    is_required: bool


def read_labels(events: str) -> list[Label]:
    """Return the labels of one line."""
    labels = []
    for trigger, *items in filter(None, map(str.split, events.split(";"))):
        for roles, _, members in (item.partition("=") for item in items):
            labels += [
                Label(trigger.rstrip("?"), roles, tuple(member.split("|")), trigger[-1] != "?")
                for member in members.split(",")
            ]
    return labels


def passages() -> Iterator[tuple[str, str, list[tuple[int, int, list[Label]]]]]:
    """Yield each text, its date, and the offsets and labels of its test sentences."""
    gum = {d[0].comments["newdoc id"]: d for d in read_documents(CORPORA / "gum/test.conllu.xz")}
    for section in LABELS.read_text("utf-8").split("\n@ ")[1:]:
        header, *lines = section.splitlines()
        source, day = header.split()
        labels = {key: read_labels(rest) for key, _, rest in (x.partition(" ") for x in lines)}
        if source not in gum:
            yield from ((text, day, places) for text, places in _articles(labels))
            continue
        text, places = "", []
        for number, sentence in enumerate(gum[source], 1):
            written = sentence.comments["text"] or ""
            if str(number) in labels:
                places.append((len(text), len(text + written), labels[str(number)]))
            text += written + (" " if _CLOSED.search(written) else "\n\n")
        yield text, day, places


def _articles(labels: dict[str, list[Label]]) -> Iterator[tuple[str, list[Any]]]:
    keys = {key.split(":")[0]: key for key in labels}
    with lzma.open(CORPORA / "wikipedia_simple/articles.jsonl.xz", "rt", encoding="utf-8") as lines:
        for article in map(json.loads, lines):
            if key := keys.get(article["url"].rpartition("=")[2]):
                start, end = map(int, key.split(":")[1:])
                yield article["text"][:end], [(start, end, labels[key])]


def _given(event: Any) -> Iterator[tuple[str, str]]:
    yield from ((_ROLES.get(role, "x"), span.text) for role, span in event.participants)
    for role, mention in (("d", event.date), ("m", event.amount)):
        if mention:
            value = mention["value"]
            yield role, str((value[0] or value[1]) if isinstance(value, list) else value)


def _holds(label: Label, text: str) -> bool:
    if label.roles == "d":
        return text.startswith(label.keys)
    if label.roles == "m":
        return float(text) in map(float, label.keys)
    return any(re.search(rf"(?<!\w){re.escape(key)}(?!\w)", text) for key in label.keys)


def _matches(labels: list[Label], trigger: str, role: str, text: str) -> list[Label]:
    """Return the labels that one answer gets right."""
    own = [label for label in labels if label.trigger == trigger]
    if role in _KINDS:
        return [label for label in own if label.roles == role and _holds(label, text)]
    held = [label for label in own if label.roles not in _KINDS and _holds(label, text)]
    right = [label for label in held if role in label.roles]
    return (
        right
        if all(role in other.roles or other.keys == right[0].keys for other in held if right)
        else []
    )


def main(pipeline: str = "en_nlpext_sm") -> None:
    """Print each wrong answer, then the scores."""
    nlp = spacy.load(pipeline)
    if "nlpext_events" not in nlp.pipe_names:
        nlp.add_pipe("nlpext_events")
    counts: Counter[tuple[str, str]] = Counter()
    for text, day, places in passages():
        doc = nlp.make_doc(text)
        doc._.reference_time = day
        events = nlp(doc)._.events
        for start, end, labels in places:
            found = set()
            for event in (e for e in events if start <= e.trigger.start_char < end):
                for role, answer in _given(event):
                    right = _matches(labels, event.trigger[0].text, role, answer)
                    found.update(right)
                    counts[_KINDS.get(role, "participants"), "given"] += 1
                    counts[_KINDS.get(role, "participants"), "right"] += bool(right)
                    counts["pronouns", "given"] += answer.lower() in PRONOUNS
                    if not right:
                        print(f"wrong: {event.trigger} {role}={answer}", file=sys.stderr)
            for label in (label for label in labels if label.is_required):
                counts[_KINDS.get(label.roles, "participants"), "labelled"] += 1
                counts[_KINDS.get(label.roles, "participants"), "found"] += label in found
    kinds = ["participants", *_KINDS.values()]
    for name, group in [*((kind, [kind]) for kind in kinds), ("all", kinds)]:
        right_n, given, found_n, labelled = (
            sum(counts[kind, column] for kind in group)
            for column in ("right", "given", "found", "labelled")
        )
        print(
            f"{name}: precision {right_n / max(given, 1):.1%} ({right_n} of {given}), "
            f"recall {found_n / labelled:.1%} ({found_n} of {labelled})"
        )
    print(f"participants given as a pronoun: {counts['pronouns', 'given']}")


if __name__ == "__main__":
    main(*sys.argv[1:])
