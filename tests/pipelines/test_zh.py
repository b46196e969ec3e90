"""`zh_nlpext_sm`, on sentences that were written for these tests."""

import pytest
import spacy

from spacy_nlpext import Segmenter
from spacy_nlpext.pcfg.tree import Tree

SIMPLIFIED = "陈雅婷昨天在广州参观了一家汽车工厂。她说，这些发动机都卖到了德国。"
TRADITIONAL = "陳雅婷昨天在廣州參觀了一家汽車工廠。她說，這些發動機都賣到了德國。"


@pytest.fixture(scope="module")
def nlp(root):
    return spacy.load(root / "pipelines/zh_nlpext_sm/zh_nlpext_sm")


def test_every_layer_has_the_segmenters_words(nlp):
    doc, words = nlp(SIMPLIFIED), Segmenter.default().cut(SIMPLIFIED)
    assert [token.text for token in doc] == words
    assert {"陈雅婷", "发动机"} <= set(words)
    trees = [Tree.from_string(sentence._.parse_string) for sentence in doc.sents]
    assert len(trees) == 2
    assert [leaf for tree in trees for leaf in tree.leaves()] == words
    assert [date["text"] for date in doc._.dates if date["kind"] == "date"] == ["昨天"]
    assert "发动机" in dict(doc._.keywords)
    assert doc._.perplexity < nlp("".join(reversed(words)))._.perplexity


def test_who_did_what(nlp):
    doc = nlp(SIMPLIFIED)
    assert [(e.text, e.label_) for e in doc.ents] == [
        ("陈雅婷", "PER"),
        ("广州", "LOC"),
        ("德国", "LOC"),
    ]
    verb = next(doc.sents).root
    assert (verb.text, verb.pos_) == ("参观", "VERB")
    children = {(token.dep_, token.text) for token in verb.children}
    assert children >= {("nsubj", "陈雅婷"), ("obj", "工厂")}


@pytest.mark.parametrize("text", ["今天真开心😀", "🎉我们赢了比赛👍🏽", "我爱北京❤️也爱上海🇨🇳"])
def test_an_emoji_is_a_symbol_outside_the_clause(nlp, text):
    doc = nlp(text)
    emoji = [token for token in doc if not token.is_alpha]
    found = {(t.pos_, t.dep_, t.ent_type_, len(list(t.children))) for t in emoji}
    assert found == {("SYM", "discourse", "", 0)}


def test_both_scripts_are_read_alike(nlp):
    simplified, traditional = (
        [(t.idx, t.pos_, t.tag_, t.head.i, t.dep_, t.ent_type_) for t in doc]
        for doc in nlp.pipe([SIMPLIFIED, TRADITIONAL])
    )
    assert simplified == traditional


@pytest.mark.slow
def test_it_reaches_the_scores_on_its_card(nlp, corpus):
    from benchmarks.pipeline_zh import CORE, read_split, scores

    corpus("uner_chinese")
    with nlp.select_pipes(enable=CORE):
        found = scores(nlp, *read_split(corpus("ud_chinese_gsdsimp").parent, "test"))
    assert found["upos"] > 0.94
    assert found["las"] > 0.78
    assert found["names"] > 0.8


@pytest.mark.parametrize(
    "text, day",
    [
        ("他于1月3日抵达了北京。", "2027-01-03"),
        ("他曾在3月5日访问上海。", "2026-03-05"),
        ("他周五已經離開了台北。", "2027-01-01"),
        ("会议将于3月5日举行。", "2027-03-05"),
        ("展览已推迟到3月5日。", "2027-03-05"),
        ("我买了周五的票。", "2027-01-08"),
        ("我周五吃了饭就去。", "2027-01-08"),
        ("我周五不去了。", "2027-01-08"),
        ("周五已经没有票了。", "2027-01-08"),
    ],
)
def test_a_date_is_past_if_its_verb_is_marked_as_done(nlp, text, day):
    doc = nlp.make_doc(text)
    doc._.reference_time = "2027-01-04"  # a Monday
    assert [found["value"] for found in nlp(doc)._.dates] == [day]
