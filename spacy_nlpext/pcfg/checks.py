"""Checks that a PCFG is proper and consistent, and has no useless symbols."""

import math
from dataclasses import dataclass

from .mass import finite_mass
from .rules import RuleSet

_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Check:
    """What `Grammar.check` found. Its ``str`` lists the problems."""

    #: The symbols whose rules do not sum to one, each with its sum.
    sums: dict[str, float]
    #: The symbols that the start symbol never leads to.
    unreachable: list[str]
    #: The symbols that have no finite tree, which includes those with no rules.
    unproductive: list[str]
    #: The probability of all finite trees together.
    total_probability: float

    @property
    def consistent(self) -> bool:
        """Whether the finite trees hold all the probability (Booth and Thompson, 1973)."""
        return abs(self.total_probability - 1) < 100 * _TOLERANCE

    @property
    def problems(self) -> list[str]:
        """A line for each problem."""
        lines = [f"the rules of {s} sum to {total:.6g}, not 1" for s, total in self.sums.items()]
        lines += [f"{symbol} is unreachable from the start symbol" for symbol in self.unreachable]
        lines += [f"{symbol} has no finite tree" for symbol in self.unproductive]
        if not self.consistent:
            total = self.total_probability
            lines.append(f"the grammar is inconsistent: its finite trees sum to {total:.6g}, not 1")
        return lines

    @property
    def ok(self) -> bool:
        """Whether there is no problem."""
        return not self.problems

    def __str__(self) -> str:
        return "\n".join(self.problems) or "the grammar is proper and consistent"


def check(grammar: RuleSet) -> Check:
    """Examine a grammar."""
    symbols = {grammar.start} | {
        symbol
        for rule in grammar.rules
        for symbol in (rule.lhs, *rule.rhs)
        if isinstance(symbol, str)
    }
    sums = {lhs: math.fsum(rule.prob for rule in rules) for lhs, rules in grammar.by_lhs().items()}
    reachable, productive = grammar.reachable(), grammar.productive()
    return Check(
        sums={lhs: total for lhs, total in sums.items() if abs(total - 1) > _TOLERANCE},
        unreachable=sorted(symbols - reachable),
        unproductive=sorted(symbols - productive),
        total_probability=_total_probability(grammar, reachable & productive),
    )


def _total_probability(grammar: RuleSet, useful: set[str]) -> float:
    if grammar.start not in useful:
        return 0.0
    ids = {symbol: i for i, symbol in enumerate(sorted(useful))}
    rules = []
    for lhs, rhs, prob in grammar.rules:
        members = [ids.get(symbol, -1) for symbol in (lhs, *rhs) if isinstance(symbol, str)]
        if min(members) >= 0:
            rules.append((members[0], members[1:], prob))
    return float(finite_mass(rules, len(ids))[ids[grammar.start]])
