import pytest

from spacy_nlpext.formats.conllu import read_sentences
from tests.cli.conftest import nlpext  # noqa: F401


@pytest.fixture
def sentences_of(tmp_path):
    """Give a function that reads rows of spaced cells, parted by semicolons, as CoNLL-U."""

    def read(text):
        rows = [row.split() for row in text.split(";")]
        lines = ["\t".join(row + ["_"] * (10 - len(row))) if row else "" for row in rows]
        (tmp_path / "given.conllu").write_text("\n".join(lines), encoding="utf-8")
        return list(read_sentences(tmp_path / "given.conllu"))

    return read
