"""A log-linear choice among candidates, each described by named features."""

from array import array
from collections.abc import Mapping, Sequence

import numpy as np

from ..core.arrays import Array
from ..core.threads import one_blas_thread

#: The names of features whose value is 1, or a value for each name.
Features = Sequence[str] | Mapping[str, float]


class Choices:
    """Training cases. A candidate may also score its case's vector, with one of several heads."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}
        self._columns, self._values = array("i"), array("f")
        self._row_ends, self._starts = [0], [0]
        self._chosen: list[int] = []
        self._heads: list[int] = []
        self._vector_rows: list[int] = []

    def add(
        self, candidates: Sequence[Features], right: int, heads: Sequence[int] = (), vector: int = 0
    ) -> None:
        """Add a case. `vector` is a row of the vectors that `fit` will be given."""
        ids = self._ids
        for features in candidates:
            self._columns.extend([ids.setdefault(name, len(ids)) for name in features])
            is_valued = isinstance(features, Mapping)
            self._values.extend(features.values() if is_valued else [1.0] * len(features))  # type: ignore[union-attr]
            self._row_ends.append(len(self._columns))
        self._chosen.append(self._starts[-1] + right)
        self._starts.append(self._starts[-1] + len(candidates))
        self._heads += heads or [0] * len(candidates)
        self._vector_rows += [vector] * len(candidates)

    def fit(
        self, l2: float, vectors: Array | None = None, n_heads: int = 1, min_count: int = 1
    ) -> tuple[dict[str, float], Array]:
        """Return the features' weights and the heads (``[width, n_heads]``), by L-BFGS.

        Features seen fewer than `min_count` times are left out.
        """
        from scipy.optimize import minimize
        from scipy.sparse import csr_array

        dense = np.zeros((1, 0)) if vectors is None else vectors.astype(np.float64)
        shape = (dense.shape[1], n_heads)
        if not self._chosen:
            return {}, np.zeros(shape, np.float32)
        kept = np.flatnonzero(np.bincount(self._columns) >= min_count)
        parts = np.array(self._values, np.float64), np.array(self._columns), self._row_ends
        matrix = csr_array(parts)[:, kept]
        starts, sizes = np.array(self._starts[:-1]), np.diff(self._starts)
        chosen = np.array(self._chosen)
        cells = np.array(self._vector_rows) * n_heads + self._heads

        def loss(weights: Array) -> tuple[float, Array]:
            scores = matrix @ weights[: len(kept)]
            scores += (dense @ weights[len(kept) :].reshape(shape)).ravel()[cells]
            scores -= np.repeat(np.maximum.reduceat(scores, starts), sizes)
            scores -= np.repeat(np.log(np.add.reduceat(np.exp(scores), starts)), sizes)
            errors = np.exp(scores)
            errors[chosen] -= 1
            by_head = np.bincount(cells, errors, len(dense) * n_heads).reshape(-1, n_heads)
            slope = np.concatenate([errors @ matrix, (dense.T @ by_head).ravel()])
            return l2 / 2 * weights @ weights - scores[chosen].sum(), slope + l2 * weights

        start = np.zeros(len(kept) + shape[0] * n_heads)
        options = {"maxiter": 200, "ftol": 1e-4, "maxcor": 6}
        with one_blas_thread:
            fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
        names = list(self._ids)
        weights = {names[i]: round(w, 4) for i, w in zip(kept, fitted.tolist(), strict=False)}
        return weights, fitted[len(kept) :].reshape(shape).astype(np.float32)
