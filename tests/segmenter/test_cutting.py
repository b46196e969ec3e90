"""What holds in every mode."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext import LimitError, NlpextError, Segmenter
from spacy_nlpext.segmenter import cutter

pieces = [*"研究生命的 \n\x00\x01\ud800a1.,@:/-…́‍⃣️🇨👩𩽾", "http://", "www."]
texts = st.text(st.characters()) | st.lists(st.sampled_from(pieces)).map("".join)


@pytest.mark.slow
@given(st.lists(texts, max_size=4), st.booleans())
def test_words_join_to_the_text_whatever_the_batch(segmenter, texts, protect):
    segmenter.protect = protect
    segmenter.add_word("生命的")
    segmenter.remove_word("研究")
    cuts = segmenter.cut_many(texts)
    assert cuts == [segmenter.cut(text) for text in texts]
    assert ["".join(words) for words in cuts] == texts
    assert all(all(words) for words in cuts)
    bounds = [[0, *accumulate(map(len, words))] for words in cuts]
    assert [array.tolist() for array in segmenter.boundaries_many(texts)] == bounds
    for text, words, terms in zip(texts, cuts, segmenter.search_many(texts), strict=True):
        assert terms == segmenter.search(text)
        assert all(text[start:end] == term for term, start, end in terms)
        assert {word for word in words if word.strip()} <= {term for term, _, _ in terms}


@pytest.mark.parametrize(
    "marked",
    [
        "这家[café]很好",
        "这家[cafe\u0301]很好",
        "他说[привет]就走了",
        "利率是[3.75]左右",
        "利率是[３．７５％]左右",
        "共[1,234,567.89]，明天[12:30]见",
        "分别是[100]，[200]，[300]",
        "感染[COVID-19]之后用[iPhone15]看[R&B]",
        "我学[C++]和[C#]，他说[don't]",
        "话题#[NBA]#很火",
        "1.[Python]入门",
        "请看[https://example.com/a_(b)?c=1&d=%20#e]，[OK]吗",
        "（见[www.example.org/docs/]）和([http://example.org]).",
        "看[t.cn/A6x?a=1]，学[node.js]/[react]和[example.com/]。",
        "在[2024-01-15]或[2024/1/5]，不是[1998]-[2000]",
        "写信给[li.ming+news@mail.example.com].谢谢",
        "全家[👨‍👩‍👧]出门",
        "好[👍🏽][👍🏽][🇨🇳][🇯🇵][1️⃣][#️⃣][❤️]啊",
        "嗯[……]好[——]走",
        "前[ \t\u3000]后[\r\n]",
    ],
)
def test_protected_spans_stay_whole(segmenter, marked):
    expected = [part.partition("]")[0] for part in marked.split("[")[1:]]
    words = segmenter.cut(marked.replace("[", "").replace("]", ""))
    assert [word for word in words if word in expected] == expected


def test_protection_can_be_turned_off():
    assert Segmenter.from_words(["你好", "世界", "ab"], protect=False).cut("abc12") == [
        "ab",
        *"c12",
    ]


def test_full_width_forms_are_cut_as_half_width_ones(segmenter):
    text = "2008年,他花了3.5万元买T恤(共12件)!"
    wide = text.translate({point: point + 0xFEE0 for point in range(0x21, 0x7F)})
    assert segmenter.boundaries(wide).tolist() == segmenter.boundaries(text).tolist()


def test_traditional_is_cut_as_simplified(segmenter):
    simplified = "他看着窗外说：“后来我们在台湾发现了头发里面的秘密。”"
    traditional = "他看著窗外說：「後來我們在臺灣發現了頭髮裡面的祕密。」"
    assert segmenter.boundaries(traditional).tolist() == segmenter.boundaries(simplified).tolist()


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("Blue Fox", "我喜欢Blue Fox乐队"),
        ("𩽾𩾌鱼", "这是𩽾𩾌鱼"),
        ("命的起", "研究生命的起源"),
        ("好👍", "真好👍啊"),
        ("A/B测试", "做A/B测试吧"),
    ],
)
def test_a_user_word_always_wins(segmenter, word, text):
    segmenter.add_word(word)
    start = text.index(word)
    assert (word, start, start + len(word)) in segmenter.tokenize(text)


def test_a_user_word_cuts_no_latin_word_or_number(segmenter):
    segmenter.add_words(["art", "盘p", "75左"])
    assert {"partition", "3.75"} <= set(segmenter.cut("磁盘partition满了3.75左右"))


def test_a_removed_word_is_never_given_until_it_is_added_again(segmenter):
    text, other = "我们研究起源", "今天天气很好"
    before = segmenter.cut(other)
    segmenter.remove_word("起源")
    assert segmenter.cut(text) == ["我们", "研究", "起", "源"]
    assert "起源" not in [term for term, _, _ in segmenter.search(text)]
    assert segmenter.cut(other) == before
    segmenter.add_word("起源")
    assert segmenter.cut(text)[-1] == "起源"


def test_a_guessed_word_can_be_removed(bundled):
    assert "杭研" in bundled.cut("他来到了网易杭研大厦")
    bundled.add_words({"杭研": 0})
    assert "杭研" not in bundled.cut("他来到了网易杭研大厦")


def test_user_words_belong_to_one_instance_and_are_saved_with_it(tmp_path):
    segmenter = Segmenter.default("unigram")
    segmenter.add_word("命的起")
    segmenter.remove_word("研究生")
    segmenter.to_disk(tmp_path)
    for copy in Segmenter.from_disk(tmp_path), pickle.loads(pickle.dumps(segmenter)):
        assert copy.mode == "unigram"
        assert copy.cut("研究生命的起源") == ["研究", "生", "命的起", "源"]
    assert Segmenter.default().cut("研究生命的起源") == ["研究", "生命", "的", "起源"]


def test_search_gives_the_words_inside_long_ones():
    segmenter = Segmenter.from_words(["中国", "科学", "学院", "科学院", "中国科学院", "院士", "中"])
    assert segmenter.search(" 中国科学院士") == [
        ("中国科学院", 1, 6),
        ("中国", 1, 3),
        ("科学院", 3, 6),
        ("科学", 3, 5),
        ("学院", 4, 6),
        ("士", 6, 7),
    ]


@pytest.mark.parametrize("unit", ["的", "a.", "a@", "1,", "a+", "www.(", "👩\u200d"])
def test_a_long_run_is_cut(segmenter, unit):
    assert "".join(segmenter.cut(unit * 40_000)) == unit * 40_000


def test_threads_change_nothing(segmenter, sentences):
    lines = ["".join(words) for words in sentences] * 60
    expected = segmenter.cut_many(lines)
    assert segmenter.cut_many(iter(lines), threads=2) == expected
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(segmenter.cut, lines[:300])) == expected[:300]


def test_bad_input_is_refused(bundled, monkeypatch):
    with pytest.raises(TypeError, match="single string"):
        bundled.cut_many("研究")
    with pytest.raises(NlpextError, match="more than whitespace"):
        bundled.add_word(" ")
    with pytest.raises(LimitError, match="256"):
        bundled.add_word("长" * 257)
    monkeypatch.setattr(cutter, "MAX_TEXT_LENGTH", 3)
    with pytest.raises(LimitError, match="paragraphs"):
        bundled.cut("研究生命")


@pytest.mark.parametrize(
    "marked",
    [
        "他在[北京大学]读书",
        "[中国人民银行]宣布降息",
        "升级[操作系统]",
        "她加入了[杭州蓝狐科技有限公司]",
    ],
)
def test_search_gives_compounds_and_organisations(bundled, marked):
    text, start = marked.replace("[", "").replace("]", ""), marked.index("[")
    term = marked[start + 1 : marked.index("]")]
    assert term not in bundled.cut(text)
    assert (term, start, start + len(term)) in bundled.search(text)
    bundled.remove_word(term)
    assert term not in [found for found, _, _ in bundled.search(text)]


def test_no_search_term_joins_two_texts_or_crosses_a_word(bundled):
    assert bundled.search_many(["杭州", "", "大学"]) == [[("杭州", 0, 2)], [], [("大学", 0, 2)]]
    assert "研究生" not in [term for term, _, _ in bundled.search("研究生命的起源")]


def test_texts_in_a_batch_are_cut_as_each_is_alone(bundled, sentences):
    texts = ["".join(words)[: i % 23] for i, words in enumerate(sentences)]
    texts.insert(100, "".join(texts))
    assert bundled.cut_many(texts) == list(map(bundled.cut, texts))
