"""`Dialogue`: a project's domain and policies, trained and stored."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, fields, replace
from itertools import chain
from typing import Any, Self, cast

from pydantic import TypeAdapter

from ..core.paths import PathLike
from ..core.record import Record
from ..core.storage import Stored
from .actions import registry
from .domain import REQUESTED_SLOT, SESSION_METADATA, Domain
from .phrases import dialogue_act
from .policy.ensemble import Policies
from .project.reader import Project, read_project
from .tracking.belief import BeliefTracker, train_tracker
from .tracking.entities import BUILT_IN_ENTITIES
from .tracking.lexicon import Lexicon


@dataclass(eq=False, repr=False)
class Dialogue(Stored):
    """A project's domain and policies: all of an `Assistant` but its NLU and its responder.

    Example:
        >>> from spacy_nlpext import Dialogue
        >>> dialogue = Dialogue.train("assets/assistant/en")
        >>> list(dialogue.domain.forms)
        ['flight_form', 'weather_form']
    """

    kind = "dialogue"
    format_version = 2

    lang: str
    domain: Domain
    policies: Policies
    #: By `Message.act`, the intents that have such phrases as examples, and how many.
    act_intents: dict[str, dict[str, int]]
    #: The domain's entities that are found without examples, as Duckling finds them.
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
        """Check a project, and learn from its rules and stories.

        Args:
            folder: A Rasa project, with ``domain.yml`` and ``data``.
            lang: The language of the default responses and of dates.
            encoding: That of the project's files.
            encoder: A pretrained model to fine-tune for slots that are filled ``from_dialogue``.

        Returns:
            The trained model.

        Raises:
            DataError: The project has errors. The message lists each with its file and line.

        Example:
            >>> Dialogue.train("assets/assistant/zh", lang="zh").lang
            'zh'
        """
        project = read_project(folder, encoding)
        domain, diagnostics = project.domain, project.diagnostics
        if diagnostics.errors:
            diagnostics.report()
        policies = Policies.train(project)
        tracker = train_tracker(project.stories, domain, diagnostics, lang, encoder)
        for name in domain.actions:
            if name not in registry:
                cause = f"the action {name!r} has no implementation: use --code or --action-url"
                diagnostics.note(
                    "actions with no code here", cause, *project.places["action", name]
                )
        diagnostics.report()
        used = {m.entity for slot in domain.slots.values() for m in slot.mappings}
        named = {*domain.entities, *used, *project.settings.duckling_entities}
        built_in = [name for name in BUILT_IN_ENTITIES if name in named]
        lexicon = Lexicon.train(project.nlu)
        return cls(lang, domain, policies, _act_intents(project), built_in, lexicon, tracker)

    def to_record(self) -> Record:
        record = Record(asdict(replace(self, tracker=None)))
        if self.tracker is not None:
            record.add_part("tracker", self.tracker.to_record())
        return record

    @classmethod
    def migrate(cls, record: Record, version: int) -> Record:
        """Version 1 had no memoization, and kept a rule's requested slot among its slots."""
        if version != 1:
            return super().migrate(record, version)
        meta = record.meta
        rules = meta.pop("rules")
        for state in (s for own in rules["rules"].values() for rule in own for s in rule["states"]):
            asked = state[4].pop(REQUESTED_SLOT, None)
            state.append(next((n for n in meta["domain"]["slots"] if n.lower() == asked), None))
        meta["policies"] = {"rules": rules, "memoization": {}, "stories": meta.pop("stories")}
        meta["domain"]["slots"].setdefault(SESSION_METADATA, {})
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
        if missing := {REQUESTED_SLOT, SESSION_METADATA, *asked, *tracked} - domain.slots.keys():
            raise ValueError(f"the slot {min(missing)!r} is not in its domain")
        if missing := lexicon.values.keys() - lexicon.intents.keys():
            raise ValueError(f"the entity {min(missing)!r} has no intents")
        rules = self.policies.rules
        if not all(
            r.states for own in (*rules.rules.values(), *rules.digressions.values()) for r in own
        ):
            raise ValueError("a rule has no steps")
        for variant in chain.from_iterable(domain.responses.values()):
            if not all(isinstance(one["name"], str) for one in variant.get("condition") or ()):
                raise ValueError("a response's condition names no slot")


def _act_intents(project: Project) -> dict[str, dict[str, int]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for utterance in project.nlu.utterances:
        if utterance.intent and (act := dialogue_act(utterance.text)):
            counts[act][utterance.intent] += 1
    return {act: dict(own.most_common()) for act, own in counts.items()}
