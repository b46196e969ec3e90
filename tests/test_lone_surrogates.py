"""JSON can spell half of an emoji, which spaCy refuses. Every task reads it as U+FFFD."""

import json

import pytest
import spacy

from spacy_nlpext.ner.corpus import EntityCorpus
from spacy_nlpext.ner.linker.readers import read_entities, read_linked
from spacy_nlpext.relations.corpus import examples_of, read_samples
from spacy_nlpext.relations.roles.corpus import read_roles
from spacy_nlpext.relations.senses.readers import read_senses
from spacy_nlpext.responder.sql.formats import read_pairs
from spacy_nlpext.textcat.formats import read_labelled

HALF, READ = "a\ud83d", "a\ufffd"
SPANS = [{"start": 0, "end": 2, "label": HALF}, {"start": 3, "end": 4, "label": "B"}]
LINKED = {"text": f"{HALF} b", "spans": SPANS, "relations": [[0, 1, HALF]]}


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("xx")


@pytest.fixture
def file_of(tmp_path):
    def write(record):
        (path := tmp_path / "data.jsonl").write_text(json.dumps(record))
        return path

    return write


def test_spans_and_relations(nlp, file_of):
    [example] = examples_of(nlp, read_samples(file_of(LINKED)), "spans")
    [relation] = example.reference._.relations
    assert relation.label == relation.head.label_ == relation.head.text == READ


def test_a_span_that_states_its_text(file_of):
    [sample] = read_samples(file_of(LINKED | {"spans": [SPANS[0] | {"text": HALF}, SPANS[1]]}))
    assert sample.text == f"{READ} b"


def test_roles(nlp, file_of):
    [sample] = read_roles(file_of(LINKED), tokenizer=nlp.make_doc)
    assert (sample.text, sample.links[0].label) == (f"{READ} b", READ)


def test_the_names_of_senses(tmp_path):
    (tmp_path / "train.data.txt").write_text("0\tbank")
    (tmp_path / "train.gold.txt").write_text("0")
    (tmp_path / "classes_map.txt").write_text(json.dumps({"0": HALF}))
    [sample] = read_senses(tmp_path)
    assert sample.links[0].label == READ


@pytest.mark.parametrize("record", [LINKED, {"tokens": [HALF], "tags": [f"B-{HALF}"]}])
def test_entities(nlp, file_of, record):
    [example] = EntityCorpus(file_of(record), "utf-8", False)(nlp)
    assert example.reference.ents[0].label_ == example.reference.ents[0].text == READ


def test_a_table_and_its_linked_texts_agree_on_an_id(file_of):
    [entity] = read_entities([file_of({"name": HALF})])
    [sample] = read_linked(file_of(LINKED))
    assert entity.id == sample.spans[0].label == READ


def test_categories(file_of):
    assert read_labelled(file_of({"text": "b", "label": HALF})).labels == [(READ,)]


def test_questions_with_queries(file_of):
    [pair] = read_pairs(file_of({"question": HALF, "sql": f"SELECT '{HALF}'"}))
    assert pair[:2] == (READ, f"SELECT '{READ}'")
