import pytest
import spacy
from spacy.tokens import Doc

from spacy_nlpext import Grammar
from spacy_nlpext.cli import parse
from spacy_nlpext.core.errors import NlpextWarning
from tests.pcfg.test_commands import run

WORDS = ["他们", "在", "北京", "学习", "汉语", "。"]
TRADITIONAL = ["他們", "在", "北京", "學習", "漢語", "。"]
TREE = "(IP (NP (PN 他们)) (VP (PP (P 在) (NP (NR 北京))) (VP (VV 学习) (NP (NN 汉语)))) (PU 。))"


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("zh")
    nlp.add_pipe("nlpext_pcfg")
    return nlp


def test_the_bundled_grammar_is_the_default(nlp):
    doc = nlp(Doc(nlp.vocab, WORDS, [False] * len(WORDS)))
    assert doc[:]._.parse_string == TREE
    assert [token.pos_ for token in doc] == ["PRON", "ADP", "PROPN", "VERB", "NOUN", "PUNCT"]
    assert [chunk.text for chunk in doc.noun_chunks] == ["他们", "北京", "汉语"]


def test_both_scripts_get_the_same_tree_after_saving_too(nlp):
    grammar = Grammar.from_bytes(nlp.get_pipe("nlpext_pcfg").engine.to_bytes())
    simplified, traditional = grammar.parse(WORDS), grammar.parse(TRADITIONAL)
    assert traditional.leaves() == TRADITIONAL
    assert traditional.with_leaves(WORDS) == simplified
    assert traditional.log_prob == pytest.approx(simplified.log_prob)
    with pytest.warns(NlpextWarning, match="another script"):
        grammar.parse(["Owls", "hunt"])


def test_spacys_character_tokens_get_the_phrases_of_the_words(nlp):
    doc = nlp("他们在北京  学习汉语。")
    assert [chunk.text for chunk in doc.noun_chunks] == ["他们", "北京", "汉语"]
    assert doc[3:5]._.parse_string == "(NP (NR 北) (NR 京))"


def test_the_command_segments_the_text():
    assert run(parse, "--lang", "zh", text="".join(WORDS)) == f"(ROOT {TREE})\n"
