import pytest

from spacy_nlpext import Nlu
from spacy_nlpext.core.errors import LimitError
from spacy_nlpext.nlu.data import TrainingData, Utterance
from spacy_nlpext.nlu.slots import matcher


def test_a_regex_that_backtracks_is_stopped_and_named(monkeypatch):
    utterances = [Utterance(text, "greet") for text in ("hello", "good morning")]
    model = Nlu.train(TrainingData(utterances, regexes={"code": ["(a|aa)+$"]}))
    assert model.parse("hello")["intent"] == "greet"
    monkeypatch.setattr(matcher, "_PATTERN_SECONDS", 0.01)
    with pytest.raises(LimitError, match=r"\(a\|aa\)"):
        model.parse("a" * 200 + "!")
