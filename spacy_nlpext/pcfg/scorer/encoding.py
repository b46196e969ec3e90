"""Word vectors from a pretrained encoder, as more input to the span scorer.

While the scorer learns, the encoder is frozen. Each training sentence is then encoded once, and
without gradients, which makes training practical on a processor. `tuning` may follow.
"""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Array, batches
from ...core.progress import track
from ...core.record import Record
from ...layers.encoder import Encoder, Pieces
from ..tree import unescape

# Syntax is clearest in the middle of a base-sized encoder, so the layers above are dropped.
_MAX_LAYERS, _MAX_AVERAGED = 8, 4
_BATCH_WORDS = 20_000
_MAX_WORD_LENGTH = 100


class WordEncoder:
    """Gives each word the mean of its pieces' vectors, standardised as in the training text."""

    def __init__(self, encoder: Encoder, mean: Array, scale: Array) -> None:
        self.encoder, self.mean, self.scale = encoder, mean, scale
        self.width = encoder.width

    @classmethod
    def fit(cls, name: str, sentences: Sequence[Sequence[str]]) -> tuple["WordEncoder", Array]:
        """Load an encoder, and return it with the vectors of all words (float16)."""
        n_layers = min(Encoder.load(name).n_layers, _MAX_LAYERS)
        encoder = Encoder.load(name, n_layers, min((n_layers + 1) // 2, _MAX_AVERAGED))
        groups = list(batches(sentences, _BATCH_WORDS))
        vectors = np.empty((sum(map(len, sentences)), encoder.width), np.float16)
        filled = 0
        for group in track(groups, "Encoding the treebank", len(groups)):
            found = _vectors(encoder, group)
            vectors[filled : filled + len(found)] = found
            filled += len(found)
        sample = vectors[:: 1 + len(vectors) // _BATCH_WORDS].astype(np.float32)
        mean, scale = sample.mean(0), 1 / (sample.std(0) + np.float32(1e-3))
        vectors -= mean
        vectors *= scale
        return cls(encoder, mean, scale), vectors

    def tokenize(self, sentences: Sequence[Sequence[str]]) -> list[Pieces]:
        """Return each sentence's pieces, with a span for each word."""
        return _pieces(self.encoder, sentences)

    def encode(self, sentences: Sequence[Sequence[str]]) -> Array:
        """Return a float32 row for each word."""
        return (_vectors(self.encoder, sentences) - self.mean) * self.scale

    def to_record(self) -> Record:
        """Return the stored form."""
        record = Record({}, {"mean": self.mean, "scale": self.scale})
        record.add_part("encoder", self.encoder.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> "WordEncoder":
        """Load what `to_record` gave."""
        encoder = Encoder.from_record(record.part("encoder"))
        mean, scale = (
            record.array(name, np.float32, (encoder.width,), finite=True)
            for name in ("mean", "scale")
        )
        return cls(encoder, mean, scale)


def _pieces(encoder: Encoder, sentences: Sequence[Sequence[str]]) -> list[Pieces]:
    texts = ([unescape(word)[:_MAX_WORD_LENGTH] for word in words] for words in sentences)
    return [encoder.tokenize_words(words) for words in texts]


def _vectors(encoder: Encoder, sentences: Sequence[Sequence[str]]) -> Array:
    return encoder.embed_pieces(_pieces(encoder, sentences))[1]
