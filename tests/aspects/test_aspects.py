import json

import pytest
import spacy

from spacy_nlpext.aspects.corpus import read_aspects
from spacy_nlpext.aspects.task import TASK
from spacy_nlpext.aspects.variants import THINGS, variants
from spacy_nlpext.core.errors import DataError
from spacy_nlpext.pictures import draw_arcs
from spacy_nlpext.pipeline.task import Evaluation
from tests.aspects.recipe import SAMPLE, reviewer
from tests.recipes import ASSETS

XML = (ASSETS / "aspects/sample.xml").read_text("utf-8")
TERMS = [[("fish & chips", "positive"), ("café", "negative")], []]


def terms(samples):
    return [[(s.text[slice(*s.spans[k.head][:2])], k.label) for k in s.links] for s in samples]


def read(tmp_path, text, name="x.xml", encoding="utf-8"):
    (tmp_path / name).write_text(text, encoding)
    return terms(read_aspects(tmp_path / name, encoding))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (XML, "utf-8-sig"),
        (XML, "utf-16"),
        ("\n " + XML.replace("\n", "\r\n"), "utf-8"),
        (XML.replace('"positive"', '" Positive"'), "utf-8"),
        (XML.replace("<text>", "<text>\n  "), "utf-8"),
        (XML.replace("aspectTerm", "Opinion").replace("term=", "target="), "utf-8"),
    ],
)
def test_xml_as_people_save_it(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding=encoding) == TERMS


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('term="café"', 'term="bar"', "x.xml:7: characters 37-41 are 'café', not 'bar'"),
        ('from="37"', "", "x.xml:7: an aspect needs"),
        ("</text>", "", "x.xml:9: not XML"),
        ("<sentences>", '<!DOCTYPE s [<!ENTITY a "b">]><sentences>', "x.xml:2: .* entities"),
        ("aspectTerm ", "aspectCategory ", "holds no aspect terms"),
    ],
)
def test_bad_xml_names_its_line(tmp_path, old, new, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, XML.replace(old, new))


def test_a_term_needs_a_polarity(tmp_path):
    line = json.dumps({"text": "Good tea", "spans": [{"start": 5, "end": 8}]})
    with pytest.raises(DataError, match=r"x\.jsonl:1: the aspect 'tea' has no polarity"):
        read(tmp_path, line, "x.jsonl")


def test_the_corpus_has_its_published_counts(corpus):
    found = terms(read_aspects(corpus("mams_absa/test.xml.gz")))
    assert (len(found), sum(map(len, found))) == (500, 1336)


def test_variants_keep_each_term_with_its_polarity():
    [sample, _] = read_aspects(ASSETS / "aspects/sample.xml")
    made = list(variants([sample] * 40))
    for variant, [(term, polarity)] in zip(made, terms(made), strict=True):
        clause = {"positive": "The {} were great", "negative": "the {} was noisy."}[polarity]
        assert variant.text == clause.format(term)
    assert 20 < sum(term in THINGS for [(term, _)] in terms(made)) < len(made)


@pytest.mark.slow
def test_aspects_and_opinions_from_raw_text():
    doc = reviewer()("Its fan is noisy. It has a great screen and poor battery life.")
    found = [(a.term.text, a.polarity, [o.text for o in a.opinions]) for a in doc._.aspects]
    assert found == [
        ("fan", "negative", ["noisy"]),
        ("screen", "positive", ["great"]),
        ("battery life", "negative", ["poor"]),
    ]
    assert doc[5:]._.aspects == doc._.aspects[1:]
    first = reviewer().get_pipe("nlpext_aspects").to_json(doc)["aspects"][0]
    assert first["opinions"] == [{"text": "noisy", "start": 11, "end": 16}]
    assert str(draw_arcs(doc)).count(">opinion<") == 3


def test_given_terms_and_the_users_opinion_words():
    config = reviewer().config.copy()
    config["components"]["nlpext_aspects"]["opinion_words"] = ["Rad"]
    nlp = spacy.util.load_model_from_config(config).from_bytes(reviewer().to_bytes())
    doc = nlp.make_doc("What a rad deck")
    doc.spans["aspects"] = [doc[3:]]
    assert [(a.term, a.opinions) for a in nlp(doc)._.aspects] == [(doc[3:], [doc[2:3]])]


def test_evaluation_counts_polarities(tmp_path):
    lines = SAMPLE.read_text().splitlines()[:2]
    (tmp_path / "x.jsonl").write_text("\n".join(lines).replace("positive", "negative", 1))
    pipe = reviewer().get_pipe("nlpext_aspects")
    report = TASK.evaluate(Evaluation(reviewer(), pipe, tmp_path / "x.jsonl"))
    assert (report.score, report.metrics["baseline_accuracy"]) == (0.75, 0.75)
    assert report.metrics["raw_text_term_f"] == 1


TEA = {"text": "Good tea, bad steak"}
GOOD = {"term": "tea", "polarity": "positive"}
BAD = {"start": 14, "end": 19, "label": "ASPECT", "Sentiment": "negative"}


@pytest.mark.parametrize(
    "records",
    [
        [TEA | {"spans": [GOOD, BAD]}],
        [TEA | {"Aspects": [GOOD, BAD], "source": "a blog"}],
        [TEA | GOOD, TEA | BAD | {"aspect": "steak"}],
    ],
)
def test_the_shapes_of_json_lines(tmp_path, records):
    found = read(tmp_path, "\n".join(map(json.dumps, records)), "x.jsonl")
    assert found == [[("tea", "positive"), ("steak", "negative")]]


def test_offsets_that_include_their_end_are_refused(tmp_path):
    record = TEA | {"spans": [BAD | {"end": 18}]}
    with pytest.raises(DataError, match=r"x\.jsonl:1: .*inside a word, such as 'stea'"):
        read(tmp_path, json.dumps(record), "x.jsonl")


def test_a_term_that_is_there_twice_needs_offsets(tmp_path):
    with pytest.raises(DataError, match=r"x\.jsonl:1: the text has 'tea' 2 times"):
        read(tmp_path, json.dumps({"text": "Tea after tea"} | GOOD), "x.jsonl")
