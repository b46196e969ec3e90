"""Tagged columns, as the entity task and the NLU both read them."""

import json

import pytest

from spacy_nlpext.core.errors import DataError
from spacy_nlpext.ner.formats import read_passages
from spacy_nlpext.nlu.formats.any_format import read_data

CASES = [
    ("做 O|了 O|C B-T|T I-T", "做了CT", [("CT", "T")]),
    ("去 O|New B-L|York I-L", "去New York", [("New York", "L")]),
    ("I O|a B-X", "I a", [("a", "X")]),
    ("서 B-L|울 I-L|  O|시 O", "서울 시", [("서울", "L")]),
    ("to O|New York B-LOC", "to New York", [("New York", "LOC")]),
    ("to IN O|New York NNP B-LOC", "to New York", [("New York", "LOC")]),
    ("1 to O|2 New York B-LOC", "to New York", [("New York", "LOC")]),
    ("1 Oslo NNP B-NP B-LOC", "Oslo", [("Oslo", "LOC")]),
    ("1 it PRP B-NP O|2 is VBZ B-VP O|3 Oslo NNP B-NP B-LOC", "it is Oslo", [("Oslo", "LOC")]),
    ("Oslo B-LOC B-NP|is O B-VP", "Oslo is", [("Oslo", "LOC")]),
    ("Anna\tPER-B|Berg\tPER-I", "Anna Berg", [("Anna Berg", "PER")]),
    ("Anna\tPER_B|Berg\tPER_E|left\tO", "Anna Berg left", [("Anna Berg", "PER")]),
    ("Anna B|Berg I|left O", "Anna Berg left", [("Anna Berg", "ENTITY")]),
    ("Oslo -X- _ B-LOC|is -X- _ O", "Oslo is", [("Oslo", "LOC")]),
    ("1\t上\tB-X|2\t \tI-X|3\t海\tI-X", "上 海", [("上 海", "X")]),
    ("1\t上\tx\tB-X|2\t\tx\tO|3\t海\tx\tO", "上 海", [("上", "X")]),
    *(
        (f"去{gap}O|{space}{gap}O|上{gap}B-L|海{gap}I-L", f"去{space}上海", [("上海", "L")])
        for space in " \u3000\x85\xa0"
        for gap in " \t"
    ),
]


def write(folder, content, name="a.conll"):
    (folder / name).write_bytes(content.replace("|", "\n").encode())
    return folder / name


@pytest.mark.parametrize(("content", "text", "marked"), CASES)
def test_entities_and_slots_are_read_alike(tmp_path, content, text, marked):
    path = write(tmp_path, f"# intent = x|{content}")
    for [found] in (read_passages(path), read_data(path).utterances):
        assert found.text == text
        assert [(text[start:end], label) for start, end, label, *_ in found.entities] == marked


def test_a_latin_sentence_in_a_file_of_characters(tmp_path):
    passages = read_passages(write(tmp_path, "做 O|了 O||C B-T|T I-T"))
    assert [passage.text for passage in passages] == ["做了", "CT"]


def test_characters_in_json(tmp_path):
    record = {"tokens": list("做了CT"), "tags": ["O", "O", "B-T", "I-T"]}
    [passage] = read_passages(write(tmp_path, json.dumps(record), "a.jsonl"))
    assert passage[:2] == ("做了CT", [(2, 4, "T")])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("New York B-LOC", ":1: cannot tell which words"),
        ("to IN O|Oslo B-LOC|and CC O|on RB O", ":2: cannot tell which words"),
        ("to O|in O|Oslo B-LOC B-ORG", ":3: expected a token"),
    ],
)
def test_columns_that_cannot_be_told_apart_are_refused(tmp_path, content, message):
    with pytest.raises(DataError, match=message):
        read_passages(write(tmp_path, content))
