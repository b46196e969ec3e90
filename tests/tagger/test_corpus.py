import pytest
import spacy

from spacy_nlpext.core.errors import DataError
from spacy_nlpext.formats.conllu import read_sentences
from spacy_nlpext.pipeline.conllu import doc_of
from spacy_nlpext.tagger.corpus import Treebank, as_written, with_one_root
from spacy_nlpext.tagger.preparation import special_cases
from spacy_nlpext.tagger.task import text_of
from tests.recipes import ASSETS

SAMPLE = ASSETS / "tagger/en.conllu"
FRENCH = (
    "1 Prix prix NOUN _ _ 0 root; 2-3 du; 2 de de ADP _ _ 4 case; 3 le le DET _ _ 4 det;"
    "4 pain pain NOUN _ _ 1 nmod"
)


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


def test_a_doc_has_the_text_and_every_column(nlp):
    doc = doc_of(nlp.vocab, list(read_sentences(SAMPLE))[:2])
    assert [sent.text for sent in doc.sents] == [
        "She is computing the sums.",
        "The cats don't sleep.",
    ]
    token = doc[9]
    assert (token.text, token.lemma_, token.pos_, token.tag_) == ("n't", "not", "PART", "RB")
    assert (token.dep_, token.head.text, token.head.dep_) == ("advmod", "sleep", "ROOT")
    assert str(doc[7].morph) == "Number=Plur"


def test_blank_cells_stay_unset_and_sentences_stay_whole(nlp, sentences_of):
    doc = doc_of(nlp.vocab, sentences_of("1 a _ conj _ _ 0 root; 2 b;; 1 c; 2 d"))
    assert [token.has_head() for token in doc] == [True, False, False, False]
    assert [token.has_morph() for token in doc] == [True, False, False, False]
    assert [sent.text for sent in doc.sents] == ["a b", "c d"]
    assert doc[0].pos_ == "CCONJ"
    assert not doc.has_annotation("LEMMA")


@pytest.mark.parametrize(
    ("rows", "message"), [("1 a; 2 b _ NN", "2: 'NN' is not"), ("1 a _ X _ Sing", "1: FEATS must")]
)
def test_labels_that_spacy_cannot_hold_are_reported(nlp, sentences_of, rows, message):
    with pytest.raises(DataError, match=message):
        doc_of(nlp.vocab, sentences_of(rows))


def test_a_contraction_that_its_words_do_not_spell_is_trained_on_as_written(nlp, sentences_of):
    doc = doc_of(nlp.vocab, [as_written(*sentences_of(FRENCH))])
    assert doc.text == "Prix du pain"
    assert [(t.pos_, t.head.i) for t in doc] == [("NOUN", 0), ("ADP", 2), ("NOUN", 0)]


def test_later_roots_hang_on_the_first(sentences_of):
    [sentence] = sentences_of("1 a _ _ _ _ 0 root; 2 b _ _ _ _ 0 root")
    assert [word.head for word in with_one_root(sentence).words] == [0, 1]


@pytest.mark.parametrize("name", ["ud_english_ewt/en_ewt", "ud_chinese_gsdsimp/zh_gsdsimp"])
def test_the_text_is_the_one_in_the_comments(corpus, name):
    for sentence in read_sentences(corpus(f"{name}-ud-dev.conllu.gz")):
        assert text_of([sentence]).split() == sentence.comments["text"].split()


def test_passages_keep_every_arc_among_their_whitespace(nlp, tmp_path):
    (tmp_path / "long.conllu").write_text(SAMPLE.read_text() * 10)
    examples = list(Treebank(tmp_path / "long.conllu", "utf-8", training=True)(nlp))
    tokens = [token for example in examples for token in example.reference]
    assert [(t.text, t.head.text) for t in tokens if not t.is_space] == [
        (word.form, sentence.words[word.head - 1].form if word.head else word.form)
        for sentence in read_sentences(tmp_path / "long.conllu")
        for word in sentence.words
    ]
    assert {(t.pos_, t.tag_, t.head.i - t.i) for t in tokens if t.is_space} == {
        ("SPACE", "_SP", -1)
    }
    assert any(len(example.predicted) != len(example.reference) for example in examples)
    assert not any(example.predicted.has_annotation("SENT_START") for example in examples)


def test_the_tokenizer_learns_cuts_that_are_repeated_and_usual(nlp, sentences_of):
    its = "1 it _ _ _ _ _ _ _ SpaceAfter=No; 2 s;;"
    rare = "1 co-op;;"
    usual = "1 ab _ _ _ _ _ _ _ SpaceAfter=No; 2 out;;"
    sentences = sentences_of("1 e-mail;;" * 2 + its * 2 + "1 its;;" * 3 + rare + usual * 2)
    assert special_cases(nlp.tokenizer, sentences) == {
        "e-mail": ("e-mail",),
        "about": ("ab", "out"),
    }
