"""The loop that fine-tunes an encoder with a head, for models fitted in ``initialize``."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from ..core.progress import track
from .encoder import Encoder
from .torch_utils import torch

#: Batches are cut from this many of them sorted by length, so that little is padding.
_SORTED_BATCHES = 20
_HEAD_RATE = 3e-3


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Open a block with gradients and random numbers of its own."""
    with torch.random.fork_rng([]), torch.enable_grad():
        torch.manual_seed(seed)
        yield


def shuffled_batches(
    lengths: Sequence[int], size: int, epochs: int, generator: np.random.Generator
) -> list[list[int]]:
    """Return the examples of each batch of every epoch. A batch's are of like length."""
    batches = []
    for _ in range(epochs):
        order, stride = generator.permutation(len(lengths)).tolist(), _SORTED_BATCHES * size
        own = []
        for start in range(0, len(order), stride):
            chunk = sorted(order[start : start + stride], key=lengths.__getitem__)
            own += [chunk[i : i + size] for i in range(0, len(chunk), size)]
        batches += [own[i] for i in generator.permutation(len(own))]
    return batches


def descend(
    encoder: Encoder,
    head: Iterable[torch.Tensor],
    batches: Sequence[list[int]],
    loss_of: Callable[[list[int]], torch.Tensor],
    rate: float,
) -> None:
    """Take a step of AdamW for each batch. The rate rises for a tenth of them, then falls to 0.

    The encoder's table of pieces stays as it is.
    """
    encoder.freeze_embeddings()
    weights = [weight for weight in encoder.parameters() if weight.requires_grad]
    groups = [{"params": weights}, {"params": list(head), "lr": _HEAD_RATE}]
    optimizer = torch.optim.AdamW(groups, rate, fused=True)  # type: ignore[arg-type]
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(10 * (step + 1) / len(batches), 1 - step / len(batches))
    )
    encoder.train()
    for batch in track(batches, "Fine-tuning the encoder", len(batches)):
        loss_of(batch).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    encoder.eval()
