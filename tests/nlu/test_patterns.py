import pytest

from spacy_nlpext import Nlu
from spacy_nlpext.core.errors import LimitError
from spacy_nlpext.nlu.data import TrainingData, Utterance
from spacy_nlpext.nlu.slots import matcher


def test_an_entity_needs_only_a_regex_or_a_lookup_table():
    examples = {"track": ["where is my order", "track my parcel"], "greet": ["hello", "hi there"]}
    utterances = [Utterance(text, intent) for intent, texts in examples.items() for text in texts]
    regexes = {"order": [r"ORD-\d{5}"], "greet": ["hello"]}
    lookups = {"depot": ["São Paulo", "São Paulo Norte"]}
    model = Nlu.train(TrainingData(utterances, regexes=regexes, lookups=lookups))
    texts = ["where is ord-00417 in sao paulo norte", "ORD-12345", "ORD-123456", "hello", ""]
    frames = Nlu.from_bytes(model.to_bytes()).parse_many(texts)
    assert [[(slot["name"], slot["value"]) for slot in frame["slots"]] for frame in frames] == [
        [("order", "ord-00417"), ("depot", "São Paulo Norte")],
        [("order", "ORD-12345")],
        [],
        [],
        [],
    ]


def test_a_regex_that_backtracks_is_stopped_and_named(monkeypatch):
    utterances = [Utterance(text, "greet") for text in ("hello", "good morning")]
    model = Nlu.train(TrainingData(utterances, regexes={"code": ["(a|aa)+$"]}))
    assert model.parse("hello")["intent"] == "greet"
    monkeypatch.setattr(matcher, "_PATTERN_SECONDS", 0.01)
    with pytest.raises(LimitError, match=r"\(a\|aa\)"):
        model.parse("a" * 200 + "!")
