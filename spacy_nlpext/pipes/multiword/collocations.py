"""Learning collocations by normalized pointwise mutual information (Bouma 2009).

Two parts that are seen `a` and `b` times among `n` words, and `ab` times together, score
``ln(ab n / (a b)) / -ln(ab / n)``: 0 if they meet by chance, 1 if they never part. A longer
phrase has the score of its weakest joint.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import count

import numpy as np
import regex

from ...core.arrays import Array, batches
from ...core.errors import NlpextError
from .matcher import spelling

MAX_WORDS = 10
_SMALL_CORPUS = 100_000
_BATCH_WORDS = 1 << 18
#: Numbers, punctuation, clitics and abbreviations (Dr.) are part of no phrase.
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\p{N}]*(?:['\u2019_-][\p{L}\p{M}\p{N}]+)*")


def find_collocations(
    sentences: Iterable[Sequence[str]],
    *,
    stop_words: Collection[str] = (),
    min_count: int | None = None,
    threshold: float = 0.5,
    max_words: int = 4,
) -> dict[str, float]:
    """Return the phrases that score above `threshold`, with their scores, best first.

    A stop word (in lower case) may stand only inside a phrase. With no `min_count`, a phrase must
    be seen five times, or three in under 100,000 words.
    """
    if not 2 <= max_words <= MAX_WORDS:
        raise NlpextError(f"max_words must be from 2 to {MAX_WORDS}, got {max_words}")
    if not -1 <= threshold <= 1:
        raise NlpextError(f"threshold must be from -1 to 1, got {threshold}")
    if min_count is not None and min_count < 1:
        raise NlpextError(f"min_count must be at least 1, got {min_count}")
    words, ids = _numbered(sentences)
    total = int(np.count_nonzero(ids))
    min_count = min_count or (3 if total < _SMALL_CORPUS else 5)
    is_word = np.array([bool(_WORD.fullmatch(word)) for word in words])
    is_edge = is_word & np.array([word.lower() not in stop_words for word in words])

    # For each length, the count of the n-gram that starts at each place, or 0 if it is rare.
    seen: Array = np.bincount(ids, minlength=len(words)).astype(np.int32)
    counts = {1: np.where(is_word & (seen >= min_count), seen, 0)[ids]}
    grams, found = ids.copy(), {}
    for length in range(2, max_words + 1):
        shorter = counts[length - 1]
        places = np.flatnonzero((shorter[:-1] > 0) & (shorter[1:] > 0))
        keys = grams[places].astype(np.int64) * len(words) + ids[places + length - 1]
        _, firsts, numbers, seen = np.unique(keys, True, True, True)
        grams[places], counts[length] = numbers, np.zeros(len(ids), np.int32)
        counts[length][places] = np.where(seen >= min_count, seen, 0)[numbers]
        places = places[firsts[seen >= min_count]]
        places = places[is_edge[ids[places]] & is_edge[ids[places + length - 1]]]
        together = counts[length][places]
        joints = [
            _npmi(together, counts[cut][places], counts[length - cut][places + cut], total)
            for cut in range(1, length)
        ]
        scores = np.min(joints, axis=0)
        for i in np.flatnonzero(scores > threshold).tolist():
            phrase = tuple(ids[places[i] : places[i] + length].tolist())
            found[phrase] = float(scores[i]), int(together[i])
    kept = _without_fragments(found, min_count)
    kept.sort(key=lambda phrase: found[phrase], reverse=True)
    return {spelling(" ".join(words[i] for i in phrase)): found[phrase][0] for phrase in kept}


def flatten(sentences: Iterable[Sequence[str]], end: str) -> list[str]:
    """Return the words of all sentences, with `end` after each."""
    words: list[str] = []
    for sentence in sentences:
        if isinstance(sentence, str):
            raise TypeError("each sentence must be a list of words, got a string")
        words += sentence
        words.append(end)
    return words


def _numbered(sentences: Iterable[Sequence[str]]) -> tuple[list[str], Array]:
    """Return the distinct words, and the corpus as their numbers, with 0 after each sentence."""
    numbers: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
    parts = [np.zeros(1, np.int32)]
    for batch in batches(sentences, _BATCH_WORDS):
        parts.append(np.fromiter(map(numbers.__getitem__, flatten(batch, "")), np.int32))
    return list(numbers), np.concatenate(parts)


def _npmi(together: Array, left: Array, right: Array, total: int) -> Array:
    joint = together / total
    return np.log(joint / (left / total) / (right / total)) / -np.log(joint)


def _without_fragments(
    found: dict[tuple[int, ...], tuple[float, int]], min_count: int
) -> list[tuple[int, ...]]:
    """Leave out a phrase that is seldom seen outside a longer one, such as ``York Times``."""
    inside: dict[tuple[int, ...], int] = {}
    for phrase, (_, seen) in found.items():
        for length in range(2, len(phrase)):
            for start in range(len(phrase) - length + 1):
                part = phrase[start : start + length]
                inside[part] = max(inside.get(part, 0), seen)
    return [p for p, (_, seen) in found.items() if seen - inside.get(p, 0) >= min_count]
