"""The network: summed embeddings, two LSTM layers, and outputs for spans, chains and tags."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from ...learn.softmax import softmax
from . import lstm
from .spans import score_spans, score_spans_back, span_posteriors

Weights: TypeAlias = dict[str, Array]
#: Gives a dropout mask of a shape.
Masks: TypeAlias = Callable[[tuple[int, ...]], Array]

N_LAYERS = 2
_MIN_LOGIT = -30
_N_LENGTHS = 12
_F = np.float32


def weight_shapes(
    n_features: int, n_tags: int, n_chains: int, encoder_width: int, widths: tuple[int, int, int]
) -> dict[str, tuple[int, ...]]:
    """Return the shape of each weight, given the widths of an embedding, a state and a span."""
    embedding, state, span = widths
    shapes: dict[str, tuple[int, ...]] = {
        "embeddings": (n_features + 1, embedding),
        "encoded": (encoder_width, embedding),
        "fences": (2, 2 * state, span),
        "lengths": (_N_LENGTHS, span),
        "spans": (span,),
        "chains": (span, n_chains),
        "chains.bias": (n_chains,),
        "tags": (2 * state, n_tags),
        "tags.bias": (n_tags,),
    }
    for layer in range(N_LAYERS):
        shapes[f"{layer}.input"] = (2, 2 * state if layer else embedding, 4 * state)
        shapes[f"{layer}.state"] = (2, state, 4 * state)
        shapes[f"{layer}.bias"] = (2, 4 * state)
    return shapes


class Pass:
    """One batch's pass through the network.

    It holds the spans' `scores` and `posteriors`, laid out as `spans` describes, and the
    probabilities of each word's `tags`.
    """

    def __init__(
        self,
        weights: Weights,
        features: Array,
        encoded: Array,
        offsets: Array,
        masks: Masks | None = None,
    ) -> None:
        self._weights, self._offsets, self._masks = weights, offsets, masks
        self._dropped: list[Array] = []
        self._encoded = self._drop(encoded)
        x = self._encoded @ weights["encoded"]
        _add_embeddings(weights["embeddings"], features, x)
        packing = lstm.pack(offsets)
        self._layers = []
        for i in range(N_LAYERS):
            own = (weights[f"{i}.input"], weights[f"{i}.state"], weights[f"{i}.bias"])
            self._layers.append(lstm.Layer(self._drop(x), *own, packing))
            x = self._layers[i].output + x if i else self._layers[i].output
        self._words = x = self._drop(x)
        self.tags = softmax(x @ weights["tags"] + weights["tags.bias"], _MIN_LOGIT)

        # A gap is the forward state of the word before it and the backward one of the word after.
        lengths, width = np.diff(offsets), x.shape[1] // 2
        self._before = np.arange(len(x)) + np.repeat(np.arange(len(lengths)), lengths)
        self._gaps = np.zeros((len(x) + len(lengths), 2 * width), _F)
        self._gaps[self._before + 1, :width] = x[:, :width]
        self._gaps[self._before, width:] = x[:, width:]
        self._inputs = (self._gaps @ weights["fences"], weights["lengths"], weights["spans"])
        self.scores = np.zeros((lengths**2).sum(), _F)
        score_spans(*self._inputs, offsets, self.scores)
        self.posteriors = np.zeros_like(self.scores)
        inside = np.empty((lengths.max() + 1,) * 2)
        span_posteriors(self.scores, offsets, inside, self.posteriors)

    def chains(self, sentences: Array, starts: Array, ends: Array) -> Array:
        """Return the probability of each chain over some spans, supposing them constituents."""
        return self._chains(self._rows(sentences, starts, ends))[1]

    def gradients(self, sentences: Array, cells: Array, tags: Array) -> tuple[Weights, Array]:
        """Return the log loss's gradients, and that of each word's sum of embeddings.

        `cells` has the start, end and chain of each gold cell, in the sentence given for it.
        """
        weights, offsets, (starts, ends, chains) = self._weights, self._offsets, cells.T
        rows = self._rows(sentences, starts, ends)
        hidden, d_chains = self._chains(rows)
        d_chains[np.arange(len(cells)), chains] -= 1
        d_tags = self.tags
        d_tags[np.arange(len(tags)), tags] -= 1
        lengths = np.diff(offsets)
        bases = np.cumsum(lengths**2) - lengths**2
        d_scores = self.posteriors
        d_scores[bases[sentences] + starts * lengths[sentences] + ends - 1] -= 1

        d_fences, d_lengths, d_spans = map(np.zeros_like, self._inputs)
        d_inputs = d_fences, d_lengths, d_spans
        score_spans_back(self._inputs, offsets, d_scores, d_inputs, np.empty_like(d_spans))
        d_hidden = (d_chains @ weights["chains"].T) * (hidden > 0)
        for target, where in zip((*d_fences, d_lengths), rows, strict=True):
            add_rows(d_hidden, where.reshape(-1, 1), target)
        found = {
            "fences": self._gaps.T @ d_fences,
            "lengths": d_lengths,
            "spans": d_spans,
            "chains": hidden.T @ d_chains,
            "chains.bias": d_chains.sum(0),
            "tags": self._words.T @ d_tags,
            "tags.bias": d_tags.sum(0),
        }
        d_gaps = (d_fences @ weights["fences"].transpose(0, 2, 1)).sum(0)
        d_x = d_tags @ weights["tags"].T
        width = d_x.shape[1] // 2
        d_x[:, :width] += d_gaps[self._before + 1, :width]
        d_x[:, width:] += d_gaps[self._before, width:]
        d_x = self._drop_back(d_x)
        for i in reversed(range(N_LAYERS)):
            d_input, *own = self._layers[i].backward(d_x)
            found.update(zip((f"{i}.input", f"{i}.state", f"{i}.bias"), own, strict=True))
            d_x = self._drop_back(d_input) + d_x if i else self._drop_back(d_input)
        found["encoded"] = self._encoded.T @ d_x
        return found, d_x

    def encoded_gradient(self, d_words: Array) -> Array:
        """Return the gradient of the encoder's vectors, given the second result of `gradients`."""
        return self._drop_back(d_words @ self._weights["encoded"].T)

    def _rows(self, sentences: Array, starts: Array, ends: Array) -> tuple[Array, Array, Array]:
        first = self._offsets[sentences] + sentences
        return first + starts, first + ends, np.minimum(ends - starts, _N_LENGTHS) - 1

    def _chains(self, rows: tuple[Array, Array, Array]) -> tuple[Array, Array]:
        fences, lengths, _ = self._inputs
        hidden = fences[0, rows[0]]
        hidden += fences[1, rows[1]]
        hidden += lengths[rows[2]]
        np.maximum(hidden, 0, out=hidden)
        return hidden, softmax(
            hidden @ self._weights["chains"] + self._weights["chains.bias"], _MIN_LOGIT
        )

    def _drop(self, x: Array) -> Array:
        if self._masks is None:
            return x
        self._dropped.append(self._masks(x.shape))
        return x * self._dropped[-1]

    def _drop_back(self, d_x: Array) -> Array:
        return d_x * self._dropped.pop() if self._dropped else d_x


@kernel(fastmath=True, _nrt=False)
def _add_embeddings(table: Array, ids: Array, out: Array) -> None:
    for word in range(len(ids)):
        for feature in range(ids.shape[1]):
            source, target = table[ids[word, feature]], out[word]
            for m in range(len(target)):
                target[m] += source[m]


@kernel(fastmath=True, _nrt=False)
def add_rows(values: Array, ids: Array, table: Array) -> None:
    """Add each row of `values` to the rows of `table` that its row of `ids` names."""
    for row in range(len(ids)):
        for column in range(ids.shape[1]):
            source, target = values[row], table[ids[row, column]]
            for m in range(len(target)):
                target[m] += source[m]
