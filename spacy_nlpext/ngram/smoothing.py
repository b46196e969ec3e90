"""Smoothing: maximum likelihood, add-k and interpolated modified Kneser-Ney.

All are cases of one formula, which `estimation` applies from the unigrams up:

    p(w | h) = (c(h w) - discount) / (c(h ·) + added) + γ(h) · p(w | h without its first word)

γ(h) is whatever makes the sum 1, and below the unigrams lies the uniform distribution.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from .counts import CountLevel
from .trie import parents_of
from .vocabulary import BOS
from .workspace import Workspace

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
_MIN_DISCOUNT = 1e-5


class Smoothed(NamedTuple):
    """One level's terms of the formula."""

    counts: Array  #: uint32
    discounts: Sequence[float] = (0.0, 0.0, 0.0)  #: of a count of 1, of 2, and of more
    added: float = 0.0


def maximum_likelihood(levels: Sequence[CountLevel]) -> list[Smoothed]:
    """Relative frequencies. Only a context that was never seen backs off."""
    return _without_bos([Smoothed(level.counts) for level in levels])


def add_k(levels: Sequence[CountLevel], added: float, workspace: Workspace) -> list[Smoothed]:
    """Add `added`, spread evenly over the words, to each context. Shorter ones are uniform."""
    nothing = [workspace.zeros(len(level.words), np.uint32) for level in levels[:-1]]
    counts = _adjusted_counts(levels, nothing, workspace)
    return _without_bos([Smoothed(level, added=added) for level in counts])


def kneser_ney(
    levels: Sequence[CountLevel],
    links: Sequence[Array],
    extensions: list[Array],
    arrival: Array,
    workspace: Workspace,
) -> list[Smoothed]:
    """Interpolated modified Kneser-Ney (Chen and Goodman, 1998), with KenLM's numbers."""
    smoothed = _without_bos([Smoothed(c) for c in _adjusted_counts(levels, extensions, workspace)])
    last_nodes = _last_in_suffix_order(levels, links, arrival, workspace)
    for depth, (counts, _, _) in enumerate(smoothed):
        frequencies = np.zeros(6, np.int64)
        for part in workspace.chunks(0, len(counts)):
            frequencies[1:5] += [np.count_nonzero(counts[part] == n) for n in range(1, 5)]
        if depth < len(last_nodes):
            frequencies[min(counts[last_nodes[depth]], 5)] -= 1
            frequencies[min(levels[depth].counts[last_nodes[depth]], 5)] += 1
        discounts = _discounts(frequencies)
        if _leaves_no_backoff_mass(
            counts, discounts, levels[depth - 1].children if depth else np.r_[0, len(counts)]
        ):
            discounts = FALLBACK_DISCOUNTS
        smoothed[depth] = Smoothed(counts, discounts)
    return smoothed


def _discounts(frequencies: Array) -> Sequence[float]:
    """Return the discounts, given how many n-grams have each count from 0 up."""
    if not frequencies[1:4].all():
        return FALLBACK_DISCOUNTS
    # In single precision, so that one that is 0 on paper falls on the same side as KenLM's.
    n = frequencies.astype(np.float32)
    y = n[1] / (n[1] + 2 * n[2])
    discounts = [float(c - (c + 1) * y * n[c + 1] / n[c]) for c in (1, 2, 3)]
    return discounts if min(discounts) >= 0 else FALLBACK_DISCOUNTS


def _leaves_no_backoff_mass(counts: Array, discounts: Sequence[float], children: Array) -> bool:
    """Say whether a discount of 0 leaves some context nothing for the words it has not seen."""
    if min(discounts) > _MIN_DISCOUNT:
        return False
    n_giving = np.append(
        0, np.cumsum((np.array([0, *discounts]) > _MIN_DISCOUNT)[np.minimum(counts, 3)])
    )
    return bool(((np.diff(n_giving[children]) == 0) & (np.diff(children) > 0)).any())


def _last_in_suffix_order(
    levels: Sequence[CountLevel], links: Sequence[Array], arrival: Array, workspace: Workspace
) -> list[int]:
    """Return the node of each lower level that KenLM comes to last.

    Its discounts use the raw count of that one n-gram, not the adjusted count. Doing the same
    keeps the two equal: the difference reaches the third digit even on millions of words.
    """
    found = [int(np.argmax(arrival * (levels[0].counts > 0)))]
    for depth in range(1, len(levels) - 1):
        parts = workspace.chunks(0, len(links[depth]))
        nodes = [part.start + np.flatnonzero(links[depth][part] == found[-1]) for part in parts]
        longer = first_words = np.concatenate([np.empty(0, np.int64), *nodes]).astype(np.uint32)
        if not len(longer):
            break
        for level in reversed(levels[:depth]):
            first_words = parents_of(level.children, first_words)
        found.append(int(longer[np.argmax(arrival[first_words])]))
    return found[: len(levels) - 1]


def _adjusted_counts(
    levels: Sequence[CountLevel], lower: list[Array], workspace: Workspace
) -> list[Array]:
    """Return the continuation counts in `lower`, with raw counts where no word can precede.

    That is at the top level, and for the n-grams that start a sentence (Heafield et al., 2013).
    """
    first, last = BOS, BOS + 1
    for level, counts in zip(levels, lower, strict=False):
        for part in workspace.chunks(first, last):
            counts[part] = level.counts[part]
        first, last = int(level.children[first]), int(level.children[last])
    return [*lower, levels[-1].counts]


def _without_bos(smoothed: list[Smoothed]) -> list[Smoothed]:
    """Leave ``<s>`` out of the unigrams, since it is never predicted."""
    counts = smoothed[0].counts.copy()
    counts[BOS] = 0
    return [smoothed[0]._replace(counts=counts), *smoothed[1:]]
