from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_nlpext.core.errors import NlpextError


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_dates", config={"reference": "2027-03-01T10:00+05:30"})
    return nlp


def through_docbin(nlp, doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(nlp.vocab))


def test_mentions_are_dicts_and_spans(nlp):
    doc = through_docbin(nlp, nlp("Pay $5-10 today 4pm"))
    price = {"text": "$5-10", "start": 4, "end": 9, "kind": "amount_range"}
    assert doc._.dates[0] == price | {"value": [5, 10], "unit": "USD"}
    spans = doc.spans["dates"]
    assert [(s.text, s.label_) for s in spans] == [("$5-10", "amount_range"), ("today 4pm", "time")]
    assert [found["value"] for found in spans[1]._.dates] == ["2027-03-01T16:00:00+05:30"]
    assert doc[:2]._.dates == []


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("reference_time", datetime(2030, 1, 1, tzinfo=ZoneInfo("Europe/Paris")), "2030 +02:00"),
        ("reference_time", "2031-01-01T00:00Z", "2031 +00:00"),
        ("timezone", "Asia/Tokyo", "2027 +09:00"),
        ("timezone", timezone(timedelta(hours=-3)), "2027 -03:00"),
    ],
)
def test_a_doc_has_its_own_reference(nlp, name, value, expected):
    doc = nlp.make_doc("July 1 at noon")
    doc._.set(name, value)
    [found] = nlp(through_docbin(nlp, doc))._.dates
    assert found["value"] == expected.replace(" ", "-07-01T12:00:00")


def test_a_bad_zone_is_refused_when_it_is_set(nlp):
    with pytest.raises(NlpextError, match="time zone"):
        nlp.make_doc("today")._.timezone = "Mars/Olympus"


@pytest.mark.parametrize(
    ("config", "value"),
    [({}, "2027-04-03"), ({"lang": "en"}, "2027-03-04"), ({"day_first": False}, "2027-03-04")],
)
def test_the_language_is_the_pipelines(config, value):
    nlp = spacy.blank("pt")
    nlp.add_pipe("nlpext_dates", config=config)
    assert nlp("03/04/2027")._.dates[0]["value"] == value
