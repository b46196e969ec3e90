import pytest
import spacy

from spacy_nlpext.coref import parts
from spacy_nlpext.coref.antecedents import antecedents_of, traits_of, without_clashes
from spacy_nlpext.coref.task import TASK
from spacy_nlpext.pipeline.task import Evaluation
from spacy_nlpext.relations.results import Arcs, arcs_of
from tests.coref.recipe import toy
from tests.recipes import ASSETS

pytestmark = pytest.mark.slow

pytest.importorskip("torch")

TEXT = "Ada opened the shop early. She swept it and fed her cat."


def texts(spans):
    return [span.text for span in spans]


def test_clusters_from_raw_text():
    doc = toy()(TEXT)
    assert list(map(texts, doc._.clusters)) == [["Ada", "She", "her"], ["the shop", "it"]]
    assert "her cat" in texts(doc.spans["mentions"])
    assert texts(doc[2:4]._.cluster) == texts(doc[3]._.cluster) == ["the shop", "it"]
    assert texts(doc[11]._.cluster) == ["Ada", "She", "her"]
    assert doc[12]._.cluster == doc[11:13]._.cluster == doc[1]._.cluster == doc[3:4]._.cluster == []
    assert len(arcs_of(doc, "nlpext_coref").pairs) == 3
    shown = toy().get_pipe("nlpext_coref").to_json(doc)
    assert shown["clusters"][1][0] == {"start": 11, "end": 19, "text": "the shop"}


def test_given_mentions_are_the_only_ones():
    doc = toy().make_doc(TEXT)
    doc.spans["mentions"] = [doc[6:7], doc[0:1], doc[0:1], doc[3:3]]
    assert list(map(texts, toy()(doc)._.clusters)) == [["Ada", "She"]]


@pytest.mark.parametrize("given", [False, True])
def test_a_long_doc_is_resolved_in_parts(monkeypatch, given):
    monkeypatch.setattr(parts, "PART", 6)
    monkeypatch.setattr(parts, "OVERLAP", 6)
    doc = toy().make_doc(" ".join([TEXT, "Tom bought a kite. He flew it on the beach.", TEXT]))
    expected = [[t.i for t in doc if t.text in words] for words in (["Ada", "She"], ["Tom", "He"])]
    if given:
        doc.spans["mentions"] = [doc[i : i + 1] for cluster in expected for i in cluster]
    doc = toy()(doc)
    for cluster in expected:
        assert set(cluster) <= {span.start for span in doc[cluster[0]]._.cluster}
    mentions = [(span.start, span.end) for span in doc.spans["mentions"]]
    assert len(mentions) == len(set(mentions)) >= 6


def test_evaluation_stands_beside_string_match():
    nlp = toy()
    report = TASK.evaluate(Evaluation(nlp, nlp.pipeline[0][1], ASSETS / "coref/stories.jsonl"))
    assert report.score == report.metrics["conll_f1"] > 0.95
    assert report.metrics["raw_conll_f1"] > 0.9
    assert 0 < report.metrics["baseline_conll_f1"] < 0.3


def test_candidates_grow_with_the_mentions_yet_reach_a_far_name():
    doc = spacy.blank("en")("Marie Curie " + "it " * 2000 + "Curie")
    spans = [doc[:2], *(doc[i : i + 1] for i in range(2, len(doc)))]
    pairs = antecedents_of(doc, spans, limit=5).pairs
    assert len(pairs) <= 5 * len(spans) + 1
    assert [0, len(spans) - 1] in pairs.tolist()
    assert (pairs[:, 0] < pairs[:, 1]).all()


def test_traits():
    bank, plain = traits_of(["the", "Bank", "of", "New", "York", "'s"]), traits_of(["banks"])
    assert bank.head == plain.head == "bank"
    assert "bny" in bank.names
    assert traits_of(["His"]) == traits_of(["he"]) != traits_of(["she"])


def test_no_entity_is_both_he_and_she():
    doc = spacy.blank("en")("Mary he her")
    mary, he, her = (doc[i : i + 1] for i in range(3))
    arcs = Arcs.of([(mary, he, "coref", 0.4), (mary, her, "coref", 0.9)])
    assert [link.child.text for link in without_clashes(doc, arcs).relations(doc)] == ["her"]
