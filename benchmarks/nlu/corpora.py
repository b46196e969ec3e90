"""The corpora that the NLU is measured on."""

import tempfile
from pathlib import Path

from scripts.prepare.clinc import main as convert_clinc
from spacy_nlpext.nlu.data import Utterance
from spacy_nlpext.nlu.formats.any_format import read_data

from ..harness import CORPORA


def splits(corpus: str) -> tuple[list[Utterance], list[Utterance]]:
    """Return a corpus's training and test utterances."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = CORPORA / corpus
        if corpus == "clinc150":
            convert_clinc(folder, folder := Path(scratch))
        train, test = (next(folder.glob(f"{name}.*")) for name in ("train", "test"))
        return read_data(train).utterances, read_data(test).utterances


def first_of_each_intent(utterances: list[Utterance], count: int) -> list[Utterance]:
    """Return a small project's worth of examples."""
    by_intent: dict[str | None, list[Utterance]] = {}
    for utterance in utterances:
        by_intent.setdefault(utterance.intent, []).append(utterance)
    return [utterance for own in by_intent.values() for utterance in own[:count]]
