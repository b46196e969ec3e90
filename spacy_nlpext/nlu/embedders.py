"""Where the vectors of texts and of their units come from."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol, Self

import numpy as np

from ..core.arrays import Array, batches, unit_length
from ..core.kernel import kernel
from ..core.progress import track
from ..core.record import Record
from ..layers.choice import choose_vectors
from ..layers.encoder import Encoder
from ..layers.pooling import Ranges, pool
from ..subwords.vectors import StaticVectors
from .slots.units import Units, split_units

_BATCH_CHARACTERS = 1 << 13
_NEIGHBOUR_WEIGHT = 0.5


class Embedded(NamedTuple):
    """A batch of texts with their units and vectors (float32: of length about 1, or 0)."""

    texts: Sequence[str]
    units: Units
    vectors: Array
    unit_vectors: Array
    #: A small number for how rare each unit is in the language at large (int64).
    rarities: Array

    def joined_vectors(self) -> Array:
        """Return each text's vector beside the mean of its units', together of length 1.

        An encoder's inner layer keeps words, such as "not" and "off", that its top layer blurs.
        """
        ranges = Ranges(self.units.offsets[:-1], self.units.offsets[1:])
        inner = unit_length(pool(self.unit_vectors, ranges, "mean"))
        return unit_length(np.concatenate([self.vectors, inner], axis=1))


class Embedder(Protocol):
    """Knows a language beforehand, and is not trained."""

    #: The name under which it is stored.
    name: str
    #: The widths of a text's vector and of a unit's.
    width: int
    unit_width: int
    #: How much a text's vector counts beside its TF-IDF.
    weight: float

    def embed(self, texts: Sequence[str]) -> Embedded:
        """Split and embed one batch."""

    def for_training(self) -> "Embedder":
        """Return an embedder that is quick on texts that come again."""

    def to_record(self) -> Record:
        """Return all that `embedder_from_record` needs."""


class NoVectors:
    """For a language that the bundled table does not cover."""

    name = "none"
    width = unit_width = 0
    weight = 0.0

    def embed(self, texts: Sequence[str]) -> Embedded:
        units = split_units(texts)
        size = len(units.bounds)
        vectors, unit_vectors = (np.empty((n, 0), np.float32) for n in (len(texts), size))
        return Embedded(texts, units, vectors, unit_vectors, np.zeros(size, np.int64))

    def for_training(self) -> Self:
        return self

    def to_record(self) -> Record:
        return Record()


class StaticEmbedder:
    """Sums the bundled vectors of word pieces. A unit's vector is followed by its neighbours'."""

    name = "static"
    weight = 0.8

    def __init__(self, vectors: StaticVectors) -> None:
        self.vectors = vectors
        self.width, self.unit_width = vectors.width, 3 * vectors.width
        # From this word on, the pieces are numbered by falling frequency.
        self._commonest = vectors.subwords.piece_to_id("the") or 0

    def embed(self, texts: Sequence[str]) -> Embedded:
        units = split_units(texts)
        pieces = self.vectors.subwords.encode_flat(texts, offsets=True)
        starts = _first_pieces(pieces.starts, pieces.bounds, units.bounds, units.offsets)
        return Embedded(
            texts,
            units,
            self.vectors.pool(pieces.ids, pieces.bounds),
            _with_neighbours(self.vectors.pool(pieces.ids, starts), units.offsets),
            _rarities(pieces.ids, starts, self._commonest),
        )

    def for_training(self) -> Self:
        return self

    def to_record(self) -> Record:
        return self.vectors.to_record()


class EncoderEmbedder:
    """Takes a text's vector from the last layer, and a unit's from two thirds of the way up.

    The top layers of a sentence encoder pull a text's words together, which blurs slots.
    """

    name = "encoder"
    weight = 1.1

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.width = self.unit_width = encoder.width
        self.span_layer = -(-2 * encoder.n_layers // 3)

    def embed(self, texts: Sequence[str]) -> Embedded:
        units = split_units(texts)
        bounds = [units.bounds[start:end] for start, end in pairwise(units.offsets.tolist())]
        rarities = np.zeros(len(units.bounds), np.int64)  # the vectors tell as much
        return Embedded(texts, units, *self._encode(texts, bounds), rarities)

    def for_training(self) -> "EncoderEmbedder":
        return _CachingEmbedder(self.encoder)

    def to_record(self) -> Record:
        return self.encoder.to_record()

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Load what `to_record` gave."""
        return cls(Encoder.from_record(record))

    def _encode(self, texts: Sequence[str], bounds: Sequence[Array]) -> tuple[Array, Array]:
        pieces = list(map(self.encoder.tokenize, texts, bounds))
        vectors, unit_vectors = self.encoder.embed_pieces(pieces, span_layer=self.span_layer)
        return unit_length(vectors), unit_length(unit_vectors)


class _CachingEmbedder(EncoderEmbedder):
    """Encodes each text once for all folds."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__(encoder)
        self.known: dict[str, tuple[Array, Array]] = {}

    def _encode(self, texts: Sequence[str], bounds: Sequence[Array]) -> tuple[Array, Array]:
        bounds_of = dict(zip(texts, bounds, strict=True))
        new = list(
            batches((text for text in bounds_of if text not in self.known), _BATCH_CHARACTERS)
        )
        for batch in track(new, "Encoding", len(new)):
            vectors, unit_vectors = super()._encode(batch, [bounds_of[text] for text in batch])
            ends = np.cumsum([len(bounds_of[text]) for text in batch])
            parts = zip(vectors[:, None], np.split(unit_vectors, ends[:-1]), strict=True)
            self.known.update(zip(batch, parts, strict=True))
        nothing = np.empty((0, self.width), np.float32)
        vectors, unit_vectors = (
            np.concatenate([nothing, *(self.known[text][side] for text in texts)])
            for side in (0, 1)
        )
        return vectors, unit_vectors


def make_embedder(lang: str, encoder: str | None, n_examples: int = 0) -> Embedder:
    """Return an embedder for what `choose_vectors` picks."""
    vectors = choose_vectors(encoder, lang, n_examples)
    if vectors is None:
        return NoVectors()
    return EncoderEmbedder(vectors) if isinstance(vectors, Encoder) else StaticEmbedder(vectors)


def embedder_from_record(name: str, record: Record) -> Embedder:
    """Load the embedder with this `Embedder.name`."""
    if name == NoVectors.name:
        return NoVectors()
    if name == StaticEmbedder.name:
        return StaticEmbedder(StaticVectors.from_record(record))
    return EncoderEmbedder.from_record(record)


@kernel
def _first_pieces(starts: Array, piece_offsets: Array, bounds: Array, offsets: Array) -> Array:
    """Return where each unit's pieces start. A piece goes to the unit that it starts in."""
    firsts = np.empty(len(bounds) + 1, np.int64)
    for text in range(len(offsets) - 1):
        piece = piece_offsets[text]
        for unit in range(offsets[text], offsets[text + 1]):
            while piece < piece_offsets[text + 1] and starts[piece] < bounds[unit, 0]:
                piece += 1
            firsts[unit] = piece
    firsts[len(bounds)] = len(starts)
    return firsts


@kernel
def _rarities(ids: Array, starts: Array, commonest: int) -> Array:
    """Return a word's rank in powers of four, or minus its number of pieces if that is not 1."""
    rarities = np.empty(len(starts) - 1, np.int64)
    for unit in range(len(rarities)):
        n_pieces = starts[unit + 1] - starts[unit]
        if n_pieces == 1:
            rarities[unit] = 1 + int(np.log2(max(ids[starts[unit]] - commonest + 4, 1))) // 2
        else:
            rarities[unit] = -min(n_pieces, 3)
    return rarities


@kernel(fastmath=True)
def _with_neighbours(vectors: Array, offsets: Array) -> Array:
    width = vectors.shape[1]
    wide = np.empty((len(vectors), 3 * width), np.float32)
    for text in range(len(offsets) - 1):
        for unit in range(offsets[text], offsets[text + 1]):
            for part, shift in enumerate((0, -1, 1)):
                exists = offsets[text] <= unit + shift < offsets[text + 1]
                weight = np.float32(exists * (_NEIGHBOUR_WEIGHT if shift else 1.0))
                source, target = vectors[unit + shift * exists], wide[unit, part * width :]
                for d in range(width):
                    target[d] = weight * source[d]
    return wide
