"""What the keywords pipe keeps on a Doc, and the extensions that read it."""

from typing import TypeAlias

import numpy as np
from spacy.tokens import Doc, Token

from ...core.arrays import Array, offsets_of
from ...pipeline.results import ResultKind
from .model import spell_terms

#: A token's hash, or 0 if it is no term, and its weight.
BY_TOKEN = np.dtype([("word", "<u8"), ("weight", "<f4")])
#: A distinct term's range of tokens, its weight in the Doc's vector, and that as a keyword.
BY_TERM = np.dtype([("place", "<i4", 2), ("weight", "<f4"), ("keyness", "<f4")])
#: The bytes of those two tables, and the number of keywords wanted. If the tables describe other
#: words than the Doc's tokens, which are then characters, those words follow.
_Stored: TypeAlias = tuple[bytes, bytes, int, *tuple[str, ...]]


def pack(layout: np.dtype, *columns: Array) -> Array:
    """Return a table of one of the two layouts."""
    table = np.empty(len(columns[0]), layout)
    for name, column in zip(layout.names or (), columns, strict=True):
        table[name] = column
    return table


def top_terms(
    doc: Doc, words: Array, places: Array, weights: Array, count: int
) -> list[tuple[str, float]]:
    """Return the weightiest terms that are unbroken and have a content word at each end."""
    keywords: list[tuple[str, float]] = []
    for term in np.argsort(-weights, kind="stable").tolist():
        if len(keywords) == count or not weights[term]:
            break
        first, after = places[term].tolist()
        hashes = words[first:after].tolist()
        if all(hashes) and _is_content(doc[first]) and _is_content(doc[after - 1]):
            text = " ".join(doc.vocab.strings[word] for word in hashes)
            keywords.append((text, float(weights[term])))
    return keywords


def _is_content(token: Token) -> bool:
    # The norm of the "wo" in "won't" is "will".
    is_stop = token.is_stop or token.vocab[token.norm_].is_stop
    return not is_stop and (token.is_alpha or any(map(str.isalpha, token.text)))


def _words(stored: _Stored, doc: Doc) -> Doc:
    return Doc(doc.vocab, list(stored[3:])) if stored[3:] else doc


def _keywords(stored: _Stored, doc: Doc) -> list[tuple[str, float]]:
    tokens, terms = np.frombuffer(stored[0], BY_TOKEN), np.frombuffer(stored[1], BY_TERM)
    return top_terms(
        _words(stored, doc), tokens["word"], terms["place"], terms["keyness"], stored[2]
    )


def _vector(stored: _Stored, doc: Doc) -> dict[str, float]:
    tokens, terms = np.frombuffer(stored[0], BY_TOKEN), np.frombuffer(stored[1], BY_TERM)
    seen = terms[terms["weight"] > 0]
    names = spell_terms(
        tokens["word"], seen["place"], _words(stored, doc).vocab.strings.__getitem__
    )
    return dict(zip(names, seen["weight"].tolist(), strict=True))


def _weight(stored: _Stored, token: Token) -> float:
    i = int(offsets_of(stored[3:]).searchsorted(token.idx, "right")) - 1 if stored[3:] else token.i
    return float(np.frombuffer(stored[0], BY_TOKEN)["weight"][i])


RESULTS = ResultKind(
    "keywords", doc={"keywords": _keywords, "tfidf": _vector}, token={"tfidf": _weight}
)
