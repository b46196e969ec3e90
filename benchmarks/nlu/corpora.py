"""The corpora that the NLU is measured on."""

import random
import tempfile
from pathlib import Path

from scripts.prepare.clinc import main as convert_clinc
from spacy_nlpext.nlu.data import Utterance
from spacy_nlpext.nlu.formats.any_format import read_data

from ..harness import CORPORA

LOCALES = ("de-DE", "en-US", "es-ES", "ja-JP", "th-TH", "zh-CN")


def language_of(corpus: str) -> str:
    """Return the code of a corpus's language."""
    return corpus[:2] if corpus in LOCALES else "zh" if corpus == "crosswoz" else "en"


def splits(corpus: str) -> tuple[list[Utterance], list[Utterance]]:
    """Return the training and test utterances of a corpus, or of a locale of MASSIVE."""
    if corpus in LOCALES:
        train, test = (CORPORA / "massive" / f"{corpus}.{s}.jsonl.gz" for s in ("train", "test"))
        return read_data(train).utterances, read_data(test).utterances
    with tempfile.TemporaryDirectory() as scratch:
        folder = CORPORA / corpus
        if corpus == "clinc150":
            convert_clinc(folder, folder := Path(scratch))
        train, test = (next(folder.glob(f"{name}.*")) for name in ("train", "test"))
        return read_data(train).utterances, read_data(test).utterances


def first_of_each_intent(utterances: list[Utterance], count: int, seed: int = 0) -> list[Utterance]:
    """Return a small project's worth of examples: the first, or with a seed a random sample."""
    if seed:
        utterances = random.Random(seed).sample(utterances, len(utterances))
    by_intent: dict[str | None, list[Utterance]] = {}
    for utterance in utterances:
        by_intent.setdefault(utterance.intent, []).append(utterance)
    return [utterance for own in by_intent.values() for utterance in own[:count]]
