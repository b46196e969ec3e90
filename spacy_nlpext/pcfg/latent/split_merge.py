"""Learning subcategories by split-merge EM with smoothing (Petrov et al., 2006).

Each round splits every subcategory in two, runs EM, and undoes the half of the splits that help
least. Unlike the paper, it smooths throughout, and splits with enough noise to need few passes.
On a large treebank, most passes read a share of the trees: stepwise EM (Liang and Klein, 2009).
"""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from ..lexicon import Lexicon
from .inside_outside import Forest, Inside, Parameters, inside, outside
from .observed import TreebankForests

_SPLIT_PASSES, _MERGE_PASSES = 20, 5
#: How many forests a pass reads at most, but for a round's last.
_MAX_FORESTS = 80
_MAX_KEPT = 0.25
_NOISE = 0.3
_MERGED_SHARE = 0.5
#: How far each subcategory's probabilities move to the mean of its category's.
_RULE_SMOOTHING, _WORD_SMOOTHING = 0.02, 0.1
#: How many occurrences a word's class counts for, beside the word's own.
_CLASS_WEIGHT = 3.0
_MAX_RARE_COUNT = 3
MIN_PROBABILITY = 1e-9
_F = np.float32


def rule_offsets(rules: Array, sizes: Array) -> Array:
    """Return where each rule's block starts, then the total size."""
    return np.concatenate([[0], np.cumsum(sizes[rules].prod(1))])


class SplitMerge:
    """One grammar in training. It holds expected counts, from which `grammar` is estimated."""

    def __init__(
        self, observed: TreebankForests, lexicon: Lexicon, random: np.random.Generator
    ) -> None:
        self._observed, self._random = observed, random
        self._entries, self._tags = np.divmod(lexicon.keys, lexicon.n_tags)
        is_word = self._entries < len(lexicon.words)
        self._n_word_rows, self._n_tags = int(is_word.sum()), lexicon.n_tags
        self._class_rows = lexicon.rows(lexicon.backoff[self._entries], self._tags)
        frequency = np.bincount(self._entries, lexicon.counts)[self._entries]
        self._rare_rows = np.flatnonzero(is_word & (frequency <= _MAX_RARE_COUNT))
        self._sizes = np.ones(observed.n_symbols, np.int64)
        self._rule_counts = observed.rule_counts.astype(_F)
        self._word_counts = (lexicon.counts * is_word).astype(_F)[:, None]
        self.grammar = self._estimate()

    def round(self) -> None:
        """Split, fit, merge and fit again."""
        self._split()
        self._fit(_SPLIT_PASSES)
        self._merge()
        self._fit(_MERGE_PASSES - 1)
        self._update(self._observed.forests)

    def _passes(
        self, forests: list[Forest], gradients: tuple[Array, Array] | None
    ) -> Iterator[tuple[Forest, Inside, Array]]:
        for forest in forests:
            below = inside(forest, self.grammar, np.zeros(len(forest.edges)))
            yield forest, below, outside(forest, self.grammar, below, gradients)[0]

    def _fit(self, n_passes: int) -> None:
        forests = self._observed.forests
        n_shares = math.ceil(len(forests) / _MAX_FORESTS)
        for number in range(n_passes):
            self._update(forests[number % n_shares :: n_shares])

    def _update(self, forests: list[Forest]) -> None:
        """Make one step of EM. If these are not all the forests, some of the old counts stay."""
        probs, emissions = self.grammar.probs, self.grammar.emissions
        gradients = np.zeros_like(probs), np.zeros_like(emissions)
        for _ in self._passes(forests, gradients):
            pass
        share = len(forests) / len(self._observed.forests)
        kept = _F(min(1 - share, _MAX_KEPT))
        weight = _F((1 - kept) / share)
        self._rule_counts = kept * self._rule_counts + weight * gradients[0] * probs
        self._word_counts = kept * self._word_counts + weight * gradients[1] * emissions
        self.grammar = self._estimate()

    def _estimate(self) -> Parameters:
        rules, sizes = self._observed.rules, self._sizes
        offsets = rule_offsets(rules, sizes)
        probs = np.empty_like(self._rule_counts)
        self._totals = np.zeros((len(sizes), self._word_counts.shape[1]), _F)
        _normalize(rules[:, 0].copy(), sizes, offsets, self._rule_counts, self._totals, probs)
        return Parameters(sizes, offsets, probs, self._emissions())

    def _emissions(self) -> Array:
        """Smooth P(subcategory | tag, word) through the word's class, and apply Bayes' rule."""
        counts, tags, parents = self._word_counts.copy(), self._tags, self._class_rows
        np.add.at(self._totals, tags, counts)
        used = np.arange(counts.shape[1]) < self._sizes[: self._n_tags, None]
        prior = self._totals[: self._n_tags] + _F(1e-3) * used
        prior /= prior.sum(1, keepdims=True)
        words, classes = slice(self._n_word_rows), slice(self._n_word_rows, -self._n_tags)
        anything = slice(-self._n_tags, None)
        np.add.at(counts, parents[self._rare_rows], counts[self._rare_rows])
        np.add.at(counts, parents[classes], counts[classes])
        for level in (anything, classes, words):
            counts[level] += _F(_CLASS_WEIGHT) * (
                prior if level is anything else counts[parents[level]]
            )
            counts[level] /= counts[level].sum(1, keepdims=True)
        ratios = counts / np.maximum(prior, _F(MIN_PROBABILITY))[tags]
        return ((1 - _WORD_SMOOTHING) * ratios + _F(_WORD_SMOOTHING)) * used[tags]

    def _blocks(self) -> Iterator[tuple[Array, Array]]:
        """Yield each rule's symbols and counts."""
        bounds = pairwise(self.grammar.offsets.tolist())
        for rule, (start, end) in zip(self._observed.rules, bounds, strict=True):
            yield rule, self._rule_counts[start:end].reshape(self._sizes[rule])

    def _split(self) -> None:
        copies = np.full(len(self._sizes), 2)
        copies[-1] = 1  # the goal
        blocks = []
        for rule, block in self._blocks():
            for axis, symbol in enumerate(rule):
                block = block.repeat(copies[symbol], axis) / _F(copies[symbol])
            blocks.append(block.ravel())
        self._rule_counts = self._with_noise(np.concatenate(blocks))
        self._word_counts = self._with_noise(self._word_counts.repeat(2, 1) / 2)
        self._sizes = self._sizes * copies
        self.grammar = self._estimate()

    def _with_noise(self, counts: Array) -> Array:
        return counts * self._random.uniform(1 - _NOISE, 1 + _NOISE, counts.shape).astype(_F)

    def _merge_losses(self) -> Array:
        """Estimate the log likelihood lost by undoing each split: ``[symbols, pairs]``."""
        totals = self._totals + _F(1e-6)
        first_shares = totals[:, ::2] / (totals[:, ::2] + totals[:, 1::2])
        losses = np.zeros_like(first_shares)
        for forest, below, above in self._passes(self._observed.forests, None):
            share, scores = first_shares[forest.symbols], below.scores
            joint = scores * above
            merged = (share * scores[:, ::2] + (1 - share) * scores[:, 1::2]) * (
                above[:, ::2] + above[:, 1::2]
            )
            kept = np.maximum(1 - joint[:, ::2] - joint[:, 1::2], 0) + merged
            np.add.at(losses, forest.symbols, -np.log(np.maximum(kept, _F(MIN_PROBABILITY))))
        return losses

    def _merge(self) -> None:
        losses = self._merge_losses()
        exists = np.arange(losses.shape[1]) < self._sizes[:, None] // 2
        stays_split = losses > np.quantile(losses[exists], _MERGED_SHARE)
        # For each symbol, the old subcategories at which a new one starts.
        firsts = [
            np.array([x for x in range(size) if x % 2 == 0 or stays_split[symbol, x // 2]])
            for symbol, size in enumerate(self._sizes)
        ]
        blocks = []
        for rule, block in self._blocks():
            for axis, symbol in enumerate(rule):
                block = np.add.reduceat(block, firsts[symbol], axis)
            blocks.append(block.ravel())
        self._rule_counts = np.concatenate(blocks)
        self._sizes = np.array([len(starts) for starts in firsts], np.int64)
        counts = np.zeros((len(self._tags), self._sizes.max()), _F)
        for tag in range(self._n_tags):
            rows = self._tags == tag
            counts[rows, : self._sizes[tag]] = np.add.reduceat(
                self._word_counts[rows], firsts[tag], 1
            )
        self._word_counts = counts
        self.grammar = self._estimate()


@kernel(fastmath=True, _nrt=False)
def _normalize(
    parents: Array, sizes: Array, offsets: Array, counts: Array, totals: Array, probs: Array
) -> None:
    """Sum each subcategory's counts into `totals`, and write smoothed probabilities."""
    for rule in range(len(parents)):
        size = sizes[parents[rule]]
        n_pairs = (offsets[rule + 1] - offsets[rule]) // size
        for a in range(size):
            row, total = counts[offsets[rule] + a * n_pairs :], _F(0)
            for m in range(n_pairs):
                total += row[m]
            totals[parents[rule], a] += total
    for rule in range(len(parents)):
        size = sizes[parents[rule]]
        n_pairs = (offsets[rule + 1] - offsets[rule]) // size
        for first in range(offsets[rule], offsets[rule] + n_pairs):
            mean = _F(0)
            for a in range(size):
                prob = counts[first + a * n_pairs] / max(
                    totals[parents[rule], a], _F(MIN_PROBABILITY)
                )
                probs[first + a * n_pairs] = prob
                mean += prob
            shared = max(_F(_RULE_SMOOTHING) * mean / _F(size), _F(MIN_PROBABILITY))
            for place in range(first, offsets[rule + 1], n_pairs):
                probs[place] = _F(1 - _RULE_SMOOTHING) * probs[place] + shared
