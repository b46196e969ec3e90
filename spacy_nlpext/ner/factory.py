"""The corpus reader for spaCy's ``ner``, as registered with spaCy."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.util import registry


@registry.readers("spacy-nlpext.Entities.v1")
def make_reader(
    path: Path | None, encoding: str = "utf-8", training: bool = False
) -> Callable[..., Any]:
    """Tagged columns, JSON with offsets or ``.spacy``. For `training`, some texts are joined."""
    from .corpus import EntityCorpus

    return EntityCorpus(path, encoding, training)
