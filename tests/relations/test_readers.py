import gzip
import json
from collections import Counter

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext.core.errors import DataError
from spacy_nlpext.relations.corpus import examples_of, read_samples, reference_of
from spacy_nlpext.relations.results import GIVEN
from spacy_nlpext.relations.samples import Link, Mention, Sample

TEXT = "Smoke comes from fire."
SPANS = [{"start": 0, "end": 5}, {"start": 17, "end": 21}]
SEMEVAL = """1\t"<e1>Smoke</e1> comes from <e2>fire</e2>."
Cause-Effect(e2,e1)
Comment: <e1> is no tag here

2\t"He said "<e1>no</e1>" to the <e2>tea pot</e2>s."
Other
Comment:
"""


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


def read(tmp_path, text, name="data.jsonl"):
    (tmp_path / name).write_bytes(text.encode())
    return list(read_samples(tmp_path / name))


def shown(doc):
    return [(r.head.text, r.child.text, r.label) for r in doc._.relations]


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "spans": SPANS, "relations": [{"head": 1, "child": 0, "label": "causes"}]},
        {"Text": TEXT, "SPANS": SPANS, "relations": [{"Head": 1, "child": 0, "label": " causes"}]},
        {
            "text": TEXT,
            "spans": [SPANS[0] | {"id": "T1"}, SPANS[1] | {"id": 0}],
            "relations": [{"head": 0, "child": "T1", "label": "causes"}],
        },
        {
            "text": TEXT,
            "spans": [{"start": "0", "end": 5.0, "text": "Smoke"}, SPANS[1]],
            "relations": [{"head": 1.0, "child": "0", "label": "causes"}],
        },
        {"text": TEXT, "entities": [[0, 5, "A"], [17, 21]], "relations": [[1, 0, "causes"]]},
        {"text": TEXT, "head": SPANS[1], "tail": SPANS[0], "relation": "causes"},
        {"text": TEXT, "relations": [{"head": SPANS[1], "child": SPANS[0], "label": "causes"}]},
        {
            "text": TEXT,
            "spans": SPANS,
            "answer": "accept",
            "relations": [
                {"head": 3, "child": 0, "head_span": SPANS[1], "child_span": SPANS[0]}
                | {"label": "causes"}
            ],
        },
        {
            "words": ["Smoke", "comes", "from", "fire", "."],
            "spans": [{"start": 0, "end": 1}, {"start": 3, "end": 4}],
            "relations": [{"head": 1, "child": 0, "label": "causes"}],
        },
    ],
)
def test_each_spelling_of_json_lines(nlp, tmp_path, record):
    rejected = json.dumps({"text": "no", "answer": "reject"})
    [sample] = read(tmp_path, f"\ufeff{json.dumps(record)}\r\n\r\n{rejected}")
    doc = reference_of(nlp, sample, "key")
    assert shown(doc) == [("fire", "Smoke", "causes")]
    assert len(doc.spans["key"]) == 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"text": None}, 'needs a "text"'),
        ({"spans": {}}, "list of objects"),
        ({"spans": [{"start": 0.5, "end": 5}]}, "whole numbers"),
        ({"spans": [{"start": 0, "end": 4, "text": "Smoke"}]}, "are 'Smok'"),
        ({"spans": [{"start": 5, "end": 99}]}, "not within"),
        ({"spans": [{"start": 5, "end": 6}]}, "only whitespace"),
        ({"spans": [span | {"id": 1} for span in SPANS]}, 'same "id"'),
        ({"relations": [{"head": 0, "child": 2, "label": "a"}]}, "span 2"),
        ({"relations": [{"head": 0, "child": 1}]}, '"label"'),
        ({"relations": [{"head": 0, "argument": 1, "label": "a"}]}, '"child"'),
        ({"sentences": [0, 99]}, "outside the text"),
        ({"text": None, "words": ["a", "b"]}, "words 0-5"),
    ],
)
def test_a_bad_line_is_named(tmp_path, change, cause):
    good = {"text": TEXT, "spans": SPANS}
    with pytest.raises(DataError, match=f"data.jsonl:2: .*{cause}"):
        read(tmp_path, f"{json.dumps(good)}\n{json.dumps(good | change)}")


@pytest.mark.parametrize(
    "text",
    [
        SEMEVAL,
        "\ufeff" + SEMEVAL.replace("\n", " \r\n"),
        "My examples\n\n" + SEMEVAL.replace("\t", " ").replace("(e2,e1)", " (E2, E1)"),
    ],
)
def test_semeval(nlp, tmp_path, text):
    first, second = (reference_of(nlp, s, "key") for s in read(tmp_path, text, "DATA.TXT"))
    assert (first.text, shown(first)) == (TEXT, [("fire", "Smoke", "Cause-Effect")])
    assert second.text == 'He said "no" to the tea pots.'
    assert shown(second) == [("no", "tea pot", None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no examples"),
        ("Smoke comes from fire.", "1: expected a sentence"),
        (SEMEVAL + "stray", "8: expected a sentence"),
        (SEMEVAL.replace("Cause-Effect(e2,e1)", ""), "1: .* followed by its label"),
        (SEMEVAL.replace("fire</e2>", "fire"), "1: .* once each"),
    ],
)
def test_bad_semeval(tmp_path, text, cause):
    with pytest.raises(DataError, match=cause):
        read(tmp_path, text, "data.txt")


def test_words_are_the_spans_if_none_are_listed(nlp, tmp_path):
    record = {"tokens": ["owls", "hunt"], "relations": [[1, 0, "nsubj"], [0, 1, "no_relation"]]}
    [sample] = read(tmp_path, json.dumps(record))
    found = shown(reference_of(nlp, sample, "key"))
    assert found == [("hunt", "owls", "nsubj"), ("owls", "hunt", None)]


@pytest.mark.parametrize(
    ("spans", "cause"), [([[0, 4], [17, 20]], ":1: most spans .*'Smok'"), (SPANS, "no relations")]
)
def test_a_file_that_is_wrong_as_a_whole(tmp_path, spans, cause):
    with pytest.raises(DataError, match=cause):
        read(tmp_path, json.dumps({"text": TEXT, "spans": spans}))


def test_the_published_counts(corpus):
    path = corpus("semeval2010_task8/TEST_FILE_FULL.TXT.gz")
    labels = Counter(sample.links[0].label for sample in read_samples(path))
    assert (labels.total(), len(labels)) == (2717, 10)
    assert labels[None] == gzip.decompress(path.read_bytes()).count(b"\nOther")


@given(st.data(), st.text("ab. \n\0研\ud800", min_size=1, max_size=20))
def test_any_span_of_any_text_is_kept(nlp, data, text):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    text = f"{text[:start]}x{text[start:]}"
    doc = reference_of(nlp, Sample(text, [Mention(start, end + 1)], []), "key")
    assert doc.text == text.replace("\ud800", "\ufffd")
    [span] = doc.spans["key"]
    assert span.text == doc.text[start : end + 1].strip()
    assert not any(token.is_sent_start for token in span[1:])


def test_given_pairs_tell_neither_label_nor_direction(nlp):
    sample = Sample(TEXT, [Mention(0, 5), Mention(17, 21)], [Link(1, 0, "causes")])
    [example] = examples_of(nlp, [sample], "key")
    assert list(example.predicted._.nlpext) == [GIVEN]
    assert shown(example.predicted) == [("Smoke", "fire", None)]
    [raw] = examples_of(nlp, [sample], "key", given=False)
    assert not raw.predicted.spans and not raw.predicted.user_data


def test_entities_must_not_overlap(nlp):
    sample = Sample(TEXT, [Mention(0, 11, "A"), Mention(6, 16, "B")], [], path="a.jsonl", line=3)
    with pytest.raises(DataError, match=r"a.jsonl:3: .*overlap"):
        reference_of(nlp, sample, "ents")
