import gzip
import json

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin, Span

from spacy_nlpext.core.errors import DataError, NlpextWarning
from spacy_nlpext.nlu.data import Entity, Utterance
from spacy_nlpext.nlu.formats.any_format import read_data
from spacy_nlpext.nlu.formats.markup import parse_markup
from spacy_nlpext.nlu.formats.records import utterance_from_dict
from spacy_nlpext.nlu.preparation import prepared

EXPECTED = [
    Utterance("fly to New York today", "book", (Entity(7, 15, "city"), Entity(16, 21, "date"))),
    Utterance("hi there", "greet"),
]
RECORDS = [
    {
        "text": "fly to New York today",
        "intent": "book",
        "entities": [
            {"start": 7, "end": 15, "entity": "city", "value": "New York"},
            [16, 21, "date"],
        ],
    },
    {"text": "hi there", "intent": "greet"},
]
SAME_DATA = {
    "a.yml": "version: '2.0'\nnlu:\n- intent: book\n  examples: |\n"
    "    - fly to [New York](city) [today](date)\n- intent: greet\n  examples: |\n    - hi there\n",
    "list.YAML": "nlu:\n- intent: book\n  examples:\n  - text: |\n"
    '      fly to [New York]{"entity": "city"} [today](date)\n    metadata: {a: 1}\n'
    "- intent: greet\n  examples: [hi there]\nrules: []\n",
    "a.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "a.json": json.dumps(RECORDS),
    "old.json": json.dumps({"rasa_nlu_data": {"common_examples": RECORDS}}),
    "snips.tsv": "book\tfly to New York today\tO O B-city I-city B-date\n\ngreet\thi there\tO O\n",
    "header.tsv": "Tokens\tTags\tIntent\nfly to New York today\tO O B-city L-city U-date\tbook\n"
    "hi there\tO O\tgreet",
    "a.csv": "Bot data;\nText;Intent\nfly to [New York](city) [today](date);book\nhi there;greet\n",
    "a.bio": "# intent = book\nfly O\nto O\nNew B-city\nYork I-city\ntoday B-date\n\n\n"
    "# intent: greet\nhi O\nthere O",
    "last.txt": "fly O\nto O\nNew I-city\nYork I-city\ntoday I-date\nbook\n\n"
    "hi O\nthere O\ngreet\n",
    "a.conll": "1\tfly\tbook\tO\n2\tto\tbook\tO\n3\tNew\tbook\tB-city\n4\tYork\tbook\tI-city\n"
    "5\ttoday\tbook\tB-date\n\n1\thi\tgreet\tO\n2\tthere\tgreet\tO\n",
}


def read(tmp_path, name, content):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(content, "utf-8")
    return read_data(tmp_path / name)


@pytest.mark.parametrize("name", SAME_DATA)
def test_every_format_gives_the_same_data_however_it_was_saved(tmp_path, name):
    assert read(tmp_path, name, SAME_DATA[name]).utterances == EXPECTED
    windows = tmp_path / f"数据 {name}.gz"
    windows.write_bytes(gzip.compress(SAME_DATA[name].replace("\n", " \r\n").encode("utf-8-sig")))
    assert read_data(windows).utterances == EXPECTED


def test_parallel_files(tmp_path):
    (tmp_path / "label").write_text("book\ngreet\n")
    (tmp_path / "seq.in").write_text("fly to New York  today\nhi there\n")
    (tmp_path / "seq.out").write_text("O O B-city I-city B-date \nO O\n")
    assert read_data(tmp_path).utterances == EXPECTED


def test_docbin_with_spans_or_ents(tmp_path):
    nlp = spacy.blank("en")
    docs = [nlp(EXPECTED[0].text), nlp(EXPECTED[0].text), nlp("hi there")]
    for doc, intent in zip(docs, ["book", "book", "greet"], strict=True):
        doc.cats = {"book": 0.0, "greet": 0.0, intent: 1.0}
    docs[0].ents = [Span(docs[0], 2, 4, "city"), Span(docs[0], 4, 5, "date")]
    docs[1].spans["slots"] = [Span(docs[1], 4, 5, "date"), Span(docs[1], 2, 4, "city")]
    DocBin(docs=docs).to_disk(tmp_path / "a.spacy")
    assert read_data(tmp_path / "a.spacy").utterances == [EXPECTED[0], *EXPECTED]
    DocBin(docs=[docs[0], nlp("no label")]).to_disk(tmp_path / "a.spacy")
    with pytest.raises(DataError, match=r"Doc 2: doc\.cats"):
        read_data(tmp_path / "a.spacy")


def test_a_rasa_project_is_read_from_its_data_folder(tmp_path):
    read(tmp_path, "data/a.yml", SAME_DATA["a.yml"])
    read(tmp_path, "tests/held_out.yml", SAME_DATA["a.yml"])
    (tmp_path / "data/rules.yml").write_text("rules:\n- rule: x\n")
    (tmp_path / "data/cities.yml").write_text("nlu:\n- lookup: city\n  examples: |\n    - Oslo\n")
    (tmp_path / "domain.yml").write_text("intents: [book]\n")
    data = read_data(tmp_path)
    assert (data.utterances, data.lookups) == (EXPECTED, {"city": ["Oslo"]})


def test_rasa_word_lists_domains_and_names(tmp_path):
    data = read(
        tmp_path,
        "a.yml",
        "nlu:\n- intent: no\n  metadata: {domain: chat}\n  examples: |\n    - '#1' isn't it\n"
        "- intent: 007\n  examples: |\n    - bond\n"
        "- synonym: NL\n  examples: |\n    - Holland\n"
        "- regex: code\n  examples: |\n    - \\d{4}\n",
    )
    assert data.utterances == [
        Utterance("'#1' isn't it", "no", (), "chat"),
        Utterance("bond", "007"),
    ]
    assert [utterance.line for utterance in data.utterances] == [5, 8]
    assert (data.synonyms, data.regexes) == ({"Holland": "NL"}, {"code": [r"\d{4}"]})


def test_a_line_without_its_dash_is_reported(tmp_path):
    with pytest.warns(NlpextWarning, match=r"a\.yml:5: 'hello'"):
        read(tmp_path, "a.yml", "nlu:\n- intent: greet\n  examples: |\n    - hi\n    hello\n")


@pytest.mark.parametrize(
    ("marked", "text", "entities"),
    [
        ("Where is [he](who)", "Where is he", [Entity(9, 11, "who")]),
        ("[the capital](city:Oslo)", "the capital", [Entity(0, 11, "city", value="Oslo")]),
        (
            '[x]{"entity": "a", "role": "r", "group": 1, "value": 2}!',
            "x!",
            [Entity(0, 1, "a", "r", "1", 2)],
        ),
        (
            '[x][{"entity": "a"}, {"entity": "b", "role": "r"}]',
            "x",
            [Entity(0, 1, "a"), Entity(0, 1, "b", "r")],
        ),
        ("a[0][1] [b] (c) [d](e)", "a[0][1] [b] (c) d", [Entity(16, 17, "e")]),
        ("[周六](date)在[杭州](city)", "周六在杭州", [Entity(0, 2, "date"), Entity(3, 5, "city")]),
    ],
)
def test_markup(marked, text, entities):
    assert parse_markup(marked) == (text, entities)


@given(
    st.lists(st.tuples(st.text(st.characters(exclude_characters="[]"), min_size=1), st.booleans()))
)
def test_markup_offsets_slice_what_was_marked(pieces):
    text, entities = parse_markup("".join(f"[{p}](x)" if marked else p for p, marked in pieces))
    assert text == "".join(piece for piece, _ in pieces)
    assert [text[e.start : e.end] for e in entities] == [p for p, marked in pieces if marked]


@pytest.mark.parametrize("slip", ["[Oslo](city", "[Oslo]()", "[Oslo](city :(", '[Oslo]{"entity"'])
def test_an_unclosed_annotation_is_plain_text_as_in_rasa(tmp_path, slip):
    content = f"nlu:\n- intent: a\n  examples: |\n    - from [Rome](city) to {slip}\n"
    with pytest.warns(NlpextWarning, match=r"a\.yml:4: \[Oslo\].* is read as plain text"):
        [utterance] = read(tmp_path, "a.yml", content).utterances
    assert utterance == Utterance(f"from Rome to {slip}", "a", (Entity(5, 9, "city"),))


def test_a_fenced_table_is_read_and_a_domain_in_two_cases_reported(tmp_path):
    rows = "```csv\ntext,intent,domain\na pizza,order,FOOD\na salad,order,food\n```\n"
    data = read(tmp_path, "a.csv", rows)
    assert [utterance.text for utterance in data.utterances] == ["a pizza", "a salad"]
    with pytest.warns(NlpextWarning, match=r"a\.csv:4: the domain 'FOOD' and 'food'"):
        prepared(data, "utf-8")


def test_chinese_tokens_are_joined_without_spaces():
    tagged = {"tokens": ["去", "New", "York", "吗"], "tags": ["O", "B-c", "I-c", "O"]}
    utterance = utterance_from_dict(tagged | {"intent": "a"})
    assert utterance == Utterance("去New York吗", "a", (Entity(1, 9, "c"),))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.yml", "version: '1.0'\nnlu: []", ":1: Rasa's formats 2 and 3"),
        ("a.yml", "nlu:\n- intnet: a\n", ":2: an item of 'nlu' needs"),
        (
            "a.yml",
            "nlu:\n- intent: a\n  examples: |\n    - b\n    - [c]{e: d}",
            ":5: the annot",
        ),
        ("a.yml", "nlu:\n- intent: a\n  examples: >\n    - b\n    - c", ":4: 'examples: >' joins"),
        ("a.yml", "nlu:\n- regex: a\n  examples: |\n    - (", ":4: not a valid pattern"),
        ("a.yml", "rules: []", "no labelled examples"),
        ("a.jsonl", '\n{"text": "a"}', ':2: the example has no "intent"'),
        ("a.jsonl", '{"text": "a", "intent": "b", "entities": [[0, 5, "c"]]}', ":1: the entity"),
        ("a.tsv", "a\tb c\tO O\na\tb c\tO", ":2: 2 tokens have 1 tags"),
        ("a.tsv", "a\tb c\tO O\nb c\tO O", ":2: expected an intent"),
        ("a.csv", "hello,greet", "must name the columns"),
        ("a.csv", "text,intent\nhello,", ":2: the example has no intent"),
        ("a.bio", "\nfly O\nOslo B-city", ":2: put the line '# intent"),
        ("a.bio", "# intent = a\nRome B-city\nOslo city", ":3: expected a token"),
        ("a.spacy", "text", "not a DocBin"),
        ("a.md", "## intent:greet", "must end in one of"),
    ],
)
def test_faults_name_their_place(tmp_path, name, content, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, name, content)
