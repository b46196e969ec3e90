"""`LatentParser`: latent grammars, guided by a span scorer.

Parsing goes from coarse to fine. The scorer prunes nearly all of the chart. Each grammar then runs
inside-outside over what is left, its rules weighted by the scorer's output. The tree chosen has
the most expected right brackets, less wrong ones, under the grammars' mean posteriors (Goodman,
1996). Any further trees are ranked by the product of their rules' posteriors (Petrov and Klein,
2007).
"""

from collections.abc import Iterator, Sequence
from itertools import islice, repeat
from typing import NamedTuple, Self

import numpy as np

from ...core.arrays import Array
from ...core.progress import track
from ...core.record import Record
from ..binarize import Inventory, binarize
from ..kbest import Choice, derivations
from ..lexicon import Lexicon
from ..parser import Candidate, Parser, Sentences
from ..rules import RuleSet
from ..scorer.model import OpenChart, SpanScorer
from ..settings import Settings
from ..tree import ROOT, Step, Tree, build_tree
from ..treebank import commonest_top_label
from .forest import BINARY, CHAIN, GOAL, TAG, best_derivations, build_forest, index_rules
from .inside_outside import NO_CHILD, Forest, Parameters, inside, outside
from .observed import treebank_forests
from .split_merge import SplitMerge
from .stored import grammar_record, read_grammar, read_rule_table, split_rules

#: The powers to which the scorer's probabilities are raised, beside a grammar's.
_SPAN_POWER, _CHAIN_POWER, _TAG_POWER = 0.7, 0.3, 0.7
#: What a bracket costs. It is kept if its posterior is higher, and the rules allow it.
_BRACKET_COST = 0.5
#: Between trees with the same brackets, the likelier rules decide.
_RULE_WEIGHT = 0.003
#: The log probability of a frequent word under a tag that it was never seen with.
_UNSEEN_TAG_LOG_PROB = -16.0


class _Batch(NamedTuple):
    chart: OpenChart
    forest: Forest
    #: log P(word | tag) on lexical edges, and zero on the others.
    lexical: Array


class LatentParser(Parser):
    """Fast, approximate parsing that always gives a tree."""

    max_piece_length = 250
    dependency_weight = 0.1

    def __init__(
        self,
        inventory: Inventory,
        lexicon: Lexicon,
        rules: Array,
        grammars: Sequence[Parameters],
        scorer: SpanScorer,
        top_label: str,
    ) -> None:
        self._inventory, self._lexicon, self._rules = inventory, lexicon, rules
        self._grammars, self._scorer, self.top_label = grammars, scorer, top_label
        self._index = index_rules(rules, inventory.chain_ends(), inventory.goal)
        shown = [[s for s in chain if s not in inventory.hidden] for chain in inventory.chains]
        self._chain_steps = [[(inventory.names[s], 1) for s in chain] for chain in shown]
        self._chain_labels = np.zeros((len(shown), inventory.goal - inventory.n_tags), np.float32)
        for row, chain in zip(self._chain_labels, shown, strict=True):
            row[[symbol - inventory.n_tags for symbol in chain]] = 1
        self._chain_costs = _BRACKET_COST * np.array([len(chain) for chain in shown])

    @classmethod
    def train(cls, trees: Sequence[Tree], settings: Settings) -> Self:
        """Train the scorer and the grammars on cleaned trees."""
        treebank = binarize(trees)
        inventory, sentences, tags = treebank.inventory, treebank.sentences, treebank.tags
        tune_epochs = settings.chosen_tune_epochs()
        first, *others, last = np.random.default_rng(settings.seed).spawn(2 + settings.grammars)
        scorer = SpanScorer.train(treebank, settings.epochs, settings.encoder, first)
        scorer = scorer.fine_tuned(treebank, tune_epochs, last)
        lexicon = Lexicon.fit([w for words in sentences for w in words], tags, inventory.n_tags)
        observed = treebank_forests(treebank, lexicon.rows(lexicon.entries(sentences), tags))
        learners = [SplitMerge(observed, lexicon, random) for random in others]
        rounds = learners * settings.rounds
        for learner in track(rounds, "Splitting and merging", len(rounds)):
            learner.round()
        # Through the stored form, so that saving changes no result.
        grammars = [
            read_grammar(grammar_record(learner.grammar), observed.rules, inventory, lexicon)
            for learner in learners
        ]
        return cls(inventory, lexicon, observed.rules, grammars, scorer, commonest_top_label(trees))

    def best_trees(self, sentences: Sentences, k: int) -> list[list[Candidate]]:
        batch = self._prepare(sentences)
        forest = batch.forest
        posteriors = self._posteriors(batch)
        rule_scores = np.log(posteriors + 1e-30)
        gains = self._gains(batch, posteriors) + _RULE_WEIGHT * rule_scores
        _, best = best_derivations(forest, gains)
        firsts = np.flatnonzero(forest.edges[best, 4] == GOAL)
        found = [[path] for path in np.split(best, firsts[1:])]
        if k > 1:
            totals, _ = best_derivations(forest, rule_scores)
            for paths, root in zip(found, forest.roots.tolist(), strict=True):
                others = (
                    p for p in _paths(forest, totals, root) if not np.array_equal(p, paths[0])
                )
                paths += list(islice(others, k - 1))
        results: list[list[Candidate]] = [[] for _ in sentences]
        words = [word for sentence in sentences for word in sentence]
        for rank in range(max(map(len, found))):
            ranked = {i: paths[rank] for i, paths in enumerate(found) if rank < len(paths)}
            edges = np.concatenate(list(ranked.values()))
            alone = np.full(len(gains), -np.inf)
            alone[edges] = batch.lexical[edges]
            log_probs = self._log_probs(forest, alone)
            steps = iter(self._steps(batch, edges, words))
            for i, path in ranked.items():
                own = [step for group in islice(steps, len(path)) for step in group]
                results[i].append(Candidate(gains[path].sum(), build_tree(own, log_probs[i])))
        return results if k == 1 else [_distinct(candidates) for candidates in results]

    def log_probs(self, sentences: Sentences) -> list[float]:
        """Sum the first grammar's probabilities of the trees that the scorer leaves open."""
        batch = self._prepare(sentences)
        return self._log_probs(batch.forest, batch.lexical)

    def rule_set(self) -> RuleSet:
        return split_rules(self._grammars[0], self._rules, self._inventory, self._lexicon)

    def to_record(self) -> Record:
        meta = {"top_label": self.top_label, "n_grammars": len(self._grammars)}
        record = Record(meta, {"rules": self._rules})
        record.add_part("inventory", self._inventory.to_record())
        record.add_part("lexicon", self._lexicon.to_record())
        record.add_part("scorer", self._scorer.to_record())
        for i, grammar in enumerate(self._grammars):
            record.add_part(f"grammar{i}", grammar_record(grammar))
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        inventory = Inventory.from_record(record.part("inventory"))
        lexicon = Lexicon.from_record(record.part("lexicon"), inventory.n_tags)
        rules = read_rule_table(record, inventory)
        grammars = [
            read_grammar(record.part(f"grammar{i}"), rules, inventory, lexicon)
            for i in range(max(record.meta["n_grammars"], 1))
        ]
        scorer = SpanScorer.from_record(record.part("scorer"), inventory)
        return cls(inventory, lexicon, rules, grammars, scorer, str(record.meta["top_label"]))

    def _prepare(self, sentences: Sentences) -> _Batch:
        chart = self._scorer.open_chart(sentences)
        forest = build_forest(chart, self._index)
        tags = chart.tags.values
        entries = np.repeat(self._lexicon.entries(sentences), np.diff(chart.tags.starts))
        forest.edges[:, 3] = _values_by_edge(forest, {TAG: self._lexicon.rows(entries, tags)})
        emitted = np.maximum(self._lexicon.log_probs(entries, tags), _UNSEEN_TAG_LOG_PROB)
        return _Batch(chart, forest, _values_by_edge(forest, {TAG: emitted}))

    def _log_probs(self, forest: Forest, weights: Array) -> list[float]:
        return inside(forest, self._grammars[0], weights).scales[forest.roots].tolist()

    def _posteriors(self, batch: _Batch) -> Array:
        """Return each edge's posterior, as a mean over the grammars (float64)."""
        chart, forest, lexical = batch
        opinions = {
            BINARY: _SPAN_POWER * chart.scores,
            CHAIN: _CHAIN_POWER * np.log(chart.chains.probs),
            TAG: _TAG_POWER * np.log(chart.tags.probs),
        }
        weights = lexical + _values_by_edge(forest, opinions)
        each = [outside(forest, g, inside(forest, g, weights))[1] for g in self._grammars]
        return np.array(each, np.float64).mean(0)

    def _gains(self, batch: _Batch, posteriors: Array) -> Array:
        """Return what each edge is expected to add to a tree's right brackets, less their cost."""
        chart, forest, _ = batch
        is_chain, chains = forest.edges[:, 4] == CHAIN, chart.chains.values
        cells = np.repeat(np.arange(len(chart.cells)), np.diff(chart.chains.starts))
        by_chain = np.zeros((len(chart.cells), len(self._chain_labels)), np.float32)
        choices = forest.edges[is_chain, 5]
        by_chain[cells, chains] = np.bincount(choices, posteriors[is_chain], len(chains))
        right = ((by_chain @ self._chain_labels)[cells] * self._chain_labels[chains]).sum(1)
        return _values_by_edge(forest, {CHAIN: right - self._chain_costs[chains]})

    def _steps(self, batch: _Batch, edges: Array, words: list[str]) -> list[Sequence[Step]]:
        """Return what each edge adds to a tree."""
        chains, tags, names = batch.chart.chains, batch.chart.tags, self._inventory.names
        kinds, sources = batch.forest.edges[edges, 4:].T
        chosen_tags = sources[kinds == TAG]
        places = np.searchsorted(tags.starts, chosen_tags, "right") - 1
        tagged = zip(tags.values[chosen_tags].tolist(), places.tolist(), strict=True)
        of_kind: dict[int, Iterator[Sequence[Step]]] = {
            BINARY: repeat([(None, 2)]),
            CHAIN: map(
                self._chain_steps.__getitem__, chains.values[sources[kinds == CHAIN]].tolist()
            ),
            TAG: ([(names[tag], 1), words[place]] for tag, place in tagged),
            GOAL: repeat([(ROOT, 1)]),
        }
        return [next(of_kind[kind]) for kind in kinds.tolist()]


def _values_by_edge(forest: Forest, values: dict[int, Array]) -> Array:
    """Give each edge of some kinds the value of its source, and the others zero (float64)."""
    spread = np.zeros(len(forest.edges))
    for kind, by_source in values.items():
        edges = np.flatnonzero(forest.edges[:, 4] == kind)
        spread[edges] = by_source[forest.edges[edges, 5]]
    return spread


def _distinct(candidates: list[Candidate]) -> list[Candidate]:
    """Drop repeats: the glue rule can give a tree a second derivation."""
    firsts: dict[Tree, Candidate] = {}
    for candidate in candidates:
        firsts.setdefault(candidate.tree, candidate)
    return list(firsts.values())


def _paths(forest: Forest, totals: Array, root: int) -> Iterator[Array]:
    """Yield the edges of a sentence's derivations, best first."""

    def choices_of(node: int) -> list[Choice]:
        start, end = forest.starts[node : node + 2].tolist()
        choices = [
            Choice(
                float(totals[edge]), (), [child for child in children if child != NO_CHILD], edge
            )
            for edge, children in enumerate(forest.edges[start:end, 1:3].tolist(), start)
        ]
        return sorted(choices, key=lambda choice: -choice.score)

    for _, choices in derivations(root, choices_of):
        yield np.array([choice.edge for choice in choices])
