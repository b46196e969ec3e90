"""Stored answers as candidates, each with the probability that it is the one asked for."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.arrays import Array
from ..confidence import ConfidenceModel
from ..decision import MAX_SUGGESTIONS, Candidate
from ..entries import Question
from .alignment import SYNONYM
from .history import after_like_turn, complete
from .numbers import conflict, numbers_of
from .search import N_CANDIDATES, Searcher, Shortlist

#: The logit of a stored question with the very words that were asked.
_SAME_LOGIT = 50.0
#: The most that one may have if it fails an exact check. It can be suggested, but not given.
_MAX_CONFLICT_LOGIT = -1.5
#: A floor under the logit, by the cosine. It is far too low to give an answer, but ranks a question
#: that looks alike above an unrelated one, and lets it be suggested.
_FLOOR_BIAS, _FLOOR_SLOPE = -8.0, 6.5
#: Where none is likely, the floor for one that has every content word asked, or all but a replaced
#: phrase. It cannot be given, but is suggested.
_RELATED_LOGIT = -2.0
#: The probability of a pair that passes the exact check of `history.complete`.
_COMPLETED = 0.9
_MAX_SCORES, _MAX_BATCH = 1 << 22, 256
_REFUSED_SHARE, _MAX_ASKED, _PRIOR_SIZE, _MAX_OFFSET = 0.9, 200, 30, 2.5


def rank(
    searcher: Searcher, questions: Sequence[Question], n_best: int, offset: float
) -> list[list[Candidate]]:
    """Return each question's likeliest answers, and enough of them to suggest from."""
    pairs, n_kept = searcher.index.pairs, max(n_best, MAX_SUGGESTIONS)
    size = min(_MAX_SCORES // len(pairs) + 1, _MAX_BATCH)
    pools: list[Any] = []
    for start in range(0, len(questions), size):
        batch = questions[start : start + size]
        texts = [question.text for question in batch]
        shortlist = searcher.search(texts, max(n_best, N_CANDIDATES))
        logits = _logits(searcher, texts, shortlist)
        odds = np.exp(logits - offset)
        chances = odds / (1 + odds[:, :N_CANDIDATES].sum(1, keepdims=True))
        order = np.argsort(-chances, kind="stable")[:, :n_kept]
        rows = np.take_along_axis(shortlist.rows[..., 0], order, 1).tolist()
        chances = np.take_along_axis(chances, order, 1).tolist()
        for question, own_rows, own in zip(batch, rows, chances, strict=True):
            if not question.text.strip():
                pools.append([])
                continue
            if question.history:
                found = [after_like_turn(searcher, row, question.history[-1]) for row in own_rows]
                if own[0] < _COMPLETED and (meant := complete(searcher, question)):
                    others = [n for n, pair in enumerate(found) if pair.answer != meant.answer]
                    own = [_COMPLETED, *(own[n] * (1 - _COMPLETED) for n in others)]
                    found = [meant, *(found[n] for n in others)]
            else:
                found = [pairs[row] for row in own_rows]
            pools.append(
                [Candidate(e.answer, p, "retrieved", e) for e, p in zip(found, own, strict=True)]
            )
    return pools


def measure_offset(searcher: Searcher) -> float:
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
    odds = np.exp(_logits(searcher, texts, searcher.leave_one_out(rows)))
    # The offset at which each best candidate's probability falls to a half.
    needed = np.log(np.maximum(2 * odds.max(1) - odds.sum(1), 1e-3))
    measured = np.clip(np.quantile(needed, _REFUSED_SHARE), 0, _MAX_OFFSET)
    return float(measured * len(rows) / (len(rows) + _PRIOR_SIZE))


def _logits(searcher: Searcher, texts: Sequence[str], shortlist: Shortlist) -> Array:
    """Return ``[n, k]`` logits, beside which that of there being no answer is 0."""
    model = ConfidenceModel.bundled(
        "faq-encoder" if searcher.index.encoder is not None else "faq-static"
    )
    rows, features = shortlist
    logits = np.minimum(model.logits(features), _SAME_LOGIT / 2).astype(float)

    def feature(name: str) -> Array:
        return features[..., searcher.features.index(name)]

    cosines = feature("static_nearest" if searcher.index.encoder is None else "encoder_nearest")
    logits = np.maximum(logits, _FLOOR_BIAS + _FLOOR_SLOPE * cosines)
    logits[feature("same_words") > 0] = _SAME_LOGIT
    related = (feature("asked_weakest") >= SYNONYM) | (feature("is_replacement") > 0)
    related &= feature("pooled_strongest") == 1
    related &= logits[:, :N_CANDIDATES].max(1, keepdims=True) < 0
    logits[related] = np.maximum(logits[related], _RELATED_LOGIT)
    weakest = np.minimum(feature("asked_weakest"), feature("stored_weakest"))
    conflicts = (feature("other_negation") > 0) & (weakest >= SYNONYM)
    is_likely = logits > _MAX_CONFLICT_LOGIT
    for n in np.flatnonzero(is_likely.any(1)).tolist():
        if asked := numbers_of(texts[n]):
            for k in np.flatnonzero(is_likely[n]):
                own = rows[n, k].tolist()
                stored = (numbers_of(searcher.index.pairs[row].key) for row in own if row >= 0)
                conflicts[n, k] |= all(conflict(asked, numbers) for numbers in stored)
    logits[conflicts] = np.minimum(logits[conflicts], _MAX_CONFLICT_LOGIT)
    # Candidates that only a large `n_best` brings in must not change the decision.
    judged, further = logits[:, :N_CANDIDATES], logits[:, N_CANDIDATES:]
    np.minimum(further, judged.min(1, keepdims=True), out=further)
    return logits
