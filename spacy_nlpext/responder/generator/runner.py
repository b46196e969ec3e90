"""Running a generator's torch network over lists of pieces, in batches of like length."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ...core.arrays import Array
from ...core.errors import LimitError, ModelError
from ...layers.torch_utils import has_fast_bfloat16, prepare_threads
from ...learn.batching import by_length
from .network import Network
from .search import padded_rows
from .shape import END, MISFIT, Shape
from .vocabulary import Vocabulary

_SCORED_CELLS = 1 << 15
MAX_PAIR_CELLS = 4_000_000


def first_weights(shape: Shape, n_pieces: int, n_outputs: int, seed: int) -> dict[str, Array]:
    """Return the weights of an untrained network."""
    prepare_threads()
    with torch.random.fork_rng(devices=[]):  # torch's layers draw from its global generator
        network = Network(shape, n_pieces, n_outputs)
    network.randomize(seed)
    return {name: weights.numpy() for name, weights in network.state_dict().items()}


def build_network(
    shape: Shape, vocabulary: Vocabulary, weights: dict[str, Array], device: str, half: bool
) -> Network:
    """Return a network with a copy of the weights. `half` allows bfloat16 where that is fast."""
    prepare_threads()
    with torch.random.fork_rng(devices=[]):
        network = Network(shape, len(vocabulary), vocabulary.n_outputs)
    try:
        network.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    except RuntimeError as error:
        raise ModelError(MISFIT) from error
    # A GPU waits on the recurrence, not on the products, so it would gain nothing.
    half = half and device == "cpu" and has_fast_bfloat16()
    return network.to(device, torch.bfloat16 if half else torch.float32).requires_grad_(False)


def padded(rows: Sequence[Array], device: str | torch.device) -> Tensor:
    """Return rows of pieces as one matrix."""
    return torch.from_numpy(padded_rows(rows)).to(device)


def attention_cells(sources: Sequence[Array], targets: Sequence[Array]) -> list[int]:
    """Return each pair's source length times its target length, which its memory grows with."""
    for source, target in zip(sources, targets, strict=True):
        if len(source) * len(target) > MAX_PAIR_CELLS:
            raise LimitError(
                f"a pair has {len(source):,} and {len(target):,} pieces, whose product may be at "
                f"most {MAX_PAIR_CELLS:,}: split it into shorter pairs"
            )
    return [max(len(a), 16) * len(b) for a, b in zip(sources, targets, strict=True)]


class DeviceNetwork:
    """A torch network as a `Searchable`, for a GPU."""

    batch_pieces = 1 << 13

    def __init__(self, network: Network) -> None:
        self._network, self.n_pieces = network, len(network.table)

    def start(self, sources: Sequence[Array]) -> "_DeviceSteps":
        """Encode the sources."""
        return _DeviceSteps(self._network, sources)


class _DeviceSteps:
    @torch.inference_mode()
    def __init__(self, network: Network, sources: Sequence[Array]) -> None:
        self._network, self._device = network, network.table.device
        self._memory, self._states = network.encode(padded(sources, self._device))

    @torch.inference_mode()
    def advance(self, recent: Array, step: int) -> tuple[Array, Array, Array]:
        before_last, last = torch.from_numpy(recent).to(self._device).unbind(-1)
        decoded = self._network.decode(self._memory, self._states, last, before_last, step=step)
        self._states = decoded.states
        return (
            self._network.logits(decoded.hidden).softmax(-1).float().cpu().numpy(),
            decoded.gate.cpu().contiguous().numpy(),
            decoded.pointer.cpu().contiguous().numpy(),
        )

    @torch.inference_mode()
    def keep(self, sources: Array, hypotheses: Array) -> None:
        kept = torch.from_numpy(hypotheses).to(self._device)
        self._states = [state[kept] for state in self._states]
        if len(sources) < len(self._memory.pieces):
            self._memory = self._memory.select(torch.from_numpy(sources).to(self._device))


@torch.inference_mode()
def score_all(network: Network, sources: list[Array], targets: list[Array]) -> Array:
    """Return each target's log-probability given its source."""
    prepare_threads()
    scores = np.zeros(len(sources))
    cells = attention_cells(sources, targets)
    for rows in by_length(cells, _SCORED_CELLS):
        sides = ([side[row] for row in rows] for side in (sources, targets))
        log_probs, _ = network(*(padded(side, network.table.device) for side in sides))
        scores[rows] = log_probs.sum(1).cpu().numpy()
    return scores


@torch.inference_mode()
def attend_all(network: Network, sources: list[Array], outputs: list[Array]) -> list[Array]:
    """Return an (output pieces, source pieces) float32 matrix for each output that has no `END`."""
    prepare_threads()
    found = {}
    read = [np.concatenate([[END, END], output]) for output in outputs]
    cells = attention_cells(sources, read)
    for rows in by_length(cells, _SCORED_CELLS):
        memory, states = network.encode(padded([sources[r] for r in rows], network.table.device))
        shifted = padded([read[row] for row in rows], network.table.device)
        focus = network.decode(memory, states, shifted[:, 1:], shifted[:, :-1]).focus().cpu()
        for row, weights in zip(rows, focus.numpy(), strict=True):
            found[row] = weights[: len(outputs[row]), : len(sources[row])].copy()
    return [found[row] for row in range(len(sources))]
