"""The loop that fine-tunes an encoder with a head, for models fitted in ``initialize``."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from ..core.progress import track
from ..learn.batching import shuffled_batches
from ..learn.schedule import rate_at
from .encoder import Encoder
from .torch_utils import torch
from .trainable import TrainableEncoder

_HEAD_RATE = 3e-3


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Open a block with gradients and random numbers of its own."""
    with torch.random.fork_rng([]), torch.enable_grad():
        torch.manual_seed(seed)
        yield


def epochs_of(
    lengths: Sequence[int], size: int, epochs: int, random: np.random.Generator
) -> list[list[int]]:
    """Return the batches of every epoch, each of `size` examples."""
    return [batch for _ in range(epochs) for batch in shuffled_batches(lengths, size, random)]


def train_steps(
    model: TrainableEncoder,
    head: Iterable[torch.Tensor],
    batches: Sequence[list[int]],
    loss_of: Callable[[list[int]], torch.Tensor],
    rate: float,
) -> Encoder:
    """Take a step of AdamW for each batch, and return the tuned encoder.

    head: the weights that `loss_of` uses beside the model's. They learn faster.
    rate: the model's peak learning rate. It warms up, then falls to 0.
    """
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    groups = [{"params": weights}, {"params": list(head), "lr": _HEAD_RATE}]
    optimizer = torch.optim.AdamW(groups, rate, fused=True)  # type: ignore[arg-type]
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: rate_at(step, len(batches))
    )
    model.train()
    for batch in track(batches, "Fine-tuning the encoder", len(batches)):
        loss_of(batch).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return model.eval().to_encoder()
