"""A learned state tracker, for categorical slots with the mapping ``from_dialogue``.

After each message, each slot keeps its value, becomes `DONT_CARE` or takes one of its values.
One log-linear model weighs these from the message and the reply before it. As in the
delexicalised trackers of Henderson et al. (2014), most features are shared by all values.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from ...core.arrays import Array, batches
from ...core.errors import DataError
from ...core.progress import track
from ...core.record import Record
from ...nlu.embedders import Embedder, embedder_from_record, make_embedder
from ..domain import DONT_CARE, REQUESTED_SLOT, Domain
from ..log_linear import Choices
from ..project.diagnostics import Diagnostics
from ..project.stories import Story
from .evidence import FEW_VALUES, KEEP, Exchange, Spellings
from .slot_classifier import SlotClassifier

_L2 = 0.3
_VECTOR_WEIGHT = 1.5
#: A missed value spoils every later turn, and a wrong one is often corrected: lean to a change.
_CHANGE_BIAS = 1.0
_CLASSIFIER_WEIGHT = 2.0
#: The one outcome for all the values of a slot that has many.
_SOME_VALUE = "*"
#: The characters of a message that are read.
_MAX_CHARACTERS = 1000


class LabelledTurn(NamedTuple):
    """A message, what came before it, and the tracked slots before and after."""

    reply: str
    requested: str | None
    text: str
    before: dict[str, str | None]
    after: dict[str, str | None]


@dataclass(eq=False)
class BeliefTracker:
    """The weights, and the vectors that tell a value's paraphrases."""

    values: dict[str, list[str]]
    embedder: Embedder
    weights: dict[str, float]
    #: How a text's vector speaks for a slot's `DONT_CARE` or value (float32, width × heads).
    heads: Array
    classifier: SlotClassifier | None = None
    #: The outcomes that no turn had, of which the classifier knows nothing.
    untaught: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._spellings = Spellings(self.values)
        self._head_ids: dict[tuple[str, str], int] = {}
        self._outcomes: dict[tuple[str, str], int] = {}
        self._value_vectors = {}
        for slot, values in self.values.items():
            for value in (DONT_CARE, *(values if len(values) <= FEW_VALUES else ())):
                self._head_ids[slot, value] = len(self._head_ids) + 1
            for value in (
                KEEP,
                DONT_CARE,
                *(values if len(values) <= FEW_VALUES else [_SOME_VALUE]),
            ):
                self._outcomes[slot, value] = len(self._outcomes)
            means = [words.sum(axis=0) for _, words in self._embed(values)]
            self._value_vectors[slot] = unit(np.array(means))

    @classmethod
    def train(
        cls, turns: Sequence[LabelledTurn], values: dict[str, list[str]], embedder: Embedder
    ) -> Self:
        """Learn from turns whose slots are known."""
        tracker, choices = cls(values, embedder, {}, np.zeros((0, 0), np.float32)), Choices()
        embedded = tracker._embed([turn.text[:_MAX_CHARACTERS] for turn in turns])
        vectors: list[Array] = []
        for turn, (vector, words) in track(
            zip(turns, embedded, strict=True), "Tracking", len(turns)
        ):
            for slot, candidates in tracker._candidates(*turn[:4], words):
                right = turn.after[slot] if turn.after[slot] != turn.before[slot] else KEEP
                if right in candidates:
                    heads = [tracker._head_ids.get((slot, value), 0) for value in candidates]
                    index = list(candidates).index(right)
                    choices.add(list(candidates.values()), index, heads, len(vectors))
            vectors.append(vector)
        n_heads = len(tracker._head_ids) + 1
        tracker.weights, tracker.heads = choices.fit(_L2, np.array(vectors), n_heads, 2)
        return tracker

    def add_classifier(self, turns: Sequence[LabelledTurn], encoder: str) -> None:
        """Fine-tune a pretrained encoder, whose scores are then added to the model's."""
        right = np.zeros((len(turns), len(self._outcomes)), bool)
        for row, turn in zip(right, turns, strict=True):
            for slot, value in turn.after.items():
                row[self._outcomes[slot, KEEP]] = value in (None, turn.before[slot])
                row[self._outcome(slot, value)] |= value is not None
        self.untaught = np.flatnonzero(~right.any(axis=0)).tolist()
        slot_of = np.array([list(self.values).index(slot) for slot, _ in self._outcomes])
        exchanges = [(turn.reply, turn.text[:_MAX_CHARACTERS]) for turn in turns]
        self.classifier = SlotClassifier.fit(encoder, exchanges, slot_of, right)

    def _outcome(self, slot: str, value: str | None) -> int:
        some_value = self._outcomes.get((slot, _SOME_VALUE), self._outcomes[slot, KEEP])
        return self._outcomes.get((slot, value or KEEP), some_value)

    def update(
        self, reply: str, requested: str | None, text: str, slots: Mapping[str, Any]
    ) -> dict[str, str]:
        """Return the values that a message gives, after the assistant's `reply`."""
        [(vector, words)] = self._embed([text[:_MAX_CHARACTERS]])
        head_scores, weight = (vector @ self.heads).tolist(), self.weights.get
        held = {slot: None if slots[slot] is None else str(slots[slot]) for slot in self.values}
        tuned = self.classifier.scores(reply, text[:_MAX_CHARACTERS]) if self.classifier else None
        changes = {}
        for slot, candidates in self._candidates(reply, requested, text, held, words):
            scores = {
                value: head_scores[self._head_ids.get((slot, value), 0)]
                + sum([weight(name, 0.0) * size for name, size in features.items()])
                for value, features in candidates.items()
            }
            scores[KEEP] -= _CHANGE_BIAS
            if tuned:
                own = {value: tuned[self._outcome(slot, value)] for value in scores}
                # A value that no story has is as likely as the likeliest of the slot's others.
                values = [value for value in own if value not in (KEEP, DONT_CARE)]
                best_value = max((own[value] for value in values), default=0.0)
                own.update(
                    (v, best_value) for v in values if self._outcome(slot, v) in self.untaught
                )
                own[KEEP] = max(own[KEEP], tuned[self._outcome(slot, held[slot])])
                scores = {value: s + _CLASSIFIER_WEIGHT * own[value] for value, s in scores.items()}
            if (best := max(scores, key=scores.__getitem__)) != KEEP:
                changes[slot] = best
        return changes

    def _candidates(
        self,
        reply: str,
        requested: str | None,
        text: str,
        held: Mapping[str, str | None],
        words: Array,
    ) -> Iterator[tuple[str, dict[str, dict[str, float]]]]:
        exchange = Exchange(reply, text[:_MAX_CHARACTERS], requested, self._spellings)
        for slot, values in self.values.items():
            similarities = (self._value_vectors[slot] @ words.T).max(axis=1, initial=0)
            yield slot, exchange.candidates(slot, values, held[slot], similarities)

    def _embed(self, texts: Sequence[str]) -> Iterator[tuple[Array, Array]]:
        """Yield each text's vector, and the unit vectors of its words."""
        for batch in batches(texts, 1 << 14):
            embedded = self.embedder.embed(batch)
            words = unit(embedded.unit_vectors[:, : self.embedder.width])
            for vector, (start, end) in zip(
                embedded.vectors, pairwise(embedded.units.offsets), strict=True
            ):
                yield vector * _VECTOR_WEIGHT, words[start:end]

    def to_record(self) -> Record:
        """Return the tracker, for `Record.add_part`."""
        record = Record({"values": self.values, "embedder_name": self.embedder.name})
        record.add_part("embedder", self.embedder.to_record())
        if self.classifier is not None:
            record.add_part("listener", self.classifier.to_record())
            record.meta["untaught"] = self.untaught
        record.add_strings("features", list(self.weights))
        record.arrays.update(weights=np.array(list(self.weights.values())), heads=self.heads)
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Load what `to_record` gave."""
        embedder = embedder_from_record(record.meta["embedder_name"], record.part("embedder"))
        weights = record.array("weights", np.float64, finite=True).tolist()
        named = dict(zip(record.strings("features"), weights, strict=True))
        tracker = cls(record.meta["values"], embedder, named, record.arrays["heads"])
        record.array("heads", np.float32, (embedder.width, len(tracker._head_ids) + 1), finite=True)
        if "listener" in record.meta:
            tracker.untaught = list(record.meta.get("untaught", ()))
            tracker.classifier = SlotClassifier.from_record(
                record.part("listener"), len(tracker._outcomes)
            )
        return tracker


def unit(vectors: Array) -> Array:
    """Scale a vector, or each row, to length 1."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)


def train_tracker(
    stories: Sequence[Story],
    domain: Domain,
    diagnostics: Diagnostics,
    lang: str,
    encoder: str | None,
) -> BeliefTracker | None:
    """Learn the slots that have the mapping, from the stories' texts. With none, return None."""
    values = {
        name: list(map(str, slot.values))
        for name, slot in domain.slots.items()
        if any(mapping.type == "from_dialogue" for mapping in slot.mappings)
    }
    if not values:
        for story in stories:
            for step in story.steps:
                if step.name is None and step.text:
                    cause = f"an end-to-end {step.kind!r} step: name its intent or action"
                    diagnostics.unsupported.append(DataError(cause, story.path, step.line))
        return None
    turns = [turn for story in stories for turn in _labelled_turns(story, values, diagnostics)]
    if not turns:
        cause = f"{min(values)!r} is filled from_dialogue, but no story has a 'user' text"
        diagnostics.errors.append(DataError(cause))
    if diagnostics.errors:
        return None
    tracker = BeliefTracker.train(turns, values, make_embedder(lang, None))
    if encoder not in (None, "auto", "none"):
        tracker.add_classifier(turns, str(encoder))
    return tracker


def _labelled_turns(
    story: Story, values: dict[str, list[str]], diagnostics: Diagnostics
) -> list[LabelledTurn]:
    turns, reply, requested = [], "", None
    state: dict[str, str | None] = dict.fromkeys(values)
    for step in story.steps:
        if step.kind == "user":
            before, state = state, dict(state)
            turns += [LabelledTurn(reply, requested, step.text, before, state)] if step.text else []
            reply = ""
        elif step.text:
            reply = step.text
        requested = step.slots.get(REQUESTED_SLOT, requested)
        for name in step.slots.keys() & values.keys():
            state[name] = None if step.slots[name] is None else str(step.slots[name])
            if state[name] not in (*values[name], DONT_CARE, None):
                cause = f"{state[name]!r} is not among the values of the slot {name!r}"
                diagnostics.warnings.append(DataError(cause, story.path, step.line))
    return turns
