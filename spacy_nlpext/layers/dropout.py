"""Dropout for a CPU, where drawing torch's masks takes a fifth of a small transformer's update."""

from functools import cache

from .torch_utils import torch

_POOL = 1 << 22


class _PooledDropout(torch.nn.Dropout):
    """Takes its mask from a random place in one long mask."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        size = input.numel()
        if not self.training or not input.is_cpu or size > _POOL // 2 or not 0 < self.p < 1:
            return super().forward(input)
        start = int(torch.randint(_POOL - size, ()))
        return input * _long_mask(self.p)[start : start + size].view(input.shape)


@cache
def _long_mask(rate: float) -> torch.Tensor:
    chances = torch.rand(_POOL, generator=torch.Generator().manual_seed(0))
    return (chances >= rate) / (1 - rate)


def use_cheap_dropout(network: torch.nn.Module) -> None:
    """Pool a transformer's dropout, and drop no attention weights, which are the most."""
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if type(child) is torch.nn.Dropout:
                rate = 0.0 if type(parent).__name__.endswith("SelfAttention") else child.p
                setattr(parent, name, _PooledDropout(rate).train(child.training))
