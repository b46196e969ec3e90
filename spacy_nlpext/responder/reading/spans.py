"""Choosing an answer from a reader's scores for where it starts and ends."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Array

MAX_ANSWER_LENGTH = 30
_N_WEIGHED = 20


class Spans(NamedTuple):
    """Runs of a passage's pieces, by their first and last, each with the sum of its two logits."""

    firsts: Array
    lasts: Array
    logits: Array


def likeliest(starts: Array, ends: Array) -> Spans:
    """Return the best spans, given each piece's logits; -inf where no span may start or end."""
    padded = np.append(ends, np.full(MAX_ANSWER_LENGTH - 1, -np.inf))
    sums = starts[:, None] + np.lib.stride_tricks.sliding_window_view(padded, MAX_ANSWER_LENGTH)
    best = np.argpartition(-sums.ravel(), _N_WEIGHED)[:_N_WEIGHED]
    best = best[sums.ravel()[best] > -np.inf]
    firsts, extra = np.divmod(best, MAX_ANSWER_LENGTH)
    return Spans(firsts, firsts + extra, sums.ravel()[best])


def safest(spans: Spans, starts_word: Array) -> tuple[int, int]:
    """Return the span whose expected F1 against the others is highest (minimum Bayes risk).

    Where the reader hesitates between "in 1842" and "1842 by Jones", that is "1842".
    """
    best = np.argsort(-spans.logits, kind="stable")[:_N_WEIGHED]
    firsts, lasts, logits = (values[best] for values in spans)
    odds = np.exp(logits - logits[0])
    words_before = np.append(0, np.cumsum(starts_word))
    begin, end = words_before[firsts], words_before[lasts + 1]
    shared = (np.minimum(end[:, None], end) - np.maximum(begin[:, None], begin)).clip(0)
    f1 = 2 * shared / np.maximum((end - begin)[:, None] + (end - begin), 1)
    chosen = np.argmax(f1 @ odds + 1e-3 * odds)
    return int(firsts[chosen]), int(lasts[chosen])
