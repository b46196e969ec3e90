"""``nlpext evaluate`` for a responder."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..core.arrays import batches
from ..core.progress import track
from ..pipeline.task import Evaluation, Report, Table
from .entries import Entry, Question, Response
from .formats import read_pairs
from .metrics import is_exact, precision_by_share, text_scores, tokens
from .model import Responder

_LENGTH_BOUNDS = (0, 5, 10, 15, 20, 30, 50, 100, None)


def evaluate(evaluation: Evaluation) -> Report:
    """Score a pipe. The headline is BLEU if it always generates, else top-1 accuracy."""
    pipe, settings = evaluation.component, dict(evaluation.settings)
    engine: Responder = pipe.engine
    entries = read_pairs(evaluation.data, evaluation.target, evaluation.encoding)
    gold: dict[Question, list[str]] = {}
    for entry in entries:
        question = Question(entry.key, entry.history, tuple(entry.meta.get("choices", ())))
        gold.setdefault(question, []).append(entry.answer)
    decoding = replace(pipe.decoding, beam=int(settings.pop("beam", pipe.decoding.beam)))
    responses = [
        response
        for batch in track(list(batches(gold, 1000, lambda _: 0)), "Responding")
        for response in engine.respond_many(batch, threshold=pipe.threshold, decoding=decoding)
    ]
    references = list(gold.values())
    best = [response.ranking[0]["text"] if response.ranking else "" for response in responses]
    metrics: dict[str, Any] = {"questions": len(gold), **text_scores(best, references, **settings)}
    tables = []
    if not engine.always_generates:
        metrics |= _answering(engine, list(gold), responses, references)
        tables.append(_table("Precision by share answered", metrics["precision_by_share"]))
    if engine.generator is not None:
        metrics |= _likelihood(engine, entries)
        tables.append(_table("The generator's loss by input length", metrics["by_length"]))
    is_free_text = engine.always_generates and not any(question.choices for question in gold)
    return Report(metrics["bleu" if is_free_text else "exact_match"], metrics, tables)


def _answering(
    engine: Responder,
    questions: Sequence[Question],
    responses: Sequence[Response],
    references: Sequence[list[str]],
) -> dict[str, Any]:
    """Measure how often it answers and is right, and how often it refuses what it cannot know."""
    graded = list(zip(responses, references, strict=True))
    hits = [
        [is_exact(one["text"], texts) for one in response.ranking] for response, texts in graded
    ]
    right = np.array([any(ranks[:1]) for ranks in hits])
    answered = np.array([response.text is not None for response in responses])
    stored = {tuple(tokens(entry.answer)) for entry in engine.entries}
    known = np.array([any(tuple(tokens(t)) in stored for t in texts) for texts in references])
    known |= right | np.array([bool(question.choices) for question in questions])
    shares = {
        "top_5": np.array([any(ranks) for ranks in hits]),
        "answered": answered,
        "precision": right[answered],
        "answered_of_stored": answered[known],
        "precision_of_stored": right[answered & known],
        "refused_of_unstored": ~answered[~known],
    }
    confidences = [
        response.ranking[0]["score"] if response.ranking else 0.0 for response in responses
    ]
    return {
        **{name: float(values.mean()) for name, values in shares.items() if len(values)},
        "precision_by_share": precision_by_share(confidences, right.tolist()),
    }


def _likelihood(engine: Responder, entries: Sequence[Entry]) -> dict[str, Any]:
    """Return the loss (nats a piece) and perplexity, overall and by the input's words."""
    log_probs, n_pieces = engine.score_many(
        [(Question(entry.key, entry.history), entry.answer) for entry in entries]
    )
    lengths = np.array([len(tokens(entry.key)) for entry in entries])

    def figures(rows: Any) -> dict[str, float]:
        loss = float(-log_probs[rows].sum() / n_pieces[rows].sum())
        return {"loss": loss, "perplexity": float(np.exp(loss))}

    by_length = []
    for low, high in pairwise(_LENGTH_BOUNDS):
        rows = (lengths > (low or 0)) & (lengths <= (high or np.inf))
        if rows.any():
            words = f"{(low or 0) + 1}–{high or ''}"
            by_length.append({"words": words, "pairs": int(rows.sum()), **figures(rows)})
    return {**figures(slice(None)), "by_length": by_length}


def _table(title: str, rows: list[dict[str, Any]]) -> Table:
    return Table(title, list(rows[0]), [list(row.values()) for row in rows])
