import gzip
import json

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin
from spacy.training import biluo_tags_to_spans, iob_to_biluo

from spacy_nlpext.core.errors import DataError
from spacy_nlpext.formats.bio import spans_from_tags
from spacy_nlpext.ner.formats import read_passages
from spacy_nlpext.ner.passages import Passage, cut

EXPECTED = [("#1 Ada Lovelace left", [(3, 15, "PER")]), ('" Paris', [(2, 7, "LOC")])]
ROWS = '#1 O|Ada B-PER|Lovelace I-PER|left O||" O|Paris B-LOC'
COLUMNS = ROWS.replace(" ", "\t")
VOCAB = spacy.blank("xx").vocab


def records(make):
    return "|".join(json.dumps(make(text, *entity)) for text, [entity] in EXPECTED)


FILES = {
    "tabs.conll": COLUMNS,
    "spaces.txt": ROWS,
    "windows.bio": "\ufeff" + COLUMNS.replace("|", " \r|") + "|||",
    "wnut": COLUMNS.replace("||", "|\t|"),
    "iob1.txt": ROWS.replace("B-", "I-"),
    "bioes.txt": ROWS.replace("I-", "E-").replace("B-LOC", "S-LOC"),
    "bare.tsv": COLUMNS.replace("B-", "").replace("I-", ""),
    "conll2003.txt": "-DOCSTART- -X- -X- O||" + ROWS.replace(" ", " NN B-NP "),
    "uner.iob2": "# sent_id = 1|"
    "1\t#1\tO\t-|2\tAda\tB-PER\tB-X|3\tLovelace\tI-PER\t-|4\tleft\tO\t-||"
    '# text = " Paris|1\t"\tO\t-|2\tParis\tB-LOC\t-',
    "header.tsv": "Our data||Token\tTag|" + COLUMNS,
    "quoted.tsv": 'token\ttag|"#1"\t"O"|' + COLUMNS.partition("|")[2],
    "plain.csv": ROWS.replace(" ", ";").replace('"', '""""').replace("||", "|;|"),
    "kaggle.csv": "Sentence #,Word,POS,Tag|1,#1,X,O|,Ada,X,B-PER|,Lovelace,X,I-PER|"
    ',left,X,O|2,"""",X,O|,Paris,X,B-LOC',
    "lists.jsonl": records(lambda text, *entity: {"text": text, "entities": [entity]}),
    "doccano.jsonl": records(lambda text, *entity: {"Text": text, "label": [entity]}),
    "prodigy.jsonl": records(
        lambda text, a, b, label: {
            "text": text,
            "spans": [{"start": a - 1, "end": b, "label": label}],
        }
    ),
    "tokens.json": '[{"tokens": ["#1", "Ada", "Lovelace", "left"], '
    '"ner_tags": ["O", "B-PER", "I-PER", "O"]},'
    '{"tokens": ["\\"", "Paris"], "ner_tags": ["O", "B-LOC"]}]',
}


def read(folder, name, content):
    (folder / name).write_bytes(content.replace("|", "\n").encode())
    return [passage[:2] for passage in read_passages(folder / name)]


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_passages(tmp_path, name):
    assert read(tmp_path, name, FILES[name]) == EXPECTED


def test_a_folder_of_a_docbin_and_a_compressed_chinese_file(tmp_path):
    doc = Doc(VOCAB, ["Ada", "left"], [True, False], ents=["B-PER", "O"])
    DocBin(docs=[doc]).to_disk(tmp_path / "a.spacy")
    rows = "去 O\n石 B-LOC\n家 M-LOC\n庄 E-LOC\n"
    (tmp_path / "b.bmes.gz").write_bytes(gzip.compress(rows.encode("gb18030")))
    found = [passage[:2] for passage in read_passages(tmp_path, "gb18030")]
    assert found == [("Ada left", [(0, 3, "PER")]), ("去石家庄", [(1, 4, "LOC")])]


def test_a_token_that_looks_like_a_comment_is_kept(tmp_path):
    assert read(tmp_path, "a.conll", "#a:b\tB-X||#\tO") == [("#a:b", [(0, 4, "X")]), ("#", [])]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.conll", "a\tO|b|c\tB-X", ":2: expected a token and its tag"),
        ("a.conll", "a\tB-X|b\tPER", ":2: expected a token and its tag"),
        ("a.txt", "Just some prose.", ":1: expected a token and its tag"),
        ("a.conll", "||", "no labelled text"),
        ("a.csv", "word,tag|1,000,O", ":2: the row has 3 cells"),
        ("a.jsonl", '{"text": "a", "entities": [[0, 5, "X"]]}', ":1: the entity 'X' at 0–5"),
        ("a.jsonl", '{"text": "a", "entities": [{"start": 0, "end": 1}]}', "needs a name"),
        ("a.jsonl", '{"text": "a", "things": []}', ":1: expected a list"),
        ("a.jsonl", '{"tokens": ["a"], "ner_tags": [3]}', "tags must be names"),
        ("a.jsonl", '{"tokens": ["a"], "tags": ["O", "O"]}', "1 tokens have 2 tags"),
        ("a.spacy", "text", "not a DocBin"),
    ],
)
def test_bad_input_names_its_place(tmp_path, name, content, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, name, content)


@given(st.lists(st.sampled_from(["O", "B-X", "I-X", "B-Y", "I-Y"]), min_size=1, max_size=8))
def test_tags_are_read_as_spacy_reads_them(tags):
    doc = Doc(VOCAB, ["w"] * len(tags))
    spans = biluo_tags_to_spans(doc, iob_to_biluo(tags))
    expected = [(span.start_char, span.end_char, span.label_) for span in spans]
    assert spans_from_tags(["w"] * len(tags), tags)[1] == expected


@given(st.text("Ab. 北", min_size=1, max_size=60), st.integers(1, 20), st.data())
def test_cutting_keeps_the_text_and_every_entity(text, size, data):
    starts = data.draw(st.lists(st.integers(0, len(text) - 1), max_size=4))
    entities = sorted((start, min(start + 5, len(text)), "X") for start in starts)
    parts = list(cut(Passage(text, entities), size))
    assert "".join(part.text for part in parts) == text
    found = [part.text[start:end] for part in parts for start, end, _ in part.entities]
    assert found == [text[start:end] for start, end, _ in entities]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("wnut17/wnut17train.conll.gz", (3394, 1975)),
        ("uner_ewt/en_ewt-ud-dev.iob2.gz", (2001, 966)),
    ],
)
def test_corpora_have_their_published_sizes(corpus, name, counts):
    passages = read_passages(corpus(name))
    assert (len(passages), sum(len(passage.entities) for passage in passages)) == counts
