import bz2
import gzip
import lzma
import re
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext.core.errors import DataError
from spacy_nlpext.formats.files import (
    list_files,
    read_json,
    read_jsonl,
    read_line_batches,
    read_lines,
    suffix_of,
)

LINES = ["第一行", "", "a\u2028b\x0cc\x85d\0", "last"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("final", [True, False])
def test_line_ends_and_byte_order_marks_change_nothing(tmp_path, end, bom, final):
    path = tmp_path / "my 文件.txt"
    path.write_bytes((bom + end.join(LINES) + end * final).encode())
    assert list(read_lines(path)) == LINES


@pytest.mark.parametrize(("ending", "module"), [("gz", gzip), ("XZ", lzma), ("bz2", bz2)])
def test_compressed_files(tmp_path, ending, module):
    path = tmp_path / f"a.CSV.{ending}"
    packed = module.compress("\n".join(LINES).encode())
    path.write_bytes(packed)
    assert list(read_lines(path)) == LINES
    assert suffix_of(path) == ".csv"
    path.write_bytes(packed[:-9])
    with pytest.raises(DataError, match=rf"a\.CSV\.{ending}: cannot read"):
        list(read_lines(path))


@given(st.text("a我😀\r\n"), st.integers(1, 9))
def test_the_block_size_changes_nothing(tmp_path, text, size):
    path = tmp_path / "a.txt"
    path.write_bytes(text.encode())
    with open(path, encoding="utf-8") as file:
        expected = [line.removesuffix("\n") for line in file]
    assert [line for lines in read_line_batches(path, size=size) for line in lines] == expected


@pytest.mark.parametrize(("encoding", "line"), [("gb18030", 3), ("utf-16", 1)])
def test_another_encoding_is_refused_until_it_is_named(tmp_path, encoding, line):
    path = tmp_path / "a.txt"
    path.write_bytes("one\ntwo\n中文\n".encode(encoding))
    with pytest.raises(DataError, match=rf"a\.txt:{line}: .*--encoding"):
        list(read_lines(path))
    assert list(read_lines(path, encoding)) == ["one", "two", "中文"]


@pytest.mark.parametrize("encoding", ["utf-9", "hex"])
def test_an_unknown_encoding_is_named(tmp_path, encoding):
    (tmp_path / "a.txt").write_text("00")
    with pytest.raises(DataError, match=f"unknown encoding '{encoding}'"):
        list(read_lines(tmp_path / "a.txt", encoding))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DataError, match=r"gone\.txt: cannot read the file: No such file"):
        list(read_lines(tmp_path / "gone.txt"))


@pytest.mark.parametrize(
    ("bad", "cause"), [("{oops}", "not valid JSON"), ("[1]", "JSON object"), ("[" * 9999, "JSON")]
)
def test_a_bad_json_line_is_named(tmp_path, bad, cause):
    path = tmp_path / "a.jsonl"
    path.write_text(f'{{"a": 1}}\n\n{bad}\n')
    records = read_jsonl(path)
    assert next(records) == (1, {"a": 1})
    with pytest.raises(DataError, match=rf"a\.jsonl:3: .*{cause}"):
        next(records)


def test_a_json_error_gives_its_line(tmp_path):
    (tmp_path / "a.json").write_text('{\n"a": 1,\n}')
    with pytest.raises(DataError, match=r"a\.json:[23]: "):
        read_json(tmp_path / "a.json")


def test_a_folder_lists_its_visible_files(tmp_path):
    for name in ["b.yml", "sub/a.YML.gz", ".hidden/c.yml", "._b.yml", "notes.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list_files(tmp_path, {".yml"}) == [tmp_path / "b.yml", tmp_path / "sub/a.YML.gz"]
    with pytest.raises(DataError, match=re.escape("no .csv file")):
        list_files(tmp_path, {".csv"})


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("faq.XLSX", "an Excel workbook: save the sheet as CSV"),
        ("notes.docx", "a formatted document: save it as plain text"),
        ("data.zip", "an archive: unpack it"),
        ("renamed.csv", "whatever its name"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_file_that_is_not_text_is_named_for_what_it_is(tmp_path, name, advice, encoding):
    with zipfile.ZipFile(tmp_path / name, "w") as file:
        file.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(DataError, match=f"{name}: this is not text but .*{advice}"):
        list(read_lines(tmp_path / name, encoding))


def test_a_tar_archive_is_not_read_as_text(tmp_path):
    (tmp_path / "a.txt").write_text("x" * 256 + "mustard")
    assert len(list(read_lines(tmp_path / "a.txt"))) == 1
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "a.txt")
    with pytest.raises(DataError, match="unpack it"):
        list(read_lines(tmp_path / "a.tar.gz"))
