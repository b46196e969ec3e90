"""Which words give the opinion on each aspect. Corpora seldom mark them, so this goes by rule.

An opinion is a listed word, or the lone word that ends "ASPECT is …", with the adverbs and negation
before it. It belongs to the aspect that it stands before, or else to the nearest in its clause.
"""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import TypeAlias

from .opinion_words import (
    CONTRASTS,
    COPULAS,
    DEGREES,
    FUNCTION_WORDS,
    JOINERS,
    NOT_ADVERBS,
    PREPOSITIONS,
)

Bounds: TypeAlias = tuple[int, int]
# What each obstacle adds to the distance between an opinion and an aspect, in words.
_CONTRAST, _JOINER, _UNLIKELY, _WRONG_SIDE = 12, 3, 6, 8
_FURTHEST = 16
_LINKS = JOINERS | CONTRASTS


def opinions_of(
    words: Sequence[str],
    aspects: Sequence[Bounds],
    polarities: Sequence[str],
    known: Collection[str],
) -> list[list[Bounds]]:
    """Return the opinions on each of one sentence's aspects, which are in order."""
    words = [word.lower().replace("’", "'") for word in words]
    opinions = _find(words, aspects, known)
    starts, ends = dict(opinions), [end for _, end in aspects]
    found: list[list[Bounds]] = [[] for _ in aspects]
    owner, last_end, is_predicate = None, 0, False
    for start, end in opinions:
        following = bisect_left(ends, end)
        continues = last_end > 0 and all(w in _LINKS for w in words[last_end:start])
        is_predicate = is_predicate if continues else start > 0 and words[start - 1] in COPULAS
        has_next = following < len(aspects)
        if has_next and _modifies(words, end, aspects[following][0], starts, is_predicate):
            owner, is_predicate = following, False
        elif words[start - 1] in ("and", "a", "an") and _is_content("".join(words[end : end + 1])):
            owner, is_predicate = None, False  # it describes a noun that is no aspect
        elif not (continues and is_predicate):
            costs = {
                i: _cost(words, (start, end), aspects[i], polarities[i], is_predicate)
                for i in range(max(following - 3, 0), min(following + 2, len(aspects)))
            }
            near = (i for i in costs if costs[i] <= _FURTHEST)
            owner = min(near, key=costs.__getitem__, default=None)
        if owner is not None:
            found[owner].append((start, end))
        last_end = end
    # Aspects in a list share their opinions: "the food and the service were great".
    neighbours = list(pairwise(range(len(aspects))))
    for one, other in [*neighbours, *(pair[::-1] for pair in reversed(neighbours))]:
        between = set(words[ends[min(one, other)] : aspects[max(one, other)][0]]) - {"the"}
        if not found[other] and between <= JOINERS and polarities[one] == polarities[other]:
            found[other] = found[one]
    return found


def is_judged(
    before: str, term: Sequence[str], after: Sequence[str], known: Collection[str]
) -> bool:
    """Say whether lower-case words are all the noun phrase of "great TERM" or "TERM is great"."""
    if not all(_is_content(word) and word not in known for word in term):
        return False
    if before in known:
        return not (after and _is_content(after[0]))
    said = next((word for word in after[1:] if word not in DEGREES), "")
    return said in known and after[0] in COPULAS and not _is_content(before)


def _is_content(word: str) -> bool:
    return word.isalpha() and word not in FUNCTION_WORDS


def _find(words: Sequence[str], aspects: Sequence[Bounds], known: Collection[str]) -> list[Bounds]:
    inside = {i for start, end in aspects for i in range(start, end)}
    opinions: list[Bounds] = []
    at = 0
    while at < len(words):
        end = at + 1
        while words[end : end + 1] == ["-"] and end + 1 < len(words) and words[end + 1].isalpha():
            end += 2
        start, word = at, "".join(words[at:end])
        while start and start - 1 not in inside and _is_degree(words[start - 1]):
            start -= 1
        is_last = end == len(words) or words[end] in _LINKS or not words[end].isalnum()
        is_said = start > 1 and words[start - 1] in COPULAS and start - 2 in inside and is_last
        is_word = words[at].isalpha() and word not in FUNCTION_WORDS and word not in DEGREES
        if inside.isdisjoint(range(at, end)) and (word in known or (is_said and is_word)):
            start -= start > 0 and words[start] == "n't"
            while opinions and opinions[-1][1] > start:
                start = min(start, opinions.pop()[0])
            opinions.append((start, end))
        at = end
    return opinions


def _is_degree(word: str) -> bool:
    return word in DEGREES or (word.endswith("ly") and word not in NOT_ADVERBS)


def _modifies(
    words: Sequence[str], end: int, aspect: int, opinions: dict[int, int], is_predicate: bool
) -> bool:
    """Say whether only other adjectives lie between an opinion's end and an aspect."""
    while end < aspect and not is_predicate:
        if end in opinions:
            end = opinions[end]
        elif words[end] in JOINERS and end + 1 in opinions:
            end = opinions[end + 1]
        elif _is_content(words[end]) and end + 2 >= aspect:
            end += 1
        else:
            break
    return end == aspect


def _cost(
    words: Sequence[str], opinion: Bounds, aspect: Bounds, polarity: str, is_predicate: bool
) -> int:
    between = words[min(opinion[1], aspect[1]) : max(opinion[0], aspect[0])]
    before = [word for word in words[max(aspect[0] - 2, 0) : aspect[0]] if word not in ("the", "a")]
    is_later = aspect > opinion
    return (
        len(between)
        + sum(_CONTRAST * (word in CONTRASTS) + _JOINER * (word in JOINERS) for word in between)
        + _UNLIKELY * (polarity == "neutral")
        + _UNLIKELY * (not is_later and bool(before) and before[-1] in PREPOSITIONS)
        + _WRONG_SIDE * (is_later and is_predicate)
    )
