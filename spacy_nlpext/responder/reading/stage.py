"""The reader after retrieval: which passages are read, and whether their answer is given.

The constants were fitted for the default reader, on a quarter of XQuAD's English articles.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import TYPE_CHECKING, TypeAlias

import regex

from ...core.errors import NlpextError
from ...core.paths import PathLike
from ..decision import Candidate
from ..entries import Entry, Question

if TYPE_CHECKING:
    from ..retrieval.retriever import Found
    from .reader import Answer, Reader

DEFAULT_READER = "distilbert/distilbert-base-cased-distilled-squad"
#: Passages with their retrieval scores, best first.
Retrieved: TypeAlias = Sequence[tuple[Entry, float]]
#: The retrieval score of a passage that came with its question.
_GIVEN = 0.7

_MAX_READ, _RIVAL_GAP = 4, 0.06
# The log-odds that a passage holds the answer, from the reader's logit and the retrieval score.
_PER_LOGIT, _PER_SCORE, _BIAS = 0.27, 10.5, -7.38
_MIN_COVERAGE = 0.6
# A capitalised word inside a sentence, or a year. An acronym may be spelled out in the passage.
_NAME, _MISSPELT = regex.compile(r"(?<=[\w,] )\p{Lu}\p{Ll}+\b|\b\d{4}\b"), 0.75
_MAX_WHOLE_LENGTH, _PART, _OVERLAP = 4000, 1200, 300
# Where to cut a passage: after a sentence, or else at a space.
_CUTS = (regex.compile(r"(?r)[.!?\n]\s+|[。！？]"), regex.compile(r"(?r)\s+"))


def choose_reader(name: str | bool | None, is_implied: bool, lang: str) -> str | bool:
    """Settle a config's ``reader``: null leaves it to the data, and the default is for English."""
    name = is_implied if name is None else name
    if name is True and lang != "en":
        raise NlpextError(
            f"the default reader is for 'en', not {lang!r}: name another with --reader NAME, or "
            "give whole passages as answers with --reader false"
        )
    return name


def load_reader(name: PathLike | bool) -> "Reader":
    """Load a reader by its name on Hugging Face or its folder; True is the default one."""
    from .reader import Reader

    return Reader.load(DEFAULT_READER if isinstance(name, bool) else name)


def in_parts(entry: Entry) -> Iterator[Entry]:
    """Cut a long passage into overlapping parts, which say in ``meta["offset"]`` where they are.

    As a whole it would be hard to retrieve, and would have to be read to its end.
    """
    text, start = entry.answer, 0
    if entry.question is not None or len(text) <= _MAX_WHOLE_LENGTH:
        yield entry
        return
    while start < len(text):
        is_last = len(text) - start <= _PART + _OVERLAP
        end = len(text) if is_last else _cut(text, start + _PART)
        if text[start:end].strip():
            yield replace(entry, answer=text[start:end], meta=entry.meta | {"offset": start})
        start = end if is_last else _cut(text, end - _OVERLAP // 2)


def candidates_many(
    reader: "Reader | None",
    questions: Sequence[Question],
    found: Sequence["Found"],
    threshold: float,
) -> list[list[Candidate]]:
    """Propose answers from the passages: with a reader their words, else the whole of each.

    Where a stored question already reaches `threshold`, nothing is read.
    """
    if reader is None:
        return [
            [
                Candidate(p.entry.answer, _whole(p.score, p.coverage), "retrieved", p.entry)
                for p in one.passages
            ]
            for one in found
        ]
    asked: list[tuple[str, Retrieved]] = []
    for question, one in zip(questions, found, strict=True):
        if question.passage is not None:
            passages = [(Entry(None, question.passage), _GIVEN)] if question.passage.strip() else []
        elif any(stored.probability >= threshold for stored in one.candidates):
            passages = []
        else:
            passages = [(passage.entry, passage.score) for passage in one.passages]
        asked.append((question.text, passages))
    pools = _answer_many(reader, asked, threshold)
    for question, one, pool in zip(questions, found, pools, strict=True):
        if question.passage is None and pool and _asks_of_another(question.text, one, pool[0]):
            pool[:] = [item._replace(probability=item.probability / 3) for item in pool]
    return pools


def _whole(score: float, coverage: float) -> float:
    return min(max(score, 0), 1) * (1 if coverage >= _MIN_COVERAGE else 1 / 3)


def _answer_many(
    reader: "Reader", asked: Sequence[tuple[str, Retrieved]], limit: float
) -> list[list[Candidate]]:
    """Answer each question from its passages, with one candidate for each passage read.

    At first only the best passage and its close rivals are read; if they give no answer, more are.
    """
    read: list[list[Candidate]] = [[] for _ in asked]
    for are_rivals in (True, False):
        jobs = [
            (index, entry, score)
            for index, (_, passages) in enumerate(asked)
            if not read[index] or read[index][0].probability < limit
            for entry, score in passages[:_MAX_READ]
            if (score >= passages[0][1] - _RIVAL_GAP) == are_rivals
        ]
        answers = reader.read_many([(asked[index][0], entry.answer) for index, entry, _ in jobs])
        for (index, entry, score), answer in zip(jobs, answers, strict=True):
            if answer is not None:
                read[index].append(_candidate(entry, score, answer))
                read[index].sort(key=lambda one: -one.probability)
    return read


def _asks_of_another(question: str, found: "Found", item: Candidate) -> bool:
    """Say whether a question names something that is in no passage, and is no misspelling.

    The reader would give the height of any tower for that of the Eiffel Tower.
    """
    names = {name.casefold() for name in _NAME.findall(question)}.intersection(found.unseen)
    if not names or item.entry is None or question.istitle():
        return False
    words = regex.findall(r"[^\W_]+", f"{item.entry.answer} {item.entry.meta}".casefold())
    return any(
        not get_close_matches(name, words, 1, 1 if name.isdigit() else _MISSPELT) for name in names
    )


def _candidate(entry: Entry, score: float, answer: "Answer") -> Candidate:
    spanned = entry.answer[answer.start : answer.end]
    text, start = spanned.strip(), answer.end - len(spanned.lstrip())
    log_odds = _PER_LOGIT * answer.logit + _PER_SCORE * min(score, _GIVEN) + _BIAS
    place = {"passage": entry.answer, "start": start, "end": start + len(text)}
    return Candidate(text, (1 + math.tanh(log_odds / 2)) / 2, "read", entry, place)


def _cut(text: str, latest: int) -> int:
    found = (cut.search(text, latest - _OVERLAP, latest) for cut in _CUTS)
    return next((match.end() for match in found if match), latest)
