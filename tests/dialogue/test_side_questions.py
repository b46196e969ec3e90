import warnings

import pytest
import spacy

from spacy_nlpext import Responder
from spacy_nlpext.core.errors import NlpextWarning
from spacy_nlpext.dialogue.component import add_responder
from spacy_nlpext.dialogue.transcripts import review_yaml
from spacy_nlpext.responder.entries import Response


def test_suggestions_become_buttons_that_give_the_answer(demo, monkeypatch):
    assistant, question = demo(), "Is there Wi-Fi on the plane?"
    with monkeypatch.context() as patch:
        unsure = Response(None, [], suggestions=(question,))
        patch.setattr(Responder, "respond", lambda *_, **__: unsure)
        assistant.reply("book a flight")
        offer, again = assistant.respond("is there any xkqzvw?")
    assert offer["buttons"] == [{"title": question, "payload": question}]
    assert assistant.reply(question) == ["Every aircraft has free Wi-Fi.", again["text"]]
    listed, _ = review_yaml([("default", assistant.events())], 0.0)
    assert "xkqzvw" in listed
    assert "Wi-Fi" not in listed


def test_an_entry_that_shadows_an_intent_is_named(project):
    faq = "question,answer\nWhen do you open?,Never.\nIs there a car park?,Behind the house.\n"
    options = {"project": project({"faq.csv": faq}), "faq": None, "encoding": "utf-8"}
    with pytest.warns(NlpextWarning, match=r"nlu.yml:\d+.*'When do you open\?'.*'faq/") as caught:
        add_responder(spacy.blank("en"), encoder=None, **options)
    assert "car park" not in str(caught[0].message)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_demos_entries_shadow_nothing(root, lang):
    options = {"project": root / "assets/assistant" / lang, "faq": None, "encoding": "utf-8"}
    with warnings.catch_warnings(action="error"):
        nlp = add_responder(spacy.blank(lang), encoder=None, **options)
    assert nlp.pipe_names == ["nlpext_responder"]
