import csv

import pytest

from spacy_nlpext.core.errors import DataError
from spacy_nlpext.formats.tables import find_header, read_table


def rows(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode())
    return list(read_table(path, find_header(path, [("text", "query"), ("label",)])))


@pytest.mark.parametrize(
    "content",
    [
        'text,label\n"a, b",x\nc,y',
        '\ufeffMy table;\r\n;\r\n"Text"; LABEL \r\na, b;x\r\n;\r\nc ; y\r\n',
        "label\ttext\t\nx\ta, b\t\nlabel\ttext\t\ny\tc\n",
        '```csv\ntext,label\n"a, b",x\nc,y\n```\n',
        'Sure, here it is:\n\n```\ntext,label\n"a, b",x\n```\nMore:\n```\nc,y\n```\nAnything else?',
        "| text | label |\n|:--|---|\n| a, b | x |\n| c | y |\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    expected = [{"text": "a, b", "label": "x"}, {"text": "c", "label": "y"}]
    assert [row for _, row in rows(tmp_path, content)] == expected


def test_rows_know_their_first_line(tmp_path):
    found = rows(tmp_path, 'title\ntext,label\n"a\nb",x\n\nc')
    assert found == [(3, {"text": "a\nb", "label": "x"}), (6, {"text": "c", "label": ""})]


def test_a_stray_quotation_mark_in_tsv_is_text(tmp_path):
    found = rows(tmp_path, 'text\tlabel\n"Up" is a film\tx\n"no end\ty')
    assert [row["text"] for _, row in found] == ['"Up" is a film', '"no end']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\na,x\nb, c,y", ":3: the row has 3 cells"),
        ('text,label\na,x\n"b,y\nc,z', ":3: not valid CSV"),
        ("text,label,Text\na,b,c", ":1: two columns"),
    ],
)
def test_faults_name_their_line(tmp_path, content, message):
    with pytest.raises(DataError, match=message):
        rows(tmp_path, content)


def test_quotes_in_a_tsv_join_lines_only_where_a_cell_spans_them(tmp_path):
    found = rows(tmp_path, 'text\tlabel\n"Wow\t1\nDull\t0\n6 ft 2"\t1\n')
    assert [row["text"] for _, row in found] == ['"Wow', "Dull", '6 ft 2"']
    assert rows(tmp_path, 'text\tlabel\n"a\nb"\t1\n') == [(2, {"text": "a\nb", "label": "1"})]


def test_a_fence_inside_a_cell_is_its_text(tmp_path):
    code = "Run:\n```sh\nls\n```\nthen stop"
    for content in ['text,label\n"{}",x\n', '```\ntext,label\n"{}",x\n```']:
        assert [row["text"] for _, row in rows(tmp_path, content.format(code))] == [code]


def test_a_long_cell_is_read_and_the_programs_limit_stays(tmp_path):
    limit = csv.field_size_limit()
    long = "a," * limit
    assert rows(tmp_path, f'text,label\n"{long}",x') == [(2, {"text": long, "label": "x"})]
    with pytest.raises(DataError):
        rows(tmp_path, f'text,label\n"{long},x')
    assert csv.field_size_limit() == limit
