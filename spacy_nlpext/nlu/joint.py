"""The intent and slot models together: the evidence for each likely intent of a text.

The classifier ranks the intents. The text is then read for slots under the best one, and under
each close rival, so that an intent whose slots fit the text can overtake one whose slots do not.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from ..learn.linear import Classifier
from ..text.tfidf import Rows
from .delexicalization import delexicalize
from .embedders import Embedded
from .slots.matcher import Matcher
from .slots.tagger import SlotTagger

#: How many intents are ranked.
N_RANKED = 10
#: The columns of `Evidence.features`.
SCORE, SIMILARITY, SLOT_SCORE, SLOT_COUNT, UNKNOWN_WORDS = range(5)


class Evidence(NamedTuple):
    """What the models make of a batch of texts."""

    #: Each text's intents, as the classifier ranks them (int64, texts × ranks).
    intents: Array
    #: Texts × ranks × 5. An intent that was not read for slots has the slot columns of the best.
    #: `UNKNOWN_WORDS` counts the text's units that are in no example, list or pattern, nor in a
    #: slot under the best intent, where a new word is no surprise.
    features: Array
    #: The text, the rank, the first character, the end and the label (int64, slots × 5).
    slots: Array
    certainties: Array
    rows: Rows


@dataclass(frozen=True, eq=False)
class JointModel:
    """A classifier of intents, and a tagger of slots for the same intents."""

    matcher: Matcher
    classifier: Classifier
    tagger: SlotTagger
    #: Whether the classifier reads `Embedded.joined_vectors`.
    joins_layers: bool = False

    def predict(self, batch: Embedded) -> Evidence:
        """Gather the evidence on a batch."""
        marks = self.matcher.marks(batch.texts, batch.units)
        rows = self.classifier.features(batch.texts, delexicalize(batch.texts, batch.units, marks))
        vectors = batch.joined_vectors() if self.joins_layers else batch.vectors
        intents, scores, similarity, is_read = self.classifier.rank(rows, vectors, N_RANKED)
        texts, ranks = map(
            np.ascontiguousarray, np.nonzero(is_read & self.tagger.has_slots[intents])
        )
        found = self.tagger.tag(batch, marks, texts, intents[texts, ranks])
        features, slots = _combine(scores, similarity, is_read, texts, ranks, *found)
        features[:, :, UNKNOWN_WORDS] = _count_unknown(
            marks, slots, batch.units.bounds, batch.units.offsets
        )
        return Evidence(intents, features, slots, found.certainties, rows)


@kernel
def _count_unknown(marks: Array, slots: Array, bounds: Array, offsets: Array) -> Array:
    counts = np.zeros((len(offsets) - 1, 1))
    mark = reach = slot = 0
    for text in range(len(counts)):
        slot_end = 0
        for unit in range(offsets[text], offsets[text + 1]):
            while mark < len(marks) and marks[mark, 0] <= unit:
                reach = max(reach, marks[mark, 1])
                mark += 1
            while slot < len(slots) and (slots[slot, 0] < text or slots[slot, 1] > 0):
                slot += 1
            if slot < len(slots) and slots[slot, 0] == text and slots[slot, 2] == bounds[unit, 0]:
                slot_end = slots[slot, 3]
                slot += 1
            counts[text, 0] += reach <= unit and slot_end <= bounds[unit, 0]
    return counts


@kernel
def _combine(
    scores: Array,
    similarity: Array,
    is_read: Array,
    texts: Array,
    ranks: Array,
    found: Array,
    certainties: Array,
    log_partitions: Array,
) -> tuple[Array, Array]:
    features = np.zeros((*scores.shape, 5))
    slots = np.empty((len(found), 5), np.int64)
    for reading in range(len(texts)):
        features[texts[reading], ranks[reading], SLOT_SCORE] = log_partitions[reading]
    for slot in range(len(found)):
        text, rank = texts[found[slot, 0]], ranks[found[slot, 0]]
        features[text, rank, SLOT_COUNT] += certainties[slot]
        slots[slot, 0], slots[slot, 1] = text, rank
        for column in range(1, 4):
            slots[slot, column + 1] = found[slot, column]
    for text in range(len(scores)):
        for rank in range(scores.shape[1]):
            features[text, rank, SCORE] = scores[text, rank]
            features[text, rank, SIMILARITY] = similarity[text, rank]
            if not is_read[text, rank]:
                features[text, rank, SLOT_SCORE] = features[text, 0, SLOT_SCORE]
                features[text, rank, SLOT_COUNT] = features[text, 0, SLOT_COUNT]
    return features, slots
