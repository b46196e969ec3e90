"""Rules and stories, each spelled out as straight paths without ``or`` or checkpoints."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, islice, product, takewhile
from typing import Any

from ...core.errors import DataError, LimitError
from ...formats.yaml import YamlList, YamlMap
from ...nlu.formats.markup import parse_markup
from ..domain import ANY
from .diagnostics import Diagnostics, flag, named_items, plain

#: The most paths that the stories, or the rules, may spell out.
MAX_PATHS = 50_000
_KINDS = ("intent", "user", "action", "bot", "checkpoint", "active_loop", "slot_was_set", "or")


@dataclass
class Step:
    """A ``user`` turn, an ``action``, a ``bot`` text, a ``loop``, ``slots`` or a ``checkpoint``."""

    kind: str
    line: int
    name: str | None = None
    text: str | None = None
    entities: list[dict[str, Any]] = field(default_factory=list)
    #: The values that are set, or those that a checkpoint asks of the path before it.
    slots: dict[str, Any] = field(default_factory=dict)


@dataclass
class Story:
    """One path through a story or a rule."""

    title: str
    path: str
    line: int
    steps: list[Step]
    conditions: list[Step] = field(default_factory=list)
    at_start: bool = False
    then_listens: bool = True


def read_stories(roots: Sequence[YamlMap], section: str, diagnostics: Diagnostics) -> list[Story]:
    """Return every path of the files' ``rules`` or ``stories``."""
    blocks: list[Story] = []
    for root in roots:
        with diagnostics.item():
            items = root.sequence(section)
            for index in range(len(items)):
                with diagnostics.item():
                    paths = _paths(items.mapping(index), section == "rules", diagnostics)
                    blocks += islice(paths, MAX_PATHS + 1 - len(blocks))
    stories = list(islice(_joined(blocks, diagnostics), MAX_PATHS + 1))
    if max(len(stories), len(blocks)) > MAX_PATHS:
        raise LimitError(f"'or' and checkpoints make over {MAX_PATHS:,} paths of the {section}")
    return stories


def _paths(item: YamlMap, is_rule: bool, diagnostics: Diagnostics) -> Iterator[Story]:
    kind = "rule" if is_rule else "story"
    extras = ("condition", "conversation_start", "wait_for_user_input") if is_rule else ()
    diagnostics.only(item, (kind, "steps", "metadata", *extras), f"of a {kind}")
    if not item.sequence("steps"):
        raise item.error(f"the {kind} has no steps")
    story = Story(item.text(kind).strip(), item.path, item.line, [])
    if is_rule:
        story.at_start = flag(item, "conversation_start", False)
        story.then_listens = flag(item, "wait_for_user_input", True)
        for choices in _steps(item.sequence("condition"), diagnostics):
            if len(choices) > 1 or choices[0].kind not in ("loop", "slots"):
                cause = "a condition is 'active_loop' or 'slot_was_set'"
                raise DataError(cause, item.path, choices[0].line)
            story.conditions += choices
    for block in _cut_at_checkpoints(_steps(item.sequence("steps"), diagnostics)):
        for steps in product(*block):
            yield replace(story, steps=list(steps))


def _cut_at_checkpoints(steps: list[list[Step]]) -> Iterator[list[list[Step]]]:
    """A checkpoint in the middle ends one block and starts the next, so other stories can join."""
    runs = [list(run) for _, run in groupby(steps, lambda one: one[0].kind == "checkpoint")]
    block: list[list[Step]] = []
    for number, run in enumerate(runs):
        block += run
        if 0 < number < len(runs) - 1 and run[0][0].kind == "checkpoint":
            yield block
            block = [[replace(step, slots={}) for step in choices] for choices in run]
    yield block


def _steps(items: YamlList, diagnostics: Diagnostics) -> list[list[Step]]:
    """Return the alternatives for each step."""
    steps = []
    for item in map(items.mapping, range(len(items))):
        if "or" in item:
            steps.append([step for one in _steps(item.sequence("or"), diagnostics) for step in one])
            if not steps[-1]:
                raise item.error("'or' needs a list of steps")
        elif list(item) != ["metadata"]:
            steps.append([_step(item, diagnostics)])
    return steps


def _step(item: YamlMap, diagnostics: Diagnostics) -> Step:
    kind = next((kind for kind in _KINDS if kind in item), None)
    if kind is None:
        raise item.error(f"a step needs one of {', '.join(_KINDS)}")
    others = {"intent": ("user", "entities"), "user": ("entities",), "action": ("bot",)}
    others["checkpoint"] = ("slot_was_set",)
    diagnostics.only(item, (kind, "metadata", *others.get(kind, ())), f"beside {kind!r}")
    if kind in ("intent", "user"):
        return _user_step(item, diagnostics)
    if kind == "action":
        text = item.text("bot").strip() if "bot" in item else None
        return Step(kind, item.line, diagnostics.name(kind, item, kind), text)
    if kind == "bot":
        return Step(kind, item.line, text=item.text(kind).strip())
    if kind == "active_loop":
        return Step("loop", item.line, next(iter(diagnostics.names("form", item, kind)), None))
    items = item.sequence("slot_was_set")
    slots = {
        diagnostics.use("slot", name, items, index): ANY if own is None else plain(own.get(name))
        for name, index, own in named_items(items)
    }
    if kind == "checkpoint":
        return Step(kind, item.line, item.text(kind).strip(), slots=slots)
    return Step("slots", item.line, slots=slots)


def _user_step(item: YamlMap, diagnostics: Diagnostics) -> Step:
    step = Step("user", item.line)
    if "intent" in item:
        step.name = diagnostics.use("intent", item.text("intent").strip(" /"), item, "intent")
    if "user" in item:
        step.text, marked = parse_markup(item.text("user").strip(), item.path, item.line)
        for start, end, name, role, group, value in marked:
            value = step.text[start:end] if value is None else value
            step.entities.append({"entity": name, "value": value, "role": role, "group": group})
    items = item.sequence("entities")
    for index, entity in enumerate(items):
        fields = plain(entity) if isinstance(entity, dict) else {items.text(index): ANY}
        labels = {key: fields.pop(key, None) for key in ("role", "group")}
        labels = {key: None if label is None else str(label) for key, label in labels.items()}
        if "entity" in fields:
            fields = {str(fields["entity"]): fields.get("value", ANY)}
        for name, value in fields.items():
            diagnostics.use("entity", name, items, index)
            step.entities.append({"entity": name, "value": value, **labels})
    return step


def _joined(blocks: list[Story], diagnostics: Diagnostics) -> Iterator[Story]:
    """Follow each block that ends in a checkpoint with each that starts from it, once a path."""
    following: dict[str | None, list[tuple[Step, Story]]] = defaultdict(list)
    for block in blocks:
        for start in _checkpoints(block.steps):
            following[start.name].append((start, block))
    unfinished = [[block] for block in reversed(blocks) if not _checkpoints(block.steps)]
    reached = set()
    while unfinished:
        chain = unfinished.pop()
        reached.add(id(chain[-1]))
        steps = [step for block in chain for step in block.steps if step.kind != "checkpoint"]
        onward = {
            id(block): [*chain, block]
            for end in _checkpoints(chain[-1].steps[::-1])
            for start, block in following[end.name]
            if all(block is not earlier for earlier in chain) and _leave(steps, start.slots)
        }
        unfinished += onward.values()
        if not onward:
            title = " > ".join(title for title, _ in groupby(block.title for block in chain))
            yield replace(chain[0], title=title, steps=steps)
    for block in (block for block in blocks if id(block) not in reached):
        start = block.steps[0]
        place = f"the checkpoint {start.name!r}" + " with these slots" * bool(start.slots)
        cause = f"no story ends in {place}, so this one is never reached"
        diagnostics.warnings.append(DataError(cause, block.path, block.line))


def _leave(steps: list[Step], wanted: dict[str, Any]) -> bool:
    """Say whether steps leave slots with these values. An entity fills the slot of its name."""
    held: dict[str, Any] = {}
    for step in steps if wanted else ():
        held |= {entity["entity"]: entity["value"] for entity in step.entities} | step.slots
    return all(
        held.get(name) is not None if value == ANY else held.get(name) == value
        for name, value in wanted.items()
    )


def _checkpoints(steps: list[Step]) -> list[Step]:
    """Return the checkpoints that the steps begin with."""
    return list(takewhile(lambda step: step.kind == "checkpoint", steps))
