"""Models as a file would hold them after an edit and a new checksum."""

import io

from spacy_nlpext.core.container import read_container, write_container


def edited(model, change):
    """Load a copy of a model after `change` has altered its record in place."""
    kind, version, record = read_container(bytearray(model.to_bytes()))
    change(record)
    write_container(file := io.BytesIO(), kind, version, record)
    return type(model).from_bytes(file.getvalue())
