"""One annotated text, in the shape that each tool exports, given to every task."""

import csv
import json
import warnings

import pytest
import spacy

from spacy_nlpext.aspects.corpus import read_aspects
from spacy_nlpext.core.errors import DataError, NlpextWarning
from spacy_nlpext.coref.readers import read_chains
from spacy_nlpext.ner.formats import read_passages
from spacy_nlpext.ner.linker.readers import read_sources
from spacy_nlpext.nlu.formats.any_format import read_data
from spacy_nlpext.relations.corpus import read_samples
from spacy_nlpext.relations.graphs.corpus import read_graphs
from spacy_nlpext.relations.roles.corpus import read_roles
from spacy_nlpext.relations.senses.readers import read_senses
from spacy_nlpext.textcat.formats import read_labelled

pytestmark = pytest.mark.filterwarnings("ignore:texts that the annotator did not accept")

TEXT = "Ada 😀 said she left Oslo"
SPANS = [(0, 3, "per"), (11, 14, "per"), (20, 24, "loc")]
OBJECTS = [{"start": start, "end": end, "label": label} for start, end, label in SPANS]


def lines(*records):
    return "\n".join(map(json.dumps, records))


def prodigy():
    tokens = [{"text": word, "id": i, "ws": True} for i, word in enumerate(TEXT.split())]
    spans = [span | {"type": "span", "token_start": 0, "token_end": 0} for span in OBJECTS]
    relation = {"head": 0, "child": 3, "head_span": spans[0], "child_span": spans[1], "label": "is"}
    task = {"text": TEXT, "_input_hash": -7, "tokens": tokens, "spans": spans}
    task |= {"relations": [relation], "options": [{"id": "tell"}], "accept": ["tell"]}
    return lines(*(task | {"answer": answer} for answer in ("reject", "accept", "ignore")))


def doccano_relations():
    entities = [
        {"id": 40 + i, "label": label, "start_offset": start, "end_offset": end}
        for i, (start, end, label) in enumerate(SPANS)
    ]
    relations = [{"id": 1, "from_id": 40, "to_id": 41, "type": "is"}]
    record = {"id": 9, "text": TEXT, "entities": entities, "relations": relations}
    return lines(record | {"cats": ["tell"], "Comments": []})


def regions():
    return [{"start": a, "end": b, "text": TEXT[a:b], "labels": [label]} for a, b, label in SPANS]


def label_studio():
    result = [
        {"id": f"r{i}", "from_name": "label", "to_name": "text", "type": "labels", "value": value}
        for i, value in enumerate(regions())
    ]
    result += [
        {"type": "relation", "from_id": "r1", "to_id": "r0", "direction": "left", "labels": ["is"]},
        {"id": "c", "from_name": "intent", "type": "choices", "value": {"choices": ["tell"]}},
    ]
    skipped = {"result": [], "was_cancelled": True}
    done = {"data": {"text": TEXT}, "annotations": [{"result": result}, skipped], "predictions": []}
    return json.dumps([done, {"data": {"text": "Skipped"}, "annotations": [skipped]}])


def spacy_json():
    doc = spacy.blank("en")(TEXT)
    doc.ents = doc.spans["sc"] = [doc.char_span(*span, kb_id=span[2]) for span in SPANS]
    doc.cats = {"tell": 1.0, "ask": 0.0}
    return lines(doc.to_json())


def rasa():
    entities = [{"start": a, "end": b, "value": TEXT[a:b], "entity": name} for a, b, name in SPANS]
    examples = [{"text": TEXT, "intent": "tell", "entities": entities}]
    regexes = [{"name": "zip", "pattern": "[0-9]{5}"}]
    content = {"regex_features": regexes, "common_examples": examples}
    return json.dumps({"rasa_nlu_data": content}, indent=2)


WITH_RELATIONS = {
    "prodigy.jsonl": prodigy,
    "doccano_relations.jsonl": doccano_relations,
    "label_studio.json": label_studio,
    "own.jsonl": lambda: lines(
        {
            "sentence": TEXT,
            "intent": "tell",
            "ents": [{"start": a, "end": b, "entity": label} for a, b, label in SPANS],
            "relations": [[0, 1, "is"]],
        }
    ),
}
EXPORTS = WITH_RELATIONS | {
    "doccano.jsonl": lambda: lines({"id": 1, "text": TEXT, "label": SPANS, "cats": ["tell"]}),
    "label_studio_min.json": lambda: json.dumps(
        [{"text": TEXT, "id": 1, "my_spans": regions(), "intent": "tell", "annotator": 1}]
    ),
    "spacy.jsonl": spacy_json,
    "spacy_pairs.json": lambda: json.dumps([[TEXT, {"entities": SPANS, "cats": {"tell": 1}}]]),
    "rasa.json": rasa,
    "types.jsonl": lambda: lines(
        {
            "text": TEXT,
            "intent": "tell",
            "spans": [{"start_char": a, "end_char": b, "type": label} for a, b, label in SPANS],
        }
    ),
}


def saved(folder, name):
    (folder / name).write_text(EXPORTS[name](), "utf-8")
    return folder / name


def own_labels(sample):
    return [(*sample.spans[link.head][:2], link.label) for link in sample.links]


@pytest.mark.parametrize("name", EXPORTS)
def test_every_task_reads_the_same_spans(tmp_path, name):
    path = saved(tmp_path, name)
    [passage], [utterance] = read_passages(path), read_data(path).utterances
    assert (passage.text, passage.entities) == (TEXT, SPANS)
    assert (utterance.text, utterance.intent) == (TEXT, "tell")
    assert [entity[:3] for entity in utterance.entities] == SPANS
    categories = read_labelled(path)
    assert (categories.texts, categories.labels) == ([TEXT], [("tell",)])
    _, [linked] = read_sources(path)
    assert linked.spans == SPANS
    [aspects], [chains] = read_aspects(path), read_chains(path)
    assert own_labels(aspects) == SPANS
    assert [span[:2] for span in chains.spans] == [span[:2] for span in SPANS]
    assert [link[:2] for link in chains.links] == [(0, 1)]
    if name not in WITH_RELATIONS:
        assert list(map(own_labels, read_senses(path))) == [SPANS]


@pytest.mark.parametrize("name", WITH_RELATIONS)
def test_every_pair_task_reads_the_same_relations(tmp_path, name):
    path = saved(tmp_path, name)
    [relations], [roles], [graph] = read_samples(path), read_roles(path), read_graphs(path)
    assert relations.spans == roles.spans == SPANS
    assert relations.links == roles.links == graph.links == [(0, 1, "is", "relations")]


@pytest.mark.parametrize("read", [read_passages, read_data, read_labelled, read_samples])
def test_what_is_left_out_is_reported(tmp_path, read):
    with warnings.catch_warnings(record=True, action="always", category=NlpextWarning) as caught:
        found = read(saved(tmp_path, "prodigy.jsonl"))
        assert read is not read_samples or list(found)
    assert "prodigy.jsonl:1: reject" in str(caught[0].message)


def test_rasas_yaml_and_label_studios_csv_give_entities_and_slots(tmp_path):
    marked = "[Ada](per) 😀 said [she](per) left [Oslo](loc)"
    (tmp_path / "a.yml").write_text(f"nlu:\n- intent: a\n  examples: |\n    - {marked}", "utf-8")
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [["intent", "label", "text"], ["a", json.dumps(regions()), TEXT]]
        )
    for path in tmp_path.iterdir():
        for [found] in (read_passages(path), read_data(path).utterances):
            assert (found.text, [entity[:3] for entity in found.entities]) == (TEXT, SPANS)


def test_a_choice_for_a_region_of_label_studio_is_its_polarity(tmp_path):
    [task, _] = json.loads(label_studio())
    region = task["annotations"][0]["result"][2]
    value = {"start": 20, "end": 24, "text": "Oslo", "choices": ["Negative"]}
    choice = region | {"from_name": "sentiment", "type": "choices", "value": value}
    task["annotations"] = [{"result": [region, choice]}]
    (tmp_path / "a.json").write_text(json.dumps([task]))
    assert own_labels(*read_aspects(tmp_path / "a.json")) == [(20, 24, "negative")]


@pytest.mark.parametrize("read", [read_passages, read_data])
def test_spans_under_an_unknown_key_are_not_lost_in_silence(tmp_path, read):
    (tmp_path / "a.jsonl").write_text(lines({"text": TEXT, "intent": "a", "marks": OBJECTS}))
    with pytest.raises(DataError, match=r'a\.jsonl:1: "marks" seems to hold the spans'):
        read(tmp_path / "a.jsonl")
