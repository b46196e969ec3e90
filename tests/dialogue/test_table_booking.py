"""A form with built-in numbers and times, a name and a confirmation, under default settings."""

from pathlib import Path

import pytest

from spacy_nlpext import Assistant, Dialogue, Nlu
from spacy_nlpext.dialogue.display import display
from spacy_nlpext.dialogue.transcripts import review_yaml
from spacy_nlpext.text.dates.reader import DateReader
from tests.dialogue.helpers import talk

TWO = '/reserve{"number": 2}'
FULL = (TWO, "friday 8pm", "Ann")
EVENING = {"to": "2027-03-05T20:00:00.000+01:00", "from": "2027-03-05T19:00:00.000+01:00"}


@pytest.fixture(scope="module")
def models():
    folder = Path(__file__).with_name("tables")
    return Dialogue.train(folder), Nlu.train(folder, encoder=None)


@pytest.fixture
def bot(models):
    return Assistant(*models, dates=DateReader("2027-03-01T10:00", "Europe/Oslo"))


@pytest.fixture
def misread(bot, monkeypatch):
    """Give a function that sends a text, of which the NLU gives this intent and these names."""

    def send(text, intent, confidence, *names):
        slots = [
            {"name": "name", "value": name, "role": None, "group": None, "confidence": confidence}
            | {"start": text.index(name), "end": text.index(name) + len(name)}
            for name in names
        ]
        ranking = [{"name": intent, "confidence": confidence}]
        frame = {"intent": intent, "confidence": confidence, "in_scope": 1.0, "ranking": ranking}
        with monkeypatch.context() as patch:
            patch.setattr(Nlu, "parse_batch", lambda *_: [frame | {"slots": slots}])
            return bot.reply(text)

    return send


@pytest.mark.parametrize("answer", ["at 8", "8", "eight please", "8 tonight"])
def test_an_hour_is_no_number_of_guests(bot, answer):
    talk(bot, TWO, answer)
    assert (bot.slots()["guests"], bot.slots()["time"]) == (2, "2027-03-01T20:00:00.000+01:00")


@pytest.mark.parametrize(
    ("messages", "guests"),
    [(["book a table at 8"], None), ([TWO, "25"], 2), ([TWO, "8 on friday"], 2)],
)
def test_a_numeral_fills_no_other_slot(bot, messages, guests):
    talk(bot, *messages)
    assert bot.slots()["guests"] == guests


@pytest.mark.parametrize(
    ("corrections", "expected"),
    [
        (["make it 9pm"], "2027-03-05T21:00:00.000+01:00"),
        (["make it saturday"], "2027-03-06T20:00:00.000+01:00"),
        (["saturday at 7"], "2027-03-06T19:00:00.000+01:00"),
        (["today at 9pm"], "2027-03-01T21:00:00.000+01:00"),
        (["make it April 2"], "2027-04-02T20:00:00.000+02:00"),
        (["the time", "9pm"], "2027-03-05T21:00:00.000+01:00"),
        (["start again", "2", "9pm"], "2027-03-01T21:00:00.000+01:00"),
        (["between 7 and 8pm"], EVENING),
    ],
)
def test_a_correction_keeps_the_part_that_it_leaves_out(bot, corrections, expected):
    talk(bot, *FULL, *corrections)
    assert bot.slots()["time"] == expected
    assert bot.slots()["name"] in ("Ann", None)


def test_a_correction_is_told_in_readable_words(bot):
    assert talk(bot, *FULL, "make it 9pm") == [
        "I have changed the time to Friday 5 March 2027, 21:00.",
        "2 on Friday 21:00 for Ann?",
    ]
    assert bot.reply("the name is Smith")[0] == "I have changed the name to Smith."


def test_programs_get_the_stored_time_and_so_does_everyone_without_repairs(bot, models):
    stored = EVENING["to"]
    message = f'/reserve{{"number": 2, "time": "{stored}"}}'
    text, custom = bot.respond(message)
    assert text["text"] == "Who is coming on Friday 5 March 2027, 20:00?"
    assert custom["custom"] == {"at": stored}
    assert Assistant(*models, repairs=False).reply(message) == [f"Who is coming on {stored}?"]


@pytest.mark.parametrize(
    ("value", "spec", "lang", "text"),
    [
        (EVENING, "", "en", "Friday 5 March 2027, 19:00 to 20:00"),
        (EVENING, "", "zh", "2027年3月5日周五 19:00至20:00"),
        (EVENING, "", "de", "2027-03-05 19:00 – 20:00"),
        (EVENING | {"to": None}, "%H:%M", "en", "19:00 or later"),
        ({"from": "2027-03-05T00:00Z", "to": "2027-03-08T00:00Z"}, "%a", "en", "Fri to Sun"),
        ("2027-03-05/2027-03-07", "%a", "en", "Fri to Sun"),
        (EVENING["to"], "s", "en", EVENING["to"]),
        ({"from": 10, "to": None}, ".2f", "en", "10.00 or more"),
        ("2027-03-05", "", "en", "2027-03-05"),
        ("any", "%A", "en", "any"),
        (None, "%A", "en", "None"),
    ],
)
def test_how_a_value_is_shown(value, spec, lang, text):
    assert display(value, spec, lang) == text


@pytest.mark.parametrize(
    ("text", "confidence", "confirmed"),
    [
        *(("lol", 0.58, None), ("lol", 0.9, None), ("book it", 0.9, None)),
        *(("my son doesn't eat fish", 0.6, None), ("nope", 0.5, False), ("don't", 0.5, False)),
    ],
)
def test_only_a_plain_no_declines(bot, misread, text, confidence, confirmed):
    talk(bot, *FULL)
    misread(text, "deny", confidence)
    assert bot.slots()["confirmed"] is confirmed


@pytest.mark.parametrize(("name", "confidence"), [("wife", 0.9), ("Kiki", 0.5)])
def test_a_failed_answer_fills_no_other_slot(bot, misread, name, confidence):
    bot.reply("/reserve")
    assert misread(f"me and {name}", "inform", confidence, name)[-1] == "How many?"
    assert bot.slots()["name"] is None


@pytest.mark.parametrize("name", ["john smith", "john okoro"])
def test_the_parts_of_a_name_are_one_value(bot, misread, name):
    talk(bot, TWO, "friday 8pm")
    misread(name, "inform", 0.99, *name.split())
    assert bot.slots()["name"] == name


@pytest.mark.parametrize(
    ("text", "stops"),
    [("cancel my booking", True), ("please cancel the table", True), ("don't cancel it", False)],
)
def test_the_task_is_cancelled_by_its_name(bot, misread, text, stops):
    talk(bot, *FULL)
    assert ("Nothing has been submitted" in misread(text, "reserve", 0.9)[0]) is stops


def test_a_question_is_repeated_once_after_a_slot_was_named(bot):
    assert talk(bot, TWO, "the guests", "3", "one moment") == ["Take your time.", "When?"]


def test_review_lists_what_was_refused_and_nothing_that_was_handled(bot, misread):
    talk(bot, TWO, "one moment", "friday 8pm")
    misread("make it 9pm", "inform", 0.4)
    misread("77", "inform", 0.99)
    bot.reply("never mind")
    listed, count = review_yaml([("default", bot.events())], 0.7)
    assert (count, "refused" in listed, "- 77" in listed) == (1, True, True)
