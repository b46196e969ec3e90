"""Scripts other than Chinese."""

import pytest
import spacy
from typer.testing import CliRunner

from spacy_nlpext import Segmenter
from spacy_nlpext.cli.main import app

CORPORA = {
    "th": "แมว กิน ปลา\nเด็ก ไป โรงเรียน\n",
    "ja": "東京 大学 の 図書 館\n経済 学部 で 統計 を 学ぶ\n",
}


@pytest.mark.slow
@pytest.mark.parametrize("lang", CORPORA)
def test_training_by_command_takes_no_chinese_words(tmp_path, lang):
    data, output = tmp_path / "train.txt", tmp_path / "out"
    data.write_text(CORPORA[lang] * 10, "utf-8")
    arguments = ["train", "segmenter", str(data), "--lang", lang, "--output", str(output)]
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0, result.output
    nlp = spacy.load(output)
    words = CORPORA[lang].splitlines()[1].split()
    assert [token.text for token in nlp("".join(words))] == words
    assert (nlp.lang, nlp.tokenizer.engine.notices) == (lang, ())
    assert len(nlp.tokenizer.engine.lexicon.trie) == len(set(CORPORA[lang].split()))


def test_thai_vowels_stay_with_their_consonant():
    segmenter = Segmenter.from_words(["เ", "ม", "มะ"])
    assert segmenter.cut("เกมาแมะเ") == ["เก", "มา", "แมะ", "เ"]
