import json
import random

import pytest
import spacy

from spacy_nlpext.core.errors import NlpextError, NlpextWarning
from spacy_nlpext.pipes.multiword.formats import read_marked
from spacy_nlpext.pipes.multiword.model import Multiwords
from tests.cli.conftest import nlpext  # noqa: F401
from tests.recipes import ASSETS


def test_scores_equal_gensims():
    phrases = pytest.importorskip("gensim.models.phrases")
    generator = random.Random(0)
    units = [*"abcdefghij", "k l", "m n", "k", "n", "a b"]
    sentences = [" ".join(generator.choices(units, k=8)).split() for _ in range(200)]
    peer = phrases.Phrases(sentences, 5, 0.1, delimiter=" ", scoring="npmi").export_phrases()
    ours = Multiwords.train(sentences, min_count=5, threshold=0.1, max_words=2).learned
    assert len(ours) >= 3
    assert ours == pytest.approx(peer)


def test_fragments_stop_words_and_abbreviations_make_no_phrase():
    lines = ["Dr. Who read the New York Times , in the Bank of England"] * 3
    lines += [f"New York w{i}" for i in range(3)] + [f"x{i} y{i} z{i}" for i in range(30)]
    model = Multiwords.train(map(str.split, lines), stop_words={"the", "in", "of", "who", "read"})
    assert set(model.learned) == {"New York", "New York Times", "Bank of England"}


def test_bad_arguments():
    assert Multiwords.train([]).learned == {}
    with pytest.raises(TypeError, match="list of words"):
        Multiwords.train(["a b"])
    with pytest.raises(NlpextError, match="threshold"):
        Multiwords.train([], threshold=10)


@pytest.mark.slow
def test_train_and_evaluate(nlpext, tmp_path):  # noqa: F811
    (tmp_path / "mine.txt").write_text("Central Park\n")
    nlpext("train", "multiword", ASSETS / "multiword/corpus.txt", "-o", "out")
    learned = spacy.load("out").get_pipe("nlpext_multiword").engine.learned
    assert set(learned) == {"carbon dioxide", "Ada Lovelace", "speed of light"}
    nlpext("evaluate", "out", ASSETS / "multiword/marked.txt", "-o", "scores.json")
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert (scores["precision"], scores["recall"]) == (1, 6 / 7)

    nlpext("train", "multiword", "mine.txt", "--phrases", "mine.txt", "-o", "listed")
    assert len(spacy.load("listed")("Central Park")) == 1


def test_a_list_given_as_a_corpus_is_pointed_out(tmp_path):
    (tmp_path / "mine.txt").write_text("Central Park\n")
    nlp = spacy.blank("en")
    with pytest.warns(NlpextWarning, match="--phrases"):
        nlp.add_pipe("nlpext_multiword").initialize(nlp=nlp, data=tmp_path / "mine.txt")


def test_a_treebank_marks_names_and_compounds(tmp_path):
    rows = ["New ADJ 2 amod", "York PROPN 4 nsubj", "ice NOUN 4 compound", "melts VERB 0 root"]
    template = "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n"
    lines = [template.format(i, *row.split()) for i, row in enumerate(rows, 1)]
    (tmp_path / "a.conllu").write_text("".join(lines))
    assert list(read_marked(tmp_path / "a.conllu")) == [("New York ice melts", [(0, 8), (9, 18)])]
