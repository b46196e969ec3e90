"""The output layer, which is a third of GPT-2's work, applied only where a piece is predicted."""

from typing import Any

from ...layers.torch_utils import torch

# The logits of this many pieces stay in the processor's cache while they are summed.
_BLOCK = 2048


class DeferredHead(torch.nn.Module):
    """Takes the place of a network's output layer, whose "logits" are then that layer's input."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return states

    def log_probs(self, states: torch.Tensor, pieces: torch.Tensor) -> torch.Tensor:
        """Return the natural log-probability of each piece, given its state ``[n, width]``."""
        sums = []
        for start in range(0, len(self.weight), _BLOCK):
            bias = None if self.bias is None else self.bias[start : start + _BLOCK]
            logits = torch.nn.functional.linear(states, self.weight[start : start + _BLOCK], bias)
            sums.append(logits.logsumexp(1))
        own = (states * self.weight[pieces]).sum(1)
        if self.bias is not None:
            own += self.bias[pieces]
        return (own - torch.stack(sums).logsumexp(0)).clamp_max(0)
