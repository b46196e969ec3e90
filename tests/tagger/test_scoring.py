import pytest
from spacy.lang.en import English
from spacy.tokens import Doc

from spacy_nlpext.tagger.scoring import Tally, gold_rows, predicted_rows
from tests.tagger.test_corpus import FRENCH

VOCAB = English().vocab
GOLD = (
    "1 His he PRON PRP$ Poss=Yes|Style=Coll 2 nmod:poss; 2 e-mail _ NOUN NN _ 3 nsubj;"
    "3 came come VERB VBD Tense=Past 0 root; 4 . . PUNCT . _ 3 punct"
)


def scores(sentences, words, **columns):
    tally = Tally()
    tally.add(gold_rows(sentences, True), predicted_rows(Doc(VOCAB, words, **columns)))
    return tally.scores()


def test_subtypes_and_local_features_are_ignored_and_punctuation_counts(sentences_of):
    found = scores(
        sentences_of(GOLD),
        ["His", "e-mail", "came", "."],
        lemmas=["his", "anything", "come", "."],
        morphs=["Poss=Yes", "Number=Sing", "", ""],
        heads=[1, 2, 2, 1],
        deps=["nmod", "obj", "ROOT", "punct"],
    )
    assert found == {
        "words": 1,
        "sentences": 1,
        "ufeats": 2 / 4,
        "lemmas": 3 / 4,
        "uas": 3 / 4,
        "las": 2 / 4,
    }


def test_a_miscut_word_and_what_depends_on_it_are_wrong_and_whitespace_is_no_word(sentences_of):
    found = scores(
        sentences_of(GOLD),
        ["His", "e", "-mail", "came", "\n", "."],
        pos=["PRON", "NOUN", "NOUN", "VERB", "SPACE", "PUNCT"],
        heads=[2, 2, 3, 3, 3, 4],
        deps=["nmod", "dep", "nsubj", "ROOT", "dep", "punct"],
    )
    assert found == {"words": 6 / 9, "sentences": 1, "upos": 6 / 9, "uas": 4 / 9, "las": 4 / 9}


def test_the_words_of_an_unsplit_contraction_are_missed(sentences_of):
    found = scores(sentences_of(FRENCH), ["Prix", "du", "pain"], pos=["NOUN", "ADP", "NOUN"])
    assert found == pytest.approx({"words": 4 / 7, "sentences": 1, "upos": 4 / 7})
