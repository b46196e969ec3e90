import json
from dataclasses import replace

import pytest
import spacy
from spacy.tokens import DocBin, Span
from spacy.training import Corpus
from thinc.api import Adam, fix_random_seed
from typer.testing import CliRunner

pytest.importorskip("torch")

from spacy_nlpext.cli.main import app
from spacy_nlpext.core.errors import ModelError, NlpextError, NlpextWarning, NotTrainedError
from spacy_nlpext.relations import passages
from spacy_nlpext.relations.corpus import read_samples, reference_of
from spacy_nlpext.relations.jsonl import sample_of
from spacy_nlpext.relations.results import set_relations
from spacy_nlpext.relations.samples import Link, Mention, Sample
from spacy_nlpext.relations.scoring import macro_f, micro, predict, tally, tally_sets
from tests.relations.recipe import COMPANIES, MODEL, TOK2VEC, companies, fit, train

pytestmark = pytest.mark.slow

SAMPLES = list(read_samples(COMPANIES))
FEW = SAMPLES[:6]
TEXT = "Mara Quinn founded Tidewell in Leeds. Oakline was founded by Ivo Brandt."
FOUND = [
    ("Mara Quinn", "founded", "Tidewell"),
    ("Tidewell", "based_in", "Leeds"),
    ("Ivo Brandt", "founded", "Oakline"),
]


def shown(owner):
    return [(r.head.text, r.label, r.child.text) for r in owner._.relations]


def f_score(nlp, samples, given=True, key="arguments"):
    return micro(tally(predict(nlp, samples, key, given))).fscore


def test_spans_and_relations_from_raw_text():
    doc = companies()(TEXT)
    assert shown(doc) == FOUND
    assert [span.label_ for span in doc.spans["arguments"]] == [
        "PERSON",
        "ORG",
        "PLACE",
        "ORG",
        "PERSON",
    ]
    assert doc._.relations[0].head.label_ == "PERSON" and doc._.relations[0].score > 0.5
    assert shown(doc[3]) == FOUND[:2] and shown(doc[2]) == []
    assert shown(list(doc.sents)[1]) == FOUND[2:]
    assert companies().get_pipe("nlpext_relations").labels == ("based_in", "founded", "works_for")


def test_a_long_doc_gives_what_its_sentences_give():
    assert shown(companies()(" ".join([TEXT] * 700))) == FOUND * 700


def test_spans_on_the_doc_are_used():
    doc = companies().make_doc(TEXT)
    doc.spans["arguments"] = [Span(doc, 5, 6, "PLACE"), Span(doc, 3, 4, "ORG"), doc[3:4], doc[2:2]]
    assert shown(companies()(doc)) == FOUND[1:2]
    assert len(doc.spans["arguments"]) == 4


def test_the_json_is_training_data():
    nlp = companies()
    record = json.loads(json.dumps(nlp.get_pipe("nlpext_relations").to_json(nlp(TEXT))))
    assert shown(reference_of(nlp, sample_of({"text": TEXT, **record}), "key")) == FOUND


@pytest.mark.parametrize("mark", ["head", "pair"])
def test_marked_passages_are_learnt_beside_the_finder(mark):
    nlp = train(FEW, mark=mark, steps=90)
    assert f_score(nlp, FEW) == f_score(nlp, FEW, given=False) == 1
    assert shown(nlp(TEXT)) == FOUND


def test_entities_from_an_earlier_pipe():
    nlp = train(FEW, spans_key="ents", steps=30)
    patterns = [("ORG", "Oakline"), ("PERSON", "Ivo Brandt")]
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"label": label, "pattern": text} for label, text in patterns])
    doc = nlp(TEXT)
    assert shown(doc) == FOUND[2:] and not doc.spans


def test_a_ruler_may_write_the_group_in_a_saved_pipeline():
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("span_ruler", config={"spans_key": "arguments"})
    ruler.add_patterns(
        [{"label": "ORG", "pattern": "Tidewell"}, {"label": "PLACE", "pattern": "Leeds"}]
    )
    nlp.add_pipe("nlpext_relations", source=companies())
    loaded = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert shown(loaded(TEXT)) == FOUND[1:2]


@pytest.mark.parametrize(
    ("mark", "n_spans", "n_passes"), [("auto", 3, 3), ("auto", 30, 0), ("pair", 30, 16)]
)
def test_many_spans_do_not_mean_many_passes(monkeypatch, mark, n_spans, n_passes):
    spans = [Mention(i, i + 1) for i in range(n_spans)]
    sample = Sample.from_words(["name"] * n_spans, spans, [Link(0, 1, "knows")])
    passes, with_marks = [], passages._with_marks
    monkeypatch.setattr(passages, "_with_marks", lambda *a: passes.append(a) or with_marks(*a))
    train([sample], mark=mark, steps=1)
    assert len(passes) == n_passes


def test_only_the_given_pairs_are_labelled():
    pairs = {"@misc": "spacy-nlpext.GivenPairs.v1"}
    nlp = train(FEW, candidates=pairs, decision="all", max_span_width=0, steps=30)
    doc = nlp.make_doc(TEXT)
    set_relations(doc, [(doc[7:8], doc[11:13])], "given")
    assert shown(nlp(doc)) == FOUND[2:]
    assert shown(nlp(TEXT)) == []


def test_each_span_picks_one_earlier_span_or_none():
    spans = [Mention(i, i + 1) for i in (0, 2, 4, 6)]
    links = [Link(0, 2, "same"), Link(0, 3, "same"), Link(2, 3, "same")]
    samples = [Sample.from_words(["Ann", "saw", "Bo", ".", "She", "likes", "her"], spans, links)]
    earlier = {"@misc": "spacy-nlpext.EarlierSpans.v1"}
    nlp = train(samples, candidates=earlier, decision="best", context="doc", steps=30)
    found = shown(nlp(samples[0].text))
    assert sorted(child for _, _, child in found) == ["She", "her"]
    assert "Bo" not in [head for head, _, _ in found]


def test_a_typed_span_takes_only_its_own_labels():
    def sample(kind, label):
        return Sample("the thing", [Mention(4, 9, kind)], [Link(0, 0, label)])

    single = {"@misc": "spacy-nlpext.SingleSpans.v1"}
    known = [sample("bank", "river"), sample("seal", "wax")]
    nlp = train(known, candidates=single, decision="all", typed=True, max_span_width=0, steps=0)
    examples = predict(nlp, [*known, sample("crane", "bird")], "arguments")
    labels = [[(r.label, r.score) for r in e.predicted._.relations] for e in examples]
    assert labels == [[("river", 1)], [("wax", 1)], []]


def test_typed_pairs_keep_to_the_directions_seen_unless_a_label_is_new():
    nlp = train(FEW, typed=True, threshold=0.0, steps=0)
    for label, n_relations in (("PERSON", 0), ("OTHER", 1)):
        doc = nlp.make_doc("Ann Leeds")
        doc.spans["arguments"] = [Span(doc, 0, 1, label), Span(doc, 1, 2, "PLACE")]
        assert len(nlp(doc)._.relations) == n_relations


def test_a_cut_file_is_named(tmp_path):
    companies().to_disk(tmp_path)
    (tmp_path / "nlpext_relations/model").write_bytes(b"")
    with pytest.raises(ModelError, match="nlpext_relations: cannot load"):
        spacy.load(tmp_path)


def test_an_encoder_shared_through_a_listener():
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": TOK2VEC})
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32}
    config = {"model": MODEL | {"tok2vec": listener}, "context": "doc"}
    nlp.add_pipe("nlpext_relations", config=config)
    assert f_score(fit(nlp, FEW, steps=40), FEW, given=False) == 1


def test_the_same_seed_gives_the_same_model():
    first, second = (train(FEW, steps=2).get_pipe("nlpext_relations") for _ in range(2))
    assert first.network.to_bytes() == second.network.to_bytes()


def test_a_damaged_network_is_refused():
    nlp = companies()
    data = nlp.to_bytes()
    at = data.index(nlp.get_pipe("nlpext_relations").network.to_bytes()) + 5000
    with pytest.raises(ModelError, match="damaged"):
        spacy.util.load_model_from_config(nlp.config).from_bytes(data[:at] + b"!!" + data[at + 2 :])


def test_relations_beyond_reach_are_reported():
    far = Sample("Ann came. Bo left.", [Mention(0, 3), Mention(10, 12)], [Link(0, 1, "saw")])
    with pytest.warns(NlpextWarning, match="1 of 3 gold relations"):
        train([far, FEW[0]], steps=0)
    wider = {"@misc": "spacy-nlpext.SpanPairs.v1", "reach": 1}
    assert shown(train([far], candidates=wider, mark="pair", steps=30)(far.text)) == [
        ("Ann", "saw", "Bo")
    ]


def test_what_cannot_work_says_why():
    nlp = spacy.blank("en")
    for setting in ("decision", "mark", "context"):
        with pytest.raises(NlpextError, match=f"{setting} must be"):
            nlp.add_pipe("nlpext_relations", config={"model": MODEL, setting: "other"})
    nlp.add_pipe("nlpext_relations", config={"model": MODEL})
    with pytest.raises(NotTrainedError, match="nlpext train relations"):
        nlp(TEXT)
    with pytest.raises(NlpextError, match="labelled relations"):
        fit(nlp, [replace(FEW[0], links=[])])


def test_macro_f_is_semevals():
    """A wrong direction is a miss and a false alarm; no relation is not a class."""
    cases = [
        ({(0, 1, "a")}, {(0, 1, "a")}),
        ({(1, 0, "a")}, {(0, 1, "a")}),
        ({(0, 1, "b")}, set()),
        ({(0, 1, "b")}, {(0, 1, "b")}),
        (set(), set()),
    ]
    assert macro_f(tally_sets(cases)) == pytest.approx((1 / 2 + 2 / 3) / 2)


def test_the_commands(tmp_path):
    model, metrics = tmp_path / "model", tmp_path / "metrics.json"
    for command in (
        ["train", "relations", COMPANIES, "-o", model, "--encoder", "bilstm", "--epochs", 40],
        ["evaluate", model, COMPANIES, "-o", metrics],
    ):
        result = CliRunner().invoke(app, list(map(str, command)))
        assert result.exit_code == 0, result.output
    scores = json.loads(metrics.read_text())
    assert scores["score"] == scores["macro_f"] > 0.9 > 0.3 > scores["baseline_macro_f"] > 0


def test_gold_docs_come_through_a_docbin(tmp_path):
    nlp = spacy.blank("en")
    docs = [reference_of(nlp, sample, "arguments") for sample in FEW]
    DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "gold.spacy")
    examples = list(Corpus(tmp_path / "gold.spacy")(nlp))
    nlp.add_pipe("nlpext_relations", config={"model": MODEL})
    fix_random_seed(0)
    optimizer = nlp.initialize(lambda: examples, sgd=Adam(0.01))
    for _ in range(40):
        nlp.update(examples, sgd=optimizer)
    assert nlp.evaluate(examples)["relations_f"] == 1
