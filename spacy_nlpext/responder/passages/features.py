"""The features by which excerpts are ranked, and judged to answer a question or not."""

import math
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
import regex

from ...core.arrays import Array
from ...subwords.vectors import StaticVectors
from ..entries import Entry
from .excerpts import Excerpt, excerpts_of
from .index import Hits, PassageIndex, heading_of, section_of
from .splitting import SECTION_SEPARATOR
from .terms import FUNCTION_WORDS

_PLAIN_FEATURES = (
    # Of the passage. A gap is how far it is behind the best, a lead how far ahead of the rest.
    *("bm25", "bm25_gap", "bm25_lead", "cosine", "cosine_gap", "cosine_lead"),
    # The share of the question's terms, by IDF, that each of these has.
    *("in_excerpt", "in_excerpt_or_section", "in_section"),
    # The share of the terms of its first heading, or of its last, that the question has.
    *("heading_asked", "shared_bigrams", "log_length", "starts_passage", "refers_back"),
    # Whether it is the kind of answer that the question asks for.
    *("starts_asked_section", "defines_for_why", "explains", "shows_code", "has_quantity"),
    *("log_question_terms", "unseen_terms", "has_no_section", "is_cut"),
    # The likeness of the question's words to the excerpt's: the mean by IDF, and the least.
    *("coverage_gap", "excerpt_cosine", "like_words", "least_like_word"),
)
# A short manual lacks most words, synonyms of its own among them, and has one passage on a subject.
# So these count again in proportion to how small the store is.
_BY_SIZE = (
    *("bm25", "bm25_gap", "cosine", "cosine_gap", "in_excerpt_or_section", "unseen_terms"),
    *("like_words", "least_like_word", "log_length"),
)
FEATURES = (
    *_PLAIN_FEATURES,
    *(f"small_{name}" for name in (*_BY_SIZE, "bm25_lead", "cosine_lead", "store")),
)
#: A store of this many passages is half small.
_SMALL_SIZE = 60
# Only the start of a long excerpt is compared with the question.
MAX_READ_LENGTH = 5000
_WORD = regex.compile(r"[\p{L}\p{N}]+")
_REFERS_BACK = regex.compile(r"(?:This|These|That|Those|Such|However|But|So|Thus|Also|Then)\b")
ASKS_WHY = regex.compile(r"(?i)\b(?:why|causes?|what makes|how (?:do|does|did|is|are) (?!I\b))")
_ASKS_HOW = regex.compile(r"(?i)\b(?:how to|(?:do|can|should) (?:I|we|you))\b")
_ASKS_QUANTITY = regex.compile(
    r"(?i)\b(?:how (?:many|much|long|far|old|hot|cold|big|fast|often|heavy|high|deep)|what time)\b"
)
_EXPLAINS = regex.compile(
    r"\b(?:because|caus(?:e|es|ed|ing)|due to|reasons?|results? (?:of|from)|why|by \w+ing|so that"
    r"|[Ww]hen|helps?|allows?)\b"
)
_QUANTITY = regex.compile(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|hundred)\b")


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

    excerpts, rows, leads = [], [], []
    asks_why, asks_how, asks_quantity = (
        bool(kind.search(question)) for kind in (ASKS_WHY, _ASKS_HOW, _ASKS_QUANTITY)
    )
    margins = np.hstack([_with_margins(hits.bm25), _with_margins(hits.cosines)]).tolist()
    for entry, is_first, scores in zip(passages, are_first, margins, strict=True):
        section, is_loose = set(analyze(section_of(entry))), not section_of(entry)
        title = section_of(entry).partition(SECTION_SEPARATOR)[0]
        of_headings = [share_asked(heading_of(entry)), share_asked(title)]
        # A long document's sections come back to their subject, so a lead means little among them.
        of_passage = np.multiply(scores, [1, 1, is_loose] * 2).tolist()
        of_setting = [math.log1p(len(terms)), unseen, is_loose, n_sentences is not None]
        for excerpt in excerpts_of(entry, n_sentences):
            text = excerpt.text[:MAX_READ_LENGTH]
            own = analyze(text)
            covered = [coverage(found) for found in ({*own}, {*own, *section}, section)]
            shared = len(bigrams.intersection(pairwise(own))) / max(len(bigrams), 1)
            defines = (is_first and excerpt.start == 0) * of_headings[0] * covered[2]
            form = [math.log1p(len(own)), excerpt.start == 0, bool(_REFERS_BACK.match(text))]
            kind = [
                defines,
                defines * asks_why,
                asks_why and bool(_EXPLAINS.search(text)),
                asks_how and "```" in text,
                asks_quantity * (1 if _QUANTITY.search(text) else -1),
            ]
            rows.append(
                [*of_passage, *covered, max(of_headings), shared, *form, *kind, *of_setting]
            )
            leads.append(scores[2::3])
            excerpts.append(excerpt)
    plain = np.array(rows)
    covers = plain[:, FEATURES.index("in_excerpt_or_section")]
    likeness = _likeness(question, excerpts, index, static)
    plain = np.column_stack([plain, covers.max() - covers, likeness])
    by_size = plain[:, [FEATURES.index(name) for name in _BY_SIZE]]
    small = smallness(index) * np.column_stack([by_size, leads, np.ones(len(plain))])
    return excerpts, np.hstack([plain, small], dtype=np.float32)


def smallness(index: PassageIndex) -> float:
    """Return how small a store is, from 0 to 1."""
    return _SMALL_SIZE / (_SMALL_SIZE + len(index))


def _likeness(
    question: str, excerpts: Sequence[Excerpt], index: PassageIndex, static: StaticVectors
) -> Array:
    """Return each excerpt's `excerpt_cosine`, `like_words` and `least_like_word`."""

    def words(text: str) -> list[str]:
        distinct = dict.fromkeys(_WORD.findall(text.lower()))
        return [word for word in distinct if word not in FUNCTION_WORDS] or [""]

    texts = [one.text[:MAX_READ_LENGTH] for one in excerpts]
    vectors, asked = static.embed_many([question, *texts]), words(question)
    bags = [words(f"{section_of(e.entry)} {text}") for e, text in zip(excerpts, texts, strict=True)]
    numbers = {word: number for number, word in enumerate(dict.fromkeys(chain(*bags)))}
    cosines = static.embed_many(numbers) @ static.embed_many(asked).T
    best = np.stack([cosines[[numbers[word] for word in bag]].max(0) for bag in bags])
    weights = np.array([index.idf(index.analyzer.terms(word)).max(initial=0.01) for word in asked])
    return np.column_stack([vectors[1:] @ vectors[0], best @ weights / weights.sum(), best.min(1)])


def _with_margins(scores: Array) -> Array:
    """Return each score, its gap and its lead. A lead is at most half the score."""
    best, second = np.sort(np.append(scores, scores.max() / 2))[:-3:-1]
    return np.column_stack([scores, best - scores, (scores - second).clip(0)])
