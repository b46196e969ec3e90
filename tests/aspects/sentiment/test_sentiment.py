import pytest
from spacy.training import Example

from spacy_nlpext.aspects.sentiment.corpus import read_sentiments
from spacy_nlpext.core.errors import DataError
from tests.aspects.sentiment.recipe import toy
from tests.recipes import ASSETS


def test_it_learns_its_training_sentences():
    nlp = toy()
    path = ASSETS / "sentiment/sentences.csv"
    examples = list(read_sentiments(nlp, path, "utf-8", "sentiment"))[::12]
    assert nlp.evaluate(examples)["sentiment_acc"] == 1
    assert nlp.get_pipe("nlpext_sentiment").labels == ("negative", "neutral", "positive")


def test_a_span_has_the_sentiment_of_the_one_sentence_that_holds_it():
    doc = toy()("We came at noon. The soup was cold.")
    first, second = doc._.sentiments
    assert [first.sentence, second.sentence] == list(doc.sents)
    assert doc[6:8]._.sentiment == second and doc[:5]._.sentiment == first
    assert doc[3:7]._.sentiment is None
    assert 1 / 3 <= first.score <= 1


def test_given_spans_are_labelled_in_place_of_sentences():
    nlp = toy()
    doc = nlp.make_doc("The soup was cold, but the bread was lovely.")
    doc.spans["sentiment"] = [doc[:4], doc[6:10]]
    found = nlp(doc)._.sentiments
    assert [one.sentence.text for one in found] == ["The soup was cold", "the bread was lovely"]
    assert doc[4:6]._.sentiment is None


def test_a_doc_without_labels_is_not_scored():
    nlp = toy()
    assert (
        nlp.evaluate([Example(nlp.make_doc("Hi."), nlp.make_doc("Hi."))])["sentiment_acc"] is None
    )


def test_a_sentence_with_two_labels_is_refused(tmp_path):
    path = tmp_path / "data.jsonl"
    path.write_text('{"text": "Fine.", "labels": ["positive", "neutral"]}\n')
    with pytest.raises(DataError, match="exactly one label"):
        list(read_sentiments(toy(), path, "utf-8", "sentiment"))
