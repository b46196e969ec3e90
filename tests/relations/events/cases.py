"""The sentences of assets/events with their answers, compared with what a pipeline finds."""

from spacy.util import load_config

from tests.recipes import ASSETS

TYPES = load_config(ASSETS.parent / "configs/events.cfg")["components"]["nlpext_events"]["types"]
TODAY = "2020-11-15T12:00+00:00"


def read_cases(path=ASSETS / "events/sentences.txt"):
    lines = [line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]
    return [[cell.strip() for cell in line.split("|")] for line in lines]


def answer(nlp, text, participants):
    """Return a sentence's events as its line gives them. The role * stands for any."""
    doc = nlp.make_doc(text)
    doc._.reference_time = TODAY
    return [
        [
            "not " * event.negated + event.type,
            "; ".join(
                sorted(
                    f"{'*' if f'*={span.text}' in participants else role}={span.text}"
                    for role, span in event.participants
                )
            ),
            event.date["value"] if event.date else "",
            str(event.amount["value"]) if event.amount else "",
        ]
        for event in nlp(doc)._.events
    ]


def mistakes(nlp, cases):
    """Return each sentence that is not wholly right, with what was found."""
    wrong = {}
    for text, name, participants, date, amount in cases:
        found = answer(nlp, text, participants)
        if found != [[name, "; ".join(sorted(participants.split("; "))), date, amount]]:
            wrong[text] = found
    return wrong
