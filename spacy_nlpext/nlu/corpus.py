"""Labelled utterances as a spaCy corpus."""

from collections.abc import Iterator

from spacy.language import Language
from spacy.training import Example

from ..core.paths import PathLike
from .formats.any_format import read_data
from .formats.docs import example_of


def read_examples(nlp: Language, *, path: PathLike | None, encoding: str) -> Iterator[Example]:
    """Yield an example for each utterance of a file or folder, and none without one."""
    if path is not None:
        yield from (
            example_of(nlp, utterance) for utterance in read_data(path, encoding).utterances
        )
