"""Rules, as in Rasa's ``RulePolicy``: of those that match, the one that says the most decides."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from ...core.errors import DataError
from ..conversation import Conversation
from ..domain import ANY, COMMANDS, LISTEN, REQUESTED_SLOT, Domain
from ..events import REJECTED
from ..project.diagnostics import Diagnostics
from ..project.stories import Story
from ..state import SHOULD_NOT_BE_SET, UNSET, State
from .traces import ELLIPSIS, Decision, story_events, trace, without_initial_values

MAX_RULE_STEPS = 31
#: What `RulePolicy.digressions` say: the form goes on without the message, or it does not go on.
_RETURNS, _INTERRUPTS = "returns", "stays away"


@dataclass
class Rule:
    """One step of a rule: after these states, this action. A state lists only what it demands."""

    states: list[State]
    action: str
    at_start: bool = False
    #: Whether no story takes this step, so that stories do not see it.
    is_rule_only: bool = False

    def matches(self, states: Sequence[State]) -> bool:
        """Say whether a conversation's states, the one before any action first, end in these."""
        spare = len(states) - len(self.states)
        if spare < 1 or (self.at_start and spare > 1):
            return False
        return all(map(_fits, self.states, states[spare:]))


def _fits(wanted: State, state: State) -> bool:
    return (
        wanted.action == state.action
        and wanted.intent in (None, state.intent)
        and wanted.form in (None, state.form or UNSET)
        and wanted.question in (None, state.question)
        and (not wanted.entities or wanted.entities == state.entities)
        and all(
            state.slots.get(name) if value == ANY else value == state.slots.get(name, UNSET)
            for name, value in wanted.slots.items()
        )
    )


class Choice(NamedTuple):
    """What the rules say."""

    action: str | None
    #: The rule that applies, or the name of a built-in one.
    source: Rule | str | None
    #: Whether the form is to go on without looking at the message.
    returns_to_form: bool = False


@dataclass
class RulePolicy:
    """Rule steps by the intent or action that they follow, the first to apply first."""

    rules: dict[str, list[Rule]]
    #: The steps that rules and stories take while a form has been turned down.
    digressions: dict[str, list[Rule]] = field(default_factory=dict)
    #: The built-in rules whose steps no story takes, so that stories do not see them.
    rule_only_defaults: list[str] = field(default_factory=list)
    #: The slots and forms that rules mention and stories do not.
    rule_only_slots: list[str] = field(default_factory=list)
    rule_only_forms: list[str] = field(default_factory=list)

    @classmethod
    def train(
        cls,
        rules: Sequence[Story],
        stories: Sequence[Story],
        domain: Domain,
        diagnostics: Diagnostics,
    ) -> Self:
        """Index the rules, and note those that contradict each other."""
        bare = without_initial_values(domain)
        ruled = [(rule, step) for rule in rules for step in trace(rule, bare, is_rule=True)]
        index, errors = _index(ruled, domain, sees_questions=False)
        if errors:  # Rasa refuses these, though the question that they name may tell them apart
            index, errors = _index(ruled, domain, sees_questions=True)
        diagnostics.errors += errors
        told = [step for story in stories for step in trace(story, domain, is_rule=False)]
        steps = [step for _, step in ruled]
        policy = cls(index, _digressions([*steps, *told]))
        slots, forms = zip(_mentioned(steps), _mentioned(told), strict=True)
        policy.rule_only_slots, policy.rule_only_forms = (
            sorted(slots[0] - slots[1]),
            sorted(forms[0] - forms[1]),
        )
        defaults = {f"/{intent}" for intent in COMMANDS}
        defaults |= {name for form in domain.forms for name in (form, f"{form} listens")}
        for (_, source, _), _ in policy._replay(rules, domain, is_rule=True):
            if isinstance(source, Rule):
                source.is_rule_only = True
            elif source is not None:
                defaults.add(source)
        for (chosen, source, _), action in policy._replay(stories, domain, is_rule=False):
            if chosen == action and isinstance(source, Rule):
                source.is_rule_only = False
            elif chosen == action:
                defaults.discard(str(source))
        policy.rule_only_defaults = sorted(defaults)
        return policy

    def _replay(
        self, stories: Sequence[Story], domain: Domain, is_rule: bool
    ) -> Iterator[tuple[Choice, str]]:
        """Yield what the rules say at each step of some paths, and what the path does there."""
        for story in stories:
            events = Conversation(
                domain, earlier=list(story_events(story, domain, is_rule))
            ).applied
            running = Conversation(domain)
            for event in events:
                if event["event"] == "action" and running.action not in (None, ELLIPSIS):
                    choice = self.choose(running)
                    if running.form and choice.action == running.form != event["name"]:
                        running.track({"event": REJECTED, "name": running.form})
                        choice = self.choose(running)
                    yield choice, event["name"]
                running.track(event)

    def choose(self, conversation: Conversation) -> Choice:
        """Return what the built-in rules say, or else the project's."""
        form, previous, intent = conversation.form, conversation.action, conversation.intent
        if previous == LISTEN and intent in COMMANDS:
            return Choice(COMMANDS[intent], f"/{intent}")
        if form and not conversation.is_rejected:
            return Choice(LISTEN, f"{form} listens") if previous == form else Choice(form, form)
        states = [step.state for step in conversation.steps()]
        name = states[-1].name
        rule = next((rule for rule in self.rules.get(name, ()) if rule.matches(states)), None)
        action = rule.action if rule else None
        if not form:
            return Choice(action, rule)
        marks = {own.action for own in self.digressions.get(name, ()) if own.matches(states)}
        if rule and action == LISTEN and not rule.states[-1].form:
            # A rule that knows nothing of the form has ended.
            if _INTERRUPTS not in marks:
                return Choice(form, rule)
            action = None
        return Choice(action, rule, _RETURNS in marks)

    def is_rule_only(self, choice: Choice) -> bool:
        """Say whether stories do not see a step."""
        source = choice.source
        return (
            source.is_rule_only if isinstance(source, Rule) else source in self.rule_only_defaults
        )


def _own_states(step: Decision) -> list[State]:
    """Return a decision's states without those before the first step of its rule or story."""
    return step.states[2 if step.states[1].action == ELLIPSIS else 1 :]


def _index(
    steps: list[tuple[Story, Decision]], domain: Domain, sees_questions: bool
) -> tuple[dict[str, list[Rule]], list[DataError]]:
    sized, firsts, errors = defaultdict(list), {}, []
    for story, step in steps:
        states = [
            state._replace(question=state.question if sees_questions else None)
            for state in _own_states(step)
        ]
        states = [
            s._replace(question=None) if s.question == SHOULD_NOT_BE_SET else s for s in states
        ]
        key = repr([story.at_start, *states])
        if len(states) > MAX_RULE_STEPS:
            cause = f"a rule may have {MAX_RULE_STEPS} steps: make this one a story"
            errors.append(DataError(cause, story.path, story.line))
        elif states and key not in firsts:
            firsts[key] = step.action, f"{story.title!r} ({story.path}:{step.line})"
            size = _size([*step.states[: story.at_start], *states], domain)
            sized[states[-1].name].append((size, Rule(states, step.action, story.at_start)))
        elif states and firsts[key][0] != step.action:
            cause = f"the rule {story.title!r} has {step.action} where {firsts[key][1]} has"
            errors.append(DataError(f"{cause} {firsts[key][0]}", story.path, step.line))
    return {
        name: [rule for _, rule in sorted(own, key=lambda pair: -pair[0])]
        for name, own in sized.items()
    }, errors


def _size(states: list[State], domain: Domain) -> int:
    """Return the length of Rasa's JSON for a rule's states, by which it ranks rules."""

    def vector(name: str, feature: str) -> str | list[float]:
        slot = domain.slots[name]
        width = {"bool": 2, "float": 2, "categorical": len(slot.values) + 1}.get(slot.type, 1)
        return SHOULD_NOT_BE_SET if feature == UNSET else [1.0] * width

    spelled = []
    for state in states:
        parts: dict[str, dict[str, Any]] = {
            "user": {"intent": state.intent, "entities": state.entities},
            "slots": {name: vector(name, own) for name, own in state.slots.items()}
            | ({REQUESTED_SLOT: state.question} if state.question else {}),
            "prev_action": {"action_name": state.action},
            "active_loop": {"name": SHOULD_NOT_BE_SET if state.form == UNSET else state.form},
        }
        filled = {key: {k: v for k, v in part.items() if v} for key, part in parts.items()}
        spelled.append({key: part for key, part in filled.items() if part})
    return len(json.dumps(spelled))


def _digressions(steps: Iterable[Decision]) -> dict[str, list[Rule]]:
    found: dict[str, dict[str, Rule]] = defaultdict(dict)
    for step in steps:
        now, states = step.states[-1], _own_states(step)
        if states and now.form and (now.action == LISTEN) == (step.action == now.form):
            before = [State(state.action, None, [], None, {}) for state in states[-2:-1]]
            mark = _RETURNS if now.action == LISTEN else _INTERRUPTS
            rule = Rule([*before, now._replace(question=None)], mark)
            found[now.name][repr(rule)] = rule
    return {name: list(own.values()) for name, own in found.items()}


def _mentioned(steps: Sequence[Decision]) -> tuple[set[str], set[str]]:
    """Return the slots and the forms in the states of some decisions."""
    states = [state for step in steps for state in (step.states[0], step.states[-1])]
    return {name for s in states for name in s.slots}, {s.form for s in states if s.form}
