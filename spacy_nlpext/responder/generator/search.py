"""Batched beam search and sampling. Greedy search is a beam of one."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...core.arrays import Array
from ...learn.batching import by_length
from .beams import best_continuations
from .decoding import Decoding
from .shape import END, PADDING


class Hypothesis(NamedTuple):
    """A finished output. `score` is `log_prob` normalised for length."""

    score: float
    log_prob: float
    pieces: Array


class Steps(Protocol):
    """A network's states for B sources with K hypotheses each. K is 1 at first."""

    def advance(self, recent: Array, step: int) -> tuple[Array, Array, Array]:
        """Read each one's last two pieces, (B, K, 2); return what `best_continuations` mixes."""

    def keep(self, sources: Array, hypotheses: Array) -> None:
        """Go on with these sources, from these of the B × K hypotheses."""


class Searchable(Protocol):
    """A network, as a search needs it."""

    n_pieces: int
    #: How many source pieces a batch of a greedy search should have.
    batch_pieces: int

    def start(self, sources: Sequence[Array]) -> Steps:
        """Encode the sources."""


def padded_rows(rows: Sequence[Array]) -> Array:
    """Return rows of pieces as one matrix."""
    lengths = np.array([len(row) for row in rows])
    matrix = np.full((len(rows), lengths.max()), PADDING)
    matrix[np.arange(matrix.shape[1]) < lengths[:, None]] = np.concatenate(rows)
    return matrix


def search_all(
    network: Searchable, sources: list[Array], limits: Array, decoding: Decoding, seeds: list[int]
) -> list[list[Hypothesis]]:
    """Return the finished hypotheses of each source, best first.

    `limits` holds the most pieces that each may have before `END`. Each source samples from its
    own seed, so the batch does not change what it draws.
    """
    found: dict[int, list[Hypothesis]] = {}
    lengths = [max(len(source), 16) for source in sources]
    for rows in by_length(lengths, int(network.batch_pieces / decoding.beam**0.75)):
        batch, own_seeds = [sources[row] for row in rows], [seeds[row] for row in rows]
        results = _search(network, batch, limits[rows], decoding, own_seeds)
        found.update(zip(rows, results, strict=True))
    return [found[row] for row in range(len(sources))]


def _gumbel(seeds: Array, step: int, pieces: Array) -> Array:
    """Return noise for (B, N) pieces, hashed (SplitMix64) from the seed, the step and the piece.

    Drawn in the order of the candidates, it would change whenever rounding swaps two of them.
    """
    bits = seeds[:, None]
    for part in (np.uint64(step), pieces.astype(np.uint64)):
        bits = bits + part + np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return -np.log(-np.log(((bits >> np.uint64(12)) + 0.5) / 2**52))


def _search(
    network: Searchable, sources: list[Array], limits: Array, decoding: Decoding, seeds: list[int]
) -> list[list[Hypothesis]]:
    sampling = decoding.temperature > 0
    width = 1 if sampling else decoding.beam
    n_candidates = decoding.top_k if sampling else width
    keys = np.array(seeds, np.uint64)
    steps = network.start(sources)
    finished: list[list[Hypothesis]] = [[] for _ in range(len(sources))]
    active = np.arange(len(sources))
    best = np.full(len(sources), -np.inf)
    n_finished = np.zeros(len(sources), np.int64)
    source_pieces = padded_rows(sources)
    # Two leading ENDs stand for the pieces before the first.
    histories = np.full((len(sources), 1, 2), END)
    log_probs = np.zeros((len(sources), 1))
    scratch = np.zeros(network.n_pieces, np.float32)
    while len(active):
        step = histories.shape[2] - 2
        parents, pieces, scores, endings = best_continuations(
            *steps.advance(histories[:, :, -2:], step),
            source_pieces[active],
            histories[:, :, 2:].copy(),
            log_probs,
            limits[active],
            step,
            n_candidates,
            decoding.no_repeat or 0,
            scratch,
        )
        if step == 0:  # an empty output is the last resort
            endings[scores[:, 0] > -np.inf] = -np.inf
        if sampling:
            noise = _gumbel(keys[active], step, np.hstack([pieces, np.full((len(active), 1), END)]))
            drawn = (np.hstack([scores, endings]) / decoding.temperature + noise).argmax(1)
            ends = (drawn == n_candidates)[:, None] & (endings > -np.inf)
            chosen = np.where(ends, 0, drawn[:, None])
            parents, pieces, scores = (
                np.take_along_axis(values, chosen, 1) for values in (parents, pieces, scores)
            )
        else:
            ends = (endings > -np.inf) & (endings >= scores[:, -1:])
        norm = (step + 1) ** decoding.length_penalty
        for row, k in np.argwhere(ends).tolist():
            index, log_prob = active[row], float(endings[row, k])
            finished[index].append(Hypothesis(log_prob / norm, log_prob, histories[row, k, 2:]))
            best[index] = max(best[index], log_prob / norm)
            n_finished[index] += 1
        # A source is done once it has a beam's worth of outputs and none under way leads them,
        # or once none under way could lead even if the rest of it cost nothing.
        leads = (scores[:, 0] / norm > best[active]) & (not sampling)
        could_lead = scores[:, 0] / (limits[active] + 1) ** decoding.length_penalty > best[active]
        goes_on = ((n_finished[active] < width) | leads) & could_lead
        rows = np.flatnonzero(goes_on)
        active, parents, log_probs = active[rows], parents[rows], scores[rows]
        steps.keep(rows, (rows[:, None] * histories.shape[1] + parents).ravel())
        histories = np.dstack([histories[rows[:, None], parents], pieces[rows]])
    return [sorted(found, key=lambda one: -one.score) for found in finished]
