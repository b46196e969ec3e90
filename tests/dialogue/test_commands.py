import json

import pytest
import spacy
from typer.testing import CliRunner

from spacy_nlpext import Assistant, ModelError
from spacy_nlpext.cli.main import app
from spacy_nlpext.dialogue.project.reader import read_tests
from spacy_nlpext.dialogue.replay import replay_stories

pytestmark = pytest.mark.slow


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)


@pytest.fixture(scope="module")
def trained(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("assistant") / "en"
    assert run("train", "assistant", root / "assets/assistant/en", "-o", folder).exit_code == 0
    return folder


def test_it_loads_both_ways(trained):
    assert spacy.load(trained)("book a flight")._.intent == "book_flight"
    assert "Wi-Fi" in Assistant.load(trained).reply("Is there Wi-Fi on the plane?")[0]
    with pytest.raises(ModelError, match="train assistant"):
        Assistant.from_pipeline(spacy.blank("en"))


def test_chat(trained, tmp_path):
    first = run("chat", trained, "--store", tmp_path / "db", stdin="fly to Rome today\n/stop\nhi\n")
    assert first.stdout == "Where are you leaving from?\n"
    lines = run(
        "chat", trained, "--store", tmp_path / "db", stdin="Oslo\n\n#1\n"
    ).stdout.splitlines()
    assert lines[1:3] == ["  #1 Yes", "  #2 No"]
    assert lines[3].startswith("Booked: Oslo to Rome")


def test_chat_without_an_assistant(trained, tmp_path):
    nlp = spacy.load(trained)
    nlp.remove_pipe("nlpext_dialogue")
    nlp.to_disk(tmp_path)
    lines = run("chat", tmp_path, stdin="Do I need a passport?\nweather in Oslo\n").stdout
    assert lines.splitlines()[1] == 'ask_weather city="Oslo"'
    assert "no assistant, responder or NLU" in run("chat", "blank:en", stdin="").stderr


def test_code_and_a_project_without_questions(project, tmp_path):
    rules = "rules: [{rule: Pay, steps: [intent: pay, action: action_pay]}]"
    code = "from spacy_nlpext import action\naction('action_pay')(lambda call: 'Paid.')"
    domain = "intents: [pay]\nactions: [action_pay]"
    folder = project({"domain/more.yml": domain, "data/more.yml": rules, "code.py": code})
    result = run("train", "assistant", folder, "-o", tmp_path / "out", "--code", folder / "code.py")
    assert result.exit_code == 0
    assert "no implementation" not in result.stderr
    assert run("chat", tmp_path / "out", stdin="/pay\n").stdout == "Paid.\n"


def test_evaluate_shows_the_turn_that_went_wrong(trained, root, tmp_path):
    stories = (root / "assets/assistant/en/tests/test_stories.yml").read_text("utf-8")
    (tmp_path / "test.yml").write_text(stories.replace("tickets: 2", "tickets: 3"), "utf-8")
    options = "--output", tmp_path / "metrics.json", "--fail-under", 1
    assert run("evaluate", trained, tmp_path / "test.yml", *options).exit_code == 1
    metrics = json.loads((tmp_path / "metrics.json").read_text("utf-8"))
    [failure] = metrics["failures"]
    assert metrics["score"] == pytest.approx(2 / 3)
    assert failure["place"].endswith("test.yml:23")
    assert list(failure.values())[2:] == [3, "make it two tickets", "tickets: 3", "tickets: 2"]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_demos_stories_pass(demo, root, lang):
    stories = read_tests(root / "assets/assistant" / lang, "utf-8")
    assert replay_stories(demo(lang), stories).metrics["failures"] == []


def test_a_story_stands_in_for_actions_and_may_skip_a_form(cafe, tmp_path):
    rules = "rules: [{rule: Pay, steps: [intent: pay, action: action_pay]}]"
    (tmp_path / "test.yml").write_text(
        "stories:\n- story: s\n  steps: [intent: order, action: order_form, "
        "active_loop: order_form, active_loop: null,"
        " action: utter_ordered, intent: pay, action: action_pay,"
        " slot_was_set: [member: true], intent: greet, action: utter_greet_member]"
    )
    assistant = cafe("intents: [pay]\nactions: [action_pay]", rules)
    assert replay_stories(assistant, read_tests(tmp_path / "test.yml", "utf-8")).score == 1
