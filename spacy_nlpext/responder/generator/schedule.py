"""What to train on at each step, and for how many steps."""

from collections.abc import Sequence

import numpy as np

from ...core.errors import NlpextError
from ...learn.batching import shuffled_batches

# Small data is still cut into this many batches: more steps teach it more than larger ones.
_MIN_BATCHES = 12


def length_buckets(
    lengths: Sequence[tuple[int, int]], size: int, random: np.random.Generator
) -> list[list[int]]:
    """Return one pass over pairs, as batches of indices with about `size` target pieces each.

    `lengths` holds each pair's source and target length. A batch's are alike, to spare padding.
    """
    sources, targets = np.array(lengths).T
    size = min(size, max(int(targets.sum()) // _MIN_BATCHES, 128))
    # Pairs are sorted by target, then by source; ties fall otherwise in each pass.
    keys = targets + (sources + random.random(len(sources))) / (sources.max() + 1)
    return shuffled_batches(keys, size, random, np.maximum(targets, sources / 4), jitter=0)


def check_steps(steps: int) -> None:
    """Refuse a training of no steps, which spaCy would take for one without end."""
    if steps < 2:
        raise NlpextError(
            f"steps must be at least 2, got {steps}; to retrieve only, use --generate false"
        )
