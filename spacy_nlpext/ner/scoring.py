"""Entity scores as conlleval gives them: an entity is right if its span and its label are."""

from collections import Counter
from collections.abc import Sequence

import regex

from ..learn.metrics import f_scores
from ..pipeline.task import Report, Table
from .passages import Entity, Passage

_NAME = r"\p{Lu}[\p{L}\p{M}\d]*"
_CAPITALISED = regex.compile(rf"(?<=[^\s.!?]\s+)(?!I\b){_NAME}(?: {_NAME})*")
_Found = set[tuple[int, int, int, str]]


def score_entities(passages: Sequence[Passage], predictions: Sequence[Sequence[Entity]]) -> Report:
    """Return micro-averaged scores, and those of each label."""
    gold = _numbered([passage.entities for passage in passages])
    found = _numbered(predictions)
    labels = Counter(label for *_, label in sorted(gold))
    by_label = {
        label: _scores({e for e in gold if e[3] == label}, {e for e in found if e[3] == label})
        for label in sorted({entity[3] for entity in gold | found})
    }
    commonest = max(labels, key=labels.__getitem__, default="")
    names = [_CAPITALISED.finditer(passage.text) for passage in passages]
    guesses = _numbered([[(name.start(), name.end(), commonest) for name in own] for own in names])
    metrics = {
        **_scores(gold, found),
        "span_f1": _scores({e[:3] for e in gold}, {e[:3] for e in found})["f1"],
        "baseline_f1": _scores(gold, guesses)["f1"],
        "labels": by_label,
    }
    rows = [[label, *scores.values()] for label, scores in by_label.items()]
    table = Table("By label", ["label", "precision", "recall", "f1", "entities"], rows)
    return Report(_scores(gold, found)["f1"], metrics, [table])


def _numbered(texts: Sequence[Sequence[Entity]]) -> _Found:
    return {(number, *entity) for number, entities in enumerate(texts) for entity in entities}


def _scores(gold: set, found: set) -> dict[str, float]:
    return {**f_scores(len(gold & found), len(found), len(gold)), "entities": len(gold)}
