"""Replaying test stories, to find the turn at which each goes wrong."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

from ..core.errors import DataError
from ..core.progress import track
from ..pipeline.task import Report, Table
from . import domain as names
from .actions import DEFAULT_TIMEOUT, ActionRejectedError, ActionRunner, Result
from .assistant import Assistant
from .context import Context
from .conversation import Conversation
from .default_actions import DEFAULT_ACTIONS
from .domain import ANY, LISTEN, REQUESTED_SLOT, Slot
from .events import REJECTED, Event, event, slot_set
from .forms import FormRun
from .manager import Manager
from .message import Message
from .policy.ensemble import Prediction
from .project.stories import Step, Story
from .turn import Turn

_CLEARING = {names.CLEAR_FORM, names.STOP_FORM, names.START_AGAIN, names.RESTART}
_COLUMNS = ("story", "place", "turn", "user", "expected", "got")


def replay_stories(assistant: Assistant, stories: Sequence[Story]) -> Report:
    """Score the share of stories played without a fault, and list each one's first fault.

    The assistant runs on from its own state after a fault, as it would with a user. The joint
    goal accuracy is the share of turns after which every slot that the story sets is right.
    """
    failures, n_turns, n_right, n_tracked = [], 0, 0, 0
    player = _StoryPlayer(assistant.manager)
    for story in track(stories, "Replaying", len(stories)):
        faults = []
        for number, (user, own, is_tracked) in enumerate(_replay(player, story), 1):
            said = user.text or f"/{user.name}"
            faults += [
                (story.title, f"{story.path}:{at}", number, said, *rest) for at, *rest in own
            ]
            n_turns, n_right, n_tracked = n_turns + 1, n_right + (not own), n_tracked + is_tracked
        failures += faults[:1]
    score = 1 - len(failures) / len(stories)
    metrics = {
        "stories": len(stories),
        "story_accuracy": score,
        "turns": n_turns,
        "turn_accuracy": n_right / max(n_turns, 1),
        "joint_goal_accuracy": n_tracked / max(n_turns, 1),
        "failures": [dict(zip(_COLUMNS, row, strict=True)) for row in failures],
    }
    return Report(score, metrics, [Table("Where stories went wrong", _COLUMNS, failures)])


class _StubRunner(ActionRunner):
    """Lets a story stand in for custom actions, so that a test books nothing."""

    #: The steps of the turn, and those that follow the action which is running.
    steps: Sequence[Step] = ()
    outcome: Sequence[Step] = ()
    running: str | None = None

    def run(
        self, name: str, context: Context, conversation: Conversation, key: str | None = None
    ) -> Result:
        """Set the slots that the story has after this action, or those that no mapping fills."""
        slots = conversation.domain.slots
        if name == self.running:
            return {"events": _stated_events(self.outcome), "responses": []}
        stated = {k: v for step in self.steps for k, v in step.slots.items() if k in slots}
        events = [slot_set(k, v) for k, v in stated.items() if _is_custom(slots[k], name)]
        return {"events": events, "responses": []}


def _stated_events(steps: Sequence[Step]) -> list[Event]:
    slots = [slot_set(name, value) for step in steps for name, value in step.slots.items()]
    return slots + [event("active_loop", name=step.name) for step in steps if step.kind == "loop"]


class _StoryPlayer(Manager):
    """A manager that takes a story's word for what custom actions and validators do."""

    runner: _StubRunner

    def __init__(self, manager: Manager) -> None:
        vars(self).update(vars(manager))
        self.runner = _StubRunner(self.domain, None, DEFAULT_TIMEOUT)
        self.user = Step("user", 0)

    def run(
        self, turn: Turn, prediction: Prediction, work: Callable[[], list[Event]] | None = None
    ) -> None:
        name, steps, conversation = prediction.action, self.runner.steps, turn.conversation
        places = [i for i, step in enumerate(steps) if step.kind == "action"]
        count, expected, outcome = len(turn.actions), None, steps[:0]
        if places[count:] and [steps[i].name for i in places[:count]] == turn.actions:
            expected = steps[places[count]].name
            if expected == name:
                outcome = steps[places[count] + 1 : [*places, None][count + 1]]
        self.runner.running, self.runner.outcome = name, outcome
        if name in (names.SESSION_START, names.RESTART):
            work = partial(DEFAULT_ACTIONS[name], turn, conversation)
        elif name in self.domain.forms:
            is_chosen_first = conversation.form == name and not (count or conversation.is_rejected)
            if is_chosen_first and expected not in (None, name):
                conversation.add(event(REJECTED, name=name))
                return
            own = work or FormRun(turn, name, conversation.after(*prediction.events)).events
            work = partial(self._form_events, turn, name, own, expected == name)
        super().run(turn, prediction, work)

    def _form_events(
        self, turn: Turn, name: str, work: Callable[[], list[Event]], is_expected: bool
    ) -> list[Event]:
        """A story may leave out a form's questions and answers, and go straight to its end."""
        outcome = self.runner.outcome
        try:
            events = work()
        except ActionRejectedError:
            if not (
                is_expected and self.user.name in (turn.message.intent, turn.message.full_intent)
            ):
                raise
            events = []
        loops = [step.name for step in outcome if step.kind == "loop"]
        if loops[-1:] == [None]:
            is_skipped = turn.message.is_payload or name in loops
            ending = event("active_loop", name=None), slot_set(REQUESTED_SLOT, None)
            events += [*_stated_events(outcome if is_skipped else ()), *ending]
        return events


def _is_custom(slot: Slot, action: str) -> bool:
    return any(m.type == "custom" and m.action in (None, action) for m in slot.mappings)


def _replay(
    player: _StoryPlayer, story: Story
) -> Iterator[tuple[Step, list[tuple[int, str, str]], bool]]:
    """Yield each user step, its faults (line, expected, got), and whether the slots were right."""
    starts = [i for i, step in enumerate(story.steps) if step.kind == "user"]
    if not starts:
        raise DataError("a test story needs a turn of the user's", story.path, story.line)
    player.runner.steps, context = (), Context()
    opening = _stated_events(story.steps[: starts[0]])
    conversation = player.append_events(player.load(None), opening, context).conversation
    goal: dict[str, tuple[Any, int]] = {}
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        user, steps = story.steps[start], story.steps[start + 1 : end]
        stated = {name: (v, step.line) for step in steps for name, v in step.slots.items()}
        # A story that writes the assistant's words also says what they ask for.
        scripted = [step.text for step in steps if step.kind == "bot" and step.text]
        question = stated.pop(REQUESTED_SLOT, None) if scripted else None
        goal.update(stated)
        player.user, player.runner.steps = user, steps
        if not user.text:  # with no text to take them from, the story's slots are given
            given = takewhile(lambda step: step.kind == "slots", steps)
            conversation.add(*_stated_events(list(given)))
        turn = player.handle_message(conversation, user.text or _message(user), context)
        conversation, slots = turn.conversation, turn.conversation.slots
        held = [(one["name"], one["value"]) for one in turn.events if one["event"] == "slot"]
        if _CLEARING.intersection(turn.actions):
            goal.clear()
        wrong = [
            (line, f"{name}: {value}", f"{name}: {slots.get(name)}")
            for name, (value, line) in (goal | stated).items()
            if not _same(value, slots.get(name))
            and not (name not in goal and any(n == name and _same(value, v) for n, v in held))
        ]
        goal.pop(REQUESTED_SLOT, None)
        conversation.last_reply = scripted[-1] if scripted else conversation.last_reply
        if question is not None:
            conversation.add(slot_set(REQUESTED_SLOT, question[0]))
        faults = [*_message_faults(user, turn.message), *_reply_faults(steps, turn), *wrong]
        yield user, faults, not wrong


def _message(user: Step) -> Message:
    message = Message.of(f"/{user.name}", str(user.name), 1.0, user.entities)
    return replace(message, is_payload=True)


def _same(expected: Any, value: Any) -> bool:
    if expected == ANY:
        return value is not None
    return expected == value or str(expected).casefold() == str(value).casefold()


def _message_faults(user: Step, message: Message) -> Iterator[tuple[int, str, str]]:
    if user.name and user.name not in (message.intent, message.full_intent):
        yield user.line, f"intent {user.name}", f"intent {message.full_intent or message.intent}"
    for entity in user.entities if user.text else ():
        found = [one for one in message.entities if one["entity"] == entity["entity"]]
        if not any(
            entity["role"] in (None, one.get("role"))
            and (
                _same(entity["value"], one["value"])
                or _same(entity["value"], message.text[one.get("start") : one.get("end")])
            )
            for one in found
        ):
            yield user.line, _shown([entity]), _shown(found) or f"no {entity['entity']}"


def _shown(entities: list[dict[str, Any]]) -> str:
    labels = ["#".join(filter(None, [one["entity"], one.get("role")])) for one in entities]
    return ", ".join(f"{label} {one['value']}" for label, one in zip(labels, entities, strict=True))


def _reply_faults(steps: list[Step], turn: Turn) -> Iterator[tuple[int, str, str]]:
    """Compare the actions and the running form, where the story states them."""
    expected = [step for step in steps if step.kind == "action" and step.name != LISTEN]
    wanted = [str(step.name) for step in expected]
    if wanted and wanted != turn.actions:
        yield expected[0].line, ", ".join(wanted), ", ".join(turn.actions) or "no action"
    loops = [step for step in steps if step.kind == "loop"]
    if loops and loops[-1].name != turn.conversation.form:
        yield loops[-1].line, f"form {loops[-1].name}", f"form {turn.conversation.form}"
