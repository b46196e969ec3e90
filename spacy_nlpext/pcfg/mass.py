"""The partition function of a PCFG: the total probability of each symbol's finite trees."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from ..core.arrays import Array

_NEWTON_STEPS = 100


def finite_mass(rules: Iterable[tuple[int, Sequence[int], float]], size: int) -> Array:
    """Find the least solution of z = f(z) by Newton's method (Etessami and Yannakakis, 2009).

    A rule is a symbol, the symbols on its right and a probability. Each of those must have a
    finite tree. If the sums grow without bound, all are inf.
    """
    by_length = defaultdict(list)
    for lhs, rhs, prob in rules:
        by_length[len(rhs)].append((lhs, *rhs, prob))
    tables = [(t[:, :-1].astype(int), t[:, -1]) for t in map(np.array, by_length.values())]
    z = np.zeros(size)
    for _ in range(_NEWTON_STEPS):
        excess, system = -z, sparse.identity(size, format="csc")
        for symbols, probs in tables:
            heads, children = symbols[:, 0], symbols[:, 1:]
            excess += np.bincount(heads, probs * z[children].prod(1), size)
            for place, child in enumerate(children.T):
                derivatives = probs * np.delete(z[children], place, 1).prod(1)
                system -= sparse.csc_array((derivatives, (heads, child)), (size, size))
        if (np.abs(excess) <= 1e-13 * z).all():
            return z
        try:
            step = splu(sparse.csc_array(system)).solve(excess)
        except RuntimeError:  # singular
            break
        if not step.min() > -1e-6:  # the steps only rise, if there is a solution
            break
        z += step
    return np.full(size, math.inf)
