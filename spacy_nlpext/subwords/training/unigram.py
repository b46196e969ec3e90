"""Fitting a Unigram language model (Kudo 2018).

Every frequent substring starts as a candidate. Rounds of expectation-maximisation then
alternate with dropping the candidates whose loss costs the corpus least likelihood. Of equal
candidates the shorter stays, and then the one whose code points sort first.

Candidates are found once, as a lattice over the distinct words: the edges that start at
position p are ``edges[firsts[p]:firsts[p + 1]]``, each a candidate's number, shortest first.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from ...core.progress import track
from ..kernels.cells import inner

MAX_PIECE_LENGTH = 16
_MAX_SEEDS = 1_000_000
_KEEP = 0.8  # of the candidates, in each round
_EM_STEPS = 2
# Words are taken in parts of this length, so that a product of probabilities cannot underflow.
_PART = 32
_MIN_PROBABILITY = 1e-9


class _Lattice(NamedTuple):
    firsts: Array
    edges: Array
    #: Each candidate's length, and a position at which it occurs.
    lengths: Array
    places: Array

    def only(self, kept: Array) -> "_Lattice":
        """Return the lattice of the candidates in a mask, numbered afresh."""
        alive = kept[self.edges]
        numbers = np.cumsum(kept, dtype=np.int32) - 1
        firsts = np.append(0, np.cumsum(alive))[self.firsts]
        return _Lattice(firsts, numbers[self.edges[alive]], self.lengths[kept], self.places[kept])


def fit_unigram(
    symbols: Array, offsets: Array, counts: Array, n_pieces: int, min_count: int
) -> tuple[Array, Array, Array]:
    """Return where in `symbols` each piece starts and ends, and its log-probability.

    Words are `symbols` from 0 up, with -1 for one that is in no piece. Each symbol is a piece.
    """
    from scipy.special import digamma

    weights = np.repeat(counts, np.diff(offsets))
    starts, ends = _parts(symbols, offsets)
    lattice, mass = _seed(symbols, weights, starts, ends, min_count)
    words = starts, ends, weights[starts].astype(np.float64)
    n_rounds = np.ceil(np.log(max(len(mass) / n_pieces, 1)) / -np.log(_KEEP))
    for _ in track(range(int(n_rounds) + 1), "Fitting pieces", int(n_rounds) + 1):
        for _ in range(_EM_STEPS):
            probabilities = np.maximum(mass / mass.sum(), _MIN_PROBABILITY)
            expected = np.zeros(len(mass))
            _expect(*lattice[:3], *words, probabilities, expected)
            # A sparse prior: a candidate that is seldom used fades quickly.
            mass = np.exp(digamma(np.maximum(expected, 0.1)))
        scores = np.log(np.maximum(mass / mass.sum(), _MIN_PROBABILITY))
        if len(mass) <= n_pieces:
            break
        losses = np.zeros(len(mass))
        _find_losses(*lattice, *words, scores, losses)
        losses[lattice.lengths == 1] = np.inf
        n_kept = max(n_pieces, min(int(_KEEP * len(mass)), np.count_nonzero(expected > 0.5)))
        kept = np.zeros(len(mass), np.bool_)
        kept[np.lexsort((-expected, -losses))[:n_kept]] = True
        lattice, mass = lattice.only(kept), mass[kept]
    order = np.argsort(-scores, kind="stable")
    return lattice.places[order], (lattice.places + lattice.lengths)[order], scores[order]


def _parts(symbols: Array, offsets: Array) -> tuple[Array, Array]:
    """Return the starts and ends of the stretches of words that pieces may cover."""
    in_word = np.arange(len(symbols)) - np.repeat(offsets[:-1], np.diff(offsets))
    cuts = np.append(in_word % _PART == 0, True)
    cuts[:-1] |= symbols < 0
    cuts[1:] |= symbols < 0
    bounds = np.flatnonzero(cuts)
    usable = symbols[bounds[:-1]] >= 0
    return bounds[:-1][usable], bounds[1:][usable]


def _seed(
    symbols: Array, weights: Array, starts: Array, ends: Array, min_count: int
) -> tuple[_Lattice, Array]:
    """Return the lattice of frequent substrings, grown a symbol at a time, and their mass."""
    at = np.flatnonzero(symbols >= 0)
    limits, prefixes = np.repeat(ends, ends - starts), np.zeros(len(at), np.int64)
    levels, masses, places = [], [], []
    n_symbols, n_found = int(symbols.max()) + 1, 0
    for length in range(1, MAX_PIECE_LENGTH + 1):
        keys, found = np.unique(
            prefixes * n_symbols + symbols[at + length - 1], return_inverse=True
        )
        totals = np.bincount(found, weights[at], len(keys))
        frequent = totals >= (min_count if length > 1 else 0)
        stays = frequent[found]
        at, limits, prefixes = at[stays], limits[stays], (np.cumsum(frequent) - 1)[found[stays]]
        levels.append((at, n_found + prefixes))
        masses.append(totals[frequent] * length)
        places.append(np.empty(len(masses[-1]), np.int64))
        np.put(places[-1], prefixes, at)
        n_found += len(masses[-1])
        goes_on = at + length < limits
        at, limits, prefixes = at[goes_on], limits[goes_on], prefixes[goes_on]

    firsts = np.zeros(len(symbols) + 1, np.int64)
    for at, _ in levels:
        firsts[at + 1] += 1
    np.cumsum(firsts, out=firsts)
    edges = np.empty(firsts[-1], np.int32)
    for shorter, (at, candidates) in enumerate(levels):
        edges[firsts[at] + shorter] = candidates
    lengths = np.repeat(np.arange(1, MAX_PIECE_LENGTH + 1, dtype=np.uint8), [*map(len, masses)])
    mass, kept = np.concatenate(masses), lengths == 1
    kept[np.argsort(-mass, kind="stable")[:_MAX_SEEDS]] = True
    return _Lattice(firsts, edges, lengths, np.concatenate(places)).only(kept), mass[kept]


@kernel
def _expect(
    firsts: Array,
    edges: Array,
    lengths: Array,
    starts: Array,
    ends: Array,
    weights: Array,
    probabilities: Array,
    expected: Array,
) -> None:
    """Add up how often each candidate is used, over all ways to cut each word."""
    forward, backward = np.empty(_PART + 1), np.empty(_PART + 1)
    for word in range(len(starts)):
        start, n = starts[word], ends[word] - starts[word]
        for i in range(n + 1):
            forward[i] = i == 0
        for i in range(n):
            for piece in edges[firsts[start + i] : firsts[start + i + 1]]:
                forward[i + lengths[piece]] += forward[i] * probabilities[piece]
        backward[n], total = weights[word], forward[n]
        for i in range(n - 1, -1, -1):
            backward[i], share = 0.0, forward[i] / total
            for piece in edges[firsts[start + i] : firsts[start + i + 1]]:
                onward = probabilities[piece] * backward[i + lengths[piece]]
                backward[i] += onward
                expected[piece] += share * onward


@inner()
def _best_cut(
    firsts: Array,
    edges: Array,
    lengths: Array,
    scores: Array,
    start: int,
    n: int,
    barred: int,
    best: Array,
    chosen: Array,
) -> None:
    """For each position of a stretch, find the best way from it to the end, and its first piece."""
    best[n] = 0.0
    for i in range(n - 1, -1, -1):
        best[i] = -np.inf
        for piece in edges[firsts[start + i] : firsts[start + i + 1]]:
            if i + lengths[piece] <= n and piece != barred:
                score = scores[piece] + best[i + lengths[piece]]
                if score > best[i]:
                    best[i], chosen[i] = score, piece


@kernel
def _find_losses(
    firsts: Array,
    edges: Array,
    lengths: Array,
    places: Array,
    starts: Array,
    ends: Array,
    weights: Array,
    scores: Array,
    losses: Array,
) -> None:
    """Estimate the log-likelihood lost if each candidate gave way to its own next-best cut."""
    best, chosen = np.empty(_PART + 1), np.empty(_PART + 1, np.int64)
    for word in range(len(starts)):
        n = ends[word] - starts[word]
        _best_cut(firsts, edges, lengths, scores, starts[word], n, np.int64(-1), best, chosen)
        i = 0
        while i < n:
            losses[chosen[i]] += weights[word]
            i += lengths[chosen[i]]
    for piece in range(len(losses)):
        if losses[piece] and lengths[piece] > 1:
            n = np.int64(lengths[piece])
            _best_cut(firsts, edges, lengths, scores, places[piece], n, piece, best, chosen)
            losses[piece] *= scores[piece] - best[0]
