"""Dilated convolutions over each Doc's tokens (Strubell et al., 2017).

The layers are those of spaCy's CNN, but read neighbours that are further apart: four of them see
eight tokens to each side rather than four, at the same cost.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from thinc.api import Maxout, Model, chain, residual, with_array
from thinc.types import Ragged

_DILATIONS = (1, 2, 4, 1)


def build_cnn(width: int, n_layers: int) -> Model[Ragged, Ragged]:
    """Return the layers."""
    layers: list[Any] = []
    for i in range(n_layers):
        distance = _DILATIONS[i % len(_DILATIONS)]
        window: Model = Model("window", _window, attrs={"distance": distance})
        mix: Any = with_array(Maxout(width, 3 * width, nP=3, dropout=0.0, normalize=True))
        layers.append(residual(chain(window, mix)))
    return chain(*layers) if n_layers > 1 else layers[0]


def _window(layer: Model, tokens: Ragged, is_train: bool) -> tuple[Ragged, Callable]:
    """Put a neighbour on each side of every token, or zeros past the end of its Doc."""
    ops: Any = layer.ops
    distance, (n_tokens, width) = layer.attrs["distance"], tokens.data.shape
    docs = np.repeat(np.arange(len(tokens.lengths)), ops.to_numpy(tokens.lengths))
    apart = ops.asarray1i(np.flatnonzero(docs[distance:] != docs[:-distance]))
    rows = ops.alloc3f(n_tokens, 3, width)
    rows[distance:, 0], rows[:, 1] = tokens.data[:-distance], tokens.data
    rows[:-distance, 2] = tokens.data[distance:]
    rows[apart + distance, 0] = rows[apart, 2] = 0

    def backprop(d_output: Ragged) -> Ragged:
        d_rows: Any = d_output.data.reshape((n_tokens, 3, width))
        d_rows[apart + distance, 0] = d_rows[apart, 2] = 0
        d_tokens = d_rows[:, 1].copy()
        d_tokens[:-distance] += d_rows[distance:, 0]
        d_tokens[distance:] += d_rows[:-distance, 2]
        return Ragged(d_tokens, tokens.lengths)

    return Ragged(rows.reshape(n_tokens, -1), tokens.lengths), backprop
