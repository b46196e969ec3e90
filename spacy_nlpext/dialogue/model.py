"""`Dialogue`: a project's domain and policies, trained and stored."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, fields, replace
from itertools import chain
from typing import Any, Self, cast

from pydantic import TypeAdapter

from ..core.errors import DataError
from ..core.paths import PathLike
from ..core.record import Record
from ..core.storage import Stored
from .actions import registry
from .domain import REQUESTED_SLOT, Domain
from .phrases import stock_act
from .policy.learned import StoryPolicy
from .policy.rules import RulePolicy
from .project.reader import Project, read_project
from .tracking.belief import BeliefTracker, train_tracker
from .tracking.entities import BUILT_IN_ENTITIES
from .tracking.lexicon import Lexicon


@dataclass(eq=False, repr=False)
class Dialogue(Stored):
    """All of an assistant but its NLU and its responder."""

    kind = "dialogue"

    lang: str
    domain: Domain
    rules: RulePolicy
    stories: StoryPolicy
    #: By `Message.act`, the intents that have such phrases as examples, and how many.
    act_intents: dict[str, dict[str, int]]
    #: The domain's entities that no example marks, and that are found without any.
    built_in_entities: list[str]
    lexicon: Lexicon
    tracker: BeliefTracker | None = None

    @classmethod
    def train(
        cls,
        folder: PathLike,
        *,
        lang: str = "en",
        encoding: str = "utf-8",
        encoder: str | None = None,
    ) -> Self:
        """Check a project, and learn from its rules and stories."""
        project = read_project(folder, encoding)
        domain, findings = project.domain, project.findings
        if findings.faults:
            findings.report()
        rules = RulePolicy.train(project.rules, domain, findings)
        stories = StoryPolicy.train(project.stories, domain, findings)
        tracker = train_tracker(project.stories, domain, findings, lang, encoder)
        for name in domain.actions:
            if name not in registry:
                cause = f"the action {name!r} has no implementation: use --code or --action-url"
                findings.doubts.append(DataError(cause, *project.places["action", name]))
        findings.report()
        marked = {entity.name for u in project.nlu.utterances for entity in u.entities}
        used = {m.entity for slot in domain.slots.values() for m in slot.mappings}
        built_in = [
            name for name in BUILT_IN_ENTITIES if name in {*domain.entities, *used} - marked
        ]
        lexicon = Lexicon.train(project.nlu)
        return cls(lang, domain, rules, stories, _act_intents(project), built_in, lexicon, tracker)

    def to_record(self) -> Record:
        record = Record(asdict(replace(self, tracker=None)))
        if self.tracker is not None:
            record.add_part("tracker", self.tracker.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        parts: dict[str, Any] = {
            part.name: TypeAdapter(cast(type, part.type)).validate_python(record.meta[part.name])
            for part in fields(cls)
            if part.name != "tracker"
        }
        if record.meta["tracker"] is not None:
            parts["tracker"] = BeliefTracker.from_record(record.part("tracker"))
        dialogue = cls(**parts)
        dialogue._check()
        return dialogue

    def _check(self) -> None:
        """Raise unless every name that a turn looks up is there."""
        domain, lexicon = self.domain, self.lexicon
        asked = {name for form in domain.forms.values() for name in form.required_slots}
        tracked = self.tracker.values if self.tracker else ()
        if missing := {REQUESTED_SLOT, *asked, *tracked} - domain.slots.keys():
            raise ValueError(f"the slot {min(missing)!r} is not in its domain")
        if missing := lexicon.values.keys() - lexicon.intents.keys():
            raise ValueError(f"the entity {min(missing)!r} has no intents")
        if not all(rule.states for own in self.rules.rules.values() for rule in own):
            raise ValueError("a rule has no steps")
        for variant in chain.from_iterable(domain.responses.values()):
            if not all(isinstance(one["name"], str) for one in variant.get("condition") or ()):
                raise ValueError("a response's condition names no slot")


def _act_intents(project: Project) -> dict[str, dict[str, int]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for utterance in project.nlu.utterances:
        if utterance.intent and (act := stock_act(utterance.text)):
            counts[act][utterance.intent] += 1
    return {act: dict(own.most_common()) for act, own in counts.items()}
