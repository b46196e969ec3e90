"""The features of excerpts that a cross-encoder has read: its score, and others' support.

A cross-encoder favours a sentence that repeats the question. The words of a true answer are new,
and recur across sources (Brill et al. 2002).
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...core.arrays import Array
from ...learn.softmax import softmax
from ...subwords.vectors import StaticVectors
from .excerpts import Excerpt
from .features import ASKS_WHY, MAX_READ_LENGTH, smallness
from .index import PassageIndex

# These count again where an explanation is asked for, which a mere restatement does not give.
_BY_WHY = ("reranker", "relevance", "centrality", "log_new_terms", "in_excerpt")
RERANKED_FEATURES = (
    # The first is the log-odds from the excerpt's own features.
    *("first_stage", "agreement", "reranker_gap", "relevance_gap", "asks_why"),
    *_BY_WHY,
    *(f"why_{name}" for name in _BY_WHY),
    # Code and tables score low with a cross-encoder that was trained on prose.
    *("has_structure", "reranker_of_structure"),
    *("small_store", "small_first_stage"),
)
VERIFIED_FEATURES = (*RERANKED_FEATURES, "verifier", "verifier_gap", "verifier_of_structure")
_VOTE_TEMPERATURE, _N_RELEVANT_TERMS = 3, 3


def describe_reranked(
    question: str,
    excerpts: Sequence[Excerpt],
    logits: Array,
    scores: Array,
    relevant: dict[str, float],
    index: PassageIndex,
    static: StaticVectors,
) -> Array:
    """Return `RERANKED_FEATURES`, given the first stage's `logits` and the reranker's `scores`.

    relevant: the weight of each term in the question's relevance model.
    """
    analyze, asked = index.analyzer.terms, set(index.analyzer.terms(question))
    texts = [excerpt.text[:MAX_READ_LENGTH] for excerpt in excerpts]
    terms = [set(analyze(text)) for text in texts]
    added, shares = [sorted(own - asked) for own in terms], softmax(scores / _VOTE_TEMPERATURE)
    relevance = np.array(
        [sum(sorted(relevant.get(term, 0) for term in own)[-_N_RELEVANT_TERMS:]) for own in added]
    )
    vectors = static.embed_many(
        " ".join(word for word in text.split() if asked.isdisjoint(analyze(word))) for text in texts
    )
    votes = shares * [[one.entry is not other.entry for other in excerpts] for one in excerpts]
    centrality = (vectors @ vectors.T * votes).sum(1) / (votes.sum(1) + 1e-6)
    covered = [
        index.idf(sorted(own & asked)).sum() / index.idf(sorted(asked)).sum() for own in terms
    ]
    by_why = np.array([scores, relevance, centrality, np.log1p(list(map(len, added))), covered])
    asks_why = np.full(len(excerpts), bool(ASKS_WHY.search(question)))
    has_structure = np.array([excerpt.has_structure for excerpt in excerpts])
    return np.column_stack(
        [
            *(logits, _agreement(excerpts, added, shares, index)),
            *(scores.max() - scores, relevance.max() - relevance, asks_why),
            *by_why,
            *by_why * asks_why,
            *(has_structure, scores * has_structure),
            *(np.full(len(excerpts), smallness(index)), smallness(index) * logits),
        ]
    )


def describe_verified(reranked: Array, scores: Array) -> Array:
    """Return `VERIFIED_FEATURES`, given `RERANKED_FEATURES` and the verifier's scores."""
    has_structure = reranked[:, RERANKED_FEATURES.index("has_structure")]
    return np.column_stack([reranked, scores, scores.max() - scores, scores * has_structure])


def relevance_model(texts: Sequence[str], shares: Array, index: PassageIndex) -> dict[str, float]:
    """Weigh the terms that set a question's best passages apart from the rest of the store.

    A term's weight is its part of their Kullback-Leibler divergence (Carpineto et al. 2001).
    """
    found: dict[str, float] = {}
    for text, share in zip(texts, shares.tolist(), strict=True):
        for term in set(index.analyzer.terms(text[:MAX_READ_LENGTH])):
            found[term] = found.get(term, 0) + share
    among_best = np.array(list(found.values()))
    weights = among_best * (np.log(among_best) + index.idf(list(found))).clip(0)
    return dict(zip(found, weights.tolist(), strict=True))


def _agreement(
    excerpts: Sequence[Excerpt], added: Sequence[list[str]], shares: Array, index: PassageIndex
) -> Array:
    """Return how far other passages repeat the best of the terms that each excerpt adds.

    `shares` weighs each excerpt's vote.
    """
    votes: dict[str, Counter[int]] = {}
    for excerpt, terms, share in zip(excerpts, added, shares.tolist(), strict=True):
        for term in terms:
            by_passage = votes.setdefault(term, Counter())
            by_passage[id(excerpt.entry)] = max(by_passage[id(excerpt.entry)], share)
    support = []
    for excerpt, terms in zip(excerpts, added, strict=True):
        others = [votes[term].total() - votes[term][id(excerpt.entry)] for term in terms]
        support.append((index.idf(terms) * others).max(initial=0))
    return np.array(support, np.float32)
