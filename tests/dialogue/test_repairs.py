"""Repairs act only where the project says nothing, and never invent or silently change a value."""

import time
import warnings

import pytest

from spacy_nlpext import Assistant, Dialogue, Nlu, action
from tests.dialogue.helpers import BIKES, DESK, talk

THREE = "Book 3 tickets to Beijing tomorrow"
FROM = "Where are you leaving from?"
TICKET = '/report{"email": "ada@example.com"}'


@pytest.fixture(scope="module")
def desk_models():
    with warnings.catch_warnings(action="ignore"):
        return Dialogue.train(DESK), Nlu.train(DESK, encoder=None)


@pytest.fixture
def desk(desk_models):
    for name in ("action_session_start", "action_announce", "validate_ticket_form"):
        action(name)(lambda call: None)
    action("action_open_ticket")(lambda call: "Opened.")
    return Assistant(*desk_models)


@pytest.mark.parametrize(
    "aside", ["Wait, let me ask Maria", "One moment please", "Give me two minutes"]
)
def test_asking_for_time_changes_nothing(demo, aside):
    assistant = demo()
    assistant.reply(THREE)
    before = assistant.slots()
    assert assistant.reply(aside)[-1] == FROM
    assert assistant.slots() == before


def test_any_friday_is_a_friday(demo):
    assert "2027-03-05" in talk(demo(), "book a flight", "Oslo", "Rome", "any Friday")[-1]


def test_a_slot_is_named_and_then_changed(demo):
    replies = talk(demo(), THREE, "Oslo", "no", "the origin", "Bergen")
    assert replies[-1].startswith("3 tickets from Bergen to Beijing")


def test_the_reply_says_what_has_changed(demo):
    replies = talk(demo(), "book a flight", "Oslo", "sorry, I meant Bergen")
    assert replies == ["I have changed the origin to Bergen.", "Where are you flying to?"]


@pytest.mark.slow
def test_a_chinese_correction(demo):
    assistant = demo("zh")
    talk(assistant, "帮我订明天从广州去北京的机票", "不对，去上海")
    assert [assistant.slots()[name] for name in ("origin", "destination")] == ["广州", "上海"]


def test_a_side_question_needs_no_question_mark(demo):
    answer = talk(demo(), THREE, "is there wifi on the plane")
    assert answer == ["Every aircraft has free Wi-Fi.", FROM]


def test_an_expired_session_drops_a_half_done_form(demo, monkeypatch):
    assistant, later = demo(), time.time() + 3601
    talk(assistant, THREE, "Oslo")
    monkeypatch.setattr("time.time", lambda: later)
    assert assistant.reply("I want to book a flight") == [FROM]
    assert assistant.slots()["destination"] is None


def test_the_projects_rule_goes_before_dont_care(desk):
    replies = talk(desk, "/report", "I don't care")
    assert replies == ["I need the address to write back.", "Your e-mail address?"]
    assert desk.slots()["email"] is None


def test_a_free_text_answer_changes_nothing_else(desk):
    talk(desk, TICKET, "low", text := "disk usage is high on the server")
    assert (desk.slots()["priority"], desk.slots()["description"]) == ("low", text)


def test_stopping_a_cancellation_does_not_sound_like_one(desk):
    [reply] = talk(desk, "/cancel_order", "cancel")
    assert "cancel" not in reply


def test_a_value_must_fit_its_pattern(desk):
    assert talk(desk, "/cancel_order", "Dunno")[-1] == "Which order?"
    assert desk.reply("ORD-70707") == ["ORD-70707 is cancelled."]


def test_a_correction_is_cut_down_to_its_value(desk):
    talk(desk, TICKET, "sorry, I meant high")
    assert desk.slots()["priority"] == "high"


def test_an_unseen_number_answers_the_question(desk):
    assert talk(desk, "/register", "31", "1999") == ["Age 31, 1999 licences."]


def test_a_question_confirms_nothing(desk):
    assert "Opened." not in talk(desk, TICKET, "low", "it is broken", "is that correct?")
    assert not any(event.get("name") == "action_open_ticket" for event in desk.events())


def test_one_example_does_not_hide_a_built_in_entity(desk):
    [entity] = [e for e in desk.manager.parse("$20")["entities"] if e["entity"] != "number"]
    assert entity["additional_info"] == {"value": 20, "type": "value", "unit": "$"}
    assert talk(desk, "/pay", "$20") == ["Paid 20."]


def test_one_setting_turns_repairs_off(cafe):
    for assistant in cafe("repairs: false"), cafe(repairs=False):
        talk(assistant, '/order{"drink": "tea"}', "oh, never mind")
        assert assistant.slots()["requested_slot"] == "cups"


@pytest.fixture(scope="module")
def bike_models():
    with warnings.catch_warnings(action="ignore"):
        return Dialogue.train(BIKES), Nlu.train(BIKES, encoder=None)


@pytest.mark.parametrize(
    "correction, changes",
    [
        ("change the shop to Riverside", {"shop": "Riverside"}),
        ("change the name to Robert", {}),
        ("sorry, I meant Robert", {}),
    ],
)
def test_an_unknown_name_corrects_no_other_slot(bike_models, correction, changes):
    assistant = Assistant(*bike_models)
    rental = '/rent_bike{"bike_type": "city", "count": 2, "date": "2027-01-05", "shop": "Harbour"}'
    assert "Book it?" in talk(assistant, rental, "Bob")[-1]
    before = assistant.slots()
    assistant.reply(correction)
    assert assistant.slots() == before | changes
