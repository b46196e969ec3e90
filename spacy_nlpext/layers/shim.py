"""A torch module inside a thinc model: stored without pickle, and updated where it lies.

thinc's own wrapper pickles the weights, and passes each through its optimizer at every step,
which for a transformer takes as long as the backward pass.
"""

from collections.abc import Callable
from typing import Any, Self

from thinc.api import Model, Optimizer, Shim, torch2xp, xp2torch

from ..core.errors import ModelError, NlpextError
from ..core.record import Record
from ..core.storage import Stored
from .torch_utils import current_device, load_module_record, module_record, prepare_threads, torch


class _Weights(Stored):
    """A module's arrays, in the checksummed container."""

    kind = "weights"

    def __init__(self, record: Record) -> None:
        self.record = record

    def to_record(self) -> Record:
        return Record(self.record.meta, self.record.arrays, extras={"torch"})

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(record)


class ModuleShim(Shim):
    """Runs a module, and updates it by fused AdamW at a share of the thinc optimizer's rate.

    An input is an array, or a tuple of arguments whose first is the one that gets a gradient.
    If the module returns several tensors, `select` picks the output.
    """

    def __init__(
        self,
        module: Any = None,
        rate_share: float = 1.0,
        select: Callable[[Any], Any] | None = None,
    ) -> None:
        super().__init__(module if module is None else module.to(current_device()).eval())
        self.rate_share, self.select = rate_share, select

    @property
    def module(self) -> Any:
        """The torch module. Setting another forgets the optimizer's state."""
        return self._model

    @module.setter
    def module(self, module: Any) -> None:
        self._model, self._optimizer = module, None

    def __getstate__(self) -> dict[str, Any]:
        """Leave the optimizer out of a copy, where it might hold other tensors than the module."""
        return {**self.__dict__, "_optimizer": None}

    def __call__(self, inputs: Any, is_train: bool) -> tuple[Any, Callable[..., Any]]:
        prepare_threads()
        device = next(self.module.parameters()).device
        arguments = [
            xp2torch(value).to(device) if hasattr(value, "dtype") else value
            for value in (inputs if isinstance(inputs, tuple) else (inputs,))
        ]
        first = arguments[0]
        has_gradient = is_train and torch.is_tensor(first) and first.is_floating_point()
        if has_gradient:
            first.requires_grad_()
        if self.module.training != is_train:
            self.module.train(is_train)
        with torch.set_grad_enabled(is_train):
            output = self.module(*arguments)
            output = (output if self.select is None else self.select(output)).float()

        def backprop(d_output: Any) -> Any:
            if output.requires_grad:
                output.backward(xp2torch(d_output).to(device))
            return torch2xp(first.grad) if has_gradient else None

        return torch2xp(output.detach()), backprop

    def finish_update(self, optimizer: Optimizer) -> None:
        trained = [weights for weights in self.module.parameters() if weights.requires_grad]
        gradients = [weights.grad for weights in trained if weights.grad is not None]
        if not gradients:
            return
        norm = torch.nn.utils.get_total_norm(gradients, foreach=True)
        if not norm.isfinite():
            raise NlpextError("training diverged: lower the learning rate")
        if self._optimizer is None:
            self._optimizer = torch.optim.AdamW(trained, fused=True)
        adam: Any = self._optimizer
        adam.param_groups[0].update(
            lr=optimizer.learn_rate * self.rate_share,
            betas=(optimizer.b1, optimizer.b2),
            eps=optimizer.eps,
            weight_decay=optimizer.L2,
        )
        if norm > (optimizer.grad_clip or torch.inf):
            torch.nn.utils.clip_grads_with_norm_(trained, optimizer.grad_clip, norm, foreach=True)
        adam.step()
        adam.zero_grad()

    def to_device(self, device_type: str, device_id: int) -> None:
        if self.module is not None:
            self.module = self.module.to("cpu" if device_type == "cpu" else f"cuda:{device_id}")

    def to_bytes(self) -> bytes:
        return _Weights(module_record(self.module)).to_bytes()

    def from_bytes(self, data: bytes) -> Self:
        record = _Weights.from_bytes(data).record
        try:
            load_module_record(self.module, record)
        except (ValueError, KeyError) as error:
            raise ModelError(f"the stored weights do not fit the config: {error}") from error
        return self


def torch_layer(module: Any, rate_share: float = 1.0) -> Model:
    """Return a thinc layer that runs a module through a `ModuleShim`."""
    return Model("torch_layer", _forward, shims=[ModuleShim(module, rate_share)])


def _forward(layer: Model, inputs: Any, is_train: bool) -> tuple[Any, Callable[..., Any]]:
    return layer.shims[0](inputs, is_train)
