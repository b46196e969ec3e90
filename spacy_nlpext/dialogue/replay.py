"""Replaying test stories, to find the turn at which each goes wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ..core.errors import DataError
from ..core.progress import track
from ..pipeline.task import Report, Table
from .assistant import Assistant
from .conversation import Conversation, Message
from .domain import ANY, LISTEN, REQUESTED_SLOT, Slot
from .project.stories import Step, Story
from .turn import Turn

_COLUMNS = ("story", "place", "turn", "user", "expected", "got")


def replay_stories(assistant: Assistant, stories: Sequence[Story]) -> Report:
    """Score the share of stories played without a fault, and list each one's first fault.

    The assistant runs on from its own state after a fault, as it would with a user. The joint
    goal accuracy is the share of turns after which every slot that the story sets is right.
    """
    failures, n_turns, n_right, n_tracked = [], 0, 0, 0
    for story in track(stories, "Replaying", len(stories)):
        faults = []
        for number, (user, own, is_tracked) in enumerate(_replay(assistant, story), 1):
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


@dataclass
class _StoryTurn(Turn):
    """A turn in which the story stands in for custom actions, so that a test books nothing."""

    steps: list[Step] = field(default_factory=list)
    #: The slots that the story expects so far, each with its value and line.
    goal: dict[str, tuple[Any, int]] = field(default_factory=dict)
    #: Every value that a slot has had during the turn.
    held: list[tuple[str, Any]] = field(default_factory=list)

    def set_slot(self, name: str, value: Any) -> None:
        super().set_slot(name, value)
        self.held.append((name, value))

    def fill(self, values: dict[str, Any]) -> None:
        """An entity that a story names without a value fits a slot of any type."""
        super().fill(values)
        self.conversation.slots.update({name: ANY for name in values if values[name] == ANY})

    def run_custom(self, name: str) -> list[str]:
        """Set the slots that the story has after this action, and those that no mapping fills."""
        slots = self.domain.slots
        if name in self.actions[-1:]:
            values = {k: v for step in self._outcome() for k, v in step.slots.items() if k in slots}
        else:
            stated = {k: v for step in self.steps for k, v in step.slots.items() if k in slots}
            values = {k: v for k, v in stated.items() if _is_custom(slots[k], name)}
        for slot, value in values.items():
            self.set_slot(slot, value)
        return list(values)

    def run_form(self, name: str) -> None:
        """A story may leave out a form's questions and answers, and go straight to its end."""
        super().run_form(name)
        loops = [step.name for step in self._outcome() if step.kind == "loop"]
        if loops[-1:] == [None]:
            is_skipped = self.message.is_payload or name in loops
            for step in self._outcome() if is_skipped else ():
                for slot in step.slots.keys() & self.domain.slots.keys():
                    self.set_slot(slot, step.slots[slot])
            self.set_form(None)

    def clear_form(self) -> None:
        super().clear_form()
        self.goal.clear()

    def restart(self, keep_slots: bool = False) -> None:
        super().restart(keep_slots)
        self.goal.clear()

    def _outcome(self) -> list[Step]:
        """Return the steps that follow the action now running, if the story is still in step."""
        places = [i for i, step in enumerate(self.steps) if step.kind == "action"]
        count = len(self.actions)
        if not count or [self.steps[i].name for i in places[:count]] != self.actions:
            return []
        return self.steps[places[count - 1] + 1 : [*places, None][count]]


def _is_custom(slot: Slot, action: str) -> bool:
    return any(m.type == "custom" and m.action in (None, action) for m in slot.mappings)


def _replay(
    assistant: Assistant, story: Story
) -> Iterator[tuple[Step, list[tuple[int, str, str]], bool]]:
    """Yield each user step, its faults (line, expected, got), and whether the slots were right."""
    conversation = Conversation(assistant.dialogue.domain.initial_slots())
    starts = [i for i, step in enumerate(story.steps) if step.kind == "user"]
    if not starts:
        raise DataError("a test story needs a turn of the user's", story.path, story.line)
    for step in story.steps[: starts[0]]:
        conversation.slots.update(step.slots)
        conversation.form = step.name if step.kind == "loop" else conversation.form
    goal: dict[str, tuple[Any, int]] = {}
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        user, steps = story.steps[start], story.steps[start + 1 : end]
        stated = {name: (v, step.line) for step in steps for name, v in step.slots.items()}
        # A story that writes the assistant's words also says what they ask for.
        scripted = [step.text for step in steps if step.kind == "bot" and step.text]
        question = stated.pop(REQUESTED_SLOT, None) if scripted else None
        goal.update(stated)
        make_turn = partial(_StoryTurn, steps=steps, goal=goal)
        turn = assistant.play(conversation, user.text or _message(user), make_turn=make_turn)
        assert isinstance(turn, _StoryTurn)
        conversation, slots = turn.conversation, turn.conversation.slots
        wrong = [
            (line, f"{name}: {value}", f"{name}: {slots.get(name)}")
            for name, (value, line) in (goal | stated).items()
            if not _same(value, slots.get(name))
            and not (name not in goal and any(n == name and _same(value, v) for n, v in turn.held))
        ]
        goal.pop(REQUESTED_SLOT, None)
        conversation.last_reply = scripted[-1] if scripted else conversation.last_reply
        if question is not None:
            slots[REQUESTED_SLOT] = question[0]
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
    if user.name and user.name not in (message.intent, message.topic):
        yield user.line, f"intent {user.name}", f"intent {message.topic or message.intent}"
    for entity in user.entities if user.text else ():
        found = [one for one in message.entities if one["entity"] == entity["entity"]]
        if not any(
            entity["role"] in (None, one.get("role"))
            and (
                _same(entity["value"], one["value"])
                or _same(entity["value"], message.text[one["start"] : one["end"]])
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
