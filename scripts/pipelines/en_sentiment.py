"""Sentiment labels for sentences that have none: a teacher's for opinions, a rule's for the rest.

The teacher knows only positive and negative. So a sentence is neutral if it is not from a review
and has no word of praise or blame, and a sentence that fits neither test stays unlabelled.
"""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from spacy_nlpext.aspects.corpus import read_aspects
from spacy_nlpext.aspects.opinion_words import OPINION_WORDS
from spacy_nlpext.core.arrays import Array
from spacy_nlpext.layers import checkpoint, pretrained
from spacy_nlpext.layers.encoder import Encoder
from spacy_nlpext.text.inflections import inflections, with_ending

TEACHER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
REVISION = "714eb0fa89d2f80546fda750413ed43d93601a13"
# The teacher's log odds that make a label, with a word of praise or blame and without.
_SURE, _VERY_SURE = 3.5, 6.5
_NEUTRAL_SHARE = 0.4
_MAX_WORDS = 25
_N_CLAUSES = 1400

_MEASURES = """large big long high low short small tiny hot cold heavy thick hard light thin
strong weak late dark dead modern original special average ordinary professional kind clear
extensive limited missing moving fast quick slow dry soft deep major fair safe secure stable
huge well ok okay simple fine sure rock break fail leak freeze drain crash avoid lack died
problem damaged powerful effective practical functional"""


def _derived(words: Iterable[str]) -> set[str]:
    """Return the comparatives, superlatives and adverbs of some words."""
    endings = ("er", "est", "ly")
    return {form for word in words for end in endings for form in with_ending(word, end)}


#: The opinion words, less those that mostly state a fact outside a review.
EVALUATIVE = OPINION_WORDS.difference(
    _MEASURES.split(), _derived(_MEASURES.split()), *map(inflections, _MEASURES.split())
)
_THINGS = """phone headset battery screen camera case charger sound keyboard software product
design movie film acting plot script ending cast music story show book food service pizza staff
place menu waiter dessert room"""
_FRAMES = (
    *("The {thing} is {word}.", "The {thing} was really {word}.", "Very {word} {thing}."),
    *("I found the {thing} {word}.", "This {thing} is so {word}!", "Just {word}."),
)
_NEGATIONS = ("The {thing} is not {word}.", "The {thing} wasn't very {word}.")


class Teacher:
    """DistilBERT, as Hugging Face fine-tuned it on SST-2, on our runtime."""

    def __init__(self) -> None:
        name = f"{TEACHER}@{REVISION}"
        self.encoder = replace(Encoder.load(name), pooling="first")
        with pretrained.opened(name, "teacher") as folder:
            weights = checkpoint.read_weights(folder)
        self.head = {name: array for name, array in weights.items() if "classifier" in name}

    def log_odds(self, texts: Sequence[str]) -> Array:
        """Return the log odds that each text is positive."""
        vectors = self.encoder.embed_pieces([self.encoder.tokenize(text) for text in texts])[0]
        hidden = vectors @ self.head["pre_classifier.weight"].T + self.head["pre_classifier.bias"]
        logits = hidden.clip(0) @ self.head["classifier.weight"].T + self.head["classifier.bias"]
        return logits[:, 1] - logits[:, 0]


def _label(log_odds: float) -> str:
    return "positive" if log_odds > 0 else "negative"


def _has_any(text: str, words: frozenset[str]) -> bool:
    return not words.isdisjoint(re.findall(r"[\w-]+", text.lower()))


def review_labels(teacher: Teacher, texts: Sequence[str]) -> list[str | None]:
    """Label the sentences of one review. One with no opinion word must agree with the whole."""
    rows = [i for i, text in enumerate(texts) if len(text.split()) <= _MAX_WORDS]
    scores = teacher.log_odds([texts[i] for i in rows])
    labels: list[str | None] = [None] * len(texts)
    for i, score in zip(rows, scores, strict=True):
        has_opinion = _has_any(texts[i], OPINION_WORDS)
        agrees = score * scores.sum() > 0
        if abs(score) > (_SURE if has_opinion and agrees else _VERY_SURE) and (
            has_opinion or agrees
        ):
            labels[i] = _label(score)
    return labels


def plain_labels(texts: Sequence[str], rng: random.Random) -> list[str | None]:
    """Label some of the plain statements among sentences that are not from reviews."""
    is_plain = (not _has_any(text, EVALUATIVE) and "!" not in text for text in texts)
    return ["neutral" if plain and rng.random() < _NEUTRAL_SHARE else None for plain in is_plain]


def opinions(teacher: Teacher, corpora: Path, rng: random.Random) -> Iterator[tuple[str, str]]:
    """Yield short opinions with their labels: clauses of MAMS, and each opinion word in a frame."""
    clauses = [
        clause[0].upper() + clause[1:].rstrip(".") + "."
        for sample in read_aspects(corpora / "mams_absa/train.xml.gz")
        for clause in re.split(r"[,;]? (?:but|however,?|although|though) |; ", sample.text.strip())
        if 3 <= len(clause.split()) <= 11 and _has_any(clause, OPINION_WORDS)
    ]
    texts = rng.sample(clauses, min(_N_CLAUSES, len(clauses)))
    for text, score in zip(texts, teacher.log_odds(texts), strict=True):
        if abs(score) > _VERY_SURE:
            yield text, _label(score)
    words = sorted(
        word
        for word in EVALUATIVE - _derived(EVALUATIVE)
        if word.isascii() and not (word.endswith("s") and word[:-1] in EVALUATIVE)
    )
    texts = [_framed(word, _FRAMES, rng) for word in words]
    scores = teacher.log_odds(texts)
    for row in np.flatnonzero(abs(scores) > _VERY_SURE):
        yield texts[row], _label(scores[row])
        if rng.random() < (0.3 if scores[row] > 0 else 0.05):
            yield _framed(words[row], _NEGATIONS, rng), _label(-scores[row])


def _framed(word: str, frames: Sequence[str], rng: random.Random) -> str:
    return rng.choice(frames).format(thing=rng.choice(_THINGS.split()), word=word)
