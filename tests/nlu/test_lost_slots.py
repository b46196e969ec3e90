"""Annotations that were once dropped, shifted or made up in silence."""

import json

import pytest

from spacy_nlpext.core.errors import DataError, NlpextWarning
from spacy_nlpext.nlu.data import Entity
from spacy_nlpext.nlu.formats.any_format import read_data


def read(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    [utterance] = read_data(tmp_path / name).utterances
    return utterance.text, utterance.entities


@pytest.mark.parametrize(
    "slots",
    [
        {"spans": [{"start": 3, "end": 7, "label": "city", "text": "Oslo"}]},
        {"tags": "O B-city O"},
        {"tokens": ["to", "Oslo", "now", "!"], "ner_tags": ["O", "B-city", "O", "O"]},
    ],
)
def test_json_slots_under_other_keys(tmp_path, slots):
    line = json.dumps({"text": "to Oslo now!", "intent": "go", **slots})
    assert read(tmp_path, "a.jsonl", line) == ("to Oslo now!", (Entity(3, 7, "city"),))


def test_tags_that_are_keywords_are_no_slots(tmp_path):
    line = json.dumps({"text": "to [Oslo](city)", "intent": "go", "tags": ["travel", "new"]})
    assert read(tmp_path, "a.jsonl", line) == ("to Oslo", (Entity(3, 7, "city"),))


def test_a_column_of_tags_under_another_name(tmp_path):
    content = "text,intent,labels\nto Oslo,go,O B-city\n"
    assert read(tmp_path, "a.csv", content) == ("to Oslo", (Entity(3, 7, "city"),))


def test_offsets_that_miss_the_entitys_text_are_refused(tmp_path):
    entity = {"start": 6, "end": 10, "entity": "city", "text": "Oslo"}  # in UTF-16 units
    line = json.dumps({"text": "🛫 to Oslo now", "intent": "go", "entities": [entity]})
    with pytest.raises(DataError, match=r"a\.jsonl:1: characters 6–10 are 'slo '"):
        read(tmp_path, "a.jsonl", line)


def test_a_markdown_link_stays_text(tmp_path):
    text = "see [this](https://example.com/a) now"
    assert read(tmp_path, "a.csv", f"text,label\n{text},spam\n") == (text, ())


@pytest.mark.parametrize("text", ["to [Oslo] (city)", "去[北京]（city）"])
def test_a_mistyped_annotation_is_reported(tmp_path, text):
    with pytest.warns(NlpextWarning, match=r"a\.yml:4: .* is read as plain text"):
        found = read(tmp_path, "a.yml", f"nlu:\n- intent: go\n  examples: |\n    - {text}\n")
    assert found == (text, ())


def test_brackets_in_a_plain_table_of_labels_are_text(tmp_path):
    assert read(tmp_path, "a.csv", "text,label\nx[i]{1} or f[x](y,code") == (
        "x[i]{1} or f[x](y",
        (),
    )
    with pytest.raises(DataError, match="not JSON"):
        read(tmp_path, "a.csv", "text,intent\nx[i]{1},code")


def test_a_workbook_is_named(tmp_path):
    with pytest.raises(DataError, match="Excel workbook"):
        read(tmp_path, "a.xlsx", "PK\3\4")
