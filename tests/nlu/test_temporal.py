"""Date and time slots in their sentence, on Sunday 3 January 2027."""

import re

import pytest

from spacy_nlpext import DateReader, Nlu
from spacy_nlpext.nlu.temporal import read_in_context
from spacy_nlpext.nlu.values import Values

NOW = "2027-01-03T10:00Z"
VALUES = Values({"d": {"zahltag": "2027-01-28"}}, {}, {"d": "date", "t": "time"})


def read(lang, marked):
    """Read slots that are marked as [text](name) or [text](name:role)."""
    dates, text, slots = DateReader(NOW, lang=lang), "", []
    for plain, words, name, role in re.findall(r"([^\[]*)(?:\[(.*?)\]\((\w):?(\w*)\))?", marked):
        text += plain + words
        if words:
            slot = {"name": name, "text": words, "start": len(text) - len(words), "end": len(text)}
            slot |= VALUES.read(name, words, dates)
            slots.append(slot | {"role": role or None, "group": None, "confidence": 1.0})
    slots = read_in_context(text, slots, VALUES, dates)
    assert all(text[slot["start"] : slot["end"]] == slot["text"] for slot in slots)
    return "|".join(f"{s['text']}={re.sub(r'2027-|:00[+]00:00', '', s['value'])}" for s in slots)


@pytest.mark.parametrize(
    ("lang", "marked", "expected"),
    [
        ("de", "am [Montag](d), den [11. Januar](d)", "Montag, den 11. Januar=01-11"),
        ("de", "am [Montag](d), den 11. Januar", "Montag, den 11. Januar=01-11"),
        ("de", "Guten [Morgen](d), einen Termin", ""),
        ("de", "Guten [Morgen](d), geht es [morgen](d)?", "morgen=01-04"),
        ("de", "in [zwei Wochen](d) um [9](t)", "in zwei Wochen=01-17|9=01-17T09:00"),
        ("de", "in [zwei Wochen](d) um 9", "in zwei Wochen um 9=01-17T09:00"),
        ("de", "[morgen](d) um [halb drei](t)", "morgen=01-04|halb drei=01-04T14:30"),
        ("de", "[morgen](d) Abend um [8](t)", "morgen=01-04|8=01-04T20:00"),
        ("de", "[Freitag](d) bei Frau Roth um [9 Uhr](t)", "Freitag=01-08|9 Uhr=01-08T09:00"),
        ("de", "am [Zahltag](d) um [9 Uhr](t)", "Zahltag=01-28|9 Uhr=01-28T09:00"),
        ("de", "vom [3.](d) bis [7. Mai](d)", "3.=05-03|7. Mai=05-07"),
        ("en", "[Friday](d) from [2](t) to [4pm](t)", "Friday=01-08|2=01-08T14:00|4pm=01-08T16:00"),
        ("en", "[Friday](d) after [5pm](t)", "Friday=01-08|5pm=01-08T17:00"),
        ("en", "[Friday](d) at [midnight](t)", "Friday=01-08|midnight=01-09T00:00"),
        ("en", "[Friday](d) at 5pm", "Friday=01-08"),
        ("en", "before [Friday](d)", "Friday=01-08"),
        ("en", "[Friday](d:out), and home at [5pm](t:back)", "Friday=01-08|5pm=01-03T17:00"),
        ("en", "[may](d) please", "may=05-01/05-31"),
        ("zh", "[明天](d)去北京，[下午三点](t)走", "明天=01-04|下午三点=01-04T15:00"),
    ],
)
def test_slots(lang, marked, expected):
    assert read(lang, marked) == expected


def test_a_trained_model_puts_the_time_on_the_date():
    booked = ("[today](day) at [9am](hour)", "[Monday](day) at [4pm](hour)", "[Friday](day)")
    examples = [(f"book {text}", "book") for text in booked]
    model = Nlu.train([*examples, ("hello", "greet"), ("hi", "greet")])
    text, expected = "book Friday at 4pm", ["2027-01-08", "2027-01-08T16:00:00+00:00"]
    parsed = model.parse(text, reference=NOW, threshold=0)["slots"]
    assert [slot["value"] for slot in parsed] == expected
    assert [slot["value"] for slot in model.find_slots(text, "book", reference=NOW)] == expected
