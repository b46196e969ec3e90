"""Estimating, pruning and packing a model from its smoothed counts (Heafield et al., 2013)."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from ..core.machine import prefetch
from ..core.progress import track
from .counts import CountLevel
from .smoothing import Smoothed
from .trie import BACKOFF, CHILDREN, PROB, WORD, Trie
from .vocabulary import BOS, MARKERS
from .workspace import Workspace


@kernel(_nrt=False)
def _copy_lower_order(links: Array, lowest: int, lower: Array, probs: Array) -> None:
    """Copy the probability of each suffix that is in the window `lower`, from node `lowest`."""
    for i in range(len(links)):
        prefetch(lower, links[min(i + 32, len(links) - 1)] - lowest)
        if 0 <= links[i] - lowest < len(lower):
            probs[i] = lower[links[i] - lowest]


@kernel(_nrt=False)
def _interpolate(
    children: Array,
    counts: Array,
    kept: Array,
    discounts: Array,
    added: float,
    probs: Array,
    gammas: Array,
) -> None:
    """Interpolate counts with the lower-order estimates in `probs`, in place; write each γ."""
    base = np.int64(children[0])
    for parent in range(len(gammas)):
        first, last = np.int64(children[parent]) - base, np.int64(children[parent + 1]) - base
        total = spare = added
        for i in range(first, last):
            count = counts[np.uint64(i)]
            total += count
            spare += discounts[np.uint64(min(count, 3))] if kept[np.uint64(i)] else count
        scale = 1 / total if total else 0.0
        gamma = spare / total if total else 1.0
        gammas[parent] = gamma
        for i in range(first, last):
            count = counts[np.uint64(i)]
            own = count - discounts[np.uint64(min(count, 3))]
            probs[np.uint64(i)] = own * scale + gamma * probs[np.uint64(i)]


class Pruning:
    """Count pruning: an n-gram is kept if its raw count is above its level's threshold.

    Thresholds never fall, so the prefix and suffix of an n-gram that stays also stay. The words
    that go are the last of the vocabulary, which is in order of frequency.
    """

    def __init__(
        self, levels: Sequence[CountLevel], thresholds: Sequence[int], workspace: Workspace
    ) -> None:
        self._levels, self._thresholds = levels, thresholds
        self.sizes = [
            sum(int(np.count_nonzero(self.kept(depth, part))) for part in parts)
            for depth, level in enumerate(levels)
            for parts in [workspace.chunks(0, len(level.words))]
        ]

    def kept(self, depth: int, part: slice) -> Array:
        """Say of each node in a range whether it stays."""
        if not self._thresholds[depth]:
            return np.ones(part.stop - part.start, np.bool_)
        kept = self._levels[depth].counts[part] > self._thresholds[depth]
        if depth == 0:
            kept[: max(0, len(MARKERS) - part.start)] = True
        return kept


def estimate(
    levels: Sequence[CountLevel],
    links: Sequence[Array],
    smoothed: Sequence[Smoothed],
    pruning: Pruning,
    workspace: Workspace,
) -> Trie:
    """Return the model. The counts of pruned n-grams go to their context's back-off weight."""
    trie = Trie(pruning.sizes, allocate=workspace.zeros)
    trie.release = workspace.release
    lower = np.full(1, 1 / (pruning.sizes[0] - 1), np.float32)
    children = np.array([0, len(levels[0].words)], np.uint32)
    for depth in track(range(len(levels)), "Estimating", len(levels)):
        level, (counts, discounts, added) = levels[depth], smoothed[depth]
        probs = workspace.zeros(len(level.words), np.float32)
        for low in range(0, len(lower), workspace.window):
            window = lower[low : low + workspace.window]
            for part in workspace.chunks(0, len(probs)):
                _copy_lower_order(links[depth][part], low, window, probs[part])
        amounts = np.array([0.0, *discounts])
        n_parents = n_nodes = 0
        for first, last in workspace.parent_ranges(children, workspace.chunk):
            starts = children[first : last + 1]
            part = slice(int(starts[0]), int(starts[-1]))
            kept, gammas = pruning.kept(depth, part), np.empty(last - first, np.float32)
            _interpolate(starts, counts[part], kept, amounts, added, probs[part], gammas)
            if depth:
                starts = starts[:-1] - starts[0]
                if not kept.all():
                    starts = np.cumsum(np.append(False, kept), dtype=np.uint32)[starts]
                parents = pruning.kept(depth - 1, slice(first, last))
                trie.put(depth - 1, BACKOFF, n_parents, _log10(_only(gammas, parents)))
                trie.put(depth - 1, CHILDREN, n_parents, _only(starts, parents) + n_nodes)
                n_parents += int(np.count_nonzero(parents))
            else:
                probs[BOS] = 1  # as KenLM has it, so that a literal <s> costs nothing
            trie.put(depth, WORD, n_nodes, _only(level.words[part], kept))
            trie.put(depth, PROB, n_nodes, _log10(_only(probs[part], kept)))
            n_nodes += int(np.count_nonzero(kept))
        if depth:
            trie.put(depth - 1, CHILDREN, n_parents, np.array([n_nodes], np.uint32))
        lower, children = probs, level.children
    return trie


def _only(values: Array, kept: Array) -> Array:
    return values if kept.all() else values[kept]


def _log10(probs: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.minimum(np.log10(probs), 0)
