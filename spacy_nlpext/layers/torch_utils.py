"""What every torch model here needs: storage without pickle, a device, mixed precision."""

import os
from contextlib import AbstractContextManager
from functools import cache
from typing import TYPE_CHECKING, Any

from ..core.arrays import Array
from ..core.errors import require
from ..core.record import Record

if TYPE_CHECKING:
    import torch
else:
    torch = require("torch", "torch")

_FIRST_PROCESS = os.getpid()


def prepare_threads() -> None:
    """Call this before torch computes: in a forked child, it limits torch to one thread.

    Such a child, as ``n_process`` makes, inherits the state of the thread pool without its threads,
    and would wait for them for ever. The first process is left alone.
    """
    if os.getpid() != _FIRST_PROCESS and torch.get_num_threads() > 1:
        torch.set_num_threads(1)


def module_record(module: torch.nn.Module) -> Record:
    """Return a module's weights as arrays, from any device. Tied weights are stored once."""
    return Record(
        arrays={name: _widened(tensor).cpu().numpy() for name, tensor in _weights(module).items()}
    )


def load_module_record(module: torch.nn.Module, record: Record) -> None:
    """Copy what `module_record` gave into a module of the same shape, checking each array."""
    prepare_threads()
    weights = _weights(module)
    if strangers := record.arrays.keys() - weights.keys():
        raise ValueError(f"the network has no place for the array {min(strangers)!r}")
    for name, tensor in weights.items():
        dtype = _widened(torch.empty(0, dtype=tensor.dtype)).numpy().dtype
        tensor.copy_(torch.from_numpy(record.array(name, dtype, tensor.shape, finite=True)))


def current_device() -> torch.device:
    """Return the device that spaCy was told to use (``--gpu-id``, ``require_gpu``), or the CPU."""
    from thinc.api import get_torch_default_device

    return get_torch_default_device()


@cache
def has_fast_bfloat16(device_type: str = "cpu") -> bool:
    """Say whether a kind of device multiplies bfloat16 in hardware. Emulation is slow."""
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device_type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)


def autocast(device: torch.device, enabled: bool = True) -> AbstractContextManager[Any]:
    """Return a context that multiplies in bfloat16 where that is faster, for training."""
    return torch.autocast(device.type, torch.bfloat16, enabled and has_fast_bfloat16(device.type))


def pool_rows(
    states: torch.Tensor, members: Array, offsets: Array, mode: str = "mean"
) -> torch.Tensor:
    """Return the ``mean`` or ``max`` of the rows that `pooling.Ranges.members` lists."""
    rows, starts = (torch.from_numpy(array).to(states.device) for array in (members, offsets))
    return torch.nn.functional.embedding_bag(rows, states, starts, mode=mode)


def _weights(module: torch.nn.Module) -> dict[str, torch.Tensor]:
    first_names: dict[int, tuple[str, torch.Tensor]] = {}
    for name, tensor in module.state_dict(keep_vars=True).items():
        first_names.setdefault(id(tensor), (name, tensor))
    return {name: tensor.detach() for name, tensor in first_names.values()}


def _widened(tensor: torch.Tensor) -> torch.Tensor:
    """NumPy has no bfloat16."""
    return tensor.float() if tensor.dtype == torch.bfloat16 else tensor
