import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

WORDS = {
    "VBD": "walked/walk jumped/jump baked/bake hoped/hope stopped/stop dropped/drop saw/see",
    "NN": "saw/saw Table/table 555-0100/555-0100",
    "NNP": "Oslo/Oslo",
}


def trained():
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_lemmatizer", config={"min_tree_freq": 1})
    rows = [(*pair.split("/"), tag) for tag, pairs in WORDS.items() for pair in pairs.split()]
    words, lemmas, tags = map(list, zip(*rows, strict=True))
    example = Example(Doc(nlp.vocab, words), Doc(nlp.vocab, words, lemmas=lemmas, tags=tags))
    nlp.initialize(lambda: [example])
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return trained()


@pytest.mark.parametrize(
    ("word", "tag", "lemma"),
    [
        ("saw", "VBD", "see"),
        ("saw", "NN", "saw"),
        ("reported", "VBD", "report"),
        ("produced", "VBD", "produce"),
        ("shipped", "VBD", "ship"),
        ("Kettle", "NN", "kettle"),
        ("Bergen", "NNP", "Bergen"),
    ],
)
def test_the_tag_and_the_word_list_choose_the_tree(nlp, word, tag, lemma):
    assert nlp(Doc(nlp.vocab, [word], tags=[tag]))[0].lemma_ == lemma


def test_a_lemma_that_is_set_stays(nlp):
    assert nlp(Doc(nlp.vocab, ["saw"], tags=["VBD"], lemmas=["SEE"]))[0].lemma_ == "SEE"


def test_the_lexicon_holds_no_numbers(nlp):
    assert "555" not in str(nlp.get_pipe("nlpext_lemmatizer").cfg)
