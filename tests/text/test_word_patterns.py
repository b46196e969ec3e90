import subprocess
import sys

import pytest
import regex

from spacy_nlpext.text.chinese import HAN_RUN, has_han, is_han
from spacy_nlpext.text.word_lists import word_list
from spacy_nlpext.text.word_patterns import ALPHANUMERIC, NOT_SPACE, word_pattern


def test_chinese_characters_are_unicodes_han_script():
    assigned = regex.sub(r"\p{Cn}+", "", "".join(map(chr, range(0x40000))))
    assert HAN_RUN.findall(assigned) == regex.findall(r"\p{Script=Han}+", assigned)


def test_is_han_and_has_han():
    texts = ("二〇𠮷", "T恤", "かな。", "")
    assert [is_han(text) for text in texts] == [True, False, False, False]
    assert [has_han(text) for text in texts] == [True, True, False, False]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "a_b 买 1 5 C"),
        ({"letters": ALPHANUMERIC}, "a b 买 1 5 C"),
        ({"letters": NOT_SPACE}, "a_b 买 1.5 C++?"),
        ({"numbers": r"\d+\.\d+", "suffix": r"\+\+", "symbols": r"\?"}, "a_b 买 1.5 C++ ?"),
    ],
)
def test_word_pattern(options, words):
    assert word_pattern(**options).findall("a_b买1.5 C++?") == words.split()


def test_word_list_joins_sections_and_skips_comments():
    assert word_list("negations", "particles", "Chinese scope") == {
        "not",
        "n't",
        "never",
        *"不没沒",
    }


def test_patterns_and_lists_load_without_numba():
    code = (
        "import sys, spacy_nlpext.text.word_patterns, spacy_nlpext.text.word_lists;"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
