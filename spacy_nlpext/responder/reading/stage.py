"""The reader after retrieval: which passages are read, and how likely each answer is."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from typing import TYPE_CHECKING

import numpy as np
import regex

from ...core.errors import NlpextError
from ...core.paths import PathLike
from ..confidence import ConfidenceModel
from ..decision import Candidate
from ..entries import Entry, Question
from ..passages.search import PassageSearch, citation_of

if TYPE_CHECKING:
    from .reader import Answer, Reader

DEFAULT_READER = "distilbert/distilbert-base-cased-distilled-squad"
#: What the confidence model of an answer reads.
FEATURES = ("reader", "passage")
MAX_READ = 4
# In log-odds: of a passage that came with its question, and how far a rival is behind the best.
_GIVEN_LOGIT, _RIVAL_GAP = 2.0, 1.0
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


def candidates(
    reader: "Reader", question: Question, search: PassageSearch, threshold: float
) -> list[Candidate]:
    """Propose the words that answer a question, from each passage that is read.

    The best passage and its close rivals are read first; if they give no answer, the next ones are.
    """
    if question.passage is None:
        text = search.standalone(question.text, question.history)
        excerpts, logits = search.rank(question, None)
        passages = [(e.entry, float(x)) for e, x in zip(excerpts[:MAX_READ], logits, strict=False)]
    else:
        text, given = question.text, question.passage
        passages = [(Entry(None, given), _GIVEN_LOGIT)] if given.strip() else []
    found: list[Candidate] = []
    for are_rivals in (True, False):
        if all(one.probability < threshold for one in found):
            read = [
                one for one in passages if (one[1] >= passages[0][1] - _RIVAL_GAP) == are_rivals
            ]
            answers = reader.read_many([(text, entry.answer) for entry, _ in read])
            found += [
                _candidate(entry, logit, answer)
                for (entry, logit), answer in zip(read, answers, strict=True)
                if answer is not None
            ]
    if question.passage is None:
        found = [
            one._replace(probability=one.probability / 3)
            if _asks_of_another(text, one, search)
            else one
            for one in found
        ]
    return found


def _asks_of_another(question: str, item: Candidate, search: PassageSearch) -> bool:
    """Say whether a question names something that is in no passage, and is no misspelling.

    The reader would give the height of any tower for that of the Eiffel Tower.
    """
    known, terms = search.index.numbers, search.analyzer.terms
    names = {n.casefold() for n in _NAME.findall(question) if any(t not in known for t in terms(n))}
    if not names or item.entry is None or question.istitle():
        return False
    words = regex.findall(r"[^\W_]+", f"{item.entry.answer} {item.entry.meta}".casefold())
    return any(
        not get_close_matches(name, words, 1, 1 if name.isdigit() else _MISSPELT) for name in names
    )


def _candidate(entry: Entry, passage_logit: float, answer: "Answer") -> Candidate:
    spanned = entry.answer[answer.start : answer.end]
    text, start = spanned.strip(), answer.end - len(spanned.lstrip())
    probability = ConfidenceModel.bundled("reading").predict(
        np.array([answer.logit, passage_logit])
    )
    place = {"passage": entry.answer, "start": start, "end": start + len(text)}
    return Candidate(
        text, float(probability), "read", entry, place | {"citation": citation_of(entry)}
    )


def _cut(text: str, latest: int) -> int:
    found = (cut.search(text, latest - _OVERLAP, latest) for cut in _CUTS)
    return next((match.end() for match in found if match), latest)
