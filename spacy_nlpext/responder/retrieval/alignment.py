"""Features from aligning a question with stored ones word by word, as BERTScore does.

A sentence's vector hardly moves when the one word that matters is replaced. These features say
which words have no counterpart, how specific they are, and whether they contrast with another.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from .words import (
    COMMON,
    CONJUNCTION,
    COPULA,
    DETERMINER,
    FROM,
    FUNCTION,
    HOW,
    NEGATION,
    NOUN_SHIFT,
    NUMBER,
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
#: From this similarity up two words count as one, and from `_UNRELATED` down as unrelated.
SYNONYM, _UNRELATED = 0.8, 0.3
_MIN_SHARED_LETTERS, _MIN_STEM, _LONG_ANSWER = 0.7, 4, 12
_STATE, _DEGREE = -1, -2
_WITH_NOUNS = WHEN | WHERE | WHY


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
    for n in range(len(rows)):
        ours = _text(asked.texts, n)
        for k in range(rows.shape[1]):
            if len(ours):
                _features(asked, ours, stored_ids, stored, answers, rows[n, k], out[n, k])
    return out


@kernel
def _text(texts: Texts, row: int) -> Array:
    return texts.ids[texts.offsets[row] : texts.offsets[row + 1]]


@kernel
def _features(
    asked: Side, ours: Array, ids: Array, stored: Side, answers: Texts, rows: Array, out: Array
) -> None:
    theirs, answer = _text(stored.texts, rows[0]), _text(answers, rows[0])
    table, best, back = similarities(asked.words, ours, ids, stored.words, theirs)
    in_answer = similarities(asked.words, ours, ids, stored.words, answer)[1]
    pooled, kept = in_answer.copy(), np.ones(len(theirs), np.float32)
    for row in rows:
        if row >= 0:
            other, near = _text(stored.texts, row), best
            if row != rows[0]:
                near = similarities(asked.words, ours, ids, stored.words, other)[1]
                for j in range(len(theirs)):
                    kept[j] *= _has(other, theirs[j])
            for i in range(len(ours)):
                pooled[i] = max(pooled[i], near[i])
    _side(stored, theirs, back, out)
    _side(asked, ours, pooled, out[_N_SIDE:])
    _word_order(ours, ids, theirs, table, out[_ORDER:])
    _contrasts(asked.words, ours, stored.words, theirs, table, best, back, out[_CONTRASTS:])
    _frame(_same_slots(asked.words.flags, ours, ids, stored.words.flags, theirs), out)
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


@kernel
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


@kernel
def _same_slots(flags: Array, ours: Array, ids: Array, other_flags: Array, theirs: Array) -> float:
    """Return the share of words in the longest common subsequence, if any content word fits any.

    It is 1 for "How do I reset my password?" and "How do I close my account?".
    """
    lengths = np.zeros(len(theirs) + 1, np.int32)
    for word in ours:
        diagonal = 0
        for j, other in enumerate(theirs):
            fits = ids[word] == other or not (flags[word] | other_flags[other]) & FUNCTION
            longest = diagonal + 1 if fits else max(lengths[j], lengths[j + 1])
            diagonal, lengths[j + 1] = lengths[j + 1], longest
    return lengths[-1] / max(len(ours), len(theirs))


@kernel
def _has(words: Array, word: int) -> bool:
    found = False
    for other in words:
        found |= other == word
    return found


@kernel
def _missed(similarity: float) -> float:
    return min(max((SYNONYM - similarity) / (SYNONYM - _UNRELATED), 0.0), 1.0)


@kernel(fastmath=True)
def similarities(
    asked: WordTable, ours: Array, stored_ids: Array, stored: WordTable, theirs: Array
) -> tuple[Array, Array, Array]:
    """Return each asked word's similarity with each stored one, and the rows' and columns' maxima.

    It is the cosine, or for a rare word that looks like a slip or an inflection, the share of
    letters in common. A function word matches only itself, but "when" also matches "hours".
    """
    table = np.zeros((len(ours), len(theirs)), np.float32)
    best, back = np.zeros(len(ours), np.float32), np.zeros(len(theirs), np.float32)
    vectors, others = asked.vectors, stored.vectors
    for i in range(len(ours)):
        word = ours[i]
        same, is_function = stored_ids[word], asked.flags[word] & FUNCTION
        if is_function and same < 0 and not asked.flags[word] & _WITH_NOUNS:
            continue
        for j in range(len(theirs)):
            other, value = theirs[j], np.float32(0)
            if same == other:
                value = np.float32(1)
            elif _asks_for(asked.flags[word], stored.flags[other]):
                value = np.float32(SYNONYM)
            elif not (is_function or stored.flags[other] & FUNCTION):
                for d in range(vectors.shape[1]):
                    value += vectors[word, d] * others[other, d]
                if asked.letters[word, 0] == stored.letters[other, 0] and not asked.flags[word] & (
                    stored.flags[other] & COMMON | NUMBER
                ):
                    start, end, longer = _shared(asked.letters[word], stored.letters[other])
                    if start + end >= max(_MIN_SHARED_LETTERS * longer, _MIN_STEM):
                        value = max(value, np.float32((start + end) / (longer + 0.1)))
                scale, place = asked.contrasts[word, 0], asked.contrasts[word, 1]
                if scale == stored.contrasts[other, 0] > 0 and place == stored.contrasts[other, 1]:
                    value = np.float32(1)  # largest and biggest
            table[i, j], best[i], back[j] = value, max(best[i], value), max(back[j], value)
    return table, best, back


@kernel
def _asks_for(one: int, other: int) -> bool:
    """Tell from two words' flags whether either is a question word that asks for the other."""
    return (one & other >> NOUN_SHIFT | other & one >> NOUN_SHIFT) & _WITH_NOUNS > 0


@kernel
def _shared(one: Array, other: Array) -> tuple[int, int, int]:
    """Return how many letters two words share at the start and at the end, and the longer's."""
    n = m = start = end = 0
    for i in range(len(one)):
        n, m = n + (one[i] > 0), m + (other[i] > 0)
    while start < min(n, m) and one[start] == other[start]:
        start += 1
    while start + end < min(n, m) and one[n - 1 - end] == other[m - 1 - end]:
        end += 1
    return start, end, max(n, m)


@kernel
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


@kernel
def _word_order(ours: Array, ids: Array, theirs: Array, table: Array, out: Array) -> None:
    """Measure the longest common subsequence, and a lone replacement of one or two words."""
    n, m = len(ours), len(theirs)
    lengths = np.zeros(m + 1, np.int32)
    for word in ours:
        diagonal = 0
        for j in range(m):
            longest = diagonal + 1 if ids[word] == theirs[j] else max(lengths[j], lengths[j + 1])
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


@kernel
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
        word = ours[i]
        for j in range(len(theirs)):
            other = theirs[j]
            if best[i] < 1 and back[j] < 1:
                specific = asked.specificity[word] * stored.specificity[other]
                out[0] = max(out[0], specific * min(2 * table[i, j], 1))
                if asked.contrasts[word, 0] == stored.contrasts[other, 0] > 0:
                    out[1] = max(out[1], asked.contrasts[word, 1] != stored.contrasts[other, 1])
                if table[i, j] > _UNRELATED:
                    start, end, longer = _shared(asked.letters[word], stored.letters[other])
                    has_stem = end >= max(_MIN_STEM, longer / 2)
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


@kernel
def _direction(flags: Array, ids: Array, place: int) -> int:
    if place and flags[ids[place - 1]] & DETERMINER:
        place -= 1
    return flags[ids[place - 1]] & (TO | FROM) if place else 0


@kernel
def _is_negated(flags: Array, ids: Array) -> bool:
    """A negation that only makes a question does not count: "or not", 能不能, or one at the end."""
    for i in range(len(ids) - 1):
        is_either_or = i and (flags[ids[i - 1]] & CONJUNCTION or ids[i - 1] == ids[i + 1])
        if flags[ids[i]] & NEGATION and not is_either_or:
            return True
    return False


@kernel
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
