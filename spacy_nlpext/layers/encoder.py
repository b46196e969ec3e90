"""A pretrained transformer that gives vectors for texts and for spans of them."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from typing import NamedTuple, Self

import numpy as np

from ..core.arrays import Array, batches, offsets_of
from ..core.errors import NlpextError
from ..core.paths import PathLike
from ..core.record import Record
from ..core.storage import Stored
from ..core.unicode import without_surrogates
from ..learn.batching import by_length, packed
from . import pretrained
from .pretrained import default_name as default_name
from .torch_utils import (
    autocast,
    current_device,
    has_fast_bfloat16,
    load_module_record,
    module_record,
    torch,
)
from .windows import Window, windows_of

_BATCH_PIECES = 2048
_BATCH_CHARACTERS = 1 << 16
_MIN_WINDOW = 8
#: The networks that can read several windows in one row, given their positions and a mask.
_PACKABLE = ("bert", "distilbert", "roberta", "xlm-roberta")


class Pieces(NamedTuple):
    """A tokenized text. Keep it to use in every epoch."""

    #: The pieces, without special ones (int64).
    ids: Array
    #: The first piece of each span that was asked for, and the piece after its last: ``[n, 2]``.
    spans: Array


class Encoded(NamedTuple):
    """The float32 vectors of a batch."""

    #: ``[texts, width]``, not normalised.
    texts: torch.Tensor
    #: ``[spans of all texts, width]``. A span with no piece, such as a space, is zero.
    spans: torch.Tensor


class Encoder(Stored, torch.nn.Module):
    """A transformer with its tokenizer, in evaluation mode until ``train()`` is called.

    Call it on `tokenize`'s results to fine-tune it, or use `embed_many` as it is. A text of any
    length is read in overlapping windows.
    """

    kind = "encoder"

    def __init__(self, parts: pretrained.Pretrained, n_averaged: int = 1) -> None:
        super().__init__()
        self.network, self.window, self.pooling = parts.network, int(parts.window), parts.pooling
        self.n_averaged = int(n_averaged)
        self.width: int = self.network.config.hidden_size
        self._tokenizer = pretrained.tokenizer_of(parts.tokenizer_json)
        self._prefix, self._suffix = self._special_pieces()
        ids = self._used_pieces()
        if not 0 <= min(ids) <= max(ids) < len(self.network.get_input_embeddings().weight):
            raise NlpextError("the encoder's tokenizer has pieces that its network does not")
        if not _MIN_WINDOW <= self.window <= pretrained.longest_window(self.network):
            raise NlpextError(f"the encoder cannot read windows of {self.window} pieces")
        if not 1 <= self.n_averaged <= self.n_layers:
            raise NlpextError(f"the encoder does not have {n_averaged} layers to average")
        self.eval()

    @classmethod
    def load(cls, name: PathLike, n_layers: int | None = None, n_averaged: int = 1) -> Self:
        """Load a model by its name on Hugging Face, or from a folder, onto spaCy's device.

        Only the first `n_layers` are kept, and the last `n_averaged` of those give the vectors.
        """
        return cls(pretrained.fetch(name, n_layers), n_averaged).to(current_device())

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return self.network.device

    @property
    def n_layers(self) -> int:
        """How many layers the network has."""
        return self.network.config.num_hidden_layers

    def train(self, mode: bool = True) -> Self:
        """Set the mode. On a CPU, plain attention trains in bfloat16 3 times as fast as fused."""
        if self._can_pack:
            is_plain = mode and self.device.type == "cpu" and has_fast_bfloat16()
            self.network.config._attn_implementation = "eager" if is_plain else "sdpa"
        return super().train(mode)

    def freeze_embeddings(self) -> None:
        """Keep the table of pieces fixed. It is most of the weights, and of an update's cost."""
        self.network.get_input_embeddings().requires_grad_(False)

    def freeze_layers(self, n_layers: int) -> None:
        """Keep the lowest layers fixed, with all below them, which spares their backward pass."""
        if not 0 <= n_layers <= self.n_layers:
            raise NlpextError(f"the encoder has {self.n_layers} layers: cannot freeze {n_layers}")
        if not n_layers:
            return
        stacks = (part for part in self.network.modules() if isinstance(part, torch.nn.ModuleList))
        stack = next((stack for stack in stacks if len(stack) == self.n_layers), None)
        if stack is None:
            raise NlpextError("the encoder's layers share their weights, so none can be frozen")
        self.network.requires_grad_(False)
        stack[n_layers:].requires_grad_(True)

    def tokenize(self, text: str, spans: Sequence[tuple[int, int]] | Array = ()) -> Pieces:
        """Split a text, and find the pieces that overlap each (start, end) span of characters."""
        encoding = self._tokenizer.encode(without_surrogates(text), add_special_tokens=False)
        wanted = np.array(spans, np.int64).reshape(-1, 2)
        if len(wanted):
            starts, ends = np.array(encoding.offsets, np.int64).reshape(-1, 2).T
            wanted[:, 0] = np.searchsorted(ends, wanted[:, 0], "right")
            wanted[:, 1] = np.maximum(np.searchsorted(starts, wanted[:, 1]), wanted[:, 0])
        return Pieces(np.array(encoding.ids, np.int64), wanted)

    def tokenize_words(self, words: Sequence[str]) -> Pieces:
        """Split words, each after a space (which byte-level pieces mark), with a span for each."""
        bounds = offsets_of(words) + np.arange(len(words) + 1)
        return self.tokenize(" ".join(["", *words]), np.stack([bounds[:-1] + 1, bounds[1:]], 1))

    def forward(
        self, batch: Sequence[Pieces], span_pooling: str = "mean", span_layer: int | None = None
    ) -> Encoded:
        """Encode texts. A span's vector is its pieces' ``mean``, or its ``first`` or ``last``.

        With `span_layer` (from 1), spans are read from that layer, and texts still from the top.
        In training mode the products are in bfloat16, where that is faster.
        """
        windows = [
            window
            for pieces in batch
            for window in windows_of(pieces.ids, self._prefix, self._suffix, self.window)
        ]
        states, span_states, rows = self._read(windows, span_layer)
        n_special = len(self._prefix) + len(self._suffix)
        bounds = np.cumsum([0, *(len(pieces.ids) + n_special for pieces in batch)])
        spans = [pieces.spans + start for pieces, start in zip(batch, bounds, strict=False)]
        all_spans = np.concatenate([np.empty((0, 2), np.int64), *spans]) + len(self._prefix)
        return Encoded(
            _pool(states, rows, bounds[:-1], bounds[1:], self.pooling),
            _pool(span_states, rows, all_spans[:, 0], all_spans[:, 1], span_pooling),
        )

    def embed_many(self, texts: Iterable[str]) -> Array:
        """Return a unit vector for each text: float32 ``[texts, width]``."""
        vectors = [np.empty((0, self.width), np.float32)]
        with torch.no_grad():
            for batch in batches(texts, _BATCH_CHARACTERS):
                encoded = self([self.tokenize(text) for text in batch])
                vectors.append(torch.nn.functional.normalize(encoded.texts).cpu().numpy())
        return np.concatenate(vectors)

    def embed_pieces(
        self, batch: Sequence[Pieces], span_pooling: str = "mean", span_layer: int | None = None
    ) -> tuple[Array, Array]:
        """Return the vectors of the texts and of their spans, as `Encoded` does, in NumPy."""
        with torch.no_grad():
            texts, spans = self(batch, span_pooling, span_layer)
        return texts.cpu().numpy(), spans.cpu().numpy()

    def to_record(self) -> Record:
        settings = pretrained.settings_of(self.network)
        record = Record({"network": settings, "window": self.window, "pooling": self.pooling})
        record.meta["n_averaged"] = self.n_averaged
        record.add_strings("tokenizer", [self._tokenizer.to_str()])
        record.add_part("weights", module_record(self.network))
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        network = pretrained.build(record.meta["network"])
        load_module_record(network, record.part("weights"))
        [tokenizer] = record.strings("tokenizer")
        meta = record.meta
        parts = pretrained.Pretrained(network, tokenizer, meta["window"], meta["pooling"])
        return cls(parts, meta["n_averaged"]).to(current_device())

    def _special_pieces(self) -> tuple[Array, Array]:
        """Return what the tokenizer puts before a text, and after it."""
        encoding = self._tokenizer.encode("a")
        inner = [i for i, sequence in enumerate(encoding.sequence_ids) if sequence is not None]
        ids = np.array(encoding.ids, np.int64)
        return ids[: inner[0]], ids[inner[-1] + 1 :]

    def _used_pieces(self) -> list[int]:
        """Return every id that the network may be given. A text never gives a special one."""
        added = self._tokenizer.get_added_tokens_decoder()
        return [
            *self._tokenizer.get_vocab(with_added_tokens=False).values(),
            *(number for number, piece in added.items() if not piece.special),
            *(*self._prefix, *self._suffix, self.network.config.pad_token_id or 0),
        ]

    @property
    def _can_pack(self) -> bool:
        config = self.network.config
        is_causal = getattr(config, "is_decoder", False)
        return config.model_type in _PACKABLE and not is_causal

    def _inputs(self, grids: Array, is_packed: bool) -> dict[str, torch.Tensor | None]:
        """Return the network's arguments, from each place's piece, window and position in it."""
        ids, owners, positions = torch.from_numpy(grids).to(self.device)
        if not is_packed:
            return {
                "input_ids": ids,
                "attention_mask": None if grids[1].min() >= 0 else owners >= 0,
            }
        apart = owners[:, None, :, None] != owners[:, None, None, :]
        dtype = torch.bfloat16 if torch.is_autocast_enabled(self.device.type) else torch.float32
        return {
            "input_ids": ids,
            "attention_mask": apart.to(dtype) * torch.finfo(dtype).min,
            "position_ids": positions + pretrained.first_position(self.network),
        }

    def _read(
        self, windows: Sequence[Window], layer: int | None
    ) -> tuple[torch.Tensor, torch.Tensor, Array]:
        """Return the top outputs and a layer's (``[n, width]``), and each kept position's row."""
        lengths = [len(window.ids) for window in windows]
        states = [torch.empty(0, self.width, device=self.device)]
        inner = states.copy()
        rows = [np.empty(0, np.int64)] * (len(windows) + 1)
        n_rows = 0
        # A training batch is too small for sorting to spare much of its padding.
        if self.training and self._can_pack:
            batches_of_rows = packed(lengths, _BATCH_PIECES)
        else:
            batches_of_rows = ([[i] for i in batch] for batch in by_length(lengths, _BATCH_PIECES))
        for batch in batches_of_rows:
            longest = max(1, *(sum(lengths[i] for i in row) for row in batch))
            ids = np.full(len(batch) * longest, self.network.config.pad_token_id or 0, np.int64)
            owners, positions = np.full_like(ids, -1), np.zeros_like(ids)
            for number, row in enumerate(batch):
                start = number * longest
                for i in row:
                    own = np.arange(start, start + lengths[i])
                    ids[own], owners[own], positions[own] = windows[i].ids, i, own - start
                    rows[i] = n_rows + own[windows[i].kept]
                    start += lengths[i]
            n_rows += len(ids)
            grids = np.stack([ids, owners, positions]).reshape(3, len(batch), longest)
            # Outside training, the precision is the caller's choice.
            with autocast(self.device) if self.training else nullcontext():
                inputs = self._inputs(grids, is_packed=max(map(len, batch)) > 1)
                output = self.network(
                    **inputs, output_hidden_states=self.n_averaged > 1 or layer is not None
                )
            top = output.last_hidden_state.float()
            if self.n_averaged > 1:
                top = sum(output.hidden_states[-self.n_averaged : -1], top) / self.n_averaged
            states.append(top.flatten(0, 1))
            if layer is not None:
                inner.append(output.hidden_states[layer].float().flatten(0, 1))
        tops = torch.cat(states)
        return tops, tops if layer is None else torch.cat(inner), np.concatenate(rows)


def _pool(states: torch.Tensor, rows: Array, starts: Array, ends: Array, how: str) -> torch.Tensor:
    """Return a vector for each range of `rows`."""
    if how == "first":
        ends = np.minimum(ends, starts + 1)
    elif how == "last":
        starts = np.maximum(starts, ends - 1)
    elif how != "mean":
        raise NlpextError(f"pooling must be mean, first or last, got {how!r}")
    lengths = ends - starts
    offsets = np.cumsum(lengths) - lengths
    members = rows[np.repeat(starts - offsets, lengths) + np.arange(lengths.sum())]
    return torch.nn.functional.embedding_bag(
        torch.from_numpy(members).to(states.device),
        states,
        torch.from_numpy(offsets).to(states.device),
    )
