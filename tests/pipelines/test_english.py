"""The ready English pipeline, on text that it has not seen."""

from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from tests.test_contract import TEXTS, assert_close, everything

FOLDER = Path(__file__).parents[2] / "pipelines/en_nlpext_sm/en_nlpext_sm"
NEWS = "Maria Okafor sold the bakery to Harlow Foods on Monday. She now lives in Lisbon."


@pytest.fixture(scope="module")
def nlp():
    return spacy.load(FOLDER)


def test_every_head_reads_a_news_item(nlp):
    doc = nlp(NEWS)
    assert (doc[2].lemma_, doc[2].pos_, doc[2].tag_, doc[2].dep_) == ("sell", "VERB", "VBD", "ROOT")
    assert [(span.text, span.label_) for span in doc.ents] == [
        ("Maria Okafor", "PER"),
        ("Harlow Foods", "ORG"),
        ("Lisbon", "LOC"),
    ]
    assert {span.label_: span.text for span in doc[2]._.roles[0].arguments} == {
        "ARG0": "Maria Okafor",
        "ARG1": "the bakery",
        "ARG2": "to Harlow Foods",
        "ARGM-TMP": "on Monday",
    }
    assert [span.text for span in doc[:2]._.cluster] == ["Maria Okafor", "She"]
    assert [sentiment.label for sentiment in doc._.sentiments] == ["neutral", "neutral"]


def test_each_sentence_has_its_own_sentiment(nlp):
    doc = nlp("The ferry leaves at nine. The cabins are lovely. The coffee is dreadful.")
    assert [one.label for one in doc._.sentiments] == ["neutral", "positive", "negative"]


def test_the_encoder_runs_once_and_the_batch_changes_nothing(nlp):
    models = [pipe.model for _, pipe in nlp.pipeline if hasattr(pipe, "model")]
    assert sum(node.name == "nlpext_transformer" for m in models for node in m.walk()) == 1
    texts = [text for text in TEXTS["en"] if "tomorrow" not in text and "3:30" not in text]
    alone = [everything(nlp(text)) for text in texts]
    stored = DocBin(docs=nlp.pipe(texts), store_user_data=True).to_bytes()
    assert_close([everything(d) for d in DocBin().from_bytes(stored).get_docs(nlp.vocab)], alone)


def test_a_head_works_with_all_the_others_excluded(nlp):
    heads = ["nlpext_roles", "nlpext_coref", "nlpext_sentiment"]
    others = set(nlp.pipe_names) - {"tok2vec", *heads}
    doc = spacy.load(FOLDER, exclude=list(others))(NEWS)
    assert list(doc._.nlpext) == heads and not doc.has_annotation("DEP")
    assert doc[2]._.roles[0].arguments[0].text == "Maria Okafor"
    assert doc[:2]._.cluster


def test_a_long_doc_is_resolved_in_parts_from_the_shared_vectors(nlp, monkeypatch):
    monkeypatch.setattr("spacy_nlpext.coref.parts.PART", 20)
    monkeypatch.setattr("spacy_nlpext.coref.parts.OVERLAP", 15)
    doc = nlp("The market opened at six and closed at noon. " * 3 + NEWS)
    assert ["Maria Okafor", "She"] in [[span.text for span in one] for one in doc._.clusters]


def test_a_saved_copy_has_its_own_bundled_models(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    assert (FOLDER / "nlpext_pcfg/bundled").exists()
    assert [file.suffix for file in (tmp_path / "nlpext_pcfg").iterdir()] == [".nlpext"]


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Maria sold the bakery on Monday.", "2027-03-01"),
        ("The bridge has been closed since Monday.", "2027-03-01/.."),
        ("Officials say that the road was empty on Monday.", "2027-03-01"),
        ("Maria will sell the bakery on Monday.", "2027-03-08"),
        ("He said that the shop would open on Monday.", "2027-03-08"),
        ("They agreed to meet on Monday.", "2027-03-08"),
        ("We booked a table for Monday.", "2027-03-08"),
        ("The report was due on Monday.", "2027-03-08"),
    ],
)
def test_a_date_is_read_in_the_tense_of_its_clause(nlp, text, day):
    doc = nlp.make_doc(text)
    doc._.reference_time = "2027-03-03"  # a Wednesday
    assert [found["value"] for found in nlp(doc)._.dates] == [day]


@pytest.mark.parametrize(
    "text, trigger, stranger",
    [
        ("Mary Smith met John Brown in London. He told her the news.", "told", "Mary Smith"),
        ("Siemens expects the deal to close in March.", "close", "Siemens"),
        ("Siemens expects Ann Lee to resign in March.", "resign", "Siemens"),
    ],
)
def test_an_event_is_not_given_to_an_earlier_subject(nlp, text, trigger, stranger):
    events = [event for event in nlp(text)._.events if event.trigger.text == trigger]
    assert stranger not in [part.span.text for event in events for part in event.participants]
