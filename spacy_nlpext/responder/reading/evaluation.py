"""``nlpext evaluate`` for a responder that reads, in SQuAD's exact match and F1."""

import string
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import regex

from ...core.arrays import batches
from ...core.errors import DataError, NlpextError
from ...core.progress import track
from ...formats.files import list_files
from ...formats.rows import TABLE_SUFFIXES
from ...pipeline.task import Evaluation, Report, Table
from ...text.sentences import sentence_starts
from ...text.word_patterns import NOT_SPACE, word_pattern
from ..entries import Question, Response
from ..metrics import token_f1
from .squad import Asked, read_questions

_PUNCTUATION = regex.compile(
    rf"(?V1)[{regex.escape(string.punctuation)}[\p{{P}}&&[\u3000-\uffff]]]"
)
_ARTICLE = regex.compile(r"\b(?:a|an|the)\b")
_WORD = word_pattern(letters=NOT_SPACE)


def evaluate(evaluation: Evaluation) -> Report:
    """Score the answers over all stored passages, and with each question's own passage given."""
    wanted = evaluation.settings.get("passage")
    if wanted not in (None, "retrieved", "given"):
        raise NlpextError(f"passage must be 'retrieved' or 'given', got {wanted!r}")
    files = list_files(evaluation.data, TABLE_SUFFIXES)
    gold = [asked for file in files for asked in read_questions(file, evaluation.encoding)]
    has_passages = all(asked.passage for asked in gold)
    if not gold or (wanted == "given" and not has_passages):
        raise DataError("expected questions, each with an answer and its passage", evaluation.data)
    ways = [wanted] if wanted else ["retrieved", "given"][: 1 + has_passages]
    pipe, results = evaluation.component, {}
    for way in ways:
        questions = [
            Question(q.question, passage=q.passage if way == "given" else None) for q in gold
        ]
        responses = [
            response
            for batch in track(list(batches(questions, 200, lambda _: 0)), f"Reading ({way})")
            for response in pipe.engine.respond_many(batch, threshold=pipe.threshold)
        ]
        results[way] = _figures(responses, gold)
    metrics: dict[str, Any] = {"questions": len(gold), **results[ways[0]]}
    if len(ways) > 1:
        metrics["passage_given"] = results["given"]
    rows = [[name, *(one[name] for one in results.values())] for name in results[ways[0]]]
    tables = [Table("By where the passage came from", ["metric", *ways], rows)]
    return Report(metrics["f1"], metrics, tables[: len(ways) - 1])


def squad_f1(output: str, references: Sequence[str]) -> float:
    """Return the best F1 against any reference. With none, only an empty output is right."""
    ours = Counter(_words(output))
    return max(
        2 * (ours & theirs).total() / (ours.total() + theirs.total()) if ours or theirs else 1.0
        for theirs in map(Counter, map(_words, references or [""]))
    )


def _words(text: str) -> list[str]:
    return _WORD.findall(_ARTICLE.sub(" ", _PUNCTUATION.sub("", text.lower())))


def _figures(responses: Sequence[Response], gold: Sequence[Asked]) -> dict[str, float]:
    rows = []
    for response, (question, answers, _) in zip(responses, gold, strict=True):
        top = response.ranking[0] if response.ranking else {}
        best = (top.get("text") if answers else response.text) or ""
        row = {
            "f1": squad_f1(best, answers),
            "exact_match": _words(best) in map(_words, answers or [""]),
            "answered": response.text is not None,
            "f1_with_refusals": squad_f1(response.text or "", answers),
            "baseline_f1": squad_f1(_nearest_sentence(question, top.get("passage", "")), answers),
        }
        rows.append(row)
    return {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}


def _nearest_sentence(question: str, passage: str) -> str:
    cuts = [0, *sentence_starts(passage)[1:], len(passage)]
    sentences = (passage[start:end] for start, end in pairwise(cuts))
    return max(sentences, key=lambda sentence: token_f1(sentence, question))
