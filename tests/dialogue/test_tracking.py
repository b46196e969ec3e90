import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.dialogue.simulation import simulate
from benchmarks.dialogue.wording import wording
from spacy_nlpext import LimitError
from spacy_nlpext.dialogue.phrases import dialogue_act
from spacy_nlpext.nlu.formats.any_format import read_data
from tests.dialogue.helpers import talk

OPEN = "Help me book a flight to Beijing tomorrow"
FROM = "Where are you leaving from?"


def trip(assistant):
    return [assistant.slots()[name] for name in ("origin", "destination", "date", "tickets")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lang", "text", "city", "question"),
    [("en", OPEN, "Beijing", FROM), ("zh", "帮我订明天去北京的机票", "北京", "您从哪里出发？")],
)
def test_the_first_turn(demo, lang, text, city, question):
    assistant = demo(lang)
    assert assistant.reply(text) == [question]
    assert trip(assistant) == [None, city, "2027-03-02", 1]


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (["book a flight", "Oslo"], ["Oslo", None, None, 1]),
        (["book a flight", "Oslo", "Rome", "Tuesday"], ["Oslo", "Rome", "2027-03-02", 1]),
        (["book a flight", "to Rome"], [None, "Rome", None, 1]),
        (
            ["book a flight", "St. Louis", "Rio de Janeiro"],
            ["St. Louis", "Rio de Janeiro", None, 1],
        ),
        ([OPEN, "I'd like to leave on Friday"], [None, "Beijing", "2027-03-05", 1]),
        (["book a flight to Rome out of Lima"], ["Lima", "Rome", None, 1]),
        (["book a flight", "Tromsø"], ["Tromsø", None, None, 1]),
        (["book a flight", "I want to start in Kyoto"], ["Kyoto", None, None, 1]),
        (["book a flight", "three seats from Oslo to NYC"], ["Oslo", "New York", None, 3]),
        (["book a flight", "Oslo", "sorry, I meant Bergen"], ["Bergen", None, None, 1]),
        (["book a flight", "Oslo", "Rome", "not Oslo, Bergen"], ["Bergen", "Rome", None, 1]),
        ([OPEN, "Oslo", "change the origin to Lima"], ["Lima", "Beijing", "2027-03-02", 1]),
        ([OPEN, "Oslo", "yes, but on Friday"], ["Oslo", "Beijing", "2027-03-05", 1]),
        ([OPEN, "Oslo", "no", "two tickets"], ["Oslo", "Beijing", "2027-03-02", 2]),
        ([OPEN, "Oslo", "500 tickets"], ["Oslo", "Beijing", "2027-03-02", None]),
        ([OPEN, "Oslo", "500 tickets", "4"], ["Oslo", "Beijing", "2027-03-02", 4]),
        (["book a flight", "Oslo", "Rome", "I don't mind"], ["Oslo", "Rome", "dontcare", 1]),
        ([OPEN, "Oslo", "let's start again"], [None, None, None, 1]),
    ],
)
def test_what_a_form_takes(demo, messages, expected):
    assistant = demo()
    talk(assistant, *messages)
    assert trip(assistant) == expected
    assert assistant.slots()["requested_slot"] is not None


@pytest.mark.parametrize(
    "aside",
    [
        *("xkqzvw", "", "I don't mind", "good morning", "Banana", "who is the mayor of Paris?"),
        *("what's the weather in Oslo on Friday?", "how much luggage can I take?", "\0\ud800"),
        *("I studied in Lima", "hold on, Tom is calling", "is the airport far from Oslo?"),
    ],
)
def test_an_aside_changes_nothing_and_the_form_resumes(demo, aside):
    assistant = demo()
    assistant.reply(OPEN)
    before = assistant.slots()
    first, again = assistant.reply(aside)
    assert again == FROM != first
    assert assistant.slots() == before


def test_a_side_question_goes_to_the_responder(demo):
    assert "23 kg" in talk(demo(), OPEN, "how much luggage can I bring?")[0]


def test_a_form_inside_a_form(demo):
    assistant = demo()
    assert talk(assistant, OPEN, "what's the weather like?") == ["For which city?"]
    forecast, question = assistant.reply("Oslo")
    assert (forecast.startswith("Oslo"), question) == (True, FROM)


@pytest.mark.parametrize(
    "doubt", ["ok but that's wrong", "sure, why would I not wait", "no", "yes, I see", "right, hmm"]
)
def test_only_a_plain_yes_books(demo, doubt):
    assert not any("Booked" in text for text in talk(demo(), OPEN, "Oslo", doubt))


@pytest.mark.parametrize("ending", ["yes", "cancel the booking", "/restart"])
def test_the_next_booking_starts_empty(demo, ending):
    assistant = demo()
    assert talk(assistant, OPEN, "Oslo", ending, "book a flight") == [FROM]
    assert trip(assistant) == [None, None, None, 1]


def test_cancelling_needs_no_intent(cafe):
    assistant = cafe()
    assert (
        "Nothing has been submitted"
        in talk(assistant, '/order{"drink": "tea"}', "oh, never mind")[0]
    )
    assert assistant.slots()["drink"] is assistant.slots()["requested_slot"] is None


def test_numbers_need_no_examples(cafe):
    assert talk(cafe(), "I want to order", "tea", "twelve", "no") == ["12 × tea."]


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("Oh, I really don’t care.", "dontcare"),
        ("any day is fine", "dontcare"),
        ("哪天都行", "dontcare"),
        ("can we start over please", "restart"),
        ("重新开始吧", "restart"),
        ("forget it", "cancel"),
        ("don't cancel", None),
        ("cancel my order 17", None),
        ("stop in Oslo", None),
        ("any flights to Rome?", None),
    ],
)
def test_dialogue_acts(text, act):
    assert dialogue_act(text) == act


@given(st.lists(st.text(max_size=20) | st.sampled_from([OPEN, "Oslo", "/back", "yes"]), max_size=6))
def test_any_message_gets_a_reply(demo, messages):
    assistant = demo()
    assert all(assistant.reply(text) or text.strip().startswith("/") for text in messages)


def test_limits(demo):
    assert talk(demo(), OPEN, "to Rome " * 12_500)
    with pytest.raises(LimitError, match="100,000"):
        demo().reply("x" * 100_001)


@pytest.mark.slow
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_simulated_user_books(demo, lang):
    figures, _ = simulate(demo(lang), 100, "dev")
    assert figures["right"] >= 0.97
    assert figures["wrong"] == 0


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_simulated_user_has_words_of_its_own(root, lang):
    taught = {u.text.lower() for u in read_data(root / "assets/assistant" / lang).utterances}
    said = {
        text.lower()
        for name, own in wording(lang, "test").items()
        for text in own
        if name not in ("city", "day", "count") and len(text.split()) + len(text) // 5 > 2
    }
    assert not said & taught


def test_an_unseen_chinese_name_is_found_whole(demo):
    nlu = demo("zh").manager.understanding._nlu
    names = ["张家界", "石家庄", "呼和浩特", "连云港", "九寨沟", "莫斯科", "洛杉矶", "吉隆坡"]
    frames = ["订两张从上海到{}的机票", "我要从{}飞到北京", "{}明天天气怎么样", "去{}", "改成{}"]
    cases = [(name, nlu.parse(frame.format(name))) for name in names for frame in frames]
    found = [name in [slot["text"] for slot in frame["slots"]] for name, frame in cases]
    assert found[0]
    assert sum(found) >= 0.9 * len(found)
    assert not nlu.parse("麻烦查一下天气预报")["slots"]
