"""A pretrained transformer that gives vectors for texts and for spans of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..core.arrays import Array, batches, offsets_of, unit_length
from ..core.errors import NlpextError
from ..core.paths import PathLike
from ..core.record import Notice, Record
from ..core.storage import Stored
from ..subwords.model import SubwordModel
from . import checkpoint, pretrained
from .pooling import POOLINGS, Ranges, pool
from .pretrained import default_name as default_name
from .runtime.network import Network
from .vocabulary import check_ids, special_pieces, split_text
from .windows import Window, windows_of

_BATCH_CHARACTERS = 1 << 16
# The states of about this many pieces are held at once.
_HELD_PIECES = 1 << 14
_MIN_WINDOW = 8


class Pieces(NamedTuple):
    """A tokenized text. Keep it to use in every epoch."""

    #: The pieces, without special ones (int64).
    ids: Array
    #: The first piece of each span that was asked for, and the piece after its last: ``[n, 2]``.
    spans: Array
    #: Each piece's segment, if they are not all 0.
    segments: Array | None = None


class Layout(NamedTuple):
    """A batch as a network reads it. The ranges count the windows' kept positions, end to end."""

    windows: list[Window]
    texts: Ranges
    spans: Ranges
    #: The segments of each window's pieces, if the texts have any.
    segments: list[Array] | None


@dataclass(frozen=True, eq=False, repr=False)
class Encoder(Stored):
    """A transformer with its vocabulary. It needs no torch, never changes, and suits threads.

    A text of any length is read in overlapping windows. `trainable.TrainableEncoder` fine-tunes it.
    """

    kind = "encoder"

    network: Network
    subwords: SubwordModel
    #: The most pieces that the network reads at once.
    window: int
    #: How a text's vector is made of its pieces': ``mean``, ``max``, ``first`` or ``last``.
    pooling: str = "mean"
    #: How many of the top layers are averaged.
    n_averaged: int = 1
    notices: tuple[Notice, ...] = ()

    def __post_init__(self) -> None:
        check_ids(self.subwords, self.network.n_pieces)
        least = _MIN_WINDOW + max(len(self.subwords.spec.single) - 3, 0)
        if not least <= self.window <= self.network.max_window:
            raise NlpextError(f"the encoder cannot read windows of {self.window} pieces")
        if not 1 <= self.n_averaged <= self.n_layers:
            raise NlpextError(f"the encoder does not have {self.n_averaged} layers to average")
        if self.pooling not in POOLINGS:
            raise NlpextError(f"the encoder cannot pool by {self.pooling!r}")

    @classmethod
    def load(
        cls,
        name: PathLike,
        n_layers: int | None = None,
        n_averaged: int = 1,
        *,
        quantize: bool = True,
    ) -> Self:
        """Load a model from a folder, or by its name or ``name@revision`` on Hugging Face.

        Only the first `n_layers` are kept, and the last `n_averaged` of those give the vectors.
        The weights are rounded to 8 bits, unless `quantize` is false.
        """
        with pretrained.opened(name, "encoder") as folder:
            pooling = checkpoint.read_pooling(folder)
            network = pretrained.read_network(folder, n_layers=n_layers)
            subwords, notice = SubwordModel.from_file(folder), pretrained.notice_of(name, folder)
            network = pretrained.quantized(network, subwords) if quantize else network
            window = int(min(checkpoint.read_window(folder), network.max_window))
            return cls(network, subwords, window, pooling, n_averaged, (notice,))

    @property
    def width(self) -> int:
        """The width of a vector."""
        return self.network.width

    @property
    def n_layers(self) -> int:
        """How many layers the network has."""
        return self.network.n_layers

    def check_frozen(self, n_layers: int) -> None:
        """Raise `NlpextError` unless there are so many layers to keep fixed in training."""
        if not 0 <= n_layers <= self.n_layers:
            raise NlpextError(f"the encoder has {self.n_layers} layers: cannot freeze {n_layers}")

    def tokenize(self, text: str, spans: Sequence[tuple[int, int]] | Array = ()) -> Pieces:
        """Split a text, and find the pieces that overlap each (start, end) span of characters."""
        ids, starts, ends = split_text(self.subwords, text)
        wanted = np.array(spans, np.int64).reshape(-1, 2)
        if len(wanted):
            wanted[:, 0] = np.searchsorted(ends, wanted[:, 0], "right")
            wanted[:, 1] = np.maximum(np.searchsorted(starts, wanted[:, 1]), wanted[:, 0])
        return Pieces(ids, wanted)

    def tokenize_words(self, words: Sequence[str]) -> Pieces:
        """Split words, each after a space (which byte-level pieces mark), with a span for each."""
        bounds = offsets_of(words) + np.arange(len(words) + 1)
        return self.tokenize(" ".join(["", *words]), np.stack([bounds[:-1] + 1, bounds[1:]], 1))

    def embed_many(self, texts: Iterable[str]) -> Array:
        """Return a unit vector for each text: float32 ``[texts, width]``."""
        vectors = [np.empty((0, self.width), np.float32)]
        for batch in batches(texts, _BATCH_CHARACTERS):
            vectors.append(self.embed_pieces([self.tokenize(text) for text in batch])[0])
        return unit_length(np.concatenate(vectors))

    def embed_pieces(
        self, batch: Sequence[Pieces], span_pooling: str = "mean", span_layer: int | None = None
    ) -> tuple[Array, Array]:
        """Return the vectors of the texts and of all their spans: float32, not normalized.

        A span's vector is its pieces' ``mean`` or ``max``, or its ``first`` or ``last``, and zero
        if it has none. With `span_layer` (from 1), spans are read from that layer.
        """
        if span_layer is not None and not 1 <= span_layer <= self.n_layers:
            raise NlpextError(f"span_layer must be from 1 to {self.n_layers}, got {span_layer}")
        nothing = np.empty((0, self.width), np.float32)
        texts, spans = [nothing], [nothing]
        for some in batches(batch, _HELD_PIECES, lambda pieces: len(pieces.ids)):
            layout = self.lay_out(some)
            top, inner = self._states(layout, span_layer)
            texts.append(pool(top, layout.texts, self.pooling))
            spans.append(pool(inner, layout.spans, span_pooling))
        return np.concatenate(texts), np.concatenate(spans)

    def lay_out(self, batch: Sequence[Pieces]) -> Layout:
        """Return the windows that cover some texts, and where the texts and their spans lie."""
        prefix, suffix = special_pieces(self.subwords.spec.single)
        windows = [w for own in batch for w in windows_of(own.ids, prefix, suffix, self.window)]
        bounds = np.cumsum([0, *(len(own.ids) + len(prefix) + len(suffix) for own in batch)])
        shifted = [own.spans + start for own, start in zip(batch, bounds, strict=False)]
        spans = np.concatenate([np.empty((0, 2), np.int64), *shifted]) + len(prefix)
        segments = None
        if any(own.segments is not None for own in batch):
            rows = (0 * own.ids if own.segments is None else own.segments for own in batch)
            ends = 0 * prefix, 0 * suffix
            segments = [w.ids for row in rows for w in windows_of(row, *ends, self.window)]
        return Layout(windows, Ranges(bounds[:-1], bounds[1:]), Ranges(*spans.T), segments)

    def to_record(self) -> Record:
        record = pretrained.model_record(self.network, self.subwords)
        record.meta |= {"window": self.window, "pooling": self.pooling}
        record.meta["n_averaged"] = self.n_averaged
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        meta = record.meta
        parts = pretrained.stored_network(record), pretrained.stored_subwords(record)
        return cls(*parts, int(meta["window"]), meta["pooling"], int(meta["n_averaged"]))

    def _states(self, layout: Layout, layer: int | None) -> tuple[Array, Array]:
        """Return the kept positions' states at the top, and after a layer."""
        averaged = range(self.n_layers - self.n_averaged + 1, self.n_layers + 1)
        wanted = sorted({*averaged, layer or self.n_layers})
        windows = layout.windows
        found = self.network.read([window.ids for window in windows], wanted, layout.segments)
        states = {
            number: np.concatenate([row[w.kept] for row, w in zip(rows, windows, strict=True)])
            for number, rows in zip(wanted, found, strict=True)
        }
        top = states[self.n_layers]
        if self.n_averaged > 1:
            top = np.mean([states[number] for number in averaged], 0)
        return top, top if layer is None else states[layer]
