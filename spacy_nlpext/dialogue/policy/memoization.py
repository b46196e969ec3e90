"""The stories' own situations, recalled as Rasa's ``MemoizationPolicy`` recalls them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from xxhash import xxh3_64_hexdigest

from ...core.arrays import utf8
from ..conversation import Conversation
from ..domain import LISTEN, Domain
from ..project.stories import Story
from ..state import State
from .rules import RulePolicy
from .traces import trace


@dataclass
class MemoizationPolicy:
    """The action after each run of states on which all the stories agree."""

    #: How many states are compared; None for the whole session.
    max_history: int | None = None
    #: Whether to try again as if the conversation had begun later, as Rasa's augmented one does.
    is_augmented: bool = False
    #: The actions by the digest of the states before them.
    memory: dict[str, str] = field(default_factory=dict)
    #: The names of the states in which a story chooses an action.
    names: list[str] = field(default_factory=list)

    def fit(self, stories: Sequence[Story], domain: Domain) -> None:
        """Remember the stories."""
        actions: dict[str, set[str]] = {}
        names = set()
        for story in stories:
            for states, action, _ in trace(story, domain, is_rule=False):
                actions.setdefault(self._digest(states), set()).add(action)
                names.add(states[-1].name)
        self.memory = {digest: own.pop() for digest, own in actions.items() if len(own) == 1}
        self.names = sorted(names)

    def predict(self, conversation: Conversation, rules: RulePolicy) -> str | None:
        """Return the action that a story has in this situation, if one has it."""
        states = _story_states(conversation, rules) if self.memory else []
        if not states or (states[-1].action == LISTEN and states[-1].name not in self.names):
            return None
        if action := self.memory.get(self._digest(states)):
            return action
        for later in self._later_starts(conversation) if self.is_augmented else ():
            if action := self.memory.get(self._digest(_story_states(later, rules))):
                return action
        return None

    def _later_starts(self, conversation: Conversation) -> Iterator[Conversation]:
        applied = conversation.applied
        starts = [i for i, event in enumerate(applied) if event["event"] == "action"]
        if self.max_history:
            turns = [i for i in starts[: -self.max_history] if applied[i]["name"] == LISTEN]
            starts = [i for i in starts if i >= max(turns, default=0)]
        return (Conversation(conversation.domain, earlier=applied[start:]) for start in starts)

    def _digest(self, states: Sequence[State]) -> str:
        kept = states[-self.max_history :] if self.max_history else states
        return xxh3_64_hexdigest(utf8(repr([state[:5] for state in kept])).data)


def _story_states(conversation: Conversation, rules: RulePolicy) -> list[State]:
    """Return a conversation's states without the turns, slots and forms that only rules have."""
    states: list[State] = []
    is_hidden, action = False, ""
    for state, is_rule_only in conversation.steps():
        action = action if is_hidden else state.action
        is_hidden = is_hidden if is_rule_only is None else is_rule_only
        if not is_hidden:
            user = states[-1] if states and state.action != LISTEN else state
            form = None if state.form in rules.rule_only_forms else state.form
            slots = {
                name: own for name, own in state.slots.items() if name not in rules.rule_only_slots
            }
            states.append(State(action or state.action, user.intent, user.entities, form, slots))
    return states
