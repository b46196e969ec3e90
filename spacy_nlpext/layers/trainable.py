"""An encoder as a torch module, for fine-tuning. This needs the ``encoder`` extra."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from ..core.arrays import Array
from ..core.errors import NlpextError
from ..learn.batching import by_length, packed
from .dropout import use_cheap_dropout
from .encoder import Encoder, Layout, Pieces
from .pooling import Ranges
from .pretrained import make_network, quantized
from .runtime.network import BARE
from .torch_network import build_module, first_position
from .torch_utils import (
    autocast,
    has_fast_bfloat16,
    module_record,
    pool_rows,
    prepare_threads,
    torch,
)

_BATCH_PIECES = 2048
#: The networks that can read several windows in one row, given their positions and a mask.
_PACKABLE = ("bert", "distilbert", "roberta", "xlm-roberta")


class Encoded(NamedTuple):
    """The float32 vectors of a batch."""

    #: ``[texts, width]``, not normalized.
    texts: torch.Tensor
    #: ``[spans of all texts, width]``. A span with no piece, such as a space, is zero.
    spans: torch.Tensor


class TrainableEncoder(torch.nn.Module):
    """A float32 copy of an encoder on spaCy's device, in evaluation mode until ``train()``.

    Call it on what the encoder's ``tokenize`` gave. Its table of pieces is frozen: that is most of
    the weights, and would be most of an update's cost. `to_encoder` gives the result.
    """

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.original, self.width, self.n_layers = encoder, encoder.width, encoder.n_layers
        self.network = build_module(encoder.network.config, encoder.network.float_weights(), BARE)
        self.network.get_input_embeddings().requires_grad_(False)
        use_cheap_dropout(self.network)
        self.eval()

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return self.network.device

    def to_encoder(self) -> Encoder:
        """Return an encoder with the present weights, in 8 bits."""
        network = make_network(self.original.network.config, module_record(self.network).arrays)
        return replace(self.original, network=quantized(network, self.original.subwords))

    def train(self, mode: bool = True) -> Self:
        """Set the mode. On a CPU, plain attention trains in bfloat16 3 times as fast as fused."""
        if self._can_pack:
            is_plain = mode and self.device.type == "cpu" and has_fast_bfloat16()
            self.network.set_attn_implementation("eager" if is_plain else "sdpa")
        return super().train(mode)

    def freeze_layers(self, n_layers: int) -> None:
        """Keep the lowest layers fixed, with all below them, which spares their backward pass."""
        self.original.check_frozen(n_layers)
        if not n_layers:
            return
        stacks = (part for part in self.network.modules() if isinstance(part, torch.nn.ModuleList))
        stack = next((stack for stack in stacks if len(stack) == self.n_layers), None)
        if stack is None:
            raise NlpextError("the encoder's layers share their weights, so none can be frozen")
        self.network.requires_grad_(False)
        stack[n_layers:].requires_grad_(True)

    def forward(
        self, batch: Sequence[Pieces], span_pooling: str = "mean", span_layer: int | None = None
    ) -> Encoded:
        """Return what `Encoder.embed_pieces` does, as tensors.

        In training mode the products are in bfloat16, where that is faster.
        """
        prepare_threads()
        layout = self.original.lay_out(batch)
        states, span_states, rows = self._read(layout, span_layer)
        return Encoded(
            _pool(states, rows, layout.texts, self.original.pooling),
            _pool(span_states, rows, layout.spans, span_pooling),
        )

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
            "position_ids": positions + first_position(self.network),
        }

    def _read(self, layout: Layout, layer: int | None) -> tuple[torch.Tensor, torch.Tensor, Array]:
        """Return the top outputs and a layer's (``[n, width]``), and each kept position's row."""
        windows, segments = layout.windows, layout.segments
        lengths = [len(window.ids) for window in windows]
        states = [torch.empty(0, self.width, device=self.device)]
        inner = states.copy()
        rows = [np.empty(0, np.int64)] * (len(windows) + 1)
        n_rows, n_averaged = 0, self.original.n_averaged
        # A training batch is too small for sorting to spare much of its padding.
        if self.training and self._can_pack:
            batches_of_rows = packed(lengths, _BATCH_PIECES)
        else:
            batches_of_rows = ([[i] for i in batch] for batch in by_length(lengths, _BATCH_PIECES))
        for batch in batches_of_rows:
            longest = max(1, *(sum(lengths[i] for i in row) for row in batch))
            ids = np.full(len(batch) * longest, self.network.config.pad_token_id or 0, np.int64)
            owners, (positions, types) = np.full_like(ids, -1), np.zeros((2, len(ids)), np.int64)
            for number, row in enumerate(batch):
                start = number * longest
                for i in row:
                    own = np.arange(start, start + lengths[i])
                    ids[own], owners[own], positions[own] = windows[i].ids, i, own - start
                    types[own] = 0 if segments is None else segments[i]
                    rows[i] = n_rows + own[windows[i].kept]
                    start += lengths[i]
            n_rows += len(ids)
            grids = np.stack([ids, owners, positions]).reshape(3, len(batch), longest)
            # Outside training, the precision is the caller's choice.
            with autocast(self.device) if self.training else nullcontext():
                inputs = self._inputs(grids, is_packed=max(map(len, batch)) > 1)
                if segments is not None:
                    grid = types.reshape(len(batch), longest)
                    inputs["token_type_ids"] = torch.from_numpy(grid).to(self.device)
                output = self.network(
                    **inputs, output_hidden_states=n_averaged > 1 or layer is not None
                )
            top = output.last_hidden_state.float()
            if n_averaged > 1:
                top = sum(output.hidden_states[-n_averaged:-1], top) / n_averaged
            states.append(top.flatten(0, 1))
            if layer is not None:
                inner.append(output.hidden_states[layer].float().flatten(0, 1))
        tops = torch.cat(states)
        return tops, tops if layer is None else torch.cat(inner), np.concatenate(rows)


def _pool(states: torch.Tensor, rows: Array, ranges: Ranges, how: str) -> torch.Tensor:
    """Return a vector for each range of `rows`."""
    members, offsets = ranges.members(how)
    return pool_rows(states, rows[members], offsets, "max" if how == "max" else "mean")
