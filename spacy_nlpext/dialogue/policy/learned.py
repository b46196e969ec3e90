"""The next action as the stories have it: recalled where they hold the case, else predicted."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from xxhash import xxh3_64_hexdigest

from ...core.arrays import utf8
from ...learn.softmax import softmax
from ..domain import ANY, LISTEN, REQUESTED_SLOT, Domain
from ..log_linear import Choices
from ..project.diagnostics import Diagnostics
from ..project.stories import Story
from ..state import State
from .traces import trace

#: A predicted action must be likelier than this.
THRESHOLD = 0.55
_RECALLED_STATES = 16
_PREDICTING_STATES = 6
_L2 = 0.05


@dataclass
class StoryPolicy:
    """A table of the stories' situations, and a log-linear model for those that they lack.

    The model chooses only among the actions that some story has after the latest intent or
    action, so it never answers an intent that no story mentions.
    """

    #: The action after each run of states, by the run's digest.
    memory: dict[str, str] = field(default_factory=dict)
    candidates: dict[str, list[str]] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)
    #: Where the stories have each intent or action: during which forms ("" for none), after which
    #: steps (with ">" behind them), and `ANY` if it opens a story.
    settings: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def train(cls, stories: Sequence[Story], domain: Domain, diagnostics: Diagnostics) -> Self:
        """Learn from the stories, and note where they disagree."""
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        candidates: dict[str, set[str]] = defaultdict(set)
        settings: dict[str, set[str]] = defaultdict(set)
        cases: dict[tuple[tuple[str, ...], str], str] = {}
        firsts: dict[str, tuple[str, str]] = {}
        for story in stories:
            for (_, *states), action, line in trace(story, domain, is_rule=False):
                digest = _digest(states[-_RECALLED_STATES:])
                votes[digest][action] += 1
                first = firsts.setdefault(digest, (action, f"{story.path}:{line}"))
                if first[0] != action and states[-1].form not in (action, first[0]):
                    cause = f"the story {story.title!r} has {action} where {first[1]} has"
                    diagnostics.note(
                        "stories that disagree", f"{cause} {first[0]}", story.path, line
                    )
                candidates[states[-1].name].add(action)
                before = f"{states[-2].name}>" if states[1:] else ANY
                settings[states[-1].name].update([states[-1].form or "", before])
                cases[tuple(_features(states)), action] = states[-1].name
        listed = {name: sorted(actions) for name, actions in candidates.items()}
        choices = Choices()
        for (features, action), name in cases.items():
            if len(listed[name]) > 1:
                choices.add(
                    [_paired(features, a) for a in listed[name]], listed[name].index(action)
                )
        weights, _ = choices.fit(_L2)
        memory = {digest: own.most_common(1)[0][0] for digest, own in votes.items()}
        return cls(memory, listed, weights, {name: sorted(own) for name, own in settings.items()})

    def predict(self, states: Sequence[State], is_reply: bool = False) -> str | None:
        """Return the next action, or None if the stories leave it open.

        With `is_reply`, the user has said a bare yes or no, which means nothing out of its place.
        """
        if not states:
            return None
        now = states[-1]
        actions, settings = self.candidates.get(now.name), self.settings.get(now.name, [])
        if not actions:
            return None
        states = self._without_asides(states)[-_RECALLED_STATES:]
        is_new_here = (now.form or "") not in settings
        if now.action == LISTEN and ANY not in settings:
            follows = bool(states[1:]) and f"{states[-2].name}>" in settings
            if is_new_here or (is_reply and not follows):
                return None
        action = self._choose(states, actions)
        return None if is_new_here and action == LISTEN else action

    def _choose(self, states: Sequence[State], actions: list[str]) -> str | None:
        for start in range(len(states)) if actions[1:] else ():
            if recalled := self.memory.get(_digest(states[start:])):
                return recalled
        features = _features(states)
        scores = [sum(self.weights.get(f, 0.0) for f in _paired(features, a)) for a in actions]
        odds = softmax(np.array(scores))
        return actions[odds.argmax()] if odds.max() > THRESHOLD else None

    def _without_asides(self, states: Sequence[State]) -> list[State]:
        """Leave out the turns whose intent is in no story: a rule has dealt with them."""
        kept, is_aside = [], False
        for state in states[:-1]:
            if state.action == LISTEN:
                is_aside = state.name not in self.candidates
            if not is_aside:
                kept.append(state)
        return [*kept, states[-1]]


def _details(state: State) -> list[str]:
    # A story need not say what a form is asking for, while a live conversation always does.
    slots = sorted(f"{name}={v}" for name, v in state.slots.items() if name != REQUESTED_SLOT)
    entities = state.entities if state.action == LISTEN else ()
    return [f"form={state.form}", *(f"entity={label}" for label in entities), *slots]


def _digest(states: Sequence[State]) -> str:
    text = "\n".join(" ".join([state.name, *_details(state)]) for state in states)
    return xxh3_64_hexdigest(utf8(text).data)


def _features(states: Sequence[State]) -> list[str]:
    """Describe the present, the latest steps in order, and what came at all before."""
    names = [state.name for state in reversed(states[-_PREDICTING_STATES:])]
    user = next((state for state in reversed(states) if state.action == LISTEN), states[-1])
    features = ["", *_details(states[-1]), *(f"said {label}" for label in user.entities)]
    if states[-1].question:
        features.append(f"asked {states[-1].question.lower()}")
    features += [" ".join(names[1:end]) for end in range(2, len(names) + 1)]
    features += [f"after {name}" for name in dict.fromkeys(names[1:])]
    return [f"{names[0]} {feature}" for feature in features]


def _paired(features: Sequence[str], action: str) -> list[str]:
    return [f"{feature}>{action}" for feature in features]
