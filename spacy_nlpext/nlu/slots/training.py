"""Training the slot model."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from ...core.arrays import Array, offsets_of
from ...core.errors import LimitError
from ...core.kernel import kernel
from ...core.keytable import KeyTable
from ...core.progress import track
from ...learn.chain import allowed_transitions
from ..data import Utterance
from ..embedders import Embedder
from .features import BEGIN, INSIDE, LAST, ONLY, extract
from .lattice import Batch, Layout, Weights, train_epoch
from .matcher import Matcher
from .neighbours import Neighbours
from .tagger import Label, SlotTagger, transition_starts
from .units import Units

#: The most slot labels that one intent may take.
MAX_LABELS = 200
#: AdaGrad's rates for sparse and dense weights, the share of features hidden, and the margin.
_SETTINGS = (0.18, 3.5, 0.15, 7.0)
#: The same for few examples and an encoder, whose vectors then tell more than the words do.
_FEW_SHOT_SETTINGS = (0.12, 14.0, 0.3, 12.0)
#: What a label's second slot in a text costs, if none of few examples has it twice.
_REPEAT_COST = 5.0
#: Where the sums of squared gradients start. A high start keeps rare features from leaping.
_FIRST_SQUARE = 10.0
_MIN_WEIGHT = 0.02


def train_tagger(
    originals: Sequence[Utterance],
    copies: Sequence[Utterance],
    intents: Sequence[str],
    matcher: Matcher,
    embedder: Embedder,
    *,
    few_shot: bool,
    epochs: int,
    seed: int,
) -> SlotTagger:
    """Train on utterances whose entities lie on unit bounds and overlap only if they coincide.

    `copies` are what `augmentation` made of the `originals`. With `few_shot`, nearest neighbours
    add to the scores, and a label is slow to repeat unless it does in some example.
    """
    labels = _labels_of(originals, intents)
    flat = [label for intent in intents for label in labels[intent]]
    originals, copies = (
        [u for u in some if u.intent is not None and labels[u.intent]]
        for some in (originals, copies)
    )
    utterances = [*originals, *copies]
    texts = [utterance.text for utterance in utterances]
    _, units, _, vectors, rarities = embedder.embed(texts)
    label_starts = offsets_of([labels[intent] for intent in intents])
    numbers = {intent: number for number, intent in enumerate(intents)}
    intent_ids = np.array([numbers[u.intent] for u in utterances if u.intent], np.int64)

    tags = _tags(utterances, units, labels)
    # Half of the copies meet their values as known ones, as most text will once the model is used.
    marks = matcher.marks(texts, units, utterances[: len(originals) + len(copies) // 2])
    every = np.arange(len(texts))
    keys, starts, offsets = extract(units.traits, units.offsets, rarities, marks, every, intent_ids)
    features = KeyTable()
    batch = Batch(features.add(keys), starts, offsets, intent_ids, vectors, offsets)

    label_blocks = _label_blocks(flat, matcher.entity_ids)
    rows = np.repeat(label_starts[intent_ids], np.diff(offsets)) + (tags - 1) // 4
    layout = Layout(
        *_entries(batch, len(features), np.where(tags > 0, rows, -1), label_blocks),
        label_starts,
        label_blocks,
        transition_starts(label_starts),
    )
    settings = _FEW_SHOT_SETTINGS if few_shot else _SETTINGS
    weights, transitions = _fit(batch, tags, layout, settings, epochs, seed)
    costs, neighbours = np.zeros(len(flat), np.float32), None
    if few_shot and flat:
        repeated = _repeated_labels(originals)
        costs[[label not in repeated for label in flat]] = _REPEAT_COST
        real = slice(offsets[len(originals)])
        blocks = np.where(tags > 0, label_blocks[rows, 0], 0)[real]
        neighbours = Neighbours.train(vectors[real], blocks, len(weights.dense) // 4, seed)
    return _pruned(SlotTagger(flat, features, layout, weights, transitions, costs, neighbours))


def _repeated_labels(utterances: Sequence[Utterance]) -> set[Label]:
    counts = (Counter(label for _, _, label in labelled_spans(u)) for u in utterances)
    return {label for own in counts for label, count in own.items() if count > 1}


def labelled_spans(utterance: Utterance) -> Iterable[tuple[int, int, Label]]:
    """Yield each marked span once, with all its entities as one label."""
    for (start, end), entities in groupby(utterance.entities, lambda entity: entity[:2]):
        yield start, end, tuple(dict.fromkeys((e.name, e.role, e.group) for e in entities))


def _labels_of(
    utterances: Sequence[Utterance], intents: Sequence[str]
) -> dict[str | None, dict[Label, int]]:
    labels: dict[str | None, dict[Label, int]] = {intent: {} for intent in (*intents, None)}
    for utterance in utterances:
        own = labels[utterance.intent]
        for _, _, label in labelled_spans(utterance):
            own.setdefault(label, len(own))
        if len(own) > MAX_LABELS:
            raise LimitError(
                f"the intent {utterance.intent!r} has more than {MAX_LABELS} kinds of slot, "
                "counting each role and group"
            )
    return labels


def _tags(
    utterances: Sequence[Utterance], units: Units, labels: Mapping[str | None, Mapping[Label, int]]
) -> Array:
    """Return each unit's tag among those of its intent."""
    tags = np.zeros(len(units.traits), np.int32)
    for index, utterance in enumerate(utterances):
        taken = 0
        for start, end, label in labelled_spans(utterance):
            first, last = units.covering(index, start, end)
            if taken <= first < last:  # two substituted values may have run into one unit
                taken = last
                base = 1 + 4 * labels[utterance.intent][label]
                tags[first:last] = base + INSIDE
                tags[last - 1] = base + LAST
                tags[first] = base + (BEGIN if last > first + 1 else ONLY)
    return tags


def _label_blocks(labels: Sequence[Label], entity_ids: Mapping[str, int]) -> Array:
    own: dict[Label, int] = {}
    blocks = np.full((len(labels), 2), -1, np.int32)
    for row, label in enumerate(labels):
        blocks[row, 0] = 1 + entity_ids[label[0][0]]
        if label != ((label[0][0], None, None),):
            blocks[row, 1] = own.setdefault(label, 1 + len(entity_ids) + len(own))
    return blocks


def _entries(
    batch: Batch, n_features: int, label_rows: Array, label_blocks: Array
) -> tuple[Array, Array]:
    """Give each feature block 0, and the blocks of the labels that it was seen with."""
    unit_blocks = np.concatenate([label_blocks, [[-1, -1]]]).astype(np.int32)[label_rows]
    seen = KeyTable()
    seen.add(_pairs(batch.ids, batch.starts, unit_blocks))
    pairs = np.sort(np.concatenate([seen.keys.astype(np.int64), np.arange(n_features) << 32]))
    starts = np.append(0, np.cumsum(np.bincount(pairs >> 32, minlength=n_features)))
    return starts.astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32)


@kernel
def _pairs(ids: Array, starts: Array, unit_blocks: Array) -> Array:
    pairs = np.empty(2 * len(ids), np.uint64)
    size = 0
    for unit in range(len(unit_blocks)):
        for side in range(2):
            if unit_blocks[unit, side] >= 0:
                for i in range(starts[unit], starts[unit + 1]):
                    pairs[size] = np.int64(ids[i]) << 32 | unit_blocks[unit, side]
                    size += 1
    return pairs[:size]


def allowed_tags(n_labels: int) -> Array:
    """Return the transitions that keep every slot whole."""
    tags = np.arange(-1, 4 * n_labels)
    labels, places = np.divmod(tags, 4)  # "outside" falls on ONLY, which closes as it does
    opens, closes = (places == BEGIN) | (places == ONLY), places >= LAST
    goes_on = ~closes[:, None] & ~opens & (labels[:, None] == labels)
    return allowed_transitions(goes_on | closes[:, None] & opens, opens, closes)


def _fit(
    batch: Batch,
    tags: Array,
    layout: Layout,
    settings: tuple[float, float, float, float],
    epochs: int,
    seed: int,
) -> tuple[Weights, Array]:
    """Return the weights, averaged over the later epochs, and the transitions."""
    n_rows = 4 * (1 + int(layout.label_blocks.max(initial=0)))
    shapes = (len(layout.entry_blocks), 4), (n_rows, batch.vectors.shape[1])
    weights = Weights(*(np.zeros(shape, np.float32) for shape in shapes))
    squares = Weights(
        *(np.full(shape, _FIRST_SQUARE, np.float32) for shape in (shapes[0], (n_rows, 1)))
    )
    allowed = [allowed_tags(n).ravel() for n in np.diff(layout.label_starts)]
    transitions = np.concatenate([p for a in allowed for p in (a, np.full_like(a, _FIRST_SQUARE))])
    generator = np.random.default_rng(seed)
    means = Weights(*map(np.zeros_like, weights))
    for epoch in track(range(epochs), "Learning slots", epochs):
        order = generator.permutation(np.flatnonzero(np.diff(batch.offsets)))
        salt = np.uint64(generator.integers(1 << 62))
        train_epoch(batch, tags, order, layout, weights, squares, transitions, settings, salt)
        if epoch >= epochs // 3:
            for mean, array in zip(means, weights, strict=True):
                mean += array / (epochs - epochs // 3)
    is_weight = np.concatenate([np.repeat([True, False], len(square)) for square in allowed])
    return means, transitions[is_weight]


def _pruned(tagger: SlotTagger) -> SlotTagger:
    """Drop the entries that stayed near 0, and the features left with none. Round as stored."""
    layout, sparse = tagger.layout, tagger.weights.sparse
    kept = np.abs(sparse).max(axis=1, initial=0) >= _MIN_WEIGHT
    ends = np.append(0, np.cumsum(kept))[layout.feature_starts]
    used = np.diff(ends) > 0
    return replace(
        tagger,
        features=KeyTable(tagger.features.keys[used]),
        layout=layout._replace(
            feature_starts=np.append(0, ends[1:][used]).astype(np.int32),
            entry_blocks=layout.entry_blocks[kept],
        ),
        weights=tagger.weights._replace(sparse=sparse[kept].astype(np.float16).astype(np.float32)),
    )
