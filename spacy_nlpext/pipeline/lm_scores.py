"""The extensions that every kind of language model writes. The last one to run is read.

A result is the Doc's log10 probability, its number of words, and a float32 array with a row for
each token: its own score, then the score and number of words with a sentence's end added. A
word is whatever the model predicts.
"""

from typing import Any

import numpy as np
from spacy.tokens import Span, Token

from ..core.arrays import Array
from .results import ResultKind

OWN, WITH_END, N_WORDS = range(3)
_BITS = float(np.log2(10))


def _perplexity(log10_prob: float, n_words: float) -> float:
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        return float(10 ** (-np.float64(log10_prob) / n_words))


def _span_totals(data: Any, span: Span) -> Array:
    return data[2][span.start : span.end, WITH_END:].sum(0, dtype=float)


def _token_score(data: Any, token: Token) -> float:
    return float(data[2][token.i, OWN])


RESULTS = ResultKind(
    "ngram",  # stored Docs carry this name
    doc={
        "log10_prob": lambda data, doc: data[0],
        "perplexity": lambda data, doc: _perplexity(data[0], data[1]),
    },
    span={
        "log10_prob": lambda data, span: float(_span_totals(data, span)[0]),
        "perplexity": lambda data, span: _perplexity(*_span_totals(data, span)),
    },
    token={
        "log10_prob": _token_score,
        "surprisal": lambda data, token: 0 - _BITS * _token_score(data, token),
    },
)
