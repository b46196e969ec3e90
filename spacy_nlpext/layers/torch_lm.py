"""A language model on torch: one of a kind that ONNX Runtime is not given, such as Llama."""

from typing import Any

from ..core.arrays import Array
from .runtime.config import Config
from .runtime.network import CAUSAL, VOCABULARY_BLOCK
from .runtime.quantization import Weights
from .torch_network import TorchNetwork
from .torch_utils import autocast, prepare_threads, torch

_MAX_LOGITS = 1 << 26


class TorchLanguageModel(TorchNetwork):
    """Applies the output layer, a third of a small model's work, only where it is needed."""

    def __init__(self, config: Config, weights: Weights, head: str) -> None:
        super().__init__(config, weights, head)
        self._output_layer = self._detach_output_layer()
        if self._output_layer is None:
            self.batch_pieces = min(self.batch_pieces, _MAX_LOGITS // self.n_pieces)

    @torch.inference_mode()
    def log_probs(self, ids: Array, places: Array, targets: Array, rough: bool) -> Array:
        prepare_threads()
        device, layer = self.module.device, self._output_layer
        rows, at, wanted = (torch.from_numpy(a).to(device) for a in (ids, places, targets))
        with autocast(device, rough):
            found = self._logits(rows)[at[:, 0], at[:, 1]].float()
        if layer is None:
            return found.log_softmax(1).gather(1, wanted[:, None])[:, 0].cpu().numpy()
        # This stays in float32: logits may lie near -100, where bfloat16 counts in halves.
        sums = []
        for start in range(0, len(layer.weight), VOCABULARY_BLOCK):
            block = slice(start, start + VOCABULARY_BLOCK)
            bias = None if layer.bias is None else layer.bias[block]
            sums.append(torch.nn.functional.linear(found, layer.weight[block], bias).logsumexp(1))
        own = (found * layer.weight[wanted]).sum(1)
        if layer.bias is not None:
            own += layer.bias[wanted]
        return (own - torch.stack(sums).logsumexp(0)).clamp_max(0).cpu().numpy()

    def _logits(self, ids: torch.Tensor) -> torch.Tensor:
        options = {"use_cache": False} if self.head == CAUSAL else {}
        return self.module(input_ids=ids, attention_mask=torch.ones_like(ids), **options).logits

    @torch.inference_mode()
    def _detach_output_layer(self) -> Any:
        """Take the output layer out, unless something follows it, as Gemma 2's soft cap does."""
        layer = self.module.get_output_embeddings()
        if not isinstance(layer, torch.nn.Linear):
            return None
        probe, given = torch.arange(2, 6, device=self.module.device)[None], []
        with layer.register_forward_hook(lambda _, __, output: given.append(output.clone())):
            logits = self._logits(probe)
        if len(given) != 1 or not torch.equal(given[0], logits):
            return None
        name = next(name for name, module in self.module.named_modules() if module is layer)
        self.module.set_submodule(name, torch.nn.Identity())
        return layer
