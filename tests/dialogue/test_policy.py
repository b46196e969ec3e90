import json

import pytest

from spacy_nlpext.dialogue.payloads import parse_payload
from spacy_nlpext.dialogue.templates import choose, render, rest_items
from tests.dialogue.helpers import CAFE, talk

TEA = '/order{"drink": "tea"}'


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (["/greet"], ["Welcome!"]),
        (["/join", "/greet"], ["Welcome back!"]),
        (["when do you open?"], ["We open at eight."]),
        ([TEA, "/faq/wifi"], ["The password is on the wall.", "How many cups?"]),
        ([TEA, '/inform{"number": "2"}', "/affirm"], ["2 × sweet tea."]),
        ([TEA, "/stop", "/affirm"], ["How many cups?"]),
        ([TEA, "2", "/stop", "no"], ["Stopped."]),
        ([TEA, "2", "/stop", "yes"], ["With sugar?"]),
        ([TEA, "2", "/stop", "xkqzvw", "no"], ["Stopped."]),
        ([TEA, "/stop", "/deny"], ["Stopped."]),
        (
            ["/greet", "/order", '/inform{"drink": "tea"}', "/thanks", "/stop", "/stop"],
            ["Stopped."],
        ),
        (["/complain", "/thanks", "yes"], ["Here it is."]),
        ([TEA, "/complain"], ["Sorry to hear that. Would you like a voucher?"]),
        (["/greet", "yes"], ["Pardon?"]),
        (["/stop"], ["Pardon?"]),
        (["/unheard_of"], ["Pardon?"]),
        (["xkqzvw"], ["Pardon?"]),
    ],
)
def test_rules_and_stories(cafe, messages, expected):
    assert talk(cafe(), *messages)[: len(expected)] == expected


def test_it_replies_as_rasa_does(cafe):
    """The conversations were recorded from Rasa 3.6.21 by benchmarks/dialogue/peer.py."""
    assistant = cafe()
    for number, line in enumerate((CAFE / "rasa_replies.jsonl").read_text("utf-8").splitlines()):
        turns = json.loads(line)
        assert [[text, assistant.reply(text, str(number))] for text, _ in turns] == turns


def test_the_longer_rule_and_the_first_turn(cafe):
    assistant = cafe(
        rules="""
        rules:
        - {rule: first, conversation_start: true, steps: [intent: thanks, action: utter_stopped]}
        - rule: thanks for a drink
          steps: [{intent: thanks, entities: [drink]}, action: utter_voucher]
        - {rule: no, steps: [intent: nlu_fallback, action: utter_sorry]}
        """
    )
    assert assistant.reply("/thanks") == ["Stopped."]
    assert assistant.reply("/thanks") == ["My pleasure."]
    assert assistant.reply('/thanks{"drink": "tea"}') == ["Here it is."]
    assert assistant.reply("xkqzvw")[0].startswith("Sorry to hear")


def test_stories_generalise_over_slots_and_pasts(cafe):
    assistant = cafe(
        "intents: [pay, wait]\nresponses: {utter_bill: [text: Bill], utter_free: [text: Free]}",
        """
        stories:
        - {story: a, steps: [intent: wait, action: utter_welcome, intent: pay, action: utter_bill]}
        - story: b
          steps:
          - slot_was_set: [member: true]
          - intent: wait
          - action: utter_welcome
          - intent: pay
          - action: utter_free
        """,
    )
    assert talk(assistant, "/complain", "/pay") == ["Bill"]
    assert talk(assistant, "/join", "/complain", "/pay") == ["Free"]


def test_rules_in_a_circle_end(cafe, caplog):
    circle = """
        rules:
        - {rule: a, steps: [intent: ping, action: utter_voucher], wait_for_user_input: false}
        - rule: b
          steps: [action: utter_voucher, action: utter_voucher]
          wait_for_user_input: false
        """
    assert "went wrong" in cafe("intents: [ping]", circle).reply("/ping")[0]
    assert "30 actions" in caplog.text


def test_a_session_ends(cafe, monkeypatch):
    assistant = cafe()
    monkeypatch.setattr("time.time", lambda: 0.0)
    assistant.reply(TEA)
    monkeypatch.setattr("time.time", lambda: 3601.0)
    assert (assistant.slots()["drink"], assistant.slots()["requested_slot"]) == ("tea", None)


@pytest.mark.parametrize("value", ["{cups}", "{{x}}", "{drink.__class__}", "\\1 {0}", "{"])
def test_a_value_is_never_a_template(cafe, value):
    order = f"/order{json.dumps({'drink': value, 'number': 2})}"
    assert talk(cafe(), order, "/deny") == [f"2 × {value}."]


def test_a_value_stays_inside_its_payload():
    value = 'x", "admin": "yes'
    button = {"title": "{a}", "payload": '/inform{{"drink": "{a}"}}'}
    [filled] = render({"buttons": [button]}, {"a": value})["buttons"]
    assert [e["value"] for e in parse_payload(filled["payload"])["entities"]] == [value]


def test_variants():
    condition = [{"name": "city", "value": "oslo"}]
    variants = [{"text": "a"}, {"text": "b"}, {"text": "c", "condition": condition}]
    variants.append({"text": "d", "channel": "slack"})
    assert {choose(variants, {}, draw)["text"] for draw in range(9)} == {"a", "b"}
    assert {choose(variants, {"city": "Oslo"}, draw)["text"] for draw in range(9)} == {"c"}


def test_the_rest_shape(cafe):
    button = {"title": "Tea", "payload": '/inform{"drink": "tea"}'}
    assert cafe().respond("/order", "u") == [
        {"recipient_id": "u", "text": "What would you like?", "buttons": [button]}
    ]
    items = rest_items([{"image": "i", "text": "a\n\nb", "custom": {"k": 1}}], "u")
    assert [list(item.values())[1] for item in items] == ["a", "b", {"k": 1}, "i"]


def test_payloads():
    parsed = parse_payload('/book@0.8{"city": ["Oslo", "Rome"]}')
    assert parsed["intent"] == {"name": "book", "confidence": 0.8}
    assert [entity["value"] for entity in parsed["entities"]] == ["Oslo", "Rome"]
    assert parse_payload("/book {oops}") is parse_payload("a/b") is parse_payload("/") is None
