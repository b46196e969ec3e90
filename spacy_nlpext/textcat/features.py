"""What the classifier sees of a text: the text, its negated words, and a vector."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from ..core.arrays import Array, batches
from ..core.progress import track
from ..core.record import Record
from ..layers.choice import choose_vectors
from ..layers.encoder import Encoder
from ..subwords.vectors import StaticVectors
from .negation import split_negated

_PLAIN_WEIGHT, _NEGATED_WEIGHT, _ENCODER_WEIGHT = 0.8, 0.4, 1.3
BATCH_CHARACTERS = 1 << 17


class Features(NamedTuple):
    """A batch of texts."""

    texts: Sequence[str]
    negated: Sequence[str]
    #: float32 ``[texts, width]``.
    vectors: Array

    def take(self, rows: Array) -> "Features":
        """Return the texts at these positions."""
        chosen = rows.tolist()
        texts, negated = ([side[i] for i in chosen] for side in (self.texts, self.negated))
        return Features(texts, negated, self.vectors[rows])


class Featurizer(NamedTuple):
    """Makes features, with vectors from an encoder, from a static table, or from neither."""

    static: StaticVectors | None = None
    encoder: Encoder | None = None

    @classmethod
    def load(cls, lang: str, encoder: str | None, n_texts: int = 0) -> Self:
        """Take what `choose_vectors` picks."""
        vectors = choose_vectors(encoder, lang, n_texts)
        return cls(encoder=vectors) if isinstance(vectors, Encoder) else cls(vectors)

    @property
    def width(self) -> int:
        """The width of a text's vector."""
        if self.encoder is not None:
            return self.encoder.width
        return 0 if self.static is None else 2 * self.static.width

    def featurize(self, texts: Sequence[str]) -> Features:
        """Return the features of one batch."""
        parts = list(map(split_negated, texts))
        negated = [part[1] for part in parts]
        if self.encoder is not None:
            return Features(texts, negated, _ENCODER_WEIGHT * self.encoder.embed_many(texts))
        if self.static is None:
            return Features(texts, negated, np.empty((len(texts), 0), np.float32))
        # A sum of words' vectors cannot turn "good" round, so the negated words get their own.
        pieces = self.static.piece_ids([side for part in parts for side in part])
        vectors = self.static.pool(*pieces).reshape(len(texts), 2, self.static.width)
        vectors *= np.array([[_PLAIN_WEIGHT], [_NEGATED_WEIGHT]], np.float32)
        return Features(texts, negated, vectors.reshape(len(texts), self.width))

    def featurize_all(self, texts: Iterable[str]) -> Features:
        """Return the features of a training set."""
        parts = list(batches(texts, BATCH_CHARACTERS))
        features = list(map(self.featurize, track(parts, "Reading", len(parts))))
        return Features(
            [text for view in features for text in view.texts],
            [text for view in features for text in view.negated],
            np.concatenate([view.vectors for view in features]),
        )

    def to_record(self) -> Record:
        """Return the vectors or the encoder, for `Record.add_part`."""
        record = Record()
        for name, part in self._asdict().items():
            if part is not None:
                record.add_part(name, part.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Load what `to_record` gave."""
        if "encoder" in record.meta:
            return cls(encoder=Encoder.from_record(record.part("encoder")))
        has_table = "static" in record.meta
        return cls(StaticVectors.from_record(record.part("static")) if has_table else None)
