"""Values as people type them."""

import pytest
import spacy

from spacy_nlpext import Nlu
from spacy_nlpext.core.errors import NlpextWarning

PORTUGUESE = [
    ("quero ir para [São Paulo](cidade) [amanhã](data)", "viajar"),
    ("um voo para [Lisboa](cidade) em [12/05/2027](data)", "viajar"),
    ("viajar para [Belém](cidade) em [3 de junho](data)", "viajar"),
    ("quero um voo para [Porto](cidade) [hoje](data)", "viajar"),
    *((text, "saudar") for text in ("olá", "bom dia", "boa tarde", "oi tudo bem")),
]


def values(frame):
    return [slot["value"] for slot in frame["slots"]]


@pytest.fixture(scope="module")
def portuguese():
    return Nlu.train(PORTUGUESE, lang="pt")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("um voo para sao paulo amanha", ["São Paulo", "2027-03-02"]),
        ("quero ir para Lisboa em 03/04/2027", ["Lisboa", "2027-04-03"]),
        ("viajar para belem em 25 de março", ["Belém", "2027-03-25"]),
    ],
)
def test_dates_and_accents_in_the_models_language(portuguese, text, expected):
    model = Nlu.from_bytes(portuguese.to_bytes())
    assert values(model.parse(text, reference="2027-03-01", threshold=0)) == expected
    nlp = spacy.blank("pt")
    nlp.add_pipe("nlpext_nlu", config={"reference": "2027-03-01", "threshold": 0}).engine = model
    assert values(nlp(text)._.frame) == expected


def test_training_says_when_it_cannot_read_a_languages_dates():
    with pytest.warns(NlpextWarning, match="not read in the language 'xx'.* data stay text"):
        model = Nlu.train(PORTUGUESE, lang="xx")
    assert values(model.parse("um voo para Lisboa em 12/05/2027", threshold=0)) == [
        "Lisboa",
        "12/05/2027",
    ]


def test_a_bare_number_unlike_any_example():
    ages = [(text, "age") for text in ("[25](age)", "I am [25](age)", "[25](age) years old")]
    model = Nlu.train([*ages, *((text, "greet") for text in ("hi", "hello", "good morning"))])
    assert [values(frame) for frame in model.parse_many(["31", "7", "I am 104"])] == [
        [31],
        [7],
        [104],
    ]
