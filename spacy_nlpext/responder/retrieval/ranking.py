"""Stored answers as candidates, each with the probability that it is the one asked for."""

from collections.abc import Sequence
from itertools import repeat
from operator import attrgetter

import numpy as np

from ...core.arrays import Array
from ..confidence import ConfidenceModel
from ..decision import MAX_CONFLICT_LOGIT, MAX_SUGGESTIONS, Candidate
from ..entries import Entry, Question
from .history import after_like_turn, complete
from .numbers import conflict, numbers_of
from .search import N_CANDIDATES, Searcher, Shortlist
from .similarity import SYNONYM

#: The logit of a stored question with the very words that were asked.
_SAME_LOGIT = 50.0
#: A floor under the logit, by the cosine. It is far too low to give an answer, but ranks a question
#: that looks alike above an unrelated one, and lets it be suggested.
_FLOOR_BIAS, _FLOOR_SLOPE = -8.0, 6.5
#: Where none is likely, the floor for one that has every content word asked, or all but a replaced
#: phrase. It cannot be given, but is suggested.
_RELATED_LOGIT = -2.0
#: The probability of a pair that passes the exact check of `history.complete`.
_COMPLETED = 0.9
_MAX_SCORES, _MAX_BATCH = 1 << 22, 512
_REFUSED_SHARE, _MAX_ASKED, _PRIOR_SIZE, _MAX_OFFSET = 0.9, 200, 30, 2.5


def rank(
    searcher: Searcher,
    ranker: ConfidenceModel,
    questions: Sequence[Question],
    n_best: int,
    offset: float,
) -> list[list[Candidate]]:
    """Return each question's likeliest answers, and enough of them to suggest from."""
    pairs, n_kept = searcher.index.pairs, max(n_best, MAX_SUGGESTIONS)
    size = min(_MAX_SCORES // len(pairs) + 1, _MAX_BATCH)
    pools: list[list[Candidate]] = []
    for start in range(0, len(questions), size):
        batch = questions[start : start + size]
        texts = [question.text for question in batch]
        shortlist = searcher.search(texts, max(n_best, N_CANDIDATES))
        logits = _logits(searcher, ranker, texts, shortlist)
        odds = np.exp(logits - offset)
        chances = odds / (1 + odds[:, :N_CANDIDATES].sum(1, keepdims=True))
        order = np.argsort(-chances, kind="stable")[:, :n_kept]
        rows = np.take_along_axis(shortlist.rows[..., 0], order, 1).ravel().tolist()
        chances = np.take_along_axis(chances, order, 1).ravel().tolist()
        found, k = _candidates([pairs[row] for row in rows], chances), order.shape[1]
        for first, question in zip(range(0, len(rows), k), batch, strict=True):
            own = slice(first, first + k)
            if not question.text.strip():
                pools.append([])
            elif question.history:
                pools.append(_in_context(searcher, question, rows[own], chances[own]))
            else:
                pools.append(found[own])
    return pools


def _candidates(pairs: list[Entry], chances: list[float]) -> list[Candidate]:
    """Make them with no call to Python code, which would take a tenth of a search's time."""
    nothing = repeat(None)
    texts = map(attrgetter("answer"), pairs)
    fields = zip(texts, chances, repeat("retrieved"), pairs, nothing, nothing)
    return list(map(tuple.__new__, repeat(Candidate), fields))


def _in_context(
    searcher: Searcher, question: Question, rows: list[int], chances: list[float]
) -> list[Candidate]:
    """Return the candidates of a question that follows other turns."""
    found = [after_like_turn(searcher, row, question.history[-1]) for row in rows]
    if chances[0] < _COMPLETED and (meant := complete(searcher, question)):
        others = [n for n, pair in enumerate(found) if pair.answer != meant.answer]
        chances = [_COMPLETED, *(chances[n] * (1 - _COMPLETED) for n in others)]
        found = [meant, *(found[n] for n in others)]
    return _candidates(found, chances)


def measure_offset(searcher: Searcher, ranker: ConfidenceModel) -> float:
    """Return by how much to lower the logits of a store whose answers are unusually alike.

    Stored questions are asked with their own answers taken away. If more than one in ten would be
    answered all the same, the offset makes up the difference.
    """
    rows = np.flatnonzero(searcher.answers >= 0)
    n_asked = min(_MAX_ASKED, _MAX_SCORES // len(searcher.answers) + 1)
    rows = rows[:: len(rows) // n_asked + 1]
    if searcher.n_answers < 2:
        return 0.0
    texts = [searcher.index.pairs[row].key for row in rows]
    odds = np.exp(_logits(searcher, ranker, texts, searcher.leave_one_out(rows)))
    # The offset at which each best candidate's probability falls to a half.
    needed = np.log(np.maximum(2 * odds.max(1) - odds.sum(1), 1e-3))
    measured = np.clip(np.quantile(needed, _REFUSED_SHARE), 0, _MAX_OFFSET)
    return float(measured * len(rows) / (len(rows) + _PRIOR_SIZE))


def _logits(
    searcher: Searcher, ranker: ConfidenceModel, texts: Sequence[str], shortlist: Shortlist
) -> Array:
    """Return ``[n, k]`` logits, beside which that of there being no answer is 0."""
    rows, features = shortlist
    logits = np.minimum(ranker.logits(features), _SAME_LOGIT / 2).astype(float)

    def feature(name: str) -> Array:
        return features[..., searcher.features.index(name)]

    logits = np.maximum(logits, _FLOOR_BIAS + _FLOOR_SLOPE * features[..., searcher.nearest])
    logits[feature("same_words") > 0] = _SAME_LOGIT
    related = (feature("asked_weakest") >= SYNONYM) | (feature("is_replacement") > 0)
    related &= feature("pooled_strongest") == 1
    related &= logits[:, :N_CANDIDATES].max(1, keepdims=True) < 0
    logits[related] = np.maximum(logits[related], _RELATED_LOGIT)
    weakest = np.minimum(feature("asked_weakest"), feature("stored_weakest"))
    conflicts = (feature("other_negation") > 0) & (weakest >= SYNONYM)
    for n, k in np.argwhere(logits > MAX_CONFLICT_LOGIT).tolist():
        own = rows[n, k].tolist()
        stored = [searcher.numbers_in(row) for row in own if row >= 0]
        if all(stored):
            asked = numbers_of(texts[n])
            conflicts[n, k] |= all(conflict(asked, numbers) for numbers in stored)
    logits[conflicts] = np.minimum(logits[conflicts], MAX_CONFLICT_LOGIT)
    # Candidates that only a large `n_best` brings in must not change the decision.
    judged, further = logits[:, :N_CANDIDATES], logits[:, N_CANDIDATES:]
    np.minimum(further, judged.min(1, keepdims=True), out=further)
    return logits
