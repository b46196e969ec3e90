import pytest
import spacy

from spacy_nlpext.formats.conllu import read_sentences
from spacy_nlpext.tagger.task import text_of

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "spacy-nlpext.UniversalEnglish.v1"}}}


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en", config=CONFIG)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("my co-worker's e-mail", "my co-worker 's e-mail"),
        ("a well-known non-profit", "a well - known non-profit"),
        ("call 555-010-0199, 1990-1995", "call 555-010-0199 , 1990 - 1995"),
        ("Really?!? *****", "Really ?!? *****"),
        ("Capt. Lee and/or Sgt. Roy", "Capt. Lee and / or Sgt. Roy"),
        (
            "the file(s) -- see https://example.org/a(1)b",
            "the file ( s ) -- see https://example.org/a(1)b",
        ),
    ],
)
def test_it_cuts_as_universal_dependencies_does(nlp, text, tokens):
    assert [token.text for token in nlp(text)] == tokens.split()


def test_it_agrees_with_a_treebank_more_often_than_spacys(nlp, corpus):
    sentences = list(read_sentences(corpus("ud_english_ewt/en_ewt-ud-dev.conllu.gz")))[::3]

    def n_wrong(nlp):
        return sum(
            [t.text for t in nlp(text_of([s]))] != [w.form for w in s.words] for s in sentences
        )

    assert n_wrong(nlp) < 0.85 * n_wrong(spacy.blank("en"))
