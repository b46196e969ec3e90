"""jieba's calls, beside jieba itself where the two should agree."""

import inspect
import io
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext import DataError
from spacy_nlpext.segmenter import jieba
from spacy_nlpext.segmenter.jieba import analyse, posseg
from spacy_nlpext.segmenter.pos import LABELS

NEWS = (
    "记者昨日获悉，北京大学的团队用人工智能设计了一种疫苗。专家表示，这种疫苗能预防肺炎，"
    "人工智能让疫苗的研发时间缩短了30%。"
)


@pytest.fixture(scope="module")
def peer():
    module = pytest.importorskip("jieba")
    module.setLogLevel("ERROR")
    return module


@pytest.fixture
def ours():
    return jieba.Tokenizer()


@pytest.fixture
def saved(tmp_path):
    def save(text, name="words.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


def test_the_calls_take_jiebas_arguments(peer):
    names = "cut cut_for_search tokenize add_word del_word suggest_freq load_userdict "
    names += "set_dictionary initialize enable_parallel get_DAG"
    for name in names.split():
        ours, theirs = (inspect.signature(getattr(m, name)).parameters for m in (jieba, peer))
        assert [(p.name, p.default) for p in ours.values()] == [
            (p.name, p.default) for p in theirs.values()
        ]


@pytest.mark.parametrize("options", [{}, {"HMM": False}, {"cut_all": True}])
def test_a_dictionary_of_your_own_cuts_as_in_jieba(peer, saved, options):
    path = saved("我 9\n来到 9\n北京 9\n清华 5\n华大 1\n大学 9\n清华大学 4\n来 3\n到 3\n")
    theirs, text = peer.Tokenizer(str(path)), "我来到清华大学，北京"
    theirs.tmp_dir = str(path.parent)
    ours = jieba.Tokenizer(path)
    assert ours.lcut(text, **options) == theirs.lcut(text, **options)
    assert ours.lcut_for_search(text) == theirs.lcut_for_search(text)
    assert list(ours.tokenize(text, "search")) == list(theirs.tokenize(text, "search"))
    assert ours.get_DAG(text) == theirs.get_DAG(text)
    assert ours.total == theirs.total
    for segment in "北京大学", ("清华", "大学"):
        assert ours.suggest_freq(segment) == theirs.suggest_freq(segment)


def test_whitespace_and_punctuation_come_as_in_jieba(peer, ours):
    text = "好  的\r\n\t你……我——他"
    assert ours.lcut(text) == peer.lcut(text)
    assert ours.lcut_for_search("好  的") == peer.lcut_for_search("好  的")


@given(st.text(st.sampled_from("北京大学生的 \r\n…—a1.\0😀") | st.characters(), max_size=30))
def test_any_text(text):
    tokenizer = jieba.Tokenizer()
    tokenizer.add_word("京大", 10**6)
    for hmm in True, False:
        words = tokenizer.lcut(text, HMM=hmm)
        assert "".join(words) == text
        pairs = posseg.POSTokenizer(tokenizer).lcut(text, hmm)
        assert [pair.word for pair in pairs] == words
        assert {pair.flag for pair in pairs} <= set(LABELS)
    assert all(text[a:b] == word for word, a, b in tokenizer.tokenize(text, "search"))
    assert set("".join(tokenizer.lcut(text, cut_all=True))) == set(text)


def test_the_words_are_the_segmenters(bundled, sentences):
    texts = ["".join(words) for words in sentences[:40]]
    assert list(map(jieba.lcut, texts)) == bundled.cut_many(texts)
    assert list(jieba.cut(texts[0].encode("gbk"))) == jieba.lcut(texts[0].encode())
    with pytest.raises(TypeError, match="expected a string, got nan"):
        jieba.lcut(float("nan"))


def test_an_added_word_competes_with_the_words_that_it_overlaps(ours):
    for word in "大学", "的", "中将", "量子纠缠态":
        ours.add_word(word)
    assert ours.lcut("大学生的目的") == ["大学生", "的", "目的"]
    assert ours.lcut("其中将有量子糾纏態") == ["其中", "将", "有", "量子糾纏態"]
    ours.add_word("江大桥", 5)
    assert "江大桥" not in ours.lcut("江州市长江大桥")
    ours.add_word("江大桥", 10**6)
    assert ours.lcut("江州市长江大桥")[-2:] == ["市长", "江大桥"]
    assert (ours.FREQ["江大桥"], jieba.get_FREQ("江大桥")) == (10**6, None)


def test_a_longer_added_word_beats_its_added_parts(ours):
    ours.add_word("云计算", 10**6)
    ours.add_word("云计算平台", 2)
    assert ours.lcut("云计算平台和云计算") == ["云计算平台", "和", "云计算"]


def test_words_are_removed_and_parted(ours):
    ours.del_word("起源")
    ours.suggest_freq(("图书", "馆"), True)
    ours.suggest_freq("台中队", True)
    for hmm in True, False:
        assert ours.lcut("起源，图书馆，台中队", HMM=hmm) == [
            *"起源，",
            "图书",
            "馆",
            "，",
            "台中队",
        ]
    ours.add_word("起源")
    assert pickle.loads(pickle.dumps(ours.lcut))("起源，台中队") == ["起源", "，", "台中队"]


@pytest.mark.parametrize("form", ["path", "text", "bytes", "lines"])
def test_a_user_dictionary_and_its_tags(ours, saved, form):
    text = "\ufeff蓝狐乐队 5 band\r\n\r\n创新办 i\r\nBlue Fox band\r\n喜欢 like\r\n"
    source = {
        "path": saved(text),
        "text": io.StringIO(text),
        "bytes": io.BytesIO(text.encode()),
        "lines": text.splitlines(),
    }
    ours.load_userdict(source[form])
    tagged = posseg.POSTokenizer(ours).lcut("创新办喜歡蓝狐乐队和Blue Fox")
    assert " ".join(map(str, tagged)) == "创新办/i 喜歡/like 蓝狐乐队/band 和/c Blue Fox/band"


def test_faults_of_a_user_dictionary(ours, saved, tmp_path):
    ours.load_userdict(saved(""))
    with pytest.raises(FileNotFoundError):
        ours.load_userdict(tmp_path / "none.txt")
    with pytest.raises(DataError, match=r"words.txt.*2.*frequency"):
        ours.load_userdict(saved("蓝狐乐队 5\n创新办 -1\n"))
    assert "蓝狐乐队" not in ours.FREQ


def test_tags_follow_the_context():
    def flag(text, word):
        return dict(map(tuple, posseg.cut(text)))[word]

    assert flag("他们研究了三年", "研究") == "v"
    assert flag("他的研究很有价值", "研究") == "vn"
    assert flag("陈雨桐在杭州买了3台iPad。", "陈雨桐") == "nr"
    flags = [pair.flag for pair in posseg.cut("她在杭州买了3台iPad。")]
    assert flags == ["r", "p", "ns", "v", "ul", "m", "q", "eng", "x"]
    assert len(posseg.lcut("我来了。" * 1100)) == 4400


def test_keywords_hold_compounds_and_no_routine_words(saved):
    extractor = analyse.TFIDF()
    assert set(extractor.extract_tags(NEWS, 2)) == {"疫苗", "人工智能"}
    assert not {"30%", "这种"} & set(extractor.extract_tags(NEWS, None))
    assert extractor.extract_tags(NEWS, allowPOS=["nt"], withFlag=True) == [
        posseg.pair("北京大学", "nt")
    ]
    extractor.set_stop_words(saved("\ufeff疫苗\r\n"))
    assert "疫苗" not in extractor.extract_tags(NEWS)
    assert analyse.extract_tags("") == analyse.textrank("") == analyse.textrank("疫苗") == []


def test_keywords_obey_the_users_words(ours):
    extractor = analyse.TFIDF()
    extractor.tokenizer = ours
    assert extractor.extract_tags("人工智慧與北京大學，北京大學", 1) == ["北京大學"]
    ours.del_word("北京大学")
    assert extractor.extract_tags("操作系统") == ["操作系统"]
    ours.add_word("系统")
    assert set(extractor.extract_tags("北京大学，操作系统")) == {"北京", "大学", "操作", "系统"}


def test_an_idf_file_gives_jiebas_weights(saved):
    theirs = pytest.importorskip("jieba.analyse").TFIDF
    path, text = saved("疫苗 9.5\n肺炎 7\n医院 3\n"), "疫苗，肺炎，疫苗，医院，护士"
    found = analyse.TFIDF(path).extract_tags(text, withWeight=True)
    assert dict(found) == pytest.approx(dict(theirs(str(path)).extract_tags(text, withWeight=True)))
    with pytest.raises(DataError, match=r"2.*a word and its IDF"):
        analyse.TFIDF(saved("疫苗 9\n肺炎\n"))


def test_textrank_solves_its_equation():
    words = ["疫苗", "医院", "护士", "疫苗", "肺炎", "病毒", "疫苗", "医院"]
    nodes = sorted(set(words))
    links = np.zeros((len(nodes), len(nodes)))
    for gap in 1, 2:  # the commas take the other places of the window
        for first, second in zip(words, words[gap:], strict=False):
            links[nodes.index(first), nodes.index(second)] += 1
    links += links.T
    ranks = np.linalg.solve(np.eye(len(nodes)) - 0.85 * links / links.sum(0), [0.15] * len(nodes))
    scaled = (ranks - ranks.min() / 10) / (ranks.max() - ranks.min() / 10)
    found = dict(analyse.textrank("，".join(words), withWeight=True))
    assert found == pytest.approx(dict(zip(nodes, scaled, strict=True)), abs=1e-4)
