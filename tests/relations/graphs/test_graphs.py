import json

import pytest
from typer.testing import CliRunner

from spacy_nlpext.cli.main import app
from spacy_nlpext.core.errors import DataError
from spacy_nlpext.relations.graphs.corpus import read_graphs
from spacy_nlpext.relations.graphs.markers import with_markers, without_markers
from spacy_nlpext.relations.samples import ENDPOINT, Link, Mention, Sample
from tests.relations.graphs.recipe import MILL, mill
from tests.relations.recipe import train

pytest.importorskip("torch")


def read(tmp_path, *rows):
    """Each row is ID, FORM, HEAD, DEPREL and DEPS."""
    cells = (row.split() for row in rows)
    lines = ["\t".join([*row[:2], *"____", *row[2:], "_"]) for row in cells]
    (tmp_path / "a.conllu").write_text("\n".join(lines))
    [sample] = read_graphs(tmp_path / "a.conllu")
    return [link[:3] for link in sample.links]


def words_and_arcs(sample):
    return [sample.text[a:b] for a, b in sample.words], [link[:3] for link in sample.links]


def test_paths_through_empty_nodes_are_collapsed(tmp_path):
    assert read(
        tmp_path,
        "1 Ann 2 nsubj 2:nsubj",
        "2 won 0 root 0:root",
        "3 Bo 2 conj 3.1:nsubj",
        "3.1 won _ _ 2:conj|3.2:dep",
        "3.2 won _ _ 3.1:dep",
    ) == [(1, 0, "nsubj"), (1, 1, "root"), (1, 2, "conj>nsubj")]


def test_a_treebank_without_deps_gives_its_trees(tmp_path):
    assert read(tmp_path, "1 Go 0 root _", "2 ! 1 punct _") == [(0, 0, "root"), (0, 1, "punct")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [("0 root root", ":1: DEPS must"), ("0 root 7:obj", ":1: .*head 7"), ("_ _ _", "no dep")],
)
def test_bad_deps(tmp_path, row, cause):
    with pytest.raises(DataError, match=cause):
        read(tmp_path, f"1 Go {row}")


def test_markers_are_shared_by_conjuncts_and_may_be_several_words():
    words = ["left", "Because", "of", "rain", ",", "wind", "or", "hail"]
    arcs = [(3, 1, "case"), (1, 2, "fixed"), (7, 6, "cc"), (0, 4, "obl:unmarked")]
    arcs += [
        (0, 3, "obl:because_of"),
        (0, 5, "obl:because_of"),
        (3, 5, "conj:or"),
        (3, 7, "conj:or"),
    ]
    assert without_markers(words, arcs)[3:] == ["obl:unmarked", *["obl:*"] * 2, *["conj:*"] * 2]
    assert with_markers(words, [(0, 3, "obl:*")]) == ["obl"]


def test_every_label_of_the_treebank_comes_back(corpus):
    before, after = set(), set()
    for sample in read_graphs(corpus("ud_english_ewt/en_ewt-ud-dev.conllu.gz")):
        words, arcs = words_and_arcs(sample)
        labels = without_markers(words, arcs)
        slotted = [(*arc[:2], label) for arc, label in zip(arcs, labels, strict=True)]
        assert with_markers(words, slotted) == [arc[2] for arc in arcs]
        before.update(arc[2] for arc in arcs)
        after.update(labels)
    assert len(after) < 0.7 * len(before)


def test_a_word_can_have_several_heads():
    samples = list(read_graphs(MILL))
    doc = mill()(" ".join(sample.text for sample in samples))
    for sentence, sample in zip(doc.sents, samples, strict=True):
        at = sentence.start
        found = {(r.head.start - at, r.child.start - at, r.label) for r in sentence._.relations}
        assert found == set(words_and_arcs(sample)[1])
    assert [(r.head.text, r.label) for r in doc[0]._.relations] == [
        ("hunt", "nsubj"),
        ("feed", "nsubj"),
    ]
    assert "obl:*" in mill().get_pipe("nlpext_graphs").labels


def test_a_word_can_have_no_head():
    spans = [Mention(i, i + 1, ENDPOINT) for i in (0, 2)]
    sample = Sample.from_words(["owls", "do", "hunt"], spans, [Link(1, 0, "ARG1")])
    doc = train([sample], "nlpext_graphs", steps=20)(sample.text)
    assert [(r.head.text, r.child.text, r.label) for r in doc._.relations] == [
        ("hunt", "owls", "ARG1")
    ]


@pytest.mark.slow
def test_the_commands(tmp_path):
    model, metrics = tmp_path / "model", tmp_path / "metrics.json"
    for command in (
        ["train", "graphs", MILL, "-o", model, "--encoder", "bilstm", "--epochs", 60],
        ["evaluate", model, MILL, "-o", metrics],
    ):
        result = CliRunner().invoke(app, list(map(str, command)))
        assert result.exit_code == 0, result.output
    scores = json.loads(metrics.read_text())
    assert scores["unlabelled_f"] >= scores["score"] == scores["raw_text_labelled_f"] > 0.9
    assert 0 < scores["baseline_labelled_f"] < 0.5
