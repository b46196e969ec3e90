"""What the keywords pipe keeps on a Doc, and the extensions that read it."""

from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Token

from ..core.arrays import Array
from ..pipeline.results import ResultKind
from .model import spell_terms


class Weighted(NamedTuple):
    """A Doc's terms. It comes back from a `DocBin` as a plain tuple."""

    #: Each token's hash, or 0 if it is no term (uint64), and its weight (float32).
    words: Array
    token_weights: Array
    #: Each distinct term's tokens (int32 ``[terms, 2]``).
    places: Array
    #: Its weight in the Doc's vector, and as a keyword (float32 ``[terms, 2]``).
    weights: Array
    n_keywords: int


def keywords_of(result: Weighted, doc: Doc) -> list[tuple[str, float]]:
    """Return the top terms that are unbroken and have a content word at each end."""
    words, _, places, weights, n_keywords = result
    keywords: list[tuple[str, float]] = []
    for term in np.argsort(-weights[:, 1], kind="stable").tolist():
        if len(keywords) == n_keywords:
            break
        first, after = places[term].tolist()
        hashes = words[first:after].tolist()
        if all(hashes) and _is_content(doc[first]) and _is_content(doc[after - 1]):
            text = " ".join(doc.vocab.strings[word] for word in hashes)
            keywords.append((text, float(weights[term, 1])))
    return keywords


def _is_content(token: Token) -> bool:
    return not token.is_stop and (token.is_alpha or any(map(str.isalpha, token.text)))


def _vector(result: Weighted, doc: Doc) -> dict[str, float]:
    words, _, places, weights, _ = result
    seen = np.flatnonzero(weights[:, 0])
    terms = spell_terms(words, places[seen], doc.vocab.strings.__getitem__)
    return dict(zip(terms, weights[seen, 0].tolist(), strict=True))


RESULTS = ResultKind(
    "keywords",
    doc={"keywords": keywords_of, "tfidf": _vector},
    token={"tfidf": lambda result, token: float(result[1][token.i])},
)
