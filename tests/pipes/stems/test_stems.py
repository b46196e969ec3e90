import pytest
import spacy
from spacy.tokens import Doc

from spacy_nlpext.core.errors import NlpextError
from spacy_nlpext.pipes.stems import component


def stemming(lang="en", **config):
    nlp = spacy.blank(lang)
    nlp.add_pipe("nlpext_stems", config=config)
    return nlp


def test_tokens_spans_and_docs_have_lower_case_stems():
    doc = stemming()("Computing generously,  the PONIES ran")
    assert doc._.stems == ["comput", "generous", ",", " ", "the", "poni", "ran"]
    assert doc[4:6]._.stems == ["the", "poni"]
    assert doc[0]._.stem == "comput"


@pytest.mark.parametrize(
    ("lang", "text", "stems"),
    [
        ("de", "Häuser", ["haus"]),
        ("nb", "bilene", ["bil"]),
        ("tr", "KIZLAR İller", ["kız", "il"]),
        ("ru", "книгами", ["книг"]),
    ],
)
def test_the_language_chooses_the_stemmer(lang, text, stems):
    assert stemming(lang)(text)._.stems == stems


def test_chinese_words_stay_and_english_ones_among_them_are_stemmed():
    nlp = stemming("zh")
    assert nlp(Doc(nlp.vocab, ["喜欢", "computing"]))._.stems == ["喜欢", "comput"]


def test_porter_agrees_with_nltk():
    stem = pytest.importorskip("nltk.stem")
    peer = stem.PorterStemmer(stem.PorterStemmer.ORIGINAL_ALGORITHM)
    text = "caresses ponies agreed plastered motoring relational generously hopefulness probate"
    assert stemming(algorithm="Porter")(text)._.stems == list(map(peer.stem, text.split()))


def test_a_curly_apostrophe_is_a_straight_one_and_no_stem_is_empty():
    nlp = stemming(algorithm="english")
    assert nlp(Doc(nlp.vocab, ["owl’s", "a\0b"]))._.stems == ["owl", "a\0b"]
    assert stemming(algorithm="porter")("s")._.stems == ["s"]


def test_a_language_with_no_stemmer_is_told_the_choices():
    with pytest.raises(NlpextError, match=r"no stemmer for 'xx'.*english, esperanto"):
        stemming("xx")


def test_forgetting_known_words_changes_nothing(monkeypatch):
    monkeypatch.setattr(component, "_MAX_CACHED_STEMS", 1)
    nlp = stemming()
    assert [nlp(text)._.stems for text in ("owls hunt", "owls")] == [["owl", "hunt"], ["owl"]]
