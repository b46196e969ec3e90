"""Exact CKY parsing with a hand-written grammar."""

from collections.abc import Sequence
from typing import Self

from ...core.record import Record
from ..parser import Candidate, Parser, Sentences
from ..rule_text import read_rules, write_rules
from ..rules import RuleSet
from .cky import Table, make_table
from .compiled import CompiledGrammar


class WrittenParser(Parser):
    """Exact parsing. A sentence outside the grammar has no tree."""

    def __init__(self, grammar: RuleSet) -> None:
        self._grammar = grammar
        self._compiled = CompiledGrammar(grammar)

    def best_trees(self, sentences: Sentences, k: int) -> list[list[Candidate]]:
        compiled, results = self._compiled, []
        for sentence in sentences:
            words = self._look_up(sentence)
            goal = (0, len(sentence), compiled.start)
            results.append(compiled.trees(sentence, words, compiled.chart(words), goal, k))
        return results

    def log_probs(self, sentences: Sentences) -> list[float]:
        return [self._compiled.log_prob(self._look_up(sentence)) for sentence in sentences]

    def rule_set(self) -> RuleSet:
        return self._grammar

    def to_record(self) -> Record:
        return Record({"rules": write_rules(self._grammar)})

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(read_rules(record.meta["rules"]))

    def _look_up(self, sentence: Sequence[str]) -> Table:
        rows = (
            (position, symbol, 0, score)
            for position, word in enumerate(sentence)
            for symbol, score in self._compiled.by_word.get(word, ())
        )
        return make_table(rows, len(sentence))
