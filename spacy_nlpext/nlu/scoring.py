"""Scoring frames against labelled utterances."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from ..learn.calibration import calibration_error
from ..learn.metrics import f_scores
from ..pipeline.task import Report, Table
from .data import OUT_OF_SCOPE, Frame, Utterance

#: What a refusal is called in the tables and the confusion matrix.
REFUSED = "(out of scope)"
_MAX_CONFUSIONS = 10
_EXAMPLES_SHOWN = 3


def score_frames(utterances: Sequence[Utterance], frames: Sequence[Frame]) -> Report:
    """Compare each frame with its utterance. The headline score is the sentence accuracy.

    Intent accuracy is over in-scope utterances, and refusing one is an error. A slot is right if
    its span, name, role and group are. A sentence is right if its intent and all its slots are.
    A figure that the data cannot give, such as slot F1 with no slots, is None.
    """
    pairs = list(zip(utterances, frames, strict=True))
    intents = [(_shown(gold.intent), _shown(frame["intent"])) for gold, frame in pairs]
    slots = [(_gold_slots(gold), _found_slots(frame)) for gold, frame in pairs]
    inside = [i for i, (gold, _) in enumerate(intents) if gold != REFUSED]
    right = [gold == found for gold, found in intents]
    top_right = [frames[i]["ranking"][0]["name"] == intents[i][0] for i in inside]
    per_intent = _per_label(({(gold,)}, {(found,)}) for gold, found in intents)
    per_slot = _per_label(slots)
    overall = _prf(
        sum(len(gold & found) for gold, found in slots),
        sum(len(found) for _, found in slots),
        sum(len(gold) for gold, _ in slots),
    )
    confusions = _confusions(utterances, intents)
    metrics: dict[str, Any] = {
        "utterances": len(pairs),
        "intent_accuracy": _mean(right[i] for i in inside),
        **{
            f"slot_{key}": overall[key] if per_slot else None
            for key in ("precision", "recall", "f1")
        },
        "sentence_accuracy": _mean(right[i] and slots[i][0] == slots[i][1] for i in inside),
        "domain_accuracy": _mean(
            pairs[i][0].domain == frames[i]["domain"] for i in inside if pairs[i][0].domain
        ),
        "out_of_scope_recall": _mean(
            found == REFUSED for gold, found in intents if gold == REFUSED
        ),
        "in_scope_refused": _mean(intents[i][1] == REFUSED for i in inside),
        "intent_accuracy_without_refusal": _mean(top_right),
        "intent_calibration_error": calibration_error(
            [frame["confidence"] for frame in frames],
            [f["ranking"][0]["name"] == gold.intent for gold, f in pairs],
        ),
        "slot_calibration_error": calibration_error(
            [slot["confidence"] for frame in frames for slot in frame["slots"]],
            [
                _key(slot) in gold
                for frame, (gold, _) in zip(frames, slots, strict=True)
                for slot in frame["slots"]
            ],
        ),
        "intents": per_intent,
        "slots": per_slot,
        "confusions": confusions,
        "confusion_matrix": _confusion_matrix(intents),
    }
    headline = metrics["sentence_accuracy" if inside else "out_of_scope_recall"]
    confused = [
        [c["intent"], c["predicted"], c["count"], "\n".join(c["examples"])] for c in confusions
    ]
    tables = [
        _label_table("Intents", per_intent),
        _label_table("Slots", per_slot),
        Table("Most confused", ["intent", "predicted", "count", "examples"], confused),
    ]
    return Report(headline or 0.0, metrics, tables)


def spacy_label_scores(scores: dict[str, dict[str, Any]]) -> dict[str, dict[str, float]]:
    """Return each label's precision, recall and F1 under the keys that spaCy prints."""
    keys = "precision", "recall", "f1"
    return {label: {key[0]: own[key] or 0.0 for key in keys} for label, own in scores.items()}


def _shown(intent: str | None) -> str:
    return REFUSED if intent in OUT_OF_SCOPE else str(intent)


def _slot_key(name: str, role: str | None, *rest: Any) -> tuple[Any, ...]:
    return (f"{name}.{role}" if role else name, *rest)


def _key(slot: dict[str, Any]) -> tuple[Any, ...]:
    return _slot_key(slot["name"], slot["role"], slot["group"], slot["start"], slot["end"])


def _gold_slots(utterance: Utterance) -> set[tuple[Any, ...]]:
    return {_slot_key(e.name, e.role, e.group, e.start, e.end) for e in utterance.entities}


def _found_slots(frame: Frame) -> set[tuple[Any, ...]]:
    return set(map(_key, frame["slots"]))


def _mean(values: Iterable[bool]) -> float | None:
    listed = list(values)
    return sum(listed) / len(listed) if listed else None


def _prf(n_right: int, n_found: int, n_gold: int) -> dict[str, Any]:
    return {**f_scores(n_right, n_found, n_gold), "support": n_gold}


def _per_label(pairs: Iterable[tuple[set[Any], set[Any]]]) -> dict[str, dict[str, Any]]:
    """Score sets of gold and found items by label, which is each item's first field."""
    counts: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for gold, found in pairs:
        for column, items in enumerate((gold & found, found, gold)):
            for item in items:
                counts[item[0]][column] += 1
    return {label: _prf(*counts[label]) for label in sorted(counts)}


def _label_table(title: str, scores: dict[str, dict[str, Any]]) -> Table:
    rows = [[label, *figures.values()] for label, figures in scores.items()]
    return Table(title, ["label", "precision", "recall", "F1", "support"], rows)


def _confusions(
    utterances: Sequence[Utterance], intents: Sequence[tuple[str, str]]
) -> list[dict[str, Any]]:
    texts = defaultdict(list)
    for utterance, (gold, found) in zip(utterances, intents, strict=True):
        if gold != found:
            texts[gold, found].append(utterance.text)
    worst = sorted(texts.items(), key=lambda item: (-len(item[1]), item[0]))[:_MAX_CONFUSIONS]
    return [
        {"intent": gold, "predicted": found, "count": len(own), "examples": own[:_EXAMPLES_SHOWN]}
        for (gold, found), own in worst
    ]


def _confusion_matrix(intents: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """Return the labels, and the counts with a row for each true one."""
    counts = Counter(intents)
    labels = sorted({label for pair in counts for label in pair}, key=lambda x: (x == REFUSED, x))
    return {
        "labels": labels,
        "counts": [[counts[gold, found] for found in labels] for gold in labels],
    }
