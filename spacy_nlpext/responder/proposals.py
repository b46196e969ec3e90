"""Gathering a question's candidates. A slow source is asked only where the others are unsure."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .decision import Candidate
from .entries import Question
from .generator.decoding import Decoding
from .passages.follow_ups import MAX_FOLLOW_UP_LENGTH, is_elliptical
from .passages.search import PassageSearch
from .reading import stage

if TYPE_CHECKING:
    from .model import Responder

#: From this probability of a stored question, no passage is searched.
_CERTAIN = 0.95


def propose(
    responder: "Responder",
    questions: Sequence[Question],
    n_best: int,
    threshold: float,
    decoding: Decoding | None,
    attention: bool,
) -> list[list[Candidate]]:
    """Return each question's candidates from the pairs, the passages and the generator."""
    retriever, passages, reader = responder.retriever, responder.passages, responder.reader
    assert retriever is not None
    assert passages is not None
    has_passages = bool(len(passages.index))
    whole = [_completed(one, passages) for one in questions] if has_passages else questions
    pools = retriever.search_many(whole, n_best)
    if reader is not None or has_passages:
        for question, pool in zip(questions, pools, strict=True):
            if question.passage is not None:
                pool.clear()
            if pool and pool[0].probability >= max(threshold, _CERTAIN):
                continue
            if reader is None:
                pool += passages.candidates(question)
            else:
                pool += stage.candidates(reader, question, passages, threshold)
    if responder.generation is not None:
        unsure = [
            i
            for i, pool in enumerate(pools)
            if questions[i].passage is None and all(one.probability < threshold for one in pool)
        ]
        asked, near = [questions[i] for i in unsure], [pools[i] for i in unsure]
        generated = responder.generation.candidates_many(asked, near, decoding, attention)
        for i, more in zip(unsure, generated, strict=True):
            pools[i] += more
    return pools


def _completed(question: Question, passages: PassageSearch) -> Question:
    """Spell out "what about oxygen?", which as it is would find any pair about oxygen."""
    text, history = question.text, question.history
    if history and len(text) <= MAX_FOLLOW_UP_LENGTH and is_elliptical(text):
        return Question(passages.standalone(text, history))
    return question
