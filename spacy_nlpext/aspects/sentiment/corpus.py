"""Labelled sentences as spaCy's examples."""

from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Span
from spacy.training import Example

from ...core.errors import DataError
from ...pipeline.corpus import examples_of
from ...textcat.formats import read_labelled


def read_sentiments(
    nlp: Language, path: Path | None, encoding: str, spans_key: str
) -> Iterator[Example]:
    """Yield an example for each text, whose reference has it as one labelled span."""
    if path is None:
        return
    data = read_labelled(path, encoding)
    if data.multi_label:
        raise DataError("each sentence needs exactly one label", path)
    for text, (label,) in zip(data.texts, data.labels, strict=True):
        for example in examples_of(nlp, [text]):
            example.y.spans[spans_key] = [Span(example.y, 0, len(example.y), label)]
            yield example
