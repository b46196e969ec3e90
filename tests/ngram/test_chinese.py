import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from spacy_nlpext import NgramModel, Segmenter, SubwordModel
from spacy_nlpext.core.errors import NotTrainedError
from spacy_nlpext.ngram.tokenizers import Tokenizer
from tests.ngram.test_component import run

SIMPLIFIED = "这家公司后来在台北开发了“智能”手机，很受欢迎。"
TRADITIONAL = "這家公司後來在臺北開發了「智能」手機，很受歡迎。"
TEXTS = st.text(st.sampled_from("研究生命起源國 \n\u3000,Ａb1.𠀀😀\u0301"), max_size=30)


@pytest.fixture(scope="module")
def model():
    return NgramModel.default(lang="zh")


@pytest.fixture(scope="module")
def pieces():
    return SubwordModel.default(lang="zh")


def test_both_scripts_score_alike(model):
    assert model.full_scores(TRADITIONAL) == model.full_scores(SIMPLIFIED)
    assert model.tokenize(TRADITIONAL.replace("，", ",")) == Segmenter.default().cut(SIMPLIFIED)
    assert "開發" in model
    assert 2 * model.perplexity(SIMPLIFIED) < model.perplexity("开发很在了手机这家欢迎台北受公司。")


@given(st.lists(TEXTS, max_size=4))
def test_tokens_start_where_the_segmenters_words_do(model, texts):
    tokens, expected, base = model.tokenizer.split(texts), [], 0
    for number, text in enumerate(texts):
        assert tokens.firsts[number] == len(expected)
        words = model.tokenizer.segmenter.tokenize(text)
        expected += [(base + start, len(word)) for word, start, _ in words if word[0].strip()]
        base += len(text)
    starts = model.tokenizer.locate(texts, tokens).tolist()
    assert list(zip(starts, map(len, tokens.strings()), strict=True)) == expected


def test_a_sample_is_written_without_spaces():
    model = NgramModel.train(["我 用 New York 的 地图，很好"], 4, "mle", tokenizer="segmenter")
    assert model.sample() == "我用new york的地图，很好"


def test_a_model_keeps_the_segmenter_as_it_was():
    segmenter = Segmenter.from_words(["研究", "生命"])
    model = NgramModel.train(["研究生命"], tokenizer=segmenter)
    segmenter.add_word("研究生")
    for same in (model, NgramModel.from_bytes(model.to_bytes())):
        assert same.tokenize("研究生命") == ["研究", "生命"]
    assert model.tokenizer != Tokenizer(segmenter)


def test_a_chinese_pipeline_picks_them_and_saves_all_that_they_need(model, tmp_path, monkeypatch):
    nlp = spacy.blank("zh")
    nlp.add_pipe("nlpext_subwords"), nlp.add_pipe("nlpext_ngram")
    nlp.to_disk(tmp_path)
    for bundled in (Segmenter, SubwordModel, NgramModel):
        monkeypatch.delattr(bundled, "default")
    doc = spacy.load(tmp_path)(TRADITIONAL)
    assert doc._.log10_prob == approx(model.score(SIMPLIFIED))
    assert {"公司", "後來", "手機"} <= set(doc._.subwords)


def test_the_command_takes_a_language(model):
    for options, used in [
        ([], model),
        (["--lang", "zh"], model),
        (["--lang", "en"], NgramModel.default()),
    ]:
        written = run("score", *options, stdin=SIMPLIFIED).stdout
        assert float(written.split("\t")[0]) == approx(used.score(SIMPLIFIED), abs=1e-4)
    with pytest.raises(NotTrainedError, match="is for 'en' or 'zh', not 'de'"):
        NgramModel.default(lang="de")


@given(TEXTS | st.text(st.characters(codec="utf-8", exclude_characters="▁")))
def test_any_text_decodes_to_itself(pieces, text):
    assert pieces.decode(pieces.encode(text)) == text


def test_the_vocabulary_serves_both_scripts(pieces):
    simplified, traditional = map(pieces.pieces, (SIMPLIFIED, TRADITIONAL))
    assert list(map(len, simplified)) == list(map(len, traditional))
    assert len(simplified) < 0.7 * len(SIMPLIFIED)
