import json
from collections import Counter
from math import log

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_nlpext.core.errors import DataError, NlpextError
from spacy_nlpext.formats.documents import read_documents
from tests.cli.conftest import nlpext  # noqa: F401
from tests.recipes import ASSETS

NOTES = ASSETS / "keywords/notes.csv"
TEXTS = [document.text for document in read_documents(NOTES)]
NEW = ["The quokka eats yeast, yeast and quokka DOUGH.", "", "?!", "zebra"]


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_keywords", "keywords")
    return nlp


def fitted(nlp, texts=TEXTS, **settings):
    pipe = nlp.get_pipe("keywords")
    pipe.fit(map(nlp.make_doc, texts), **settings)
    return pipe


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {}),
        ({"tf": "log"}, {"sublinear_tf": True}),
        ({"ngrams": 3}, {"ngram_range": (1, 3)}),
        ({"ngrams": 2, "min_df": 2}, {"ngram_range": (1, 2), "min_df": 2}),
        ({"attr": "orth"}, {"lowercase": False}),
        ({"drop_stop_words": True, "ngrams": 2}, {"ngram_range": (1, 2)}),
    ],
)
def test_equal_to_scikit_learn(nlp, ours, theirs):
    text_module = pytest.importorskip("sklearn.feature_extraction.text")
    stop_words = list(nlp.Defaults.stop_words) if "drop_stop_words" in ours else None
    peer = text_module.TfidfVectorizer(token_pattern=r"\S*\w", stop_words=stop_words, **theirs)
    peer._check_stop_words_consistency = lambda *_: None
    peer.fit(TEXTS)
    pipe, docs = fitted(nlp, count_unseen=False, **ours), list(nlp.pipe(TEXTS + NEW))
    assert sorted(pipe.terms) == peer.get_feature_names_out().tolist()
    columns = [peer.vocabulary_[term] for term in pipe.terms]
    expected = peer.transform(TEXTS + NEW).toarray()[:, columns]
    np.testing.assert_allclose(pipe.idf, peer.idf_[columns], rtol=1e-6)
    np.testing.assert_allclose(pipe.transform(docs).toarray(), expected, atol=1e-6)
    for doc, row in zip(docs, expected, strict=True):
        assert doc._.tfidf == pytest.approx({pipe.terms[i]: row[i] for i in np.flatnonzero(row)})
        assert pipe.similarity(doc, docs[0]) == pytest.approx(row @ expected[0], abs=1e-6)
        cosines = expected[: len(TEXTS)] @ row
        nearest = {i: cosines[i] for i in np.flatnonzero(cosines)}
        assert dict(pipe.search(doc)) == pytest.approx(nearest, abs=1e-6)


def test_texts_that_share_only_a_common_word_are_not_alike(nlp):
    pipe = fitted(nlp, ["the owl", "the mouse", "the"])
    first, second = nlp.make_doc("the quokka sings"), nlp.make_doc("the zebra trots")
    unseen = log(1 + 3) + 1
    assert pipe.similarity(first, second) == pytest.approx(1 / (1 + 2 * unseen**2))
    assert pipe.similarity(first[1:], first[1:]) == pytest.approx(1)
    assert pipe.search(first, 1) == [(2, pytest.approx((1 + 2 * unseen**2) ** -0.5))]
    assert nlp(first)._.tfidf == pytest.approx({"the": 1})


WORDS = st.lists(st.sampled_from(["a", "B", "b", "研究", "\0", ",", "\n"]), max_size=12)


@given(st.lists(WORDS, max_size=5), WORDS)
def test_augmented_weights_by_the_formula(nlp, corpus, words):
    def terms(words):
        return [word.lower() for word in words if word not in ",\n"]

    corpus = [["a"], *corpus]
    pipe = nlp.get_pipe("keywords")
    pipe.fit([Doc(nlp.vocab, own) for own in corpus], tf="augmented", count_unseen=True)
    counts, df = Counter(terms(words)), Counter(t for own in corpus for t in set(terms(own)))
    weights = {
        term: (0.5 + 0.5 * count / max(counts.values()))
        * (log((1 + len(corpus)) / (1 + df[term])) + 1)
        for term, count in counts.items()
    }
    norm = np.linalg.norm(list(weights.values()))
    expected = {term: weight / norm for term, weight in weights.items() if df[term]}
    doc = nlp(Doc(nlp.vocab, words))
    assert doc._.tfidf == pytest.approx(expected)
    assert [t._.tfidf for t in doc] == pytest.approx([expected.get(t.lower_, 0) for t in doc])


def test_keywords_hold_new_words_and_no_stop_words(nlp):
    fitted(nlp)
    terms = [
        term for term, _ in nlp("The quokka ate the 12 yeast, the yeast of a quokka.")._.keywords
    ]
    assert terms == ["quokka", "yeast", "ate"]


def test_a_key_phrase_crosses_no_punctuation(nlp):
    fitted(nlp, ngrams=2)
    terms = {term for term, _ in nlp("Red, fox: the red fox, owl")._.keywords}
    assert terms == {"red", "fox", "owl", "red fox"}


def test_columns_are_named_over_many_batches_and_vocabularies(nlp):
    pipe, other = nlp.get_pipe("keywords"), spacy.blank("en")
    pipe.fit(other(f"Word{i // 2} all") for i in range(2100))
    assert pipe.terms == sorted(["all", *(f"word{i}" for i in range(1050))])
    assert pipe.idf[0] == 1


def test_a_saved_pipeline_tells_nothing_of_the_order_of_words(tmp_path):
    def saved(name, texts):
        nlp = spacy.blank("en")
        nlp.add_pipe("nlpext_keywords", "keywords")
        fitted(nlp, texts)
        nlp.to_disk(tmp_path / name)
        return [
            file.read_bytes() for file in sorted((tmp_path / name).rglob("*")) if file.is_file()
        ]

    texts = ["ann owes bob nine pounds", "bob has left ann and ann is glad"]
    assert saved("forward", texts) == saved("backward", [" ".join(t.split()[::-1]) for t in texts])


def test_multiwords_before_it_are_terms():
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_multiword", config={"phrases": ["soft feathers"]})
    pipe = nlp.add_pipe("nlpext_keywords")
    pipe.initialize(nlp=nlp, data=NOTES)
    assert list(nlp("Soft feathers")._.tfidf) == ["soft feathers"]
    assert [name for name, _ in pipe.search(nlp("soft feathers"))] == ["owls"]


def test_mistakes_are_named(nlp):
    for settings in ({"tf": "binary"}, {"ngrams": 0}, {"attr": "lemma"}, {"min_df": 99}):
        with pytest.raises(NlpextError, match=r"tf must|ngrams must|lemmatizer|no term"):
            fitted(nlp, **settings)
    with pytest.raises(TypeError, match="make_doc"):
        fitted(nlp).transform(["plain text"])


def test_what_a_document_is(tmp_path):
    def read(path, unit=None):
        return [document[:2] for document in read_documents(path, unit=unit)]

    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbfone\r\ntwo \r\n\r\nthree")
    assert read(tmp_path / "a.txt") == [("1", "one"), ("2", "two"), ("4", "three")]
    assert read(tmp_path / "a.txt", "paragraph") == [("1", "one\ntwo"), ("4", "three")]
    (tmp_path / "b.jsonl").write_text('{"text": "four"}\n{"id": 7, "text": "five"}')
    assert read(tmp_path) == [("a.txt", "one\ntwo \n\nthree"), ("b.jsonl:1", "four"), ("7", "five")]
    words = "1\tHi\n2\tall\n\n1\tBye\n"
    (tmp_path / "d.conllu").write_text(words)
    assert read(tmp_path / "d.conllu") == [("1", "Hi all"), ("4", "Bye")]
    (tmp_path / "d.conllu").write_text(f"# newdoc id = x\n{words}")
    assert read(tmp_path / "d.conllu") == [("x", "Hi all Bye")]
    (tmp_path / "c.csv").write_text("a,b\n1,2\n")
    with pytest.raises(DataError, match=r"c\.csv:1"):
        read(tmp_path)


@pytest.mark.slow
def test_train_and_evaluate(nlpext, tmp_path):  # noqa: F811
    nlpext("train", "keywords", NOTES, "--n-keywords", 2, "-o", "out")
    nlpext("evaluate", "out", NOTES, "-o", "given.json")
    docs = spacy.load("out").pipe(TEXTS)
    right = sum(
        term in document.keywords
        for doc, document in zip(docs, read_documents(NOTES), strict=True)
        for term, _ in doc._.keywords
    )
    scores = json.loads((tmp_path / "given.json").read_text())
    assert (scores["precision"], scores["recall"]) == (right / 12, right / 14)

    (tmp_path / "halves.txt").write_text(
        "owls hunt owls fly\nbees dry bees rise\nmoon sea malt gas"
    )
    nlpext("evaluate", "out", "halves.txt", "-o", "halves.json")
    assert json.loads((tmp_path / "halves.json").read_text())["mrr"] == pytest.approx(7 / 9)


@pytest.mark.slow
def test_chinese(nlpext):  # noqa: F811
    nlpext(
        "train",
        "keywords",
        ASSETS.parent / "tests/chinese/sentences.txt",
        "--lang",
        "zh",
        "-o",
        "out",
    )
    assert spacy.load("out")("我们的熊猫喜欢熊猫。")._.keywords[0][0] == "熊猫"


def test_an_empty_corpus_is_named():
    pipe = spacy.blank("en").add_pipe("nlpext_keywords")
    with pytest.raises(NlpextError, match="no words"):
        pipe.fit([])
