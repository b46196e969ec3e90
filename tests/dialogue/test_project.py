import warnings
from textwrap import dedent

import pytest

from spacy_nlpext import Assistant, DataError, LimitError, action
from spacy_nlpext.core.errors import NlpextWarning
from spacy_nlpext.dialogue.model import Dialogue
from spacy_nlpext.dialogue.project.diagnostics import Diagnostics
from spacy_nlpext.dialogue.project.stories import read_stories
from spacy_nlpext.formats.yaml import parse_yaml
from tests.dialogue.helpers import CAFE, talk


def test_every_missing_name_is_given_with_its_line(project):
    rules = """
        rules:
        - rule: faulty
          steps:
          - intent: dance
          - action: utter_dance
          - slot_was_set:
            - mood: good
          - action: action_dance
        - rule: empty
        """
    folder = project({"data/more.yml": rules}, slot=("cups, sugar]", "cups, size]"))
    with pytest.raises(DataError) as caught:
        Dialogue.train(folder)
    assert [line.split("/")[-1] for line in str(caught.value).splitlines()[1:]] == [
        "more.yml:4: the intent 'dance' is not in the domain",
        "more.yml:5: the response 'utter_dance' is not in the domain",
        "more.yml:7: the slot 'mood' is not in the domain",
        "more.yml:8: the action 'action_dance' is not in the domain",
        "more.yml:9: the rule has no steps",
        "main.yml:33: the slot 'size' is not in the domain",
    ]


def test_rules_that_contradict(project):
    rules = "rules: [{rule: Other, steps: [intent: join, action: utter_greet]}]"
    with pytest.raises(DataError, match=r"rules.yml:10: the rule 'Join'.*'Other'.*more.yml:1"):
        Dialogue.train(project({"data/more.yml": rules}))


def test_what_is_not_supported_is_named(project):
    files = {
        "config.yml": "policies: [name: TEDPolicy, name: UnexpecTEDIntentPolicy]",
        "domain/more.yml": "slots: {size: {type: my.SizeSlot}}\nmagic: 1",
        "data/more.yml": "stories: [{story: s, steps: [user: hello, bot: hi]}]\nflows: {}",
        "data/old.md": "## intent:greet",
    }
    with pytest.warns(NlpextWarning, match="not supported") as caught:
        Dialogue.train(project(files))
    for name in (
        "UnexpecTEDIntentPolicy",
        "my.SizeSlot",
        "'magic'",
        "'flows'",
        "end-to-end",
        "old.md",
    ):
        assert name in str(caught[0].message)


def test_an_action_without_code_is_listed(project):
    folder = project({"domain/more.yml": "actions:\n- action_pay"})
    with pytest.warns(NlpextWarning, match="more.yml:2: the action 'action_pay' has no impl"):
        Dialogue.train(folder)
    action("action_pay")(print)
    with warnings.catch_warnings(action="error"):
        Dialogue.train(folder)


def test_format_2(project, cafe_nlu):
    domain = """
        version: "2.0"
        intents: [call, no]
        entities: [phone]
        slots:
          phone: {type: unfeaturized}
          name: {type: text, auto_fill: false}
          urgent: {type: bool}
        forms:
          call_form:
            phone: [{type: from_entity, entity: phone}]
            name: [type: from_text]
            urgent: [{type: from_intent, intent: no, value: false}]
        responses:
          utter_ask_phone: [text: Number?]
          utter_ask_name: [text: Name?]
          utter_ask_urgent: [text: Urgent?]
          utter_noted: [text: "{name} {phone} {urgent}"]
        """
    rules = """
        rules:
        - {rule: a, steps: [intent: call, action: call_form, active_loop: call_form]}
        - {rule: b, steps: [action: call_form, active_loop: null, action: utter_noted]}
        """
    with pytest.warns(NlpextWarning, match="no examples"):
        dialogue = Dialogue.train(project({"domain/more.yml": domain, "data/more.yml": rules}))
    messages = '/thanks{"phone": "007"}', "/call", "Ada Lovelace", "/no"
    assert talk(Assistant(dialogue, cafe_nlu), *messages) == ["Ada Lovelace 007 False"]


def test_a_file_as_windows_saves_it(project):
    folder = project()
    for file in folder.rglob("*.yml"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert Dialogue.train(folder).to_bytes() == Dialogue.train(CAFE).to_bytes()


@pytest.mark.parametrize(
    "domain",
    [
        *("slots: [a]", "slots: {a: {type: colour}}", "slots: {a: {type: text, mappings: [x]}}"),
        *("responses: {utter_a: hi}", "responses: {utter_a: []}", "intents: greet"),
        *("forms: {f: {required_slots: [[a]]}}", "session_config: {session_expiration_time: a}"),
    ],
)
def test_a_malformed_domain(project, domain):
    with pytest.raises(DataError, match=r"more\.yml:1: "):
        Dialogue.train(project({"domain/more.yml": domain}))


def test_no_project(tmp_path):
    with pytest.raises(DataError, match=r"domain\.yml"):
        Dialogue.train(tmp_path)


def test_too_many_paths(project, monkeypatch):
    monkeypatch.setattr("spacy_nlpext.dialogue.project.stories.MAX_PATHS", 100)
    steps = ", ".join(["or: [intent: affirm, intent: deny], action: utter_greet"] * 40)
    with pytest.raises(LimitError, match="paths"):
        Dialogue.train(project({"data/more.yml": f"stories: [{{story: s, steps: [{steps}]}}]"}))


def paths(text):
    diagnostics = Diagnostics()
    stories = read_stories([parse_yaml(dedent(text), "a.yml")], "stories", diagnostics)
    assert not diagnostics.errors + diagnostics.unsupported
    return sorted(
        " ".join(s.name or "·" for s in story.steps) for story in stories
    ), diagnostics.warnings


def test_a_checkpoint_in_the_middle_is_a_way_in_and_out():
    assert paths("""
        stories:
        - {story: whole, steps: [intent: a, checkpoint: x, metadata: {}, action: b]}
        - {story: in, steps: [intent: c, checkpoint: x]}
        - {story: out, steps: [checkpoint: x, action: d]}
        """) == (["a b", "a d", "c b", "c d"], [])


def test_a_checkpoint_asks_for_slots():
    found, [doubt] = paths("""
        stories:
        - {story: one, steps: [intent: a, slot_was_set: [s: 1], checkpoint: x]}
        - {story: two, steps: [{intent: b, entities: [s: 2]}, checkpoint: x]}
        - {story: if 1, steps: [{checkpoint: x, slot_was_set: [s: 1]}, action: c]}
        - {story: if 2, steps: [{checkpoint: x, slot_was_set: [s: 2]}, action: d]}
        - {story: if 3, steps: [{checkpoint: x, slot_was_set: [s: 3]}, action: e]}
        """)
    assert found == ["a · c", "b d"]
    assert "a.yml:7: no story ends in the checkpoint 'x' with these slots" in str(doubt)
