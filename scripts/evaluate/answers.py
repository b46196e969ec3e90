"""Score a responder's answers to questions that come with patterns of a right answer.

    python -m scripts.evaluate.answers PIPELINE QUESTIONS.jsonl METRICS.json

A row has a ``question``, and may have the question ``after`` which it is asked. Its answer is right
if all its ``patterns`` are found, and it does not end by leading into something that is missing. A
row with no patterns must be refused.
"""

import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
import srsly

from spacy_nlpext.responder.entries import Question
from spacy_nlpext.responder.model import Responder

Row = dict[str, Any]


def is_right(text: str, row: Row) -> bool:
    """Say whether a text answers a row's question."""
    patterns = row.get("patterns", ())
    is_whole = bool(patterns) and not text.endswith(":")
    return is_whole and all(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)


def question_of(row: Row) -> Question:
    """Return a row's question, with its history."""
    return Question(row["question"], [row["after"]] if "after" in row else [])


def evaluate(responder: Responder, rows: list[Row]) -> dict[str, Any]:
    """Return the shares right and refused, and every answer."""
    answers = []
    for row, response in zip(rows, responder.respond_many(map(question_of, rows)), strict=True):
        best = response.ranking[0] if response.ranking else {"text": ""}
        kind = "follow_ups" if "after" in row else "questions" if "patterns" in row else "others"
        outcome = {"answered": response.text is not None, "right": is_right(best["text"], row)}
        shown = {name: best.get(name) for name in ("text", "score", "source", "citation")}
        answers.append({"kind": kind, "question": row["question"], **outcome, **shown})
    metrics: dict[str, Any] = {}
    for kind in dict.fromkeys(answer["kind"] for answer in answers):
        answered, right = np.array(
            [(a["answered"], a["right"]) for a in answers if a["kind"] == kind]
        ).T
        metrics[kind] = {"n": len(right), "refused": 1 - answered.mean()}
        if kind != "others":
            metrics[kind] |= {"right": (answered & right).mean(), "best_is_right": right.mean()}
    return {**metrics, "answers": answers}


def main(pipeline: Path, questions: Path, output: Path) -> None:
    metrics = evaluate(Responder.from_disk(pipeline), list(srsly.read_jsonl(questions)))
    srsly.write_json(output, metrics)
    for kind in sorted(metrics.keys() - {"answers"}):
        print(kind, ", ".join(f"{name} {value:.3g}" for name, value in metrics[kind].items()))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
