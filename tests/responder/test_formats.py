import pytest

from spacy_nlpext.core.errors import DataError, NlpextWarning
from spacy_nlpext.responder.entries import Entry
from spacy_nlpext.responder.formats import read_entries, read_pairs

PAIRS = [Entry("Why is it so?", "Heat, mostly."), Entry("几点？", "9")]


def write(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'question,answer\nWhy is it so?,"Heat, mostly."\n几点？,9'),
        (
            "a.csv",
            "\ufeffFAQ\r\n\r\nAnswers; Questions\r\nHeat, mostly.;Why is it so?\r\n;\r\n9;几点？",
        ),
        ("a.tsv", "Why is it so?\tHeat, mostly.\n几点？\t9\n"),
        ("a.txt", "Why is it so?\tHeat, mostly.\n\n几点？\t9\n"),
        ("a.txt", "mr\tref\nWhy is it so?\tHeat, mostly.\n几点？\t9\n"),
        ("a.jsonl", '{"Q": "Why is it so?", "A": "Heat, mostly."}\n\n{"q": "几点？", "a": 9}'),
        ("a.json", '[{"q": "Why is it so?", "a": "Heat, mostly."},\n{"q": "几点？", "a": 9}]'),
        (
            "a.json",
            '{\n"title": "FAQ",\n"questions": [\n{"question": "Why is it so?",\n'
            '"answer": "Heat, mostly."},\n{"question": "几点？", "answer": 9}]\n}',
        ),
        (
            "a.json",
            '[{"topic": "x", "faq": [{"q": "Why is it so?", "a": "Heat, mostly."}]},'
            '{"topic": "y", "faq": [{"q": "几点？", "a": 9}]}]',
        ),
        ("a.yml", "conversations:\n- [Why is it so?, 'Heat, mostly.']\n- [几点？, 9]"),
    ],
)
def test_every_format_gives_the_same_pairs(tmp_path, name, text):
    assert read_entries(write(tmp_path, name, text)) == PAIRS


def test_other_columns_become_meta(tmp_path):
    path = write(tmp_path, "a.csv", "id,question,answer,source,choices\n007,Why?,So.,wiki,So.|No.")
    meta = {"source": "wiki", "choices": ["So.", "No."]}
    assert read_entries(path) == [Entry("Why?", "So.", "007", meta)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "question,answer\nWhy?,So.\nHow?,\n", r"a.csv:3: the row has no answer"),
        ("a.csv", "question,answer\nWhy?,So, so.\n", r"a.csv:2: the row has 3 cells"),
        ("a.csv", "Frage,Antwort\nWhy?,So.\n", r"a.csv:1: .*question and answer.*'Frage'"),
        ("a.csv", "question,text\nWhy?,So.\n", "question and answer"),
        ("a.csv", "question,answer\n", "no entries"),
        ("a.jsonl", '{"q": "Why?", "a": "So."}\n{"q": "How?"}', r"a.jsonl:2: .*no answer"),
        ("a.json", '[\n{"q": "Why?", "a": "So."},\n{"q": "How?", "a": []}]', r"a.json:3: .*text"),
        (
            "a.json",
            '{"faq": [\n{"q": "{?", "a": "So."},\n{"q": "How?"}]}',
            "json:3: .*no answer",
        ),
        ("a.yml", "conversations:\n- [Alone]", r"a.yml:2: .*two turns"),
        ("a.txt", "Why?\tSo.\nHow?\nWho?\tMe.", r"a.txt:2: .*one tab"),
        ("a.txt", "Only a passage.", "--target"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, name, text, message):
    with pytest.raises(DataError, match=message):
        read_pairs(write(tmp_path, name, text))


def test_parallel_files_must_match_line_by_line(tmp_path):
    source = write(tmp_path, "a.de", "eins\n\nzwei\n")
    read = read_entries(source, write(tmp_path, "a.en", "one\n\ntwo\n\n"))
    assert read == [Entry("eins", "one"), Entry("zwei", "two")]
    with pytest.raises(DataError, match=r"a\.de:2: the line is blank"):
        read_entries(source, write(tmp_path, "a.en", "one\ntwo\n"))


def test_a_folder_gives_passages_with_their_places(tmp_path):
    write(tmp_path, "a.md", "# Owls\nThey hunt\nat night.\n\nThey fly.")
    write(tmp_path, "c.md", "| input | output |")
    write(tmp_path, "d.csv", "id,Text\nx,Wood burns.")
    write(tmp_path, "b.txt", "Ice floats.\nIron rusts.")
    entries = read_entries(tmp_path)
    assert [(entry.id, entry.answer) for entry in entries] == [
        ("a.md:2", "They hunt at night."),
        ("a.md:5", "They fly."),
        ("b.txt:1", "Ice floats."),
        ("b.txt:2", "Iron rusts."),
        ("c.md:1", "| input | output |"),
        ("x", "Wood burns."),
    ]
    assert entries[1].meta == {"file": "a.md", "line": 5, "heading": "Owls", "section": "Owls"}


def test_conversations_keep_their_earlier_turns(tmp_path):
    path = write(tmp_path, "a.yml", "conversations:\n- - Hi\n  - no\n  - Why?\n- Who?\n  - Me.")
    with pytest.warns(NlpextWarning, match=r"a\.yml:5: a dash is missing"):
        entries = read_entries(path)
    assert entries == [
        Entry("Hi", "no"),
        Entry("no", "Why?", history=("Hi",)),
        Entry("Who?", "Me."),
    ]
