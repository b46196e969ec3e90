import random

import numpy as np
import pytest
import spacy

from spacy_nlpext.core.errors import DataError, NlpextError
from spacy_nlpext.pipeline.task import Evaluation
from spacy_nlpext.vectors.analogies import read_analogies, score_analogies
from spacy_nlpext.vectors.component import word_lines
from spacy_nlpext.vectors.task import TASK
from spacy_nlpext.vectors.word2vec import Settings
from tests.layers.tok2vec.training import initialized, trained
from tests.recipes import ASSETS

gensim = pytest.importorskip("gensim")

WORDS = [f"w{letter}" for letter in "abcdefghijkl"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path, rng = tmp_path_factory.mktemp("vectors"), random.Random(0)
    lines = [rng.choices(WORDS, k=8) for _ in range(200)]
    (path / "raw.txt").write_text("".join(f"{' '.join(w).title()}.\n\n" for w in lines) + "Secret")
    (path / "words.txt").write_text("".join(f"{' '.join(w)} .\n" for w in lines) + "secret\n")
    questions = [" ".join(rng.sample([*WORDS, "unknown"], 4)).upper() for _ in range(300)]
    (path / "questions.txt").write_text("\n".join([": a", *questions[:99], ": b", *questions[99:]]))
    return path


@pytest.mark.parametrize(("algorithm", "sg", "alpha"), [("cbow", 0, 0.05), ("skipgram", 1, 0.025)])
def test_vectors_and_scores_equal_gensim_s(folder, tmp_path, algorithm, sg, alpha):
    trained("vectors", folder / "raw.txt", algorithm=algorithm, width=8, epochs=3).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    theirs = gensim.models.Word2Vec(
        corpus_file=str(folder / "words.txt"),
        vector_size=8,
        epochs=3,
        sg=sg,
        alpha=alpha,
        min_count=2,
        workers=1,
        seed=0,
    ).wv
    assert "secret" not in nlp.vocab.strings and "Secret" not in nlp.vocab.strings
    np.testing.assert_array_equal(nlp.vocab.vectors.data, theirs.vectors)
    np.testing.assert_array_equal(nlp("WB")[0].vector, theirs["wb"])
    [[key]], _, _ = nlp.vocab.vectors.most_similar(np.array([theirs["wb"]]))
    assert nlp.vocab.strings[key] == "wb"
    report = TASK.evaluate(Evaluation(nlp, nlp.vocab.vectors, folder / "questions.txt"))
    assert 0 < report.score == theirs.evaluate_word_analogies(folder / "questions.txt")[0]
    assert 0.5 < report.metrics["coverage"] < 0.9


def test_cased_words_are_scored_as_gensim_does(folder):
    words = random.Random(0).sample([*WORDS, *map(str.title, WORDS[:6])], 18)
    theirs = gensim.models.KeyedVectors(4)
    theirs.add_vectors(words, np.random.default_rng(0).normal(size=(18, 4)))
    report = score_analogies(
        read_analogies(folder / "questions.txt"), words, range(18), theirs.vectors
    )
    assert report.score == pytest.approx(
        theirs.evaluate_word_analogies(folder / "questions.txt")[0], abs=0.01
    )


def test_one_option_gives_the_vectors_to_a_neural_config(folder, tmp_path):
    trained("vectors", folder / "raw.txt", width=8, epochs=1).to_disk(tmp_path / "vectors")
    data = ASSETS / "ner/history.conll"
    trained("ner", data, vectors=tmp_path / "vectors", epochs=2, n_layers=1).to_disk(
        tmp_path / "ner"
    )
    nlp = spacy.load(tmp_path / "ner")
    [layer] = [node for node in nlp.get_pipe("ner").model.walk() if node.name == "static_vectors"]
    assert layer.get_dim("nM") == 8
    assert nlp("Wa")[0].has_vector


@pytest.mark.parametrize(
    ("lang", "text"), [("en", "Dr. Who  didn't\tpay $5 (twice)."), ("zh", "他喜欢 下象棋。")]
)
def test_words_are_the_pipeline_s_tokens(lang, text):
    tokenizer = {"tokenizer": {"@tokenizers": "spacy-nlpext.Segmenter.v1"}} if lang == "zh" else {}
    nlp = spacy.blank(lang, config={"nlp": tokenizer})
    expected = " ".join(token.text for token in nlp(text) if not token.is_space)
    assert list(word_lines(nlp, [text, " ", "\ud800"])) == [expected, "", "?"]


def test_settings_suit_the_corpus():
    small, large = Settings().suited_to(10_000), Settings(sample=0).suited_to(10**9)
    assert (small.epochs, small.min_count, small.sample) == (50, 2, 1e-3)
    assert (large.epochs, large.min_count, large.sample) == (5, 5, 0)


def test_bad_input_is_named(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("\ufeff: a\r\n\r\na,b,c,d \r\na b c\r\n", "utf-8")
    with pytest.raises(DataError, match=r"a\.txt:4: expected four words"):
        read_analogies(path)
    with pytest.raises(DataError, match=r"a\.txt: fewer than two"):
        initialized("vectors", path, min_count=9)
    with pytest.raises(NlpextError, match="cbow or skipgram"):
        Settings("glove")
