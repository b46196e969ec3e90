"""The support that a large store of passages gives to choices, measured in its inverted index.

These are the retrieval and the mutual-information solvers of Clark et al. (2016).
"""

import numpy as np
from scipy.sparse import csr_array

from ...core.arrays import Array
from ...learn.softmax import softmax
from ..entries import Question
from ..passages.index import PassageIndex

N_MEASURES = 7
_MAX_TERMS, _SHARPNESS = 200, 30


def library_support(question: Question, index: PassageIndex) -> tuple[Array, list[int | None]]:
    """Return a (choices, `N_MEASURES`) matrix, and the place of each choice's best passage."""
    analyze = index.analyzer.terms
    asked = list(dict.fromkeys(analyze(question.text)))[-_MAX_TERMS:]
    choices = [set(analyze(choice)[:_MAX_TERMS]) for choice in question.choices]
    common = set.intersection(*choices).union(asked)
    about, of_question = index.bm25(asked), _occurrences(asked, index)
    attention, most = softmax(_SHARPNESS * about), about.max()
    rows, places = [], []
    for terms in choices:
        added = sorted(terms - common or terms)
        has = index.bm25(added)
        found = np.flatnonzero(about * has)
        support = about[found] * has[found]
        rows.append(
            [
                support.max(initial=0) / (most + 0.05),
                np.sort(support)[-10:].sum() / 10 / (most + 0.05),
                np.sort(about[found] * support)[-5:].sum() / (most**2 + 0.02),
                np.log(has @ attention + 0.003),
                np.log(has.mean() + 1e-4),
                *_mutual_information(*of_question, *_occurrences(added, index)),
            ]
        )
        places.append(int(found[support.argmax()]) if len(found) else None)
    return np.array(rows), places


def _occurrences(terms: list[str], index: PassageIndex) -> tuple[csr_array, Array]:
    """Return which passages have each term that occurs, and those terms' shares by IDF."""
    known = [term for term in terms if term in index.numbers]
    weights = index.idf(known)
    rows = index.postings[[index.numbers[term] for term in known]].sign()
    return rows, weights / (weights.sum() or 1)


def _mutual_information(
    asked: csr_array, asked_shares: Array, added: csr_array, added_shares: Array
) -> tuple[float, float]:
    """Return the mean PMI of a choice's terms with the question's, and with the nearest one."""
    if not len(asked_shares) or not len(added_shares):
        return 0, 0
    expected = np.outer(np.diff(asked.indptr), np.diff(added.indptr) / asked.shape[1])
    pmi = np.log(((asked @ added.T).toarray() + 0.5) / (expected + 0.5))
    return asked_shares @ pmi @ added_shares, pmi.max(0) @ added_shares
