"""The next action, from the policies in Rasa's order: rules, memoization, the learned one."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from ..conversation import Conversation
from ..domain import FALLBACK, LISTEN
from ..events import Event, event
from ..project.reader import Project
from .learned import StoryPolicy
from .memoization import MemoizationPolicy
from .rules import RulePolicy
from .traces import trace


class Prediction(NamedTuple):
    """An action, and the policy that has chosen it."""

    action: str
    #: None if no policy has anything to say, or none was asked.
    policy: str | None = None
    is_rule_only: bool = False
    #: The events to log before the action's own.
    events: tuple[Event, ...] = ()

    def executed(self) -> list[Event]:
        """Return the events which say that the action has run."""
        fields = {"policy": self.policy, "confidence": 1.0, "hide_rule_turn": self.is_rule_only}
        return [*self.events, event("action", name=self.action, **fields)]


@dataclass
class Policies:
    """A project's policies."""

    rules: RulePolicy
    memoization: MemoizationPolicy
    #: It takes the place of Rasa's ``TEDPolicy``. None if ``config.yml`` leaves that out.
    stories: StoryPolicy | None
    fallback: str = FALLBACK
    #: Whether some rule or story goes straight from one form to another.
    switches_forms: bool = False

    @cached_property
    def trigger_intents(self) -> dict[str, list[str]]:
        """By action or form, the intents in whose turn a rule or a story comes to it."""
        steps = [(r.states[-1].intent, r.action) for own in self.rules.rules.values() for r in own]
        for name, actions in self.stories.candidates.items() if self.stories else ():
            steps += [(name[1:], action) for action in actions if name.startswith("/")]
        found: dict[str, list[str]] = {}
        for intent, action in dict.fromkeys(steps):
            found.setdefault(action, []).extend(filter(None, [intent]))
        return found

    @classmethod
    def train(cls, project: Project) -> Self:
        """Learn from a project's rules and stories."""
        domain, stories, settings = project.domain, project.stories, project.settings
        rules = RulePolicy.train(project.rules, stories, domain, project.diagnostics)
        memoization = MemoizationPolicy(settings.max_history, settings.is_augmented)
        memoization.fit(stories if settings.use_memoization else [], domain)
        learned = (
            StoryPolicy.train(stories, domain, project.diagnostics)
            if settings.use_story_policy
            else None
        )
        switches = any(
            step.action in domain.forms
            and step.states[-1].form in domain.forms.keys() - {step.action}
            for paths, is_rule in ((project.rules, True), (stories, False))
            for path in paths
            for step in trace(path, domain, is_rule)
        )
        return cls(rules, memoization, learned, settings.fallback, switches)

    def predict(self, conversation: Conversation, is_reply: bool = False) -> Prediction:
        """Return the next action. With `is_reply`, the user has said a bare yes or no."""
        choice, rejected = self.rules.choose(conversation), conversation.rejected_action
        events = [event("loop_interrupted", is_interrupted=True)] * choice.returns_to_form
        events += [event("user_featurization")] * (conversation.action == LISTEN)
        is_rule_only = self.rules.is_rule_only(choice)
        if choice.action and choice.action != rejected:
            return Prediction(choice.action, "RulePolicy", is_rule_only, tuple(events))
        action = self.memoization.predict(conversation, self.rules)
        if action and action != rejected:
            return Prediction(action, "MemoizationPolicy", False, tuple(events))
        if self.stories is not None:
            action = self.stories.predict([s.state for s in conversation.steps()[1:]], is_reply)
            if conversation.action != LISTEN:
                action = action or conversation.form or LISTEN
            elif action and action == conversation.form and not choice.returns_to_form:
                events.insert(0, event("loop_interrupted", is_interrupted=True))
            if action and action != rejected:
                return Prediction(action, "StoryPolicy", False, tuple(events))
        action = LISTEN if self.fallback == rejected else self.fallback
        return Prediction(action, None, is_rule_only, tuple(events))
