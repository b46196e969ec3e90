import pytest

from spacy_nlpext import DataError
from spacy_nlpext.formats.texts import read_texts


def test_a_folder_of_text_and_records(tmp_path):
    (tmp_path / "a.txt").write_text("one\n\ntwo")
    (tmp_path / "b.ndjson").write_text('{"text": "three\\nfour"}\n')
    (tmp_path / "about.json").write_text('{"licence": "CC0"}')
    assert list(read_texts(tmp_path)) == ["one", "", "two", "three\nfour"]
    assert list(read_texts(tmp_path, by_line=True)) == ["one", "", "two", "three", "four"]
    with pytest.raises(DataError, match=r'about\.json:1: .*no "text"'):
        list(read_texts(tmp_path / "about.json"))
