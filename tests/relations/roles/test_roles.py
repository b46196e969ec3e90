import json

import pytest
import spacy

from spacy_nlpext.core.errors import DataError
from spacy_nlpext.pipeline.task import Evaluation
from spacy_nlpext.relations.jsonl import sample_of
from spacy_nlpext.relations.roles.corpus import PHRASES, read_roles
from spacy_nlpext.relations.roles.task import TASK
from tests.recipes import ASSETS
from tests.relations.recipe import train
from tests.relations.roles.recipe import SAMPLE, labeller

pytestmark = pytest.mark.slow

CONLLU = ASSETS / "roles/sample.conllu"


def links(sample, layer):
    texts = [sample.text[start:end] for start, end, _ in sample.spans]
    return [(texts[k.head], k.label, texts[k.child]) for k in sample.links if k.layer == layer]


def frames(owner):
    return [(f.predicate.text, {a.label_: a.text for a in f.arguments}) for f in owner._.roles]


def evaluate(nlp, path):
    return TASK.evaluate(Evaluation(nlp, nlp.get_pipe("nlpext_roles"), path))


def test_heads_are_widened_to_phrases():
    first, second = read_roles(CONLLU)
    assert first.text == "Mia wanted to sell the old boat."
    assert ("wanted", "ARG1", "sell") in links(first, "relations")
    assert ("wanted", "ARG1", "to sell the old boat") in links(first, PHRASES)
    assert links(second, PHRASES) == [
        ("left", "ARG0", "The man"),
        ("left", "R-ARG0", "who"),
        ("is", "ARG1", "The man who left"),
        ("is", "ARG2", "a baker"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\tsell.01", "\t_", r"x.conllu:1: .* 1 predicates, but 2 role columns"),
        ("\t_\t_\tARG1\n8", "\t_\t_\n8", r"x.conllu:7: .* 2 predicates, but 1 role columns"),
    ],
)
def test_columns_must_match_the_predicates(tmp_path, old, new, message):
    (tmp_path / "x.conllu").write_text(CONLLU.read_text().replace(old, new))
    with pytest.raises(DataError, match=message):
        list(read_roles(tmp_path / "x.conllu"))


def test_a_treebank_without_roles_is_refused(tmp_path):
    (tmp_path / "x.conllu").write_text("1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n")
    with pytest.raises(DataError, match="no predicate has an argument"):
        list(read_roles(tmp_path / "x.conllu"))


def test_the_corpus_has_its_published_counts(corpus):
    samples = list(read_roles(corpus("up_ewt_srl/en_ewt-up-test.conllu.gz")))
    assert len(samples) == 2077 - 15
    assert sum(span.label == "" for sample in samples for span in sample.spans) == 4799


def test_frames_from_raw_text_on_doc_span_and_token():
    doc = labeller()("Mia bought a red bicycle yesterday. Leo gave his sister a book.")
    bought = ("bought", {"ARG0": "Mia", "ARG1": "a red bicycle", "ARGM-TMP": "yesterday"})
    gave = ("gave", {"ARG0": "Leo", "ARG2": "his sister", "ARG1": "a book"})
    assert frames(doc) == [bought, gave]
    assert (frames(doc[7:]), frames(doc[1]), frames(doc[0])) == ([gave], [bought], [])


def test_given_predicates_are_kept():
    doc = labeller().make_doc("Mia bought a red bicycle yesterday.")
    doc.spans["predicates"] = [doc[4:5]]
    assert [name for name, _ in frames(labeller()(doc))] == ["bicycle"]


def test_the_json_is_the_training_format():
    doc = labeller()("Leo gave his sister a book.")
    record = {"text": doc.text} | labeller().get_pipe("nlpext_roles").to_json(doc)
    assert ("gave", "ARG2", "his sister") in links(sample_of(record), "relations")


def test_phrases_are_scored_whole(tmp_path):
    assert evaluate(labeller(), SAMPLE).score == 1
    record = json.loads(SAMPLE.read_text().splitlines()[1])
    record["spans"][2]["start"] += len("a ")
    (tmp_path / "x.jsonl").write_text(json.dumps(record))
    assert evaluate(labeller(), tmp_path / "x.jsonl").score == pytest.approx(2 / 3)


def test_trees_are_learnt_and_the_baseline_reads_them():
    nlp = train(read_roles(CONLLU), "nlpext_roles", spans_key="predicates")
    assert set(evaluate(nlp, CONLLU).metrics.values()) == {1}


def test_chinese_phrases_that_cut_a_token(tmp_path):
    spans = [{"start": 0, "end": 2}, {"start": 2, "end": 3}, {"start": 4, "end": 8}]
    relations = [{"head": 1, "child": 0, "label": "A0"}, {"head": 1, "child": 2, "label": "A1"}]
    record = {"text": "小明买了一本新书。", "spans": spans, "relations": relations}
    (tmp_path / "x.jsonl").write_text(json.dumps(record))
    [sample] = read_roles(tmp_path / "x.jsonl", tokenizer=spacy.blank("en").make_doc)
    assert links(sample, "relations") == [("买", "A0", "小明"), ("买", "A1", "一本新书")]
