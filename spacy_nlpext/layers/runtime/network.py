"""What every trained transformer offers, whichever library computes it."""

import multiprocessing
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias, TypeVar

import numpy as np

from ...core.arrays import Array
from ...core.threads import map_batches
from ...learn.batching import of_equal_length
from .config import Config
from .quantization import Weights, dequantize

#: The classes of ``transformers`` that build a network with no head, and with each head.
BARE, READER = "AutoModel", "AutoModelForQuestionAnswering"
CAUSAL, MASKED = "AutoModelForCausalLM", "AutoModelForMaskedLM"
#: What a network is asked for: the states after a layer (from 1), or `SPAN_LOGITS`.
Output: TypeAlias = int | str
#: A reader's two logits for each piece: that an answer starts there, and that it ends there.
SPAN_LOGITS = "span_logits"
#: The most pieces that any network but a causal one reads at once.
MAX_WINDOW = 512
#: The logits of this many pieces stay in the processor's cache while they are summed.
VOCABULARY_BLOCK = 2048

_MAX_THREADS = 16
T = TypeVar("T")


class Network(ABC):
    """A transformer's config and weights. It never changes, and many threads may use it."""

    width: int
    n_layers: int
    #: The rows of its table of pieces, and the most pieces that it reads at once.
    n_pieces: int
    max_window: int
    #: How many pieces a batch holds. Their states should stay in the processor's cache.
    batch_pieces = 256
    #: The extras that loading it needs.
    extras: tuple[str, ...] = ()

    def __init__(self, config: Config, weights: Weights, head: str) -> None:
        self.config, self.weights, self.head = config, weights, head
        #: Reads the float32 weights from the files that the network was loaded from.
        self.read_originals: Callable[[], Weights] | None = None
        #: The same network on a GPU, which then does the computing.
        self.on_gpu: Network | None = None

    def float_weights(self) -> Weights:
        """Return the weights to start fine-tuning from: unrounded, if those are at hand."""
        return dequantize(self.weights) if self.read_originals is None else self.read_originals()

    def input_factors(self, probe: Array) -> Weights:
        """Return the `smoothing` factors of float matrices' inputs, measured on a row of pieces."""
        return {}

    def read(
        self,
        rows: Sequence[Array],
        outputs: Sequence[Output],
        segments: Sequence[Array] | None = None,
    ) -> list[list[Array]]:
        """Return each output for each row of pieces: float32 ``[pieces, width]``.

        Only rows of one length share a batch. With no padding, no work is wasted, and a row's
        result does not depend on the other rows.
        """
        if self.on_gpu is not None:
            return self.on_gpu.read(rows, outputs, segments)
        found = [[np.empty((0, self.width), np.float32)] * len(rows) for _ in outputs]
        lengths = [len(row) for row in rows]
        batches = [b for b in of_equal_length(lengths, self.batch_pieces) if lengths[b[0]]]

        def work(batch: list[int]) -> list[Array]:
            ids = np.array([rows[i] for i in batch])
            types = None if segments is None else np.array([segments[i] for i in batch])
            return self.run(ids, outputs, types)

        for batch, results in zip(batches, self.map(work, batches), strict=True):
            for listed, result in zip(found, results, strict=True):
                for number, own in zip(batch, result, strict=True):
                    listed[number] = own
        return found

    def map(self, work: Callable[[list[int]], T], batches: Sequence[list[int]]) -> Iterator[T]:
        """Yield the result of `work` on each batch, running several side by side."""
        return map_batches(work, batches, self.n_threads() if len(batches) > 1 else 1)

    def n_threads(self) -> int:
        """Return how many batches run side by side: ``OMP_NUM_THREADS``, or one for each core.

        A worker process takes one, since its siblings use the other cores.
        """
        if (wanted := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
            return max(int(wanted), 1)
        if multiprocessing.parent_process() is not None:
            return 1
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, _MAX_THREADS)

    @abstractmethod
    def run(self, ids: Array, outputs: Sequence[Output], segments: Array | None) -> list[Array]:
        """Return the outputs for pieces and their segments (int64 ``[rows, pieces]``)."""

    def log_probs(self, ids: Array, places: Array, targets: Array, rough: bool) -> Array:
        """For a language model, return the natural log-probabilities of the pieces `targets`.

        places: the row of `ids` and the position whose output predicts each (int64 ``[n, 2]``).
        rough: whether products may be in bfloat16.
        """
        raise NotImplementedError
