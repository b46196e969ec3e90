"""Scores as in the SIGHAN bakeoffs (Emerson 2005): a word is right if both its ends are."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from ..core.arrays import Array, offsets_of
from ..core.errors import DataError
from ..learn.metrics import f_scores
from .lexicon import FREQUENCY
from .model import Segmenter


def score(segmenter: Segmenter, sentences: Iterable[Sequence[str]]) -> dict[str, float | None]:
    """Cut the text of gold sentences, and return `score_words`.

    The vocabulary is the segmenter's dictionary: for a trained one, the words of its corpus.
    """
    gold = [list(words) for words in sentences]
    words = _words(gold)
    in_vocabulary = segmenter.lexicon.find(*segmenter.characters.fold(words))[:, FREQUENCY] > 0
    return score_words(segmenter.cut_many(map("".join, gold)), gold, in_vocabulary)


def score_words(
    predicted: Sequence[Sequence[str]],
    gold: Sequence[Sequence[str]],
    in_vocabulary: Array | None = None,
) -> dict[str, float | None]:
    """Return precision, recall and F1 over words, with whitespace left out.

    Given a flag for each gold word, the result also has recall in and out of vocabulary, which is
    None where there is no such word.
    """
    guesses, truths = _words(predicted), _words(gold)
    if "".join(guesses) != "".join(truths):
        raise DataError("the predicted words and the gold words spell different texts")
    found = np.isin(_spans(truths), _spans(guesses), assume_unique=True, kind="sort")
    scores: dict[str, float | None] = {**f_scores(int(found.sum()), len(guesses), len(truths))}
    if in_vocabulary is not None:
        scores["oov_rate"] = _mean(~in_vocabulary)
        scores["oov_recall"] = _mean(found[~in_vocabulary])
        scores["iv_recall"] = _mean(found[in_vocabulary])
    return scores | {"words": len(truths)}


def _words(sentences: Sequence[Sequence[str]]) -> list[str]:
    return [bare for word in chain.from_iterable(sentences) if (bare := "".join(word.split()))]


def _spans(words: Sequence[str]) -> Array:
    offsets = offsets_of(words)
    return offsets[:-1] << 32 | offsets[1:]


def _mean(flags: Array) -> float | None:
    return float(flags.mean()) if len(flags) else None
