"""Telling a paraphrase from a near twin: a question that differs in the one word that matters.

A similarity cannot, since a twin shares more with the stored question than most paraphrases do.
"""

from collections.abc import Sequence
from itertools import groupby, pairwise

from ...core.arrays import Array
from .word_lists import (
    CONTRARY_PREFIXES,
    DIRECTIONS,
    FUNCTION_WORDS,
    IMPLIED_WORDS,
    NEGATIONS,
    OPPOSITES,
    QUESTION_WORDS,
    VAGUE_WORDS,
)

#: Words whose vectors are this near are taken to mean the same.
SAME_MEANING = 0.7
_SYNONYM, _RELATED, _MAX_SWAP_LENGTH = 0.78, 0.4, 3
_BEFORE_VERBS = ("i", "we", "you")
_ENDINGS = frozenset("s es e d ed ing y ies ied er ers ion ions ation ly al ment".split())  # noqa: SIM905


def is_twin(
    asked: Sequence[str], stored: Sequence[str], cosines: Array, siblings: Sequence[Sequence[str]]
) -> bool:
    """Say whether two questions, as words, ask different things in much the same way.

    `cosines` is (asked, stored). `siblings` are like questions with the same answer.
    """
    ours, theirs = set(asked), set(stored)
    new, gone = ours.difference(theirs, *siblings), theirs - ours
    more, fewer = new | _repeated_numbers(asked, stored), gone | _repeated_numbers(stored, asked)
    if any(_are_contrary(word, other) for word in more for other in fewer):
        return True
    if _directions(asked) & {
        (word, not is_to) for word, is_to in _directions(stored)
    } - _directions(stored):
        return True
    added = _unmatched(asked, stored, cosines.max(1), new)
    dropped = _unmatched(stored, asked, cosines.max(0), gone)
    if added and dropped:
        if _is_dispensable({stored[i] for run in dropped for i in run}, stored, siblings):
            return False
        n_content = sum(word not in FUNCTION_WORDS for word in asked)
        if sum(map(len, added)) == n_content > 1:  # only the frame is shared
            return True
        is_single = len(added) == len(dropped) == 1
        return is_single and _is_swap(asked, added[0], stored, dropped[0], cosines)
    if dropped:
        return _is_vaguer(asked, stored, dropped, siblings)
    if added:
        return len(added) == 1 and _is_qualifier(asked, added[0], stored)
    if bool(ours & NEGATIONS) != bool(theirs & NEGATIONS) and (new | gone) & NEGATIONS:
        return not _is_either_or(asked) and not _is_either_or(stored)
    return _are_swapped(asked, stored)


def same_stem(word: str, other: str) -> bool:
    """Say whether two words are forms of one, or one is a slip for the other."""
    if word[:3] != other[:3]:
        return False
    shared = _shared_start(word, other)
    if shared < 3 or not (word.isalpha() and other.isalpha()):
        return word == other
    for cut in (shared, shared - 1):
        endings = {text[cut:].removeprefix(text[cut - 1]) for text in (word, other)}
        if cut >= 3 and endings <= _ENDINGS | {""}:
            return True
    short, long = sorted((word, other), key=len)
    return len(short) >= 5 and (
        short[shared:] == long[shared + 1 :] or sorted(short) == sorted(long)
    )


def _shared_start(word: str, other: str) -> int:
    differences = (i for i, (a, b) in enumerate(zip(word, other, strict=False)) if a != b)
    return next(differences, min(len(word), len(other)))


def _repeated_numbers(words: Sequence[str], others: Sequence[str]) -> set[str]:
    """Return the numbers that both have, but `words` more often: the 2 of "2 + 2" and "2 + 3"."""
    numbers = {word for word in words if word[0].isdigit()}
    return {number for number in numbers if words.count(number) > others.count(number) > 0}


def _unmatched(
    words: Sequence[str], others: Sequence[str], nearest: Array, candidates: set[str]
) -> list[list[int]]:
    """Return the places of the content words that have no counterpart, in runs."""
    lacks = [
        word in candidates
        and word not in FUNCTION_WORDS
        and word not in NEGATIONS
        and (cosine < _SYNONYM or len(word) == 1)
        and following != "t"  # the "don" of "don't"
        and not any(same_stem(word, other) for other in others)
        for word, following, cosine in zip(words, [*words[1:], ""], nearest.tolist(), strict=True)
    ]
    return [list(run) for lacking, run in groupby(range(len(words)), lacks.__getitem__) if lacking]


def _is_swap(
    asked: Sequence[str],
    added: list[int],
    stored: Sequence[str],
    dropped: list[int],
    cosines: Array,
) -> bool:
    """Say whether one run of words stands for another thing than the run that it replaces."""
    sides = ((asked, added), (stored, dropped))
    if any(
        len(run) > _MAX_SWAP_LENGTH or {words[i] for i in run} <= VAGUE_WORDS
        for words, run in sides
    ):
        return False
    # Related verbs tend to mean the same (reset, change), and related nouns not (gold, silver).
    has_verb = any(
        words[i].endswith("ed") or (i and words[i - 1] in _BEFORE_VERBS)
        for words, run in sides
        for i in run
    )
    return not (has_verb and cosines[added][:, dropped].max() >= _RELATED)


def _is_dispensable(
    words: set[str], stored: Sequence[str], siblings: Sequence[Sequence[str]]
) -> bool:
    """Say whether the answer is also stored for a question that does without these words.

    One that only fills the same frame ("Is iron a metal?", "Is gold a metal?") shows nothing.
    """
    frame = set(stored) - words
    return any(
        not any(same_stem(word, other) for word in words for other in sibling)
        and not frame <= set(sibling)
        for sibling in siblings
    )


def _directions(words: Sequence[str]) -> set[tuple[str, bool]]:
    """Return each word that follows "to" (True) or "from" (False)."""
    bare = [word for word in words if word not in ("a", "an", "the", "my", "your", "our")]
    return {(word, DIRECTIONS[before]) for before, word in pairwise(bare) if before in DIRECTIONS}


def _is_vaguer(
    asked: Sequence[str],
    stored: Sequence[str],
    dropped: list[list[int]],
    siblings: Sequence[Sequence[str]],
) -> bool:
    """Say whether a question leaves out half of the stored one, or what that is "of" or "for"."""
    implied = VAGUE_WORDS.union(*(IMPLIED_WORDS.get(word, ()) for word in asked))
    missing = {stored[i] for run in dropped for i in run} - implied
    if not missing or _is_dispensable(missing, stored, siblings):
        return False
    last = dropped[-1]
    lacks_subject = last[-1] == len(stored) - 1 and {"of", "for"} & set(stored[: last[0]][-2:])
    return bool(lacks_subject) or len(missing) >= len(set(asked) - FUNCTION_WORDS)


def _is_qualifier(asked: Sequence[str], added: list[int], stored: Sequence[str]) -> bool:
    """Say whether a word narrows the stored question's last: "salt water" for "water"."""
    place = added[-1]
    is_specific = len(added) == 1 and len(asked[place]) > 2 and asked[place] not in VAGUE_WORDS
    content = [word for word in stored if word not in FUNCTION_WORDS]
    return is_specific and bool(content) and list(asked[place + 1 :]) == content[-1:]


def _are_contrary(word: str, other: str) -> bool:
    if other in OPPOSITES.get(word, ()):
        return True
    if word in QUESTION_WORDS and other in QUESTION_WORDS:
        return QUESTION_WORDS[word] != QUESTION_WORDS[other]
    if not word.isalpha() and not other.isalpha():  # 2019 and 2020, B6 and B12
        return word.replace(",", "") != other.replace(",", "")
    if word[-4:] != other[-4:]:
        return False
    shared = _shared_start(word[::-1], other[::-1])
    return any({word[:-size], other[:-size]} <= CONTRARY_PREFIXES for size in range(4, shared + 1))


def _is_either_or(words: Sequence[str]) -> bool:
    """Say whether the negation only makes a question: "or not", 能不能, 有没有."""
    return any(
        word in NEGATIONS and (before == "or" or before == after)
        for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False)
    )


def _are_swapped(asked: Sequence[str], stored: Sequence[str]) -> bool:
    """Say whether two words have changed places: "miles to metres" and "metres to miles"."""
    ours, theirs = ([w for w in words if w not in FUNCTION_WORDS] for words in (asked, stored))
    if len(ours) != len(theirs) or {"and", "or", "vs", "versus", "和", "与"} & set(asked):
        return False
    moved = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]
    if len(moved) != 2 or moved[0] != moved[1][::-1]:
        return False
    # Only if the words between them stayed: "password reset" is still "reset my password".
    first, second = moved[0]
    between = asked[asked.index(first) + 1 : asked.index(second)]
    return bool(between) and between == stored[stored.index(second) + 1 : stored.index(first)]
