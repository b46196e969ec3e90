"""Running a generator's network over lists of pieces, in batches of like length."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ...core.arrays import Array
from ...core.errors import LimitError, ModelError
from ...layers.torch_utils import has_fast_bfloat16, prepare_threads
from ...learn.batching import by_length
from .decoding import Decoding
from .network import Network
from .search import Hypothesis, search
from .shape import END, PADDING, Shape
from .vocabulary import Vocabulary

_SEARCH_PIECES = 1 << 13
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
        raise ModelError("the generator is damaged: its weights do not fit its shape") from error
    # A GPU waits on the recurrence, not on the products, so it would gain nothing.
    half = half and device == "cpu" and has_fast_bfloat16()
    return network.to(device, torch.bfloat16 if half else torch.float32).requires_grad_(False)


def padded(rows: Sequence[Array], device: str | torch.device) -> Tensor:
    """Return rows of pieces as one matrix."""
    lengths = np.array([len(row) for row in rows])
    matrix = np.full((len(rows), lengths.max()), PADDING)
    matrix[np.arange(matrix.shape[1]) < lengths[:, None]] = np.concatenate(rows)
    return torch.from_numpy(matrix).to(device)


def attention_cells(sources: Sequence[Array], targets: Sequence[Array]) -> list[int]:
    """Return each pair's source length times its target length, which its memory grows with."""
    for source, target in zip(sources, targets, strict=True):
        if len(source) * len(target) > MAX_PAIR_CELLS:
            raise LimitError(
                f"a pair has {len(source):,} and {len(target):,} pieces, whose product may be at "
                f"most {MAX_PAIR_CELLS:,}: split it into shorter pairs"
            )
    return [max(len(a), 16) * len(b) for a, b in zip(sources, targets, strict=True)]


def search_all(
    network: Network, sources: list[Array], limits: Array, decoding: Decoding, seeds: list[int]
) -> list[list[Hypothesis]]:
    """Return each source's hypotheses, best first."""
    prepare_threads()
    found: dict[int, list[Hypothesis]] = {}
    lengths = [max(len(source), 16) for source in sources]
    for rows in by_length(lengths, int(_SEARCH_PIECES / decoding.beam**0.75)):
        batch = padded([sources[row] for row in rows], network.table.device)
        results = search(network, batch, limits[rows], decoding, [seeds[row] for row in rows])
        found.update(zip(rows, results, strict=True))
    return [found[row] for row in range(len(sources))]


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
