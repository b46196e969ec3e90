"""Features from aligning a question with stored ones word by word, as BERTScore does.

A sentence's vector hardly moves when the one word that matters is replaced. These features say
which words have no counterpart, how specific they are, and whether they contrast with another.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from .similarity import MIN_STEM, SYNONYM, shared_letters, write_similarities
from .words import (
    COMMON,
    CONJUNCTION,
    COPULA,
    DETERMINER,
    FROM,
    FUNCTION,
    HOW,
    NEGATION,
    TO,
    UNSPACED,
    WHEN,
    WHERE,
    WHO,
    WHY,
    Texts,
    WordTable,
)

_OF_A_SIDE = (
    *("recall", "weakest", "n_missed", "missed_share", "missed_length", "missed_idf"),
    *("missed_specific", "n_missed_specific", "inexact_specific", "matched_specific"),
    *("missed_modifier", "strongest", "missed_phrase"),
)
_OF_ORDER = ("same_words", "asked_in_order", "stored_in_order", "is_replacement", "replacement")
#: The ways in which questions with much the same words can differ.
CONTRASTS = (
    *("co_hyponyms", "opposite", "other_prefix", "other_negation", "other_question_word"),
    *("how_for_question_word", "same_question_word", "other_direction", "reversed"),
)
#: Questions in one frame that fill it differently, or leave a part of it out. A small store has no
#: second question in that frame to compete with the first, so these must refuse such a look-alike.
_OF_FRAME = (
    *("same_slots", "slots_unmatched", "slots_missed_share", "slots_other_phrase"),
    *("phrase_left_out", "n_left_out", "frame_asked_phrase", "frame_stored_phrase"),
)
#: "stored" is the nearest stored question's words against the asked ones. "pooled" is the asked
#: words against the answer with all its near questions, and "asked" against the nearest alone.
FEATURES = (
    *(f"{side}_{name}" for side in ("stored", "pooled") for name in _OF_A_SIDE),
    *_OF_ORDER,
    *CONTRASTS,
    *("asked_recall", "asked_weakest", "answer_recall", "missed_in_answer", "missed_in_all"),
    *("n_answer_words", "unspaced_share", "common_share"),
    *_OF_FRAME,
)
_N_SIDE, _N_FEATURES = len(_OF_A_SIDE), len(FEATURES)
_ORDER, _CONTRASTS, _REST = map(FEATURES.index, ("same_words", "co_hyponyms", "asked_recall"))
_FRAME = _N_FEATURES - len(_OF_FRAME)
#: From this similarity down, two words are unrelated.
_UNRELATED = 0.3
_LONG_ANSWER = 12
_STATE, _DEGREE = -1, -2
_ZERO, _ONE = np.float32(0), np.float32(1)


class Side(NamedTuple):
    """Texts with their words."""

    texts: Texts
    words: WordTable
    #: Each word's inverse document frequency in the store, from 0 to 1 (which is for a new word).
    idf: Array


@kernel
def align(asked: Side, stored_ids: Array, stored: Side, answers: Texts, rows: Array) -> Array:
    """Return the `FEATURES` of each question with each candidate: float32 ``[n, k, features]``.

    `stored_ids` has the store's number for each asked word, or -1. `rows` is ``[n, k, questions]``:
    each candidate answer's nearest stored questions, best first and padded with -1.
    """
    out = np.zeros((rows.shape[0], rows.shape[1], _N_FEATURES), np.float32)
    height = width = 0
    for n in range(len(rows)):
        height = max(height, len(_text(asked.texts, n)))
    for row in rows.ravel():
        if row >= 0:
            width = max(width, len(_text(stored.texts, row)), len(_text(answers, row)))
    tables = np.empty((2, height, width), np.float32)
    space = tables, np.empty((7, max(height, width) + 1), np.float32)
    _align(asked, stored_ids, stored, answers, rows, space, out)
    return out


# The kernels below allocate nothing, so they need not count references to their many arrays.
@kernel(_nrt=False)
def _align(
    asked: Side, ids: Array, stored: Side, answers: Texts, rows: Array, space: tuple, out: Array
) -> None:
    for n in range(len(rows)):
        ours = _text(asked.texts, n)
        for k in range(rows.shape[1]):
            if len(ours):
                _features(asked, ours, ids, stored, answers, rows[n, k], space, out[n, k])


@kernel(inline="always")
def _text(texts: Texts, row: int) -> Array:
    return texts.ids[texts.offsets[row] : texts.offsets[row + 1]]


@kernel(_nrt=False)
def _features(
    asked: Side,
    ours: Array,
    ids: Array,
    stored: Side,
    answers: Texts,
    rows: Array,
    space: tuple,
    out: Array,
) -> None:
    theirs, answer = _text(stored.texts, rows[0]), _text(answers, rows[0])
    tables, lines = space
    table, best, back, in_answer, pooled = tables[0], lines[0], lines[1], lines[2], lines[3]
    kept, near, spare = lines[4], lines[5], lines[6]
    write_similarities(asked.words, ours, ids, stored.words, theirs, table, best, back)
    write_similarities(asked.words, ours, ids, stored.words, answer, tables[1], in_answer, spare)
    for i in range(len(ours)):
        pooled[i] = max(best[i], in_answer[i])
    for j in range(len(theirs)):
        kept[j] = 1
    for row in rows[1:]:
        if row >= 0:
            other = _text(stored.texts, row)
            write_similarities(asked.words, ours, ids, stored.words, other, tables[1], near, spare)
            for j in range(len(theirs)):
                kept[j] *= _has(other, theirs[j])
            for i in range(len(ours)):
                pooled[i] = max(pooled[i], near[i])
    _side(stored, theirs, back, out)
    _side(asked, ours, pooled, out[_N_SIDE:])
    _word_order(ours, ids, theirs, table, spare, out[_ORDER:])
    _contrasts(asked.words, ours, stored.words, theirs, table, best, back, out[_CONTRASTS:])
    _frame(_same_slots(asked.words.flags, ours, ids, stored.words.flags, theirs, spare), out)
    recall = answer_recall = in_own_answer = in_all = unspaced = common = 0.0
    flags, total, weakest = asked.words.flags, 1e-6, 1.0
    for i, word in enumerate(ours):
        weight = asked.words.lengths[word] * asked.idf[word]
        total, recall = total + weight, recall + weight * best[i]
        answer_recall += weight * in_answer[i]
        unspaced, common = (
            unspaced + (flags[word] & UNSPACED > 0),
            common + (flags[word] & COMMON > 0),
        )
        if not flags[word] & FUNCTION:
            weakest = min(weakest, best[i])
    for j, word in enumerate(theirs):
        if not stored.words.flags[word] & FUNCTION and back[j] < SYNONYM:
            in_own_answer = max(in_own_answer, _missed(back[j]) * _has(answer, word))
            in_all = max(in_all, _missed(back[j]) * kept[j])
    out = out[_REST:]
    out[0], out[1], out[2] = recall / total, weakest, answer_recall / total
    out[3], out[4], out[5] = in_own_answer, in_all, np.log(min(max(len(answer), 1), _LONG_ANSWER))
    out[6], out[7] = unspaced / len(ours), common / len(ours)


@kernel(_nrt=False)
def _frame(same_slots: float, features: Array) -> None:
    """Write `_OF_FRAME`, as products of the features of each side and of word order."""
    stored, pooled, out = features, features[_N_SIDE:], features[_FRAME:]
    asked_in_order, stored_in_order = features[_ORDER + 1], features[_ORDER + 2]
    slots, frame = same_slots**4, (asked_in_order * stored_in_order) ** 2
    nothing_new = same_slots * (asked_in_order * pooled[1]) ** 2
    out[0], out[1], out[2] = same_slots, slots * (1 - pooled[11]), slots * pooled[3]
    out[3] = slots * pooled[12] * stored[12]
    out[4], out[5] = nothing_new * stored[12], nothing_new * stored[2]
    out[6], out[7] = frame * pooled[12], frame * stored[12]


@kernel(_nrt=False)
def _same_slots(
    flags: Array, ours: Array, ids: Array, other_flags: Array, theirs: Array, lengths: Array
) -> float:
    """Return the share of words in the longest common subsequence, if any content word fits any.

    It is 1 for "How do I reset my password?" and "How do I close my account?".
    """
    lengths[: len(theirs) + 1] = 0
    for word in ours:
        diagonal = _ZERO
        for j, other in enumerate(theirs):
            fits = ids[word] == other or not (flags[word] | other_flags[other]) & FUNCTION
            longest = diagonal + _ONE if fits else max(lengths[j], lengths[j + 1])
            diagonal, lengths[j + 1] = lengths[j + 1], longest
    return lengths[len(theirs)] / max(len(ours), len(theirs))


@kernel(_nrt=False)
def _has(words: Array, word: int) -> bool:
    found = False
    for other in words:
        found |= other == word
    return found


@kernel(_nrt=False)
def _missed(similarity: float) -> float:
    return min(max((SYNONYM - similarity) / (SYNONYM - _UNRELATED), 0.0), 1.0)


@kernel(_nrt=False)
def _side(side: Side, ids: Array, best: Array, out: Array) -> None:
    """Write `_OF_A_SIDE`, given each word's similarity with its best counterpart."""
    flags, total, content = side.words.flags, 1e-6, 1e-6
    out[1], in_phrase = 1, 0.0
    for i in range(len(ids)):
        word = ids[i]
        length, specific = side.words.lengths[word], side.words.specificity[word]
        weight, missed = length * side.idf[word], _missed(best[i])
        total += weight
        out[0] += weight * best[i]
        if not flags[word] & FUNCTION:
            content += weight
            out[1] = min(out[1], best[i])
            out[2] += missed
            out[3] += weight * missed
            out[4] = max(out[4], missed * length)
            out[5] = max(out[5], missed * side.idf[word])
            out[6] = max(out[6], missed * specific)
            out[7] += missed * specific
            out[8] = max(out[8], specific * min(4 * (1 - best[i]), 1))
            out[9] = max(out[9], (1 - missed) * specific)
            if i + 1 < len(ids) and not flags[ids[i + 1]] & FUNCTION:
                out[10] = max(out[10], missed * (1 - _missed(best[i + 1])))
                in_phrase = max(in_phrase, best[i])
            else:  # the end of a phrase, which is a run of content words
                out[12] = max(out[12], min(4 * (1 - max(in_phrase, best[i])), 1))
                in_phrase = 0.0
            out[11] = max(out[11], 1 - missed)
    out[0], out[3] = out[0] / total, out[3] / content
    out[2], out[7] = np.log1p(out[2]), np.log1p(out[7])


@kernel(_nrt=False)
def _word_order(
    ours: Array, ids: Array, theirs: Array, table: Array, lengths: Array, out: Array
) -> None:
    """Measure the longest common subsequence, and a lone replacement of one or two words."""
    n, m = len(ours), len(theirs)
    lengths[: m + 1] = 0
    for word in ours:
        diagonal = _ZERO
        for j in range(m):
            longest = diagonal + _ONE if ids[word] == theirs[j] else max(lengths[j], lengths[j + 1])
            diagonal, lengths[j + 1] = lengths[j + 1], longest
    out[0], out[1], out[2] = lengths[m] == n == m, lengths[m] / n, lengths[m] / max(m, 1)
    start = end = 0
    while start < min(n, m) and ids[ours[start]] == theirs[start]:
        start += 1
    while start + end < min(n, m) and ids[ours[n - 1 - end]] == theirs[m - 1 - end]:
        end += 1
    if start + end >= 2 and 0 < n - start - end <= 2 and 0 < m - start - end <= 2:
        out[3] = 1
        for i in range(start, n - end):
            for j in range(start, m - end):
                out[4] = max(out[4], table[i, j])


@kernel(_nrt=False)
def _contrasts(
    asked: WordTable,
    ours: Array,
    stored: WordTable,
    theirs: Array,
    table: Array,
    best: Array,
    back: Array,
    out: Array,
) -> None:
    """Write the `CONTRASTS`."""
    for i in range(len(ours)):
        word = np.uint32(ours[i])
        if best[i] == 1 and asked.flags[word] & FUNCTION:
            continue
        for j in range(len(theirs)):
            other = np.uint32(theirs[j])
            if best[i] < 1 and back[j] < 1:
                specific = asked.specificity[word] * stored.specificity[other]
                out[0] = max(out[0], specific * min(2 * table[i, j], 1))
                if asked.contrasts[word, 0] == stored.contrasts[other, 0] > 0:
                    out[1] = max(out[1], asked.contrasts[word, 1] != stored.contrasts[other, 1])
                if table[i, j] > _UNRELATED:
                    start, end, longer = shared_letters(asked.letters[word], stored.letters[other])
                    has_stem = end >= max(MIN_STEM, longer / 2)
                    out[2] = max(out[2], has_stem and start + end < longer - 1)
            elif table[i, j] == 1 and not asked.flags[word] & FUNCTION:
                both = _direction(asked.flags, ours, i) | _direction(stored.flags, theirs, j)
                out[7] = max(out[7], both == TO | FROM)
                for later in range(i + 2, len(ours)):  # "x to y" for "y to x"
                    first = j - (later - i)
                    if first >= 0 and table[later, first] == 1 and table[i + 1, first + 1] == 1:
                        is_list = asked.flags[ours[i + 1]] & CONJUNCTION
                        is_other = ours[later] != word and not asked.flags[ours[later]] & FUNCTION
                        out[8] = max(out[8], is_other and not is_list)
    out[3] = _is_negated(asked.flags, ours) != _is_negated(stored.flags, theirs)
    kind, other_kind = _question_word(asked.flags, ours), _question_word(stored.flags, theirs)
    if kind and other_kind:
        out[6 if kind == other_kind else 5 if kind == HOW or other_kind == HOW else 4] = 1


@kernel(_nrt=False)
def _direction(flags: Array, ids: Array, place: int) -> int:
    if place and flags[ids[place - 1]] & DETERMINER:
        place -= 1
    return flags[ids[place - 1]] & (TO | FROM) if place else 0


@kernel(_nrt=False)
def _is_negated(flags: Array, ids: Array) -> bool:
    """A negation that only makes a question does not count: "or not", 能不能, or one at the end."""
    for i in range(len(ids) - 1):
        is_either_or = i and (flags[ids[i - 1]] & CONJUNCTION or ids[i - 1] == ids[i + 1])
        if flags[ids[i]] & NEGATION and not is_either_or:
            return True
    return False


@kernel(_nrt=False)
def _question_word(flags: Array, ids: Array) -> int:
    """Return the first one's flag, or 0. "How is" and "how long" are kinds of their own."""
    for i in range(len(ids)):
        kind = flags[ids[i]] & (WHO | WHEN | WHERE | WHY | HOW)
        if kind == HOW and i + 1 < len(ids):
            if flags[ids[i + 1]] & COPULA:
                return _STATE
            if not flags[ids[i + 1]] & FUNCTION:
                return _DEGREE
        if kind > 0:
            return kind
    return 0
