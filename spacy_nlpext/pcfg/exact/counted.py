"""Exact CKY parsing with a treebank PCFG, estimated by relative frequency."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from ...core.record import Record
from ..lexicon import Lexicon
from ..parser import Candidate, Parser, Sentences
from ..rule_text import read_rules, write_rules
from ..rules import Rule, RuleSet, Terminal
from ..tree import ROOT, Tree
from ..treebank import commonest_top_label
from .cky import Chart, Table
from .compiled import CompiledGrammar
from .markov import count_rules

_MAX_PIECE_LENGTH = 150


class CountedParser(Parser):
    """Exact parsing. Where the rules allow no tree, the longest phrases are joined into one."""

    def __init__(self, grammar: RuleSet, tags: list[str], lexicon: Lexicon, top_label: str) -> None:
        self._grammar, self._tags, self._lexicon = grammar, tags, lexicon
        self._compiled = CompiledGrammar(grammar, tags)
        self.max_piece_length = min(self._compiled.safe_length, _MAX_PIECE_LENGTH)
        self.top_label = top_label

    @classmethod
    def train(cls, trees: Sequence[Tree], vertical: int, horizontal: int | None) -> Self:
        """Count the rules and words of cleaned trees."""
        words, seen = zip(*(pair for tree in trees for pair in tree.tagged_words()), strict=True)
        ids = {tag: i for i, tag in enumerate(sorted(set(seen)))}
        lexicon = Lexicon.fit(words, np.array([ids[tag] for tag in seen]), len(ids))
        grammar = count_rules(trees, list(ids), vertical, horizontal)
        return cls(grammar, list(ids), lexicon, commonest_top_label(trees))

    def best_trees(self, sentences: Sentences, k: int) -> list[list[Candidate]]:
        compiled, results = self._compiled, []
        for sentence in sentences:
            words = self._look_up(sentence)
            chart = compiled.chart(words)
            trees = compiled.trees(sentence, words, chart, (0, len(sentence), compiled.start), k)
            results.append(
                trees or [Candidate(-math.inf, self._join_phrases(sentence, words, chart))]
            )
        return results

    def log_probs(self, sentences: Sentences) -> list[float]:
        return [self._compiled.log_prob(self._look_up(sentence)) for sentence in sentences]

    def rule_set(self) -> RuleSet:
        """Return the rules, and those of the words seen, by their relative frequencies."""
        seen = sorted(self._lexicon.seen(), key=lambda row: row[1])
        totals = np.bincount([tag for _, tag, _ in seen], [n for _, _, n in seen]).tolist()
        words = [Rule(self._tags[tag], (Terminal(w),), n / totals[tag]) for w, tag, n in seen]
        return RuleSet(self._grammar.start, [*self._grammar.rules, *words], self._grammar.labels)

    def to_record(self) -> Record:
        meta = {"labels": self._grammar.labels, "top_label": self.top_label}
        record = Record(meta)
        record.add_strings("rules", [write_rules(self._grammar)])
        record.add_strings("tags", self._tags)
        record.add_part("lexicon", self._lexicon.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        rules, tags = read_rules(record.strings("rules")[0]), record.strings("tags")
        if len(set(tags)) != len(tags):
            raise ValueError("a tag is listed twice")
        labels = dict(record.meta["labels"])
        if not all(label is None or isinstance(label, str) for label in labels.values()):
            raise ValueError("a label is not a string")
        grammar = RuleSet(rules.start, rules.rules, labels)
        lexicon = Lexicon.from_record(record.part("lexicon"), len(tags))
        return cls(grammar, tags, lexicon, str(record.meta["top_label"]))

    def _look_up(self, sentence: Sequence[str]) -> Table:
        entries = self._lexicon.entries([sentence])
        scores = self._lexicon.log_probs(entries[:, None], np.arange(len(self._tags)))
        positions, found = np.nonzero(np.isfinite(scores))
        starts = np.searchsorted(positions, np.arange(len(sentence) + 1)).astype(np.int64)
        tags = found.astype(np.int32)
        return Table(starts, tags, tags, scores[positions, tags])

    def _join_phrases(self, sentence: Sequence[str], words: Table, chart: Chart) -> Tree:
        """Cover a sentence from the left with the longest phrases. It has probability zero."""
        shown = np.array([label not in (None, ROOT) for label in self._compiled.labels])
        shown[: len(self._tags)] = True
        phrases: list[Tree] = []
        i, j = 0, len(sentence)
        while i < len(sentence):
            cell = slice(*chart.cells[i, j])
            symbols = chart.symbols[cell]
            if shown[symbols].any():
                best = symbols[np.where(shown[symbols], chart.scores[cell], -np.inf).argmax()]
                (found,) = self._compiled.trees(sentence, words, chart, (i, j, int(best)), 1)
                phrases.append(found.tree)
                i, j = j, len(sentence)
            else:
                j -= 1
        return Tree(ROOT, [Tree(self.top_label, phrases)], -math.inf)
