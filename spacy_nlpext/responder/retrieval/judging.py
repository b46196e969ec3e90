"""Deciding whether the nearest stored answer is the one asked for."""

from collections.abc import Sequence
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from ..decision import Candidate
from ..entries import Entry, Question
from .scoring import Match, Query, Scorer
from .twins import SAME_MEANING, is_twin, same_stem
from .word_lists import FUNCTION_WORDS
from .words import split

#: How much of the next answers' scores a confidence loses.
_RIVAL_WEIGHTS = (0.4, 0.15, 0.1, 0.05)
#: What a rival scores where the store is too small to have one.
_ABSENT_RIVAL = 0.3
_REFUSED_SHARE, _MAX_ASKED = 0.9, 400
#: A typical threshold, and how many stored answers it counts for. A few tell too little alone.
_USUAL_THRESHOLD, _USUAL_WEIGHT = 0.32, 20
_HISTORY_WEIGHT = 0.05
_MAX_TWIN_WORDS = 200


class Passage(NamedTuple):
    """A retrieved passage, with the evidence that it is about the question."""

    entry: Entry
    #: Its place among the stored entries.
    row: int
    #: The first-stage score: a mix of the cosines of TF-IDF, static vectors and any encoder.
    score: float
    #: The share of the question's content words, weighted by IDF, that it has.
    coverage: float


class Found(NamedTuple):
    """What retrieval has for one question."""

    #: The answers of the nearest stored questions.
    candidates: list[Candidate]
    #: The nearest passages, best first.
    passages: Sequence[Passage] = ()
    #: The largest share of the question's words that one near entry has.
    familiarity: float = 0.0
    #: The question's words that no entry has.
    unseen: Sequence[str] = ()


def judge(scorer: Scorer, question: Question, query: Query, n_best: int, limit: float) -> Found:
    """Rank the answers to a question. A confidence of `limit` is a probability of one half."""
    same = scorer.by_words.get(" ".join(query.words), [])
    query.rough[same] += 1
    query.rough[same[-1:]] += 1e-4  # the latest makes the shortlist, however many there are
    if question.history:
        _favour_same_history(scorer, question, query)
    matches = scorer.matches(query, n_best)
    if not matches:
        return Found([])
    matches = _latest_first(scorer, matches, bool(question.history))
    confidences = _confidences(scorer, query, matches)
    if (
        confidences[0] < limit
        and question.history
        and (done := _follow_up(scorer, question, query))
    ):
        matches, confidences = done, [max(m.score, limit) for m in done]
    candidates = [
        Candidate(entry.answer, (1 + np.tanh(6 * (confidence - limit))) / 2, "retrieved", entry)
        for match, confidence in zip(matches, np.minimum.accumulate(confidences), strict=True)
        if (entry := scorer.entries[match.row]).question is not None
    ]
    passages = [
        Passage(scorer.entries[m.row], m.row, m.score, _coverage(scorer, query, m))
        for m in matches
        if scorer.is_passage[m.row]
    ]
    unseen = [word for word in query.bag.words if word not in scorer.words]
    return Found(candidates, passages, familiarity(scorer, query, matches), unseen)


def familiarity(scorer: Scorer, query: Query, matches: list[Match]) -> float:
    """Return the largest share of a question's words that one near entry has.

    A match's score would not do: it gives no weight to the wording that all entries share, which
    is just what shows that a question is of the kind that a generator has learned.
    """
    stored = (set(scorer.words.words[match.row]) for match in matches)
    shared = max((sum(word in words for word in query.words) for words in stored), default=0)
    return shared / max(len(query.words), 1)


def calibrate(scorer: Scorer) -> float:
    """Return the confidence that refuses nine in ten questions whose answer is not stored.

    Each stored question is asked with its own answer taken away, so one per answer is enough.
    """
    rows = np.flatnonzero(~scorer.is_passage)
    n_answers = len(np.unique(scorer.answers[rows]))
    if n_answers < 2:
        return _USUAL_THRESHOLD
    confidences = [
        _confidences(scorer, query, matches)[0] if matches else 0.0
        for query, matches in ask_without_answers(scorer, rows[:: len(rows) // _MAX_ASKED + 1])
    ]
    measured = float(np.quantile(confidences, _REFUSED_SHARE))
    blended = (n_answers * measured + _USUAL_WEIGHT * _USUAL_THRESHOLD) / (
        n_answers + _USUAL_WEIGHT
    )
    # Stored questions that share nothing would set it so low that any shared word is enough.
    return max(blended, 0.85 * _USUAL_THRESHOLD)


def ask_without_answers(scorer: Scorer, rows: Any) -> list[tuple[Query, list[Match]]]:
    """Match stored questions with the entries that have another answer and another question."""
    asked = []
    queries = scorer.queries([scorer.entries[row].key for row in rows], rows)
    for row, query in zip(rows, queries, strict=True):
        query.rough[scorer.answers == scorer.answers[row]] = -np.inf
        query.rough[scorer.by_words[" ".join(query.words)]] = -np.inf
        asked.append((query._replace(rough=np.empty(0)), scorer.matches(query)))
    return asked


def _latest_first(scorer: Scorer, matches: list[Match], with_history: bool) -> list[Match]:
    """Of several answers stored for the best question, put the one added last in its place."""
    best, words = matches[0], scorer.words.words
    history = scorer.entries[best.row].history
    latest = max(
        (
            match
            for match in matches
            if words[match.row] == words[best.row]
            and (not with_history or scorer.entries[match.row].history == history)
        ),
        key=lambda match: match.row,
    )
    return [latest._replace(score=best.score), *(one for one in matches if one is not latest)]


def _confidences(scorer: Scorer, query: Query, matches: list[Match]) -> list[float]:
    """Return each score less a share of the rivals'; a third of that if the best is a twin."""
    stored = scorer.words.words
    best = stored[matches[0].row]
    rivals = [match.score for match in matches[1:] if stored[match.row] != best]
    rivals += [_ABSENT_RIVAL] * (len(_RIVAL_WEIGHTS) - len(rivals))
    crowd = sum(map(mul, rivals, _RIVAL_WEIGHTS))
    confidences = [match.score - crowd for match in matches]
    if best != query.words and _is_twin(scorer, query.words, matches[0]):
        return [confidence / 3 for confidence in confidences]
    return confidences


def _is_twin(scorer: Scorer, words: list[str], match: Match) -> bool:
    stored = scorer.words.words[match.row]
    if scorer.is_passage[match.row] or max(len(words), len(stored)) > _MAX_TWIN_WORDS:
        return False
    siblings = [scorer.words.words[row] for row in match.siblings]
    return is_twin(words, stored, scorer.words.cosines(words, stored), siblings)


def _content_found(scorer: Scorer, query: Query, match: Match) -> tuple[Any, Any]:
    """Return the weights of the query's content words, and whether the entry has each."""
    stored = scorer.words.words[match.row]
    content = [i for i, word in enumerate(query.bag.words) if word not in FUNCTION_WORDS]
    found = [
        match.cosines[i] >= SAME_MEANING or any(same_stem(query.bag.words[i], w) for w in stored)
        for i in content
    ]
    return query.bag.weights[content], np.array(found, bool)


def _coverage(scorer: Scorer, query: Query, match: Match) -> float:
    weights, found = _content_found(scorer, query, match)
    return float(weights[found].sum() / (weights.sum() or 1))


def _favour_same_history(scorer: Scorer, question: Question, query: Query) -> None:
    """Among entries about as near, prefer one that followed a turn like the last."""
    last = scorer.words.bag(split(question.history[-1])).mean()
    for row in np.flatnonzero(query.rough >= query.rough.max(initial=0) - _HISTORY_WEIGHT)[:200]:
        if history := scorer.entries[row].history:
            query.rough[row] += _HISTORY_WEIGHT * last @ scorer.words.bag(split(history[-1])).mean()


def _follow_up(scorer: Scorer, question: Question, query: Query) -> list[Match]:
    """Complete "and for iron?" from the last turns.

    An entry fits if it has all the content words of the question, and those turns have its others.
    """
    content = [word for word in query.words if word not in FUNCTION_WORDS]
    context = " ".join(turn[-1000:] for turn in question.history[-2:])
    if not content or len(content) > _MAX_TWIN_WORDS:
        return []
    [whole] = scorer.queries([f"{context} {question.text}"])
    fitting = []
    for match in scorer.matches(whole._replace(rough=(whole.rough + query.rough) / 2)):
        stored = [w for w in scorer.words.words[match.row] if w not in FUNCTION_WORDS]
        if _has_all(scorer, stored, content) and _has_all(scorer, whole.words, stored):
            fitting.append(match)
    return fitting


def _has_all(scorer: Scorer, words: list[str], wanted: list[str]) -> bool:
    nearest = scorer.words.cosines(wanted, words).max(1, initial=0)
    return all(
        cosine >= SAME_MEANING or any(same_stem(word, other) for other in words)
        for word, cosine in zip(wanted, nearest, strict=True)
    )
