import gzip

import pytest
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_nlpext import DataError, Segmenter
from spacy_nlpext.segmenter.corpus import read_sentences
from spacy_nlpext.segmenter.word_lists import read_entries, read_word_list

WORDS = [("云计算", 5), ("Blue Fox", 1200), ("台中", 1)]
SENTENCES = [["我", "喜欢", "Blue", " ", "Fox", "乐队", "。"], ["利率", "是", "3", "/", "4", "。"]]


def conllu(spaces):
    blocks = []
    for words in SENTENCES:
        pairs = [pair for pair in zip(words, [*words[1:], ""], strict=True) if pair[0] != " "]
        rows = [
            f"{i}\t{word}" + "\t_" * 7 + ("\tSpaceAfter=No" if spaces and after != " " else "\t_")
            for i, (word, after) in enumerate(pairs, 1)
        ]
        blocks.append("\n".join(["# text = …", *rows]))
    return "\n\n".join(blocks)


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        data = text.encode(encoding)
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "\ufeff云计算 5 n\r\n\r\n Blue Fox 1200\r\n台中 ns"),
        ("a.txt.gz", "# 词典 第二版\n云计算\t5\nBlue Fox\t1200\tnz\n台中\n"),
        ("a.csv", 'My list\n\nWord,Freq\n云计算,5\n"Blue Fox","1,200"\n,\n台中,\n'),
        ("a.csv", "词性;词频;词语\nn;5;云计算\nnz;1200;Blue Fox\nns;;台中\n"),
        ("a.txt", "      5 云计算\n   1200 Blue Fox\n      1 台中\n"),
    ],
)
def test_word_lists_as_people_save_them(saved, name, text):
    assert read_word_list(saved(name, text)) == WORDS


def test_latin_words_are_not_taken_for_tags(saved):
    words = read_word_list(saved("a.txt", "machine learning\nC# nz\niPhone 15\t3\n#\n"))
    assert words == [("machine learning", 1), ("C#", 1), ("iPhone 15", 3), ("#", 1)]


@pytest.mark.parametrize(
    ("line", "count"),
    [(" nz 1024", 1024), (" n 7 v 2", 7), ("/n", 1), ("/NN 5", 5), ("/n\t3", 3), (" NN", 1)],
)
def test_a_tag_is_no_part_of_the_word(saved, bundled, line, count):
    path = saved("a.txt", f"量子纠缠态{line}\n")
    assert read_word_list(path) == [("量子纠缠态", count)]
    bundled.load_words(path)
    assert "量子纠缠态" in bundled.cut("他研究量子纠缠态的性质")


def test_an_unknown_tag_is_one_where_the_whole_list_has_them(saved):
    path = saved("a.txt", "阿司匹林 DRUG\n头痛 SIGN\n")
    assert read_word_list(path) == [
        ("阿司匹林", 1),
        ("头痛", 1),
    ]
    words = ["北京 CBD", "公里/h", "云计算", "起源", "生命"]
    assert read_word_list(saved("a.txt", "\n".join(words))) == [(word, 1) for word in words]


def test_a_number_is_part_of_a_name_in_a_list_with_no_frequencies(saved):
    words = ["云计算", "iPhone 15", "Blue Fox", "Windows 11"]
    assert read_word_list(saved("a.txt", "\n".join(words))) == [(word, 1) for word in words]


@pytest.mark.slow
def test_jiebas_own_dictionary_reads_as_jieba_reads_it():
    jieba = pytest.importorskip("jieba")
    with jieba.get_dict_file() as file:
        rows = [line.decode().split() for line in file]
    assert read_word_list(file.name) == [(word, int(count)) for word, count, _ in rows]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("好\n苹果 香蕉 橘子\n", r"a.txt:2: put one word on each line"),
        ("苹果,香蕉,橘子\n", r"a.txt:1: expected a frequency or a tag"),
        ("好 3\n坏 -1\n", r"a.txt:2: a frequency must be 0 or more"),
        ("好,3\n,4\n", r"a.txt:2: a word must hold more than whitespace"),
        ("长" * 300, r"a.txt:1: a word may have up to 256"),
        ("\n", "holds no words"),
    ],
)
def test_a_bad_word_list_names_its_line(saved, text, message):
    with pytest.raises(DataError, match=message):
        read_word_list(saved("a.txt", text))


def test_another_encoding_must_be_named(saved, bundled):
    path = saved("a.txt", "命的起\n研究生 0\n", "gb18030")
    with pytest.raises(DataError, match="--encoding"):
        Segmenter.from_file(path)
    bundled.load_words(path, encoding="gb18030")
    assert bundled.user_words == {"命的起": True, "研究生": False}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "\ufeff我  喜欢\tBlue Fox\u3000乐队 。 \r\n\r\n利率 是 3 / 4 。"),
        ("a.txt", "我/r 喜欢/v [Blue/nx Fox/nx 乐队/n]nt 。/w\n利率/n 是/v 3/m //w 4/m 。/w\n"),
        ("a.conllu.gz", conllu(spaces=True)),
        ("a.conllu", conllu(spaces=False)),
        ("a.txt", conllu(spaces=True)),
    ],
)
def test_corpora_as_people_save_them(saved, name, text):
    assert read_sentences(saved(name, text)) == SENTENCES


@pytest.mark.parametrize("spaces", [True, False])
def test_a_folder_of_docbins(tmp_path, spaces):
    docs = [
        Doc(Vocab(), words, [word == "Blue" for word in words] if spaces else None)
        for words in ([word for word in sentence if word != " "] for sentence in SENTENCES)
    ]
    DocBin(docs=docs).to_disk(tmp_path / "a.spacy")
    assert read_sentences(tmp_path) == SENTENCES


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "科学家一直在研究生命的起源。\n", "not segmented"),
        ("a.txt", "你好。\n我很好。\n谢谢你。\n再见。\n", "not segmented"),
        ("a.txt", "", "holds no words"),
        ("a.conllu", "1\t我\n二\t们\n", "a.conllu:2: not CoNLL-U"),
        pytest.param("a.conllu", "9" * 5000 + "\t我\n", "a.conllu:1: not CoNLL-U", id="huge"),
        ("a.spacy", "text", "not a DocBin"),
    ],
)
def test_a_bad_corpus_is_refused(saved, name, text, message):
    with pytest.raises(DataError, match=message):
        read_sentences(saved(name, text))


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("量子纠缠态 9 nz", "nz"),
        ("量子纠缠态 nz 9", "nz"),
        ("量子纠缠态/n\t9", "n"),
        ("量子纠缠态 PER 9", "PER"),
        ("词性,词语,词频\n名词,量子纠缠态,9", "名词"),
        ("量子纠缠态 9", None),
    ],
)
def test_tags_are_kept(saved, text, tag):
    assert read_entries(saved("a.txt", text)) == [("量子纠缠态", 9, tag)]
