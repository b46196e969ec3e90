"""Quantizing a network so that its inputs are easy to round, too.

After a normalization, a few channels are up to fifty times as large as the rest, and would take all
of a token's 256 levels. SmoothQuant (Xiao et al. 2023) divides each channel by a factor, and
multiplies its weights by the same. That cuts RoBERTa's error to a quarter.
"""

import numpy as np

from ...core.arrays import Array

#: The share of a channel's size that is moved into the weights.
_STRENGTH = 0.4
# A channel that happens to be small on the probe is taken to be at least this share of the median.
_MIN_SHARE = 0.3
_MIN_SIZE, _MAX_FACTOR = 1e-6, 1e3

#: Any text shows which channels are large.
PROBE = (
    "When the ferry left Bergen at 7:45 on Monday, only twelve people were on board. Did you know "
    "that? I'd like to book two tickets, please, and a table near the window. Prices rose by 3% "
    "last year, the company said, because fuel is more expensive than it used to be."
)


def smoothing_factors(inputs: Array, matrix: Array) -> Array:
    """Return what to multiply each input channel by (float16), given samples ``[n, channels]``."""
    sizes, weights = (np.sqrt(np.square(a).mean(0)).clip(_MIN_SIZE) for a in (inputs, matrix))
    sizes = np.maximum(sizes / np.median(sizes), _MIN_SHARE)
    factors = (weights / np.median(weights)) ** (1 - _STRENGTH) / sizes**_STRENGTH
    return factors.clip(1 / _MAX_FACTOR, _MAX_FACTOR).astype(np.float16)
