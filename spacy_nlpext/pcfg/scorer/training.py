"""Training the network with Adam, on batches of sentences of about one length."""

import math

import numpy as np

from ...core.arrays import Array, ranges
from ...core.kernel import kernel
from ...core.progress import track
from ...learn.batching import shuffled_batches
from ...learn.schedule import rate_at
from ..binarize import Binarized
from .features import UNKNOWN
from .network import Pass, Weights, add_rows

_BATCH_WORDS = 500
_MIN_STEPS_PER_EPOCH = 12
_RATE = 5e-3
_EMBEDDING_RATE = 1e-2
_HOLD = 1 / 3
_DROPOUT = 0.25
_DECAY = 0.05
_MOMENTUM, _MEMORY = 0.9, 0.98
#: A feature seen n times is hidden with probability k / (k + n), to teach what is unknown.
_RARITY = 1.0
_F = np.float32


class Trainer:
    """Updates `weights` in place, one of its `batches` of sentence numbers at a time."""

    def __init__(
        self,
        weights: Weights,
        treebank: Binarized,
        features: Array,
        epochs: int,
        random: np.random.Generator,
    ) -> None:
        self.weights, self._treebank, self._features = weights, treebank, features
        self._moments = {name: np.zeros((2, *_as_rows(w).shape), _F) for name, w in weights.items()}
        self._d_embeddings = np.zeros_like(weights["embeddings"])
        self._hiding = (_RARITY / (_RARITY + np.bincount(features.ravel()))).astype(_F)
        self._random, self._masks, self._step = random, _Masks(random), 0
        self._cell_offsets = treebank.cell_offsets
        self._lengths = lengths = np.diff(treebank.offsets)
        size = min(_BATCH_WORDS, lengths.sum() // _MIN_STEPS_PER_EPOCH)
        self.batches = [
            batch
            for _ in range(epochs)
            for batch in shuffled_batches(lengths, size, random, lengths)
        ]

    def words(self, batch: list[int]) -> Array:
        """Return the positions of a batch's words in the treebank."""
        return ranges(self._treebank.offsets[batch], self._lengths[batch])

    def step(self, batch: list[int], encoded: Array, pace: float = 1.0) -> tuple[Pass, Array]:
        """Learn from a batch. Return its pass, and the gradient of each word's input vector.

        `encoded` has a float32 row for each word, and `pace` scales the learning rate.
        """
        words, lengths = self.words(batch), self._lengths[batch]
        ids = self._features[words]
        ids[self._random.random(ids.shape, _F) < self._hiding[ids]] = UNKNOWN
        bounds, n_cells = np.concatenate([[0], np.cumsum(lengths)]), 2 * lengths - 1
        scored = Pass(self.weights, ids, encoded, bounds, self._masks)
        gradients, d_words = scored.gradients(
            np.repeat(np.arange(len(batch)), n_cells),
            self._treebank.cells[ranges(self._cell_offsets[batch], n_cells)],
            self._treebank.tags[words],
        )
        add_rows(d_words, ids, self._d_embeddings)
        gradients["embeddings"] = self._d_embeddings
        pace *= rate_at(self._step, len(self.batches), hold=_HOLD)
        self._step += 1
        pace *= math.sqrt(1 - _MEMORY**self._step)
        for name, gradient in gradients.items():
            rows = _as_rows(gradient)
            touched = np.unique(ids) if name == "embeddings" else np.arange(len(rows))
            rate = pace * {"embeddings": _EMBEDDING_RATE, "encoded": _RATE / 5}.get(name, _RATE)
            _adam(_as_rows(self.weights[name]), rows, self._moments[name], touched, _F(rate))
        return scored, d_words


def train(
    shapes: dict[str, tuple[int, ...]],
    treebank: Binarized,
    features: Array,
    encoded: Array,
    epochs: int,
    random: np.random.Generator,
) -> Weights:
    """Return trained weights. `features` and `encoded` have a row for each word."""
    weights = {name: _initial(name, shape, random) for name, shape in shapes.items()}
    trainer = Trainer(weights, treebank, features, epochs, random)
    for batch in track(trainer.batches, "Training the span scorer", len(trainer.batches)):
        trainer.step(batch, encoded[trainer.words(batch)].astype(_F))
    return weights


def _initial(name: str, shape: tuple[int, ...], random: np.random.Generator) -> Array:
    if name.endswith("bias"):
        return np.zeros(shape, _F)
    fan_in = {"embeddings": 100, "lengths": 100, "spans": shape[0]}.get(name) or shape[-2]
    return random.standard_normal(shape, _F) / _F(math.sqrt(max(fan_in, 1)))


def _as_rows(array: Array) -> Array:
    return array.reshape(-1, array.shape[-1])


class _Masks:
    """Dropout masks, cut from one random array: drawing each anew would cost more than a layer."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self._pool: Array = np.empty(0, _F)

    def __call__(self, shape: tuple[int, ...]) -> Array:
        size = math.prod(shape)
        if len(self._pool) <= 2 * size:
            self._pool = (self._random.random(4 * size + 1, _F) > _DROPOUT) / _F(1 - _DROPOUT)
        start = self._random.integers(len(self._pool) - size)
        return self._pool[start : start + size].reshape(shape)


@kernel(fastmath=True, _nrt=False)
def _adam(weights: Array, gradient: Array, moments: Array, rows: Array, rate: np.float32) -> None:
    """Update some rows, with decoupled weight decay, and clear their gradient."""
    kept = _F(1) - rate * _F(_DECAY)
    for row in rows:
        weight, slope, mean, square = weights[row], gradient[row], moments[0, row], moments[1, row]
        for m in range(len(weight)):
            # The tiny terms keep the moments of idle weights from turning subnormal.
            mean[m] = _F(_MOMENTUM) * mean[m] + _F(1 - _MOMENTUM) * slope[m] + _F(1e-20)
            square[m] = _F(_MEMORY) * square[m] + _F(1 - _MEMORY) * slope[m] * slope[m] + _F(1e-8)
        for m in range(len(weight)):
            weight[m] = kept * weight[m] - rate * mean[m] / np.sqrt(square[m])
            slope[m] = 0
