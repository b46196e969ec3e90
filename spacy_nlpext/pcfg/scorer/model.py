"""`SpanScorer`: the trained network, and the part of the chart that it leaves open."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...core.arrays import Array, offsets_of
from ...core.record import Record
from ..binarize import BARE, Binarized, Inventory
from .features import Features
from .network import Pass, Weights, weight_shapes
from .spans import open_cells

if TYPE_CHECKING:
    from .encoding import WordEncoder

_WIDTHS = (128, 128, 256)
_ENCODER_WIDTHS = (256, 128, 256)
#: By default, training reads about this many words; with an encoder, half as many.
_TRAINING_WORDS, _MIN_EPOCHS, _MAX_EPOCHS = 1_800_000, 5, 30
#: A cell, a chain in a cell or a tag stays open if it is likelier than this.
_THRESHOLD = 2e-3
_MAX_CHOICES = 6


class Choices(NamedTuple):
    """The likely values for each of some places. Those of a place come best first."""

    #: Those of place p are at ``starts[p]:starts[p + 1]`` (int64).
    starts: Array
    values: Array  # int64
    probs: Array  # float32


class OpenChart(NamedTuple):
    """What a batch's trees may be made of. It always holds one whole tree for each sentence."""

    #: Where each sentence's words start (int64).
    offsets: Array
    #: The rows of `spans.open_cells`.
    cells: Array
    #: Each cell's score, which adds up to the log of a bracketing's unnormalised probability.
    scores: Array
    #: For each cell.
    chains: Choices
    #: For each word.
    tags: Choices


class SpanScorer:
    """Scores tags, spans and their chains of labels, from the words alone."""

    def __init__(self, features: Features, weights: Weights, encoder: "WordEncoder | None") -> None:
        self._features, self._encoder = features, encoder
        # Rounded as it will be stored, so that saving changes no result.
        self._weights = {name: _expand(*_shrink(name, weight)) for name, weight in weights.items()}

    @classmethod
    def train(
        cls,
        treebank: Binarized,
        epochs: int | None,
        encoder_name: str | None,
        random: np.random.Generator,
    ) -> "SpanScorer":
        """Train on a treebank, with the vectors of a pretrained encoder if one is named."""
        from .training import train

        sentences, inventory = treebank.sentences, treebank.inventory
        encoder, encoded = None, np.zeros((len(treebank.tags), 0), np.float32)
        if encoder_name is not None:
            from .encoding import WordEncoder

            encoder, encoded = WordEncoder.fit(encoder_name, sentences)
        features = Features.fit(word for sentence in sentences for word in sentence)
        shapes = _shapes(features, inventory, encoder, _ENCODER_WIDTHS if encoder else _WIDTHS)
        epochs = epochs or _epochs_for(len(treebank.tags) * (2 if encoder else 1))
        weights = train(shapes, treebank, features.ids(sentences), encoded, epochs, random)
        return cls(features, weights, encoder)

    def fine_tuned(
        self, treebank: Binarized, epochs: int, random: np.random.Generator
    ) -> "SpanScorer":
        """Return the scorer after more passes, in which its encoder learns too."""
        if self._encoder is None or not epochs:
            return self
        from .training import Trainer
        from .tuning import fine_tune

        weights = {name: weight.copy() for name, weight in self._weights.items()}
        trainer = Trainer(weights, treebank, self._features.ids(treebank.sentences), epochs, random)
        encoder = fine_tune(self._encoder, trainer, treebank.sentences, int(random.integers(2**31)))
        return SpanScorer(self._features, weights, encoder)

    def open_chart(self, sentences: Sequence[Sequence[str]]) -> OpenChart:
        """Score a batch, and close the unlikely cells, chains and tags."""
        offsets = offsets_of(sentences)
        encoded = np.zeros((offsets[-1], 0), np.float32)
        if self._encoder is not None:
            encoded = self._encoder.encode(sentences)
        scored = Pass(self._weights, self._features.ids(sentences), encoded, offsets)
        square = (max(map(len, sentences)) + 1,) * 2
        cells = np.empty((len(scored.scores), 5), np.int64)
        scratch = np.empty(square), np.empty(square, np.int64)
        cells = cells[: open_cells(scored.posteriors, offsets, _THRESHOLD, *scratch, cells)]
        sentence, start, end, place, _ = cells.T
        chains, posteriors = scored.chains(sentence, start, end), scored.posteriors[place]
        chains[end - start > 1, BARE] = -1
        return OpenChart(
            offsets,
            cells,
            scored.scores[place],
            _choose(chains, _THRESHOLD / np.maximum(posteriors, _THRESHOLD)[:, None]),
            _choose(scored.tags, _THRESHOLD),
        )

    def to_record(self) -> Record:
        """Return the stored form."""
        embedding, state = self._weights["0.input"].shape[1], self._weights["0.state"].shape[1]
        record = Record({"widths": [embedding, state, len(self._weights["spans"])]})
        record.add_strings("features", self._features.names)
        for name, weight in self._weights.items():
            record.arrays[name], record.arrays[f"{name}.steps"] = _shrink(name, weight)
        if self._encoder is not None:
            record.add_part("encoder", self._encoder.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record, inventory: Inventory) -> "SpanScorer":
        """Load what `to_record` gave."""
        encoder = None
        if "encoder" in record.meta:
            from .encoding import WordEncoder

            encoder = WordEncoder.from_record(record.part("encoder"))
        scorer = cls(Features(record.strings("features")), {}, encoder)
        embedding, state, span = map(int, record.meta["widths"])
        shapes = _shapes(scorer._features, inventory, encoder, (embedding, state, span))
        for name, shape in shapes.items():
            steps = record.array(f"{name}.steps", np.int8, (*shape[:-1], 1), within=(-40, 4))
            scorer._weights[name] = _expand(record.array(name, np.int8, shape), steps)
        return scorer


def _epochs_for(n_words: int) -> int:
    return min(max(round(_TRAINING_WORDS / n_words), _MIN_EPOCHS), _MAX_EPOCHS)


def _shapes(
    features: Features,
    inventory: Inventory,
    encoder: "WordEncoder | None",
    widths: tuple[int, int, int],
) -> dict[str, tuple[int, ...]]:
    counts = len(features.names), inventory.n_tags, len(inventory.chains)
    return weight_shapes(*counts, encoder.width if encoder else 0, widths)


def _shrink(name: str, weight: Array) -> tuple[Array, Array]:
    """Round each row to small whole multiples of a power of two. Return them and its exponent."""
    largest = np.maximum(np.abs(weight).max(-1, keepdims=True), 1e-6)
    most = 15 if name == "embeddings" else 63  # they are most of the file, and need less
    steps = np.ceil(np.log2(largest / np.float64(most))).astype(np.int8)
    return np.rint(np.ldexp(weight, -steps)).astype(np.int8), steps


def _expand(multiples: Array, steps: Array) -> Array:
    return multiples * np.exp2(steps.astype(np.float32))


def _choose(probs: Array, threshold: Array | float) -> Choices:
    """Keep each row's best value, and the next few that pass the threshold."""
    kept = probs > threshold
    kept[np.arange(len(probs)), probs.argmax(1)] = True
    places, values = np.divmod(np.flatnonzero(kept), probs.shape[1])
    order = np.lexsort((-probs[places, values], places))
    rank = np.arange(len(places)) - np.searchsorted(places, places)
    order = order[rank < _MAX_CHOICES]
    places, values = places[order], values[order]
    starts = np.searchsorted(places, np.arange(len(probs) + 1))
    return Choices(starts, values, probs[places, values])
