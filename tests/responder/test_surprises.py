"""Inputs that once gave a wrong result in silence."""

import pytest

from spacy_nlpext import Responder
from spacy_nlpext.core.errors import DataError
from spacy_nlpext.responder.formats import read_entries


def test_dicts_are_read_by_their_keys():
    responder = Responder.from_entries([{"answer": "Ten.", "question": "How old?", "id": "age"}])
    response = responder.respond("How old?")
    assert (response.text, response.ranking[0]["id"]) == ("Ten.", "age")
    with pytest.raises(TypeError, match="'q'"):
        responder.add_many([{"q": "Who?", "a": "Me."}])


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("What is 2+2?", "What is 2+3?"),
        ("What is 7 times 8?", "What is 7 times 7?"),
        ("Do you sell 10 by 10 tents?", "Do you sell 10 by 20 tents?"),
    ],
)
def test_a_question_that_repeats_a_number_is_refused(stored, asked):
    responder = Responder.from_entries([(stored, "stored"), ("Where is the shop?", "Here.")])
    assert [responder.respond(text).text for text in (stored, asked)] == ["stored", None]


@pytest.mark.parametrize("column", ["Questions", "Q", "问题"])
def test_questions_are_not_dropped_to_read_a_table_as_passages(tmp_path, column):
    (tmp_path / "faq.csv").write_text(f"{column},text\nWho?,Me.\n", encoding="utf-8")
    with pytest.raises(DataError, match="expected columns named question and answer"):
        read_entries(tmp_path / "faq.csv")


def test_a_cell_may_hold_a_whole_document(tmp_path):
    document = "word, " * 30_000 + "end"
    (tmp_path / "faq.csv").write_text(f'question,answer\nWhat?,"{document}"\n')
    assert [entry.answer for entry in read_entries(tmp_path / "faq.csv")] == [document]
