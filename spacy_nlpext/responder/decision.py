"""The one decision: answer, suggest stored questions, or abstain.

Retrieval, reading and generation each propose candidates, with a calibrated probability that the
candidate is a right answer (see `confidence`). Nothing else decides whether an answer is given.
"""

from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import Any, NamedTuple

from .entries import Entry, Response
from .generator.model import Attention

#: The default probability from which an answer is given.
THRESHOLD = 0.5
MAX_SUGGESTIONS = 3
MIN_SUGGESTION_PROBABILITY = 0.05
#: The most log-odds of a candidate that fails an exact check. It can be suggested, but not given.
MAX_CONFLICT_LOGIT = -1.5
_PROBABILITY = attrgetter("probability")


class Candidate(NamedTuple):
    """A possible answer."""

    text: str
    #: The probability that it is right.
    probability: float
    #: ``retrieved``, ``read``, ``generated`` or ``choice``.
    source: str
    #: The entry that it comes from or rests on. If that has a question, it may be suggested.
    entry: Entry | None = None
    #: More JSON values for the ranking, such as ``passage``, ``start`` and ``end``.
    details: Mapping[str, Any] | None = None
    attention: Attention | None = None

    def to_json(self) -> dict[str, Any]:
        """Return the candidate as an item of `Response.ranking`."""
        text, probability, source, entry, details, _ = self
        item = {
            "text": text,
            "score": float(probability),
            "source": source,
            "id": None if entry is None else entry.id,
            "meta": _copy(entry.meta) if entry is not None and entry.meta else {},
        }
        if entry is not None and entry.question is not None and entry.meta.get("source"):
            item["citation"] = str(entry.meta["source"])
        return item | dict(details) if details else item


def decide(candidates: Iterable[Candidate], threshold: float, n_best: int) -> Response:
    """Give the likeliest candidate if it reaches `threshold`, or else suggest stored questions.

    Candidates of equal probability keep their order.
    """
    ranked = sorted(candidates, key=_PROBABILITY, reverse=True)
    ranking = list(map(Candidate.to_json, ranked[:n_best]))
    if ranked and ranked[0].probability >= threshold:
        return Response(ranked[0].text, ranking, ranked[0].attention)
    questions: dict[str, None] = {}
    for _, probability, source, entry, _, _ in ranked:
        if probability < MIN_SUGGESTION_PROBABILITY or len(questions) == MAX_SUGGESTIONS:
            break
        if source == "retrieved" and entry is not None and entry.question is not None:
            questions[entry.question] = None
    return Response(None, ranking, None, tuple(questions))


def _copy(value: Any) -> Any:
    """Copy a JSON value, several times as fast as `copy.deepcopy`."""
    if isinstance(value, dict):
        return {key: _copy(item) for key, item in value.items()}
    return list(map(_copy, value)) if isinstance(value, list) else value
