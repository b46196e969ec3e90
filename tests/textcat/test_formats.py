import pytest
import spacy
from spacy.tokens import DocBin

from spacy_nlpext.core.errors import DataError, NlpextWarning
from spacy_nlpext.textcat.formats import read_labelled

pytestmark = pytest.mark.filterwarnings("error::spacy_nlpext.core.errors.NlpextWarning")

TEXTS = ["See [1](a), or f[x](y", "Bad.", "Fine by me"]
LABELS = [("1",), ("0",), ("1",)]
A, B, C = TEXTS


@pytest.fixture
def read(tmp_path):
    def run(name, content, **options):
        (tmp_path / name).write_bytes(content.encode())
        return read_labelled(tmp_path / name, **options)

    return run


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f'text,label\n"{A}",1\n{B},0\n{C},1\n'),
        ("a.csv", f"\ufeffMy data\r\n\r\nLabel ; Review\r\n1;{A}\r\n;\r\n0; {B} \r\n1.0;{C}"),
        ("a.csv", f'"{A}",1\n{B},0\n{C},1\n'),
        ("a.csv", f',Text,stars given\n0,"{A}",1\n1,{B},0\n2,{C},1\n'),
        ("a.tsv", f"1\t{A}\n0\t{B}\n1\t{C}\n"),
        ("a.tsv", f"7\t1\t{A}\n8\t0\t{B}\n9\t1\t{C}\n"),
        ("a.txt", f"{A}  \t1\n\n{B}\t0\n{C}\t1"),
        ("a.txt", f"__label__1 {A}\n__label__0 {B}\n{C} __label__1\n"),
        (
            "a.jsonl",
            f'{{"text": "{A}", "label": 1}}\n{{"Text": "{B}", "label": 0}}\n'
            f'{{"label": "1", "text": "{C}", "id": 3}}',
        ),
        ("a.json", f'[{{"x": "{A}", "y": 1}}, {{"x": "{B}", "y": 0}}, {{"x": "{C}", "y": 1}}]'),
    ],
)
def test_every_layout_gives_the_same(read, name, content):
    data = read(name, content)
    assert (data.texts, data.labels, data.multi_label) == (TEXTS, LABELS, False)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text,label\nx,a|b\ny,b\nz,\n"),
        ("a.csv", 'text,tags\nx,"a, b"\ny,b\nz,\n'),
        ("a.csv", "text,label\nx,\"['a', 'b']\"\ny,['b']\nz,[]\n"),
        ("a.csv", "id,text,a,b\n1,x,1,1\n2,y,0,TRUE\n3,z,0,0\n"),
        ("a.txt", "__label__a __label__b x\n__label__b y\nz\n"),
        (
            "a.jsonl",
            '{"text": "x", "cats": {"a": 1, "b": 1.0}}\n{"text": "y", "cats": ["b"]}\n'
            '{"text": "z", "cats": {"a": 0}}',
        ),
    ],
)
def test_several_labels(read, name, content):
    data = read(name, content)
    assert (data.labels, data.multi_label) == ([("a", "b"), ("b",), ()], True)


def test_a_comma_may_be_part_of_a_label(read):
    assert read("a.csv", 'text,label\nx,"Food, drink"\ny,Cars\n').labels[0] == ("Food, drink",)


def test_a_label_called_like_a_column_is_no_header(read):
    assert len(read("a.tsv", "review\tI like it\nnews\tIt fell\nreview\tSo so\n").texts) == 3


def test_quotes_in_a_tsv_swallow_no_row(read):
    data = read("a.txt", '"Wow, he said\t1\nA dull film\t0\nHe is 6 ft 2"\t1\n')
    assert data.texts == ['"Wow, he said', "A dull film", 'He is 6 ft 2"']


def test_columns_can_be_named(read):
    content = "3,Rain due,It will pour\n1,Cup won,They scored\n"
    with pytest.raises(DataError, match="--text-column"):
        read("a.csv", content + "3,Dry week,Sun ahead\n")
    data = read("a.csv", content, text_column="2,3", label_column=1)
    assert (data.texts[0], data.labels[0]) == ("Rain due\nIt will pour", ("3",))
    assert read("a.csv", "text,label,Mood\nx,a,b\n", label_column="mood").labels == [("b",)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Post,Mood\nI like it,a\nNo good,b\nNice one,a\n", "taken as a header"),
        ("My data\nI like it,a\nNo good,b\nNice one,a\n", "taken as a title"),
        ("text,label\nI like it,a\n,b\nNo good,b\nNice one,a\n", r"a\.csv:3: no text"),
        ("text,label\nI like it,a\nNo good,b\nNice one,A\n", "'A' as 'a'"),
    ],
)
def test_what_is_left_out_or_changed_is_reported(read, content, message):
    with pytest.warns(NlpextWarning, match=message):
        assert read("a.csv", content).labels == [("a",), ("b",), ("a",)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\nx,a\ny,\n", r"a\.csv:3: the text has no labels"),
        ("text,label\nx,a\nwell, no,b\n", r"a\.csv:3: the row has 3 cells"),
        ("text,category,sentiment\nx,a,b\n", "choose category or sentiment"),
        ("just words\nand more\n", "a text and its label"),
        ("text,label\n", "no labelled text"),
        ("", "no labelled text"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(DataError, match=message):
        read("a.csv", content)


def test_a_folder_for_each_label(tmp_path):
    for name, text in {"neg/1.md": "Bad.\nVery.", "pos/1": "Good.", "README.txt": "x"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    data = read_labelled(tmp_path)
    assert (data.texts, data.labels) == (["Bad.\nVery.", "Good."], [("neg",), ("pos",)])


def test_a_docbin(tmp_path):
    doc = spacy.blank("en")("Good.")
    doc.cats = {"pos": 1.0, "neg": 0.0}
    DocBin(docs=[doc]).to_disk(tmp_path / "a.spacy")
    assert read_labelled(tmp_path / "a.spacy").labels == [("pos",)]


def test_every_uci_sentence_is_read(corpus):
    labels = read_labelled(corpus("uci_sentiment")).labels
    assert (labels.count(("0",)), labels.count(("1",))) == (1500, 1500)


@pytest.mark.parametrize("content", ["Good\t1\nBad\t0\n", "__label__1 Good\n__label__0 Bad\n"])
def test_a_folder_of_labelled_files_is_no_label(tmp_path, content):
    for year in ("2023", "2024"):
        (tmp_path / year).mkdir()
        (tmp_path / year / "a.txt").write_text(content)
    assert read_labelled(tmp_path).labels == [("1",), ("0",)] * 2
