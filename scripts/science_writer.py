"""Train the GRU to write science answers from evidence, and keep it where it beats the excerpt.

    python -m scripts.science_writer corpora PIPELINE METRICS.json

It learns from EntailmentBank, and from cloze questions made of the pipeline's passages: given two
sentences, it writes the one that is asked about, with its subject named and its asides left out.
It is kept from the lowest confidence at which it loses no right answer to the everyday development
questions, if it then has a higher token F1 than the excerpts on held-out pairs.
"""

import random
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import srsly

from spacy_nlpext.formats.files import read_jsonl
from spacy_nlpext.responder.entries import Entry, Question
from spacy_nlpext.responder.generator.shape import Shape
from spacy_nlpext.responder.metrics import token_f1
from spacy_nlpext.responder.model import Responder
from spacy_nlpext.responder.passages.index import heading_of
from spacy_nlpext.responder.passages.search import PassageSearch
from spacy_nlpext.responder.passages.terms import FUNCTION_WORDS
from spacy_nlpext.responder.passages.writer import AnswerWriter, source_of
from spacy_nlpext.text.sentences import split_sentences

from .evaluate.answers import is_right, question_of

DEVELOPMENT = Path(__file__).parents[1] / "assets/science_test/everyday_dev.jsonl"
N_CLOZES, STEPS, MAX_EVIDENCE_LENGTH = 14_000, 600, 320
#: The fewest held-out answers by which the generator is judged to be better.
MIN_WRITTEN = 10
OPENINGS = ("what is", "what are", "why do", "why is", "how do", "how does", "where do", "which")


class Trial(NamedTuple):
    """The scores of the excerpt and of the written answer, for one held-out question."""

    extracted: float
    written: float
    confidence: float


def cloze_pairs(entries: Sequence[Entry], rng: random.Random) -> Iterator[tuple[str, str]]:
    for entry in rng.sample(entries, len(entries)):
        sentences, heading = split_sentences(entry.answer), heading_of(entry)
        first = rng.randrange(max(len(sentences) - 1, 1))
        evidence = sentences[first : first + 2]
        answer = re.sub(r" ?\([^()]*\)", "", rng.choice(evidence))
        answer = re.sub(
            r"^(?:However|Also|So|Thus|But|For example),? (.)", lambda m: m[1].upper(), answer
        )
        if "url" in entry.meta and answer.startswith("It "):  # an article is about its title
            answer = heading.partition(" (")[0] + answer.removeprefix("It")
        words = [word for word in re.findall(r"\w+", answer.lower()) if word not in FUNCTION_WORDS]
        if len(words) >= 4 and len(" ".join(evidence)) <= MAX_EVIDENCE_LENGTH:
            asked = sorted(rng.sample(range(len(words)), rng.randint(1, 3)))
            question = " ".join([rng.choice(OPENINGS), *(words[i] for i in asked)])
            yield source_of(question, heading, " ".join(evidence)), answer


def entailment_pairs(corpora: Path) -> Iterator[tuple[str, str]]:
    def sentence(text: str) -> str:
        return text.strip().capitalize() + "."

    for _, row in read_jsonl(corpora / "entailment_bank/train.jsonl.gz"):
        evidence = " ".join(map(sentence, re.split(r"sent\d+:", row["context"])[1:]))
        if len(evidence) <= MAX_EVIDENCE_LENGTH:
            question = split_sentences(row["question"])[-1]
            yield source_of(question, "", evidence), sentence(row["hypothesis"])


def texts(
    search: PassageSearch, writer: AnswerWriter, question: Question
) -> tuple[str, str, float]:
    """Return the best excerpt, what the generator makes of it, and its confidence."""
    best = search.candidates(question)[0]
    output = writer.write(search.standalone(question.text, question.history), best, search.analyzer)
    return best.text, output.text if output else "", output.confidence if output else 0.0


def gain(trials: Sequence[Trial], min_confidence: float) -> float:
    return sum(t.written - t.extracted for t in trials if t.confidence >= min_confidence)


def main(corpora: Path, pipeline: Path, output: Path) -> None:
    responder = Responder.from_disk(pipeline)
    search, passages = responder.passages, [e for e in responder.entries if e.question is None]
    search.writer = None
    clozes = zip(cloze_pairs(passages, random.Random(0)), range(N_CLOZES), strict=False)
    pairs = [*(pair for pair, _ in clozes), *entailment_pairs(corpora)]
    settings = {"vocab_size": 3000, "steps": STEPS, "batch_size": 500, "rate": 0.005, "dropout": 0}
    trained = Responder.train(pairs, always_generate=True, shape=Shape(96, 1, 1), **settings)
    writer = AnswerWriter(trained.generator, 0)
    everyday, held_out = [], []
    for row in (row for row in srsly.read_jsonl(DEVELOPMENT) if "patterns" in row):
        *both, confidence = texts(search, writer, question_of(row))
        everyday.append(Trial(*(is_right(text, row) for text in both), confidence))
    for pair in [entry for entry in responder.entries if entry.question][::4]:
        *both, confidence = texts(search, writer, Question(pair.question))
        held_out.append(Trial(*(token_f1(text, pair.answer) for text in both), confidence))
    levels = sorted(trial.confidence for trial in everyday if trial.confidence)[:-MIN_WRITTEN]
    least = next((x for x in levels if gain(everyday, x) >= 0 and gain(held_out, x) > 0), None)
    metrics = {"min_confidence": least}
    for name, trials in (("everyday_right", everyday), ("held_out_token_f1", held_out)):
        extracted, written, confidences = np.array(trials, float).T
        is_used = confidences >= (least or np.inf)
        metrics[name] = {
            "extracted": extracted.mean(),
            "written": written.mean(),
            "combined": np.where(is_used, written, extracted).mean(),
            "share_written": is_used.mean(),
        }
    srsly.write_json(output, metrics)
    print(srsly.json_dumps(metrics, indent=2))
    search.writer = None if least is None else AnswerWriter(writer.generator, least)
    responder.to_disk(pipeline / "nlpext_responder")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
