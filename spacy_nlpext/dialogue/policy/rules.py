"""Rules: of those whose states end the conversation, the longest and most specific decides."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ...core.errors import DataError
from ..conversation import MAX_STATES, State
from ..domain import ANY, Domain
from ..project.findings import Findings
from ..project.stories import Story
from .traces import UNSET, trace


@dataclass
class Rule:
    """One step of a rule: after these states, this action."""

    states: list[State]
    action: str
    at_start: bool = False

    @property
    def rank(self) -> tuple[int, int]:
        """Higher for the rule that goes first."""
        demands = sum(len(s.entities) + len(s.slots) + (s.form is not None) for s in self.states)
        return len(self.states), demands + self.at_start

    def matches(self, states: Sequence[State]) -> bool:
        """Say whether a conversation ends in the rule's states."""
        spare = len(states) - len(self.states)
        if spare < 0 or (self.at_start and spare):
            return False
        return all(map(_fits, self.states, states[spare:]))


def _fits(wanted: State, state: State) -> bool:
    return (
        wanted[:2] == state[:2]
        and wanted.form in (None, state.form or UNSET)
        and all(entity in state.entities for entity in wanted.entities)
        and all(
            name in state.slots if value == ANY else value == state.slots.get(name, UNSET)
            for name, value in wanted.slots.items()
        )
    )


@dataclass
class RulePolicy:
    """Rule steps by the intent or action that they follow, the first to apply first."""

    rules: dict[str, list[Rule]]

    @classmethod
    def train(cls, rules: Sequence[Story], domain: Domain, findings: Findings) -> Self:
        """Index the rules, and note those that contradict each other."""
        index, firsts = defaultdict(list), {}
        for story in rules:
            for states, action, line in trace(story, domain, is_rule=True):
                rule = Rule(states, action, story.at_start)
                key = repr([story.at_start, *((*s[:4], sorted(s.slots.items())) for s in states)])
                if len(states) >= MAX_STATES:
                    cause = f"a rule may have {MAX_STATES - 1} steps: make this one a story"
                    findings.faults.append(DataError(cause, story.path, story.line))
                elif key not in firsts:
                    firsts[key] = action, f"{story.title!r} ({story.path}:{line})"
                    index[states[-1].name].append(rule)
                elif firsts[key][0] != action:
                    cause = f"the rule {story.title!r} has {action} where {firsts[key][1]} has"
                    findings.faults.append(DataError(f"{cause} {firsts[key][0]}", story.path, line))
        for own in index.values():
            own.sort(key=lambda rule: rule.rank, reverse=True)
        return cls(dict(index))

    def find(self, states: Sequence[State]) -> Rule | None:
        """Return the rule that applies now, if any does."""
        return next((r for r in self.rules.get(states[-1].name, ()) if r.matches(states)), None)
