"""The parts of retrieved passages that could be the answer, and the features that rank them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from ...core.arrays import Array
from ...subwords.vectors import StaticVectors
from ...text.sentences import sentence_starts, split_sentences
from ..entries import Entry
from .index import Hits, PassageIndex, heading_of, section_of
from .splitting import SECTION_SEPARATOR

FEATURES = (
    # Of the passage. A gap is how far it is behind the best, a lead how far ahead of the rest.
    *("bm25", "bm25_gap", "bm25_lead", "cosine", "cosine_gap", "cosine_lead"),
    # The share of the question's terms, by IDF, that each of these has.
    *("in_excerpt", "in_excerpt_or_section", "in_section", "coverage_gap"),
    # The share of the terms of its first heading, or of its last, that the question has.
    "heading_asked",
    *("shared_bigrams", "excerpt_cosine", "log_length"),
    *("starts_passage", "starts_asked_section", "refers_back", "explains", "shows_code"),
    *("log_question_terms", "unseen_terms", "has_no_section", "is_cut"),
)
# Only the start of a long excerpt is compared with the question.
_MAX_READ_LENGTH = 5000
MAX_SNIPPET_LENGTH = 450
_HAS_STRUCTURE = regex.compile(r"(?m)^(?:```|- |1\. |.* \| )")
_REFERS_BACK = regex.compile(r"(?:This|These|That|Those|Such|However|But|So|Thus|Also|Then)\b")
_ASKS_WHY = regex.compile(r"(?i)\b(?:why|causes?)\b")
_ASKS_HOW = regex.compile(r"(?i)\b(?:how to|(?:do|can|should) (?:I|we|you))\b")
_EXPLAINS = regex.compile(r"\b(?:because|caused by|due to|reasons?|results? (?:of|from)|why)\b")


class Excerpt(NamedTuple):
    """Characters ``start:end`` of a passage."""

    entry: Entry
    start: int
    end: int

    @property
    def text(self) -> str:
        """The characters themselves."""
        return self.entry.answer[self.start : self.end]

    @property
    def has_structure(self) -> bool:
        """Whether it has a list, a table or a code block."""
        return bool(_HAS_STRUCTURE.search(self.text))


def excerpts_of(entry: Entry, n_sentences: int | None) -> Iterator[Excerpt]:
    """Yield each run of so many sentences. A passage with a list, table or code stays whole."""
    text = entry.answer
    if n_sentences is None or _HAS_STRUCTURE.search(text):
        yield Excerpt(entry, 0, len(text))
        return
    bounds = [0, *sentence_starts(text)[1:], len(text)]
    for first in range(max(len(bounds) - n_sentences, 1)):
        start, end = bounds[first], bounds[min(first + n_sentences, len(bounds) - 1)]
        yield Excerpt(entry, start, start + len(text[start:end].rstrip()))


def describe(
    question: str,
    passages: Sequence[Entry],
    are_first: Sequence[bool],
    hits: Hits,
    index: PassageIndex,
    static: StaticVectors,
    n_sentences: int | None,
) -> tuple[list[Excerpt], Array]:
    """Return the excerpts of the passages that were hit, and their `FEATURES`.

    are_first: whether each passage starts its section.
    """
    analyze = index.analyzer.terms
    asked = analyze(question)
    terms, bigrams = list(dict.fromkeys(asked)), set(pairwise(asked))
    weights = index.idf(terms)
    shares = dict(zip(terms, (weights / (weights.sum() or 1)).tolist(), strict=True))
    unseen = sum(share for term, share in shares.items() if term not in index.numbers)

    def coverage(found: set[str]) -> float:
        return sum(share for term, share in shares.items() if term in found)

    def share_asked(heading: str) -> float:
        own = set(analyze(heading))
        return len(own & shares.keys()) / max(len(own), 1)

    excerpts, rows = [], []
    asks_why, asks_how = (bool(one.search(question)) for one in (_ASKS_WHY, _ASKS_HOW))
    # A document's sections come back to their subject, so a lead means little among them.
    is_loose = np.array([not section_of(entry) for entry in passages])
    scores = np.hstack([_with_margins(one, is_loose) for one in (hits.bm25, hits.cosines)]).tolist()
    for entry, is_first, of_passage in zip(passages, are_first, scores, strict=True):
        section = set(analyze(section_of(entry)))
        title = section_of(entry).partition(SECTION_SEPARATOR)[0]
        of_headings = [share_asked(heading_of(entry)), share_asked(title)]
        for excerpt in excerpts_of(entry, n_sentences):
            own = analyze(excerpt.text[:_MAX_READ_LENGTH])
            covered = [coverage(found) for found in ({*own}, {*own, *section}, section)]
            shared = len(bigrams.intersection(pairwise(own))) / max(len(bigrams), 1)
            is_lead = is_first and excerpt.start == 0
            form = [
                math.log1p(len(own)),
                excerpt.start == 0,
                is_lead * of_headings[0] * covered[2],
                bool(_REFERS_BACK.match(excerpt.text)),
                asks_why and bool(_EXPLAINS.search(excerpt.text)),
                asks_how and "```" in excerpt.text,
            ]
            of_setting = [
                math.log1p(len(terms)),
                unseen,
                not section_of(entry),
                n_sentences is not None,
            ]
            rows.append([*of_passage, *covered, 0, max(of_headings), shared, 0, *form, *of_setting])
            excerpts.append(excerpt)
    features = np.array(rows, np.float32).reshape(-1, len(FEATURES))
    vectors = static.embed_many([question, *(one.text[:_MAX_READ_LENGTH] for one in excerpts)])
    column = features[:, FEATURES.index("in_excerpt_or_section")]
    features[:, FEATURES.index("coverage_gap")] = column.max(initial=0) - column
    features[:, FEATURES.index("excerpt_cosine")] = vectors[1:] @ vectors[0]
    return excerpts, features


def snippet(question: str, text: str, index: PassageIndex) -> str:
    """Shorten a long text to its lines and sentences that have most of the question's terms."""
    if len(text) <= MAX_SNIPPET_LENGTH:
        return text
    lines = [line for line in text.split("\n") if not line.startswith("```")]
    parts = [part for line in lines for part in split_sentences(line)]
    asked = set(index.analyzer.terms(question))
    scores = [index.idf(sorted(asked.intersection(index.analyzer.terms(p)))).sum() for p in parts]
    order = np.argsort(np.negative(scores), kind="stable")
    n_kept = np.searchsorted(np.cumsum([len(parts[i]) for i in order]), MAX_SNIPPET_LENGTH)
    return " ".join(parts[i] for i in sorted(order[: max(n_kept, 1)]))


def agreement(
    question: str, excerpts: Sequence[Excerpt], shares: Array, index: PassageIndex
) -> Array:
    """Return how far other passages repeat what each excerpt adds to the question.

    The words of a true answer recur across sources (Brill et al. 2002). `shares` weighs each
    excerpt's vote. An excerpt has the support of its best new term.
    """
    analyze, asked = index.analyzer.terms, set(index.analyzer.terms(question))
    added = [sorted(set(analyze(one.text[:_MAX_READ_LENGTH])) - asked) for one in excerpts]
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


def _with_margins(scores: Array, may_lead: Array) -> Array:
    """Return each score, its gap and its lead. A lead is at most half the score."""
    best, second = np.sort(np.append(scores, scores.max() / 2))[:-3:-1]
    return np.column_stack([scores, best - scores, (scores - second).clip(0) * may_lead])
