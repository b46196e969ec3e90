"""Reading spaCy's own ``.spacy`` files."""

import zlib

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..core.errors import DataError
from ..core.paths import PathLike
from ..formats.files import name_of, open_bytes


def read_docs(path: PathLike, vocab: Vocab | None = None) -> list[Doc]:
    """Return a file's Docs, with their user data."""
    with open_bytes(path) as file:
        content = file.read()
    try:
        stored = DocBin(store_user_data=True).from_bytes(content)
        return list(stored.get_docs(Vocab() if vocab is None else vocab))
    except (ValueError, LookupError, TypeError, zlib.error):
        raise DataError("the file is not a DocBin, or is damaged", name_of(path)) from None
