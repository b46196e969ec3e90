import pytest

from spacy_nlpext.core.errors import DataError
from spacy_nlpext.ner.linker.names import NameList, key_of
from spacy_nlpext.ner.linker.readers import NIL, Entity, read_linked, read_sources


def entities(tmp_path, text, name="kb.csv"):
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    return read_sources(tmp_path / name)[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("kb.csv", "id,name,aliases,description\n7,Oslo,Christiania|Kristiania,A city\n"),
        (
            "kb.csv",
            "\ufeffCities\r\nQID;Title;AKA;Desc\r\n\r\n7; Oslo;Christiania | Kristiania;A city",
        ),
        (
            "kb.tsv",
            "id\tname\talias\tdescription\n7\tOslo\tChristiania\tA city\n7\tKristiania\t\t\n",
        ),
        (
            "kb.jsonl",
            '{"id": 7, "name": "Oslo", "aliases": ["Christiania", "Kristiania"], "desc": "A city"}',
        ),
    ],
)
def test_tables_as_people_save_them(tmp_path, name, text):
    expected = Entity("7", "Oslo", ["Christiania", "Kristiania"], "A city")
    assert entities(tmp_path, text, name) == [expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,description\nMercury,planet\nMercury,metal\n", "kb.csv:3: two entities are named"),
        ("name,type\nMercury,planet\nMercury,metal\n", "kb.csv:3: two entities are named"),
        ("id,name\nNIL,Nile\n", "kb.csv:2: NIL cannot be an id"),
        ("id,name,count\n1,Oslo,many\n", "kb.csv:2: the count must be"),
        ("id,name\n1,\n", "kb.csv:2: the row has no name"),
        ("id,name\n", "there is no entity"),
        ("a,b\n1,2\n", "expected columns named name"),
    ],
)
def test_bad_tables_name_their_fault(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        entities(tmp_path, text)


@pytest.mark.parametrize(
    ("name", "cell", "aliases"),
    [
        ("United States", "USA, US", ["USA", "US"]),
        ("United States", "['USA', 'US']", ["USA", "US"]),
        ("Capital", "Washington, D.C.|DC", ["Washington, D.C.", "DC"]),
        ("Paris (Texas)", "Paris, Texas", ["Paris, Texas"]),
        ("Marie Curie", "Curie, Marie", ["Curie, Marie"]),
    ],
)
def test_a_cell_of_aliases(tmp_path, name, cell, aliases):
    assert entities(tmp_path, f'name,aliases\n{name},"{cell}"\n')[0].aliases == aliases


def test_a_type_is_not_taken_for_an_id(tmp_path):
    spans = '{"start": 0, "end": 1, "label": "GPE", "kb_id": "Q1"}, {"start": 1, "end": 2, "label": "GPE"}'  # noqa: E501
    (tmp_path / "a.jsonl").write_text(f'{{"words": ["Oslo", "Bergen"], "spans": [{spans}]}}')
    [sample] = read_linked(tmp_path / "a.jsonl")
    assert [span.label for span in sample.spans] == ["Q1", NIL]


def test_keys():
    assert key_of("the U.S.'s") == key_of("US")
    assert key_of("COVID - 19") == key_of("Covid-19")
    assert key_of("Zürich") == key_of("zurich")
    assert len({key_of(name) for name in ("C", "C++", "C#")}) == 3


def test_the_longest_name_wins():
    names = NameList.of(["New York", "New York Times", "York"])
    words = ["New", "York", "Times", ",", "New", "York", ".", "Yorkshire", "york"]
    assert list(names.find(words)) == [(0, 3), (4, 6)]


def test_gum_gives_names_and_no_pronouns(corpus):
    samples = read_linked(corpus("gum/dev.conllu.xz"))
    names = {(s.text[start:end], id_) for s in samples for start, end, id_ in s.spans}
    assert ("Victoria", "Victoria_(Australia)") in names
    assert not {"he", "it"} & {name for name, _ in names}


def test_what_annotate_writes_can_be_trained_on(tmp_path):
    links = ", ".join(
        f'{{"start": {i}, "end": {i + 1}, "label": "GPE", "id": "Q1"}}' for i in (0, 2)
    )
    (tmp_path / "a.jsonl").write_text(f'{{"text": "A A", "links": [{links}]}}')
    _, [sample] = read_sources(tmp_path / "a.jsonl")
    assert [span.label for span in sample.spans] == ["Q1", "Q1"]


def test_offsets_that_cut_words_are_refused(tmp_path):
    line = '{"text": "Marie Curie left", "spans": [{"start": 0, "end": 2, "kb_id": "Q1"}]}'
    (tmp_path / "a.jsonl").write_text(line)
    with pytest.raises(DataError, match=r"a\.jsonl"):
        list(read_linked(tmp_path / "a.jsonl"))
