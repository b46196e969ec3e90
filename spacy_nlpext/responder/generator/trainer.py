"""Training steps: label-smoothed negative log-likelihood, minimised by Adam with weight decay."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.optim.adamw import adamw

from ...core.errors import NlpextError
from ...core.record import Record
from ...learn.batching import by_length
from .model import Generator
from .names import NameSwapper
from .runner import attention_cells, padded

# Attention holds sequences × source × target vectors at once; a larger batch is done in parts.
_MAX_CELLS = 1 << 18


@dataclass(frozen=True)
class Adam:
    """The optimiser's settings for one step."""

    rate: float
    betas: tuple[float, float] = (0.9, 0.98)
    eps: float = 1e-8
    weight_decay: float = 0.1
    max_norm: float = 1.0


class _Dropout:
    """Dropout by slices of one long mask: drawing each anew would cost a fifth of a step."""

    def __init__(self, rate: float, like: Tensor, seed: int) -> None:
        self.rate = rate
        kept = torch.from_numpy(np.random.default_rng(seed).random(1 << 20, np.float32) >= rate)
        self._mask = (kept / (1 - rate)).to(like)

    def __call__(self, values: Tensor, random: np.random.Generator) -> Tensor:
        size, period = values.numel(), len(self._mask)
        mask = self._mask if 2 * size <= period else self._mask.repeat(size // period + 2)
        start = int(random.integers(len(mask) - size))
        return values * mask[start : start + size].view(values.shape)


class Trainer:
    """Updates a generator's weights, which stay float32 while the network computes in its own type.

    A step's randomness depends only on the seed and the step's number, so a run that resumes from
    `to_record` ends with the weights of one that was never stopped.
    """

    label_smoothing = 0.1
    _random: np.random.Generator
    _has_gradient: bool
    _n_pieces: int

    def __init__(self, generator: Generator, seed: int = 0) -> None:
        self.generator, self.seed, self.n_steps = generator, seed, 0
        self._network = generator.build_network().requires_grad_()
        self._parameters = dict(self._network.named_parameters())
        self._sizes = [weights.numel() for weights in self._parameters.values()]
        first = np.concatenate([generator.weights[name].ravel() for name in self._parameters])
        self._weights = torch.from_numpy(first).to(generator.device)
        self._gradient = torch.zeros_like(self._weights)
        self._moments = torch.zeros(2, len(first), device=generator.device)
        self._names = NameSwapper(generator.vocabulary) if generator.shape.copy else None
        self._dropout: _Dropout | None = None
        self._start_step()

    def accumulate(self, pairs: Sequence[tuple[str, str]], dropout: float) -> float:
        """Add the gradient of these (source, target) texts; return their loss per piece."""
        if self._dropout is None or self._dropout.rate != dropout:
            self._dropout = _Dropout(dropout, self._network.table.detach(), self.seed)
        if self.generator.checker is not None:
            pairs = self.generator.checker.clean(pairs)
        if self._names is not None:
            pairs = [self._names.swap(*pair, self._random) for pair in pairs]
        pieces = self.generator.vocabulary.encode_many([text for pair in pairs for text in pair])
        sources, targets = pieces[::2], pieces[1::2]
        drop, device = self._dropout, self.generator.device
        total = 0.0
        for rows in by_length(attention_cells(sources, targets), _MAX_CELLS):
            log_probs, uniform = self._network(
                padded([sources[row] for row in rows], device),
                padded([targets[row] for row in rows], device),
                lambda values: drop(values, self._random),
            )
            loss = -torch.lerp(log_probs.sum(), uniform.sum(), self.label_smoothing)
            parts = torch.autograd.grad(loss, list(self._parameters.values()))
            for so_far, part in zip(self._gradient.split(self._sizes), parts, strict=True):
                add = Tensor.add_ if self._has_gradient else Tensor.copy_
                add(so_far.view(part.shape), part)
            self._has_gradient = True
            total -= log_probs.sum().item()
        n_pieces = sum(map(len, targets))
        self._n_pieces += n_pieces
        return total / max(n_pieces, 1)

    def step(self, adam: Adam) -> None:
        """Apply the gradient gathered since the last step."""
        self.n_steps += 1
        if self._has_gradient:
            norm = self._gradient.dot(self._gradient).sqrt()
            if not norm.isfinite():
                raise NlpextError(f"training diverged at step {self.n_steps}: lower the rate")
            scale = (norm / (adam.max_norm or torch.inf)).clamp_min(self._n_pieces)
            # The functional form: the class AdamW imports torch's compiler, which takes seconds.
            adamw(
                [self._weights],
                [self._gradient],
                [self._moments[0]],
                [self._moments[1]],
                [],
                [self._weights.new_tensor(self.n_steps - 1)],
                fused=True,
                lr=adam.rate,
                beta1=adam.betas[0],
                beta2=adam.betas[1],
                weight_decay=adam.weight_decay,
                eps=adam.eps,
                amsgrad=False,
                maximize=False,
                grad_scale=scale,
            )
            parts = self._weights.split(self._sizes)
            for weights, part in zip(self._parameters.values(), parts, strict=True):
                weights.data.copy_(part.view(weights.shape))
        self._start_step()

    def publish(self) -> None:
        """Give the generator the weights reached so far."""
        parts = self._weights.to("cpu", copy=True).split(self._sizes)
        self.generator.weights = {
            name: part.view(weights.shape).numpy()
            for (name, weights), part in zip(self._parameters.items(), parts, strict=True)
        }

    def to_record(self) -> Record:
        """Return what resuming needs beside the generator."""
        return Record({"n_steps": self.n_steps}, {"moments": self._moments.cpu().numpy()})

    def restore(self, record: Record) -> None:
        """Go on from what `to_record` gave."""
        moments = record.array("moments", np.float32, self._moments.shape, finite=True)
        self._moments.copy_(torch.from_numpy(moments))
        self.n_steps = int(record.meta["n_steps"])
        self._start_step()

    def _start_step(self) -> None:
        self._has_gradient, self._n_pieces = False, 0
        self._random = np.random.default_rng([self.seed, self.n_steps])
