import json
import warnings

import pytest

from spacy_nlpext import Assistant, Nlu
from spacy_nlpext.dialogue.model import Dialogue
from tests.dialogue.helpers import talk

pytestmark = pytest.mark.slow

DOMAIN = """
slots:
  size: {type: categorical, values: [small, large], mappings: [type: from_dialogue]}
  bean: {type: categorical, values: [java, kona, santos], mappings: [type: from_dialogue]}
"""
TURNS = [
    *(
        (f"{lead} {size} one", {"size": size})
        for size in ("small", "large")
        for lead in ("a", "the")
    ),
    *(
        (f"{lead} {bean}", {"bean": bean})
        for bean in ("java", "kona")
        for lead in ("some", "I like")
    ),
    *((text, {"size": "large"}) for text in ("a bucket of it", "a whole bucket", "one bucket")),
    *((text, {"size": "dontcare"}) for text in ("any size", "any size will do")),
    *((text, {}) for text in ("hello", "thanks", "is java an island?", "is kona far?")),
]


@pytest.mark.parametrize("encoder", [None, "sentence-transformers/all-MiniLM-L6-v2"])
def test_values_are_learned_from_stories(project, cafe_nlu, request, encoder):
    if encoder:
        pytest.importorskip("transformers")
        request.getfixturevalue("hub_file")(encoder, "config.json")
    stories = [
        {"story": "s", "steps": [{"user": text}, {"slot_was_set": [values]}]}
        for text, values in TURNS
    ]
    steps = [
        {"or": [{"intent": "inform"}, {"intent": "nlu_fallback"}]},
        {"action": "utter_welcome"},
    ]
    data = json.dumps({"stories": stories, "rules": [{"rule": "r", "steps": steps}]})
    folder = project({"domain/more.yml": DOMAIN, "data/more.yml": data})
    dialogue = Dialogue.from_bytes(Dialogue.train(folder, encoder=encoder).to_bytes())
    assistant = Assistant(dialogue, cafe_nlu, threshold=1.0)
    talk(assistant, "give me a bucket", "I like santos", "thanks", "")
    assert (assistant.slots()["size"], assistant.slots()["bean"]) == ("large", "santos")


def test_woz(corpus, tmp_path):
    from scripts.prepare.woz import main
    from spacy_nlpext.dialogue.project.reader import read_tests
    from spacy_nlpext.dialogue.replay import replay_stories

    main(corpus("woz2"), tmp_path)
    with warnings.catch_warnings(action="ignore"):
        nlu = Nlu.train([("cheap food", "inform"), ("their number?", "request"), ("bye", "other")])
        assistant = Assistant(Dialogue.train(tmp_path), nlu)
    report = replay_stories(assistant, read_tests(tmp_path / "dev.yml", "utf-8"))
    assert report.metrics["turns"] == 830
    assert report.metrics["joint_goal_accuracy"] > 0.87
