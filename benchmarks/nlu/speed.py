"""Training and parsing SNIPS, at one thread."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

from spacy_nlpext.nlu.model import Nlu

from ..harness import Row, compare
from .corpora import first_of_each_intent, splits
from .peers import TfidfCrf, bert_base, spacy_pipeline


def rows() -> list[Row]:
    """Compare the default model with TF-IDF + CRF, and with spaCy's ``textcat`` + ``ner``."""
    warnings.simplefilter("ignore")
    train, test = splits("snips")
    small = first_of_each_intent(train, 72)
    Nlu.train(small, encoder=None).parse("compile the kernels")
    made: dict[str, Any] = {}
    found = [
        compare(
            "Train, 504 examples, no encoder",
            lambda: Nlu.train(small, encoder=None),
            "TF-IDF + CRF",
            lambda: TfidfCrf(small),
            repeats=1,
        ),
        compare(
            "Train, SNIPS",
            lambda: made.update(ours=Nlu.train(train)),
            "TF-IDF + CRF",
            lambda: made.update(peer=TfidfCrf(train)),
            repeats=1,
            target=2,
        ),
    ]
    texts = [utterance.text for utterance in test]
    model, crf, peer = made["ours"], made["peer"], spacy_pipeline(train)
    nlp, name = _pipeline(model), "spaCy textcat + ner"
    others = [utterance.text for utterance in splits("hwu64")[1]]
    long = [" ".join(texts)]
    return [
        *found,
        _rate("`nlp.pipe`", _piped(nlp), name, _piped(peer), texts * 2, 8),
        _rate("`nlp(text)`", _each(nlp), name, _each(peer), texts[:300], 3),
        _rate("`nlp(text)`, 6,000 words", _each(nlp), name, _each(peer), long, None),
        _rate("`parse_many`", model.parse_many, "TF-IDF + CRF", crf.parse_many, texts * 2, 2),
        _rate(
            "`parse_many`, out of scope",
            model.parse_many,
            "TF-IDF + CRF",
            crf.parse_many,
            others,
            2,
        ),
        _rate(
            "`parse`",
            _each(model.parse),
            "TF-IDF + CRF",
            _each(lambda text: crf.parse_many([text])),
            texts[:300],
            2,
        ),
    ]


def encoder_rows() -> list[Row]:
    """Compare a small project's pipeline, which has MiniLM, with BERT-base's forward pass alone."""
    warnings.simplefilter("ignore")
    train, test = splits("snips")
    nlp = _pipeline(Nlu.train(first_of_each_intent(train, 72)))
    texts, bert = [utterance.text for utterance in test], bert_base()
    return [
        _rate("`nlp.pipe`, encoder", _piped(nlp), "BERT-base", bert, texts[:128], 5),
        _rate(
            "`nlp(text)`, encoder",
            _each(nlp),
            "BERT-base",
            _each(lambda text: bert([text])),
            texts[:30],
            5,
        ),
    ]


Work = Callable[[Sequence[str]], object]


def _pipeline(model: Nlu) -> Any:
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_nlu").engine = model
    return nlp


def _piped(nlp: Any) -> Work:
    return lambda texts: list(nlp.pipe(texts))


def _each(work: Callable[[str], object]) -> Work:
    return lambda texts: list(map(work, texts))


def _rate(
    name: str, ours: Work, peer_name: str, peer: Work, texts: Sequence[str], target: float | None
) -> Row:
    return compare(
        name,
        lambda: ours(texts),
        peer_name,
        lambda: peer(texts),
        target=target,
        amount=len(texts),
        unit="texts",
    )
