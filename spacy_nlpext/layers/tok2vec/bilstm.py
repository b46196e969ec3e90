"""A bidirectional LSTM over each Doc's tokens."""

from collections.abc import Callable
from itertools import accumulate, pairwise

import numpy as np
from thinc.api import Model
from thinc.types import Ragged

from ...core.arrays import Array
from ...learn.batching import by_length
from ..shim import ModuleShim
from ..torch_utils import torch
from ..windows import windows_of

# A longer Doc is read in overlapping windows, side by side rather than one token at a time.
_WINDOW = 256
_BATCH_TOKENS = 4096
_NOTHING = np.empty(0, np.int64)


class _Network(torch.nn.Module):
    """Layers that add a forward and a backward LSTM's states to their input.

    Each direction is its own LSTM over rows padded at their end. torch's packed sequences would
    also hide the padding, but have no fast kernel on a CPU.
    """

    def __init__(self, width: int, n_layers: int) -> None:
        super().__init__()
        self.lstms = torch.nn.ModuleList(
            torch.nn.LSTM(width, width, batch_first=True) for _ in range(2 * n_layers)
        )
        self.norms = torch.nn.ModuleList(torch.nn.LayerNorm(width) for _ in range(n_layers))

    def forward(self, tokens: torch.Tensor, bounds: list[int], dropout: float) -> torch.Tensor:
        """Encode ``[tokens, width]``, where a Doc lies between each bound and the next."""
        windows = [
            window
            for start, end in pairwise(bounds)
            for window in windows_of(np.arange(start, end), _NOTHING, _NOTHING, _WINDOW)
        ]
        lengths = np.array([len(window.ids) for window in windows])
        states, rows, n_rows = [], np.empty(len(tokens), np.int64), 0
        for batch in by_length(lengths.tolist(), _BATCH_TOKENS):
            longest = lengths[batch[-1]]
            ids = np.zeros((len(batch), longest), np.int64)
            for row, i in enumerate(batch):
                own, kept = windows[i]
                ids[row, : len(own)] = own
                rows[own[kept]] = np.arange(n_rows, n_rows + longest)[kept]
                n_rows += longest
            states.append(self._read(_take(tokens, ids), lengths[batch], dropout).flatten(0, 1))
        return _take(torch.cat(states), rows)

    def _read(self, states: torch.Tensor, lengths: Array, dropout: float) -> torch.Tensor:
        n_rows, longest = states.shape[:2]
        mirror = (lengths[:, None] - 1 - np.arange(longest)) % longest
        mirror += longest * np.arange(n_rows)[:, None]
        for i, norm in enumerate(self.norms):
            ahead, _ = self.lstms[2 * i](states)
            behind, _ = self.lstms[2 * i + 1](_take(states.flatten(0, 1), mirror))
            both = norm(ahead + _take(behind.flatten(0, 1), mirror))
            states = states + torch.nn.functional.dropout(both, dropout, self.training)
        return states


def _take(rows: torch.Tensor, ids: Array) -> torch.Tensor:
    return torch.nn.functional.embedding(torch.from_numpy(ids).to(rows.device), rows)


def build_bilstm(width: int, n_layers: int) -> Model[Ragged, Ragged]:
    """Return the layer."""
    return Model(
        "bilstm",
        _forward,
        init=_init,
        dims={"nO": width},
        attrs={"dropout_rate": 0.0},
        shims=[ModuleShim(_Network(width, n_layers), rate_share=2.0)],
    )


def _init(layer: Model, X: object = None, Y: object = None) -> None:
    shim: ModuleShim = layer.shims[0]  # type: ignore[assignment]
    for part in [*shim.module.lstms, *shim.module.norms]:
        part.reset_parameters()


def _forward(layer: Model, tokens: Ragged, is_train: bool) -> tuple[Ragged, Callable]:
    bounds = [0, *accumulate(tokens.lengths.tolist())]
    states, backprop = layer.shims[0]((tokens.data, bounds, layer.attrs["dropout_rate"]), is_train)
    return Ragged(states, tokens.lengths), lambda d: Ragged(backprop(d.data), tokens.lengths)
