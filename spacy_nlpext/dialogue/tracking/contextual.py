"""Entity extraction that knows which form is running and what it has asked.

The NLU reads a text alone, and doubts a short answer with a name that it has never seen.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...nlu.model import Nlu
from ...text.chinese import HAN
from ...text.dates.reader import DateReader
from ..conversation import Conversation
from ..domain import NLU_FALLBACK, Domain, Slot
from ..events import entity_of
from ..message import MAX_ENTITIES, Message
from ..phrases import CORRECTION, OPEN_QUESTION, QUESTION, YES_OR_NO, dialogue_act
from .belief import unit
from .entities import BUILT_IN_ENTITIES
from .lexicon import Lexicon

#: During a form, an intent less likely than `HIGH_CONFIDENCE` gives way to values for the form,
#: and one less likely than `MIN_CONFIDENCE` is not acted on.
HIGH_CONFIDENCE, MIN_CONFIDENCE = 0.8, 0.3
_CAPITALISED = r"(?:(?:St|Ste|Mt|Ft)\. ?)?[A-ZÀ-Þ][^\W\d_]+"
_PARTICLE = "d[aeiou]|del|dos|es|la|le|am|upon|van|von|al|el"
_NAME = re.compile(rf"{_CAPITALISED}(?:[ -](?:(?:{_PARTICLE})[ -])*{_CAPITALISED})*")
#: The kinds of mention that can be the value of each kind of entity.
_MENTIONS = {
    **{kind: ["date", "time"] for kind in ("date", "time")},
    **{kind: [kind] for kind in ("number", "duration", "amount")},
}
#: How near an unknown word must be to an entity's values, as a share of how near they are.
_MIN_SIMILARITY = 0.6
#: The highest rarity of an everyday word: one of the commonest few thousand.
_MAX_COMMON_RARITY = 6
_BARE_CHINESE = re.compile(f"[{HAN}]{{2,5}}")
#: What a tagger runs into from a Chinese name: a count, or the verb of leaving.
_CHINESE_ENDING = re.compile(r"(?:[一两二三四五六七八九十\d]+[个位张名份]人?|出发|起飞)$")
_MAX_COMPARED = 200
_MAX_ANSWER_LENGTH = 300


def overlaps(entity: dict[str, Any], other: dict[str, Any]) -> bool:
    """Say whether two entities share a character."""
    return entity["start"] < other["end"] and other["start"] < entity["end"]


@dataclass(frozen=True)
class ContextualExtractor:
    """Finds the values that the NLU has missed, and checks the roles that it has given."""

    domain: Domain
    lexicon: Lexicon
    nlu: Nlu
    dates: DateReader
    #: For each entity, the mean vector of its values and the cosine that is typical of one.
    _centres: dict[str, tuple[Array, float]] = field(default_factory=dict)

    def clean(self, message: Message) -> None:
        """Cut the NLU's entities down to their values, and drop those that are none."""
        trimmed = (
            self._trimmed(message.text, entity) for entity in message.entities[:MAX_ENTITIES]
        )
        message.entities = [one for one in trimmed if self._is_value(message.text, one)]

    def has_value(self, text: str, act: str, asked: Slot | None) -> bool:
        """Say whether a built-in phrase holds a value after all, as "any Friday" does."""
        names = [str(m.entity) for m in asked.mappings if m.entity] if asked else []
        if act == "wait":
            return "duration" in (self.nlu.values.kinds.get(name, name) for name in names) and (
                self.dates.normalize(text) is not None
            )
        known = self.lexicon.find(text, self.lexicon.values.keys() - self.nlu.values.kinds.keys())
        dated = (m for m in self.dates.find(text) if m.kind.startswith(("date", "time")))
        return any(entity["entity"] in names for entity in known) or any(dated)

    def _trimmed(self, text: str, entity: dict[str, Any]) -> dict[str, Any]:
        """Narrow an unknown value such as "meant high" to the known one in it."""
        name, start, end = entity["entity"], entity["start"], entity["end"]
        if (
            name in self.nlu.values.kinds
            or name not in self.lexicon.values
            or self.lexicon.knows(name, text[start:end])
        ):
            return entity
        if extra := _CHINESE_ENDING.search(text[start:end]):
            end = start + extra.start()
            entity = entity | {"value": text[start:end], "end": end}
        words = self.lexicon.word_spans(text, start, end)
        for inner in self.lexicon.find(text[start:end], [name]):
            first, last = start + inner["start"], start + inner["end"]
            if all(is_filler or first <= at < last for at, _, is_filler in words):
                return entity | {"value": inner["value"], "start": first, "end": last}
        while words[1:] and words[0][2] and text[slice(*words[0][:2])].islower():
            start, words = words[1][0], words[1:]
        return (
            entity
            if start == entity["start"]
            else entity | {"value": text[start:end], "start": start}
        )

    def _is_value(self, whole: str, entity: dict[str, Any]) -> bool:
        """A date that spells none is no value, nor is an everyday word among names: "leave"."""
        name, text = entity["entity"], whole[entity["start"] : entity["end"]]
        if self.lexicon.knows(name, text):
            return True
        if name in self.nlu.values.kinds:
            return (
                entity["value"] != text
                or self.dates.normalize(text, self.nlu.values.kinds[name]) is not None
            )
        if not self._may_be_value(name, text):
            return False
        known = list(islice(self.lexicon.values.get(name, {}).values(), _MAX_COMPARED))
        if not text.islower() or sum(str(value).istitle() for value in known) <= 0.8 * len(known):
            return True
        similarity, rarities = self._similarity(name, text)
        return similarity > _MIN_SIMILARITY or not all(
            0 < rarity <= _MAX_COMMON_RARITY for rarity in rarities
        )

    def _may_be_value(self, name: str, text: str) -> bool:
        """Say whether an unknown text has an entity's shape, and is more than a built-in phrase."""
        words = self.lexicon.word_spans(text, 0, len(text))
        is_filler = all(own for *_, own in words) and not text[1:].isupper() and not text.istitle()
        return self.lexicon.has_shape_of(name, text) and not (is_filler or dialogue_act(text))

    def extract(self, message: Message, conversation: Conversation) -> None:
        """Change a message's entities and intent to fit the running form, if there is one."""
        form = self.domain.forms.get(conversation.form or "")
        asked = self._entities([conversation.requested_slot])
        if form is not None and not message.act and not self._takes_text(message, conversation):
            wanted = list(dict.fromkeys([*asked, *self._entities(form.required_slots)]))
            informing = [own[0] for name in wanted if (own := self.lexicon.intents[name])]
            message.entities = [one for one in message.entities if self._is_allowed(one, asked)]
            found = self._values(message, wanted, asked, informing) if informing else []
            if found:
                message.entities = sorted(found, key=lambda entity: entity["start"])
                if message.intent not in informing:
                    message.intent, message.full_intent = informing[0], None
            elif message.confidence < MIN_CONFIDENCE:
                message.intent, message.full_intent, message.entities = NLU_FALLBACK, None, []
            if not found and len(message.text) <= _MAX_ANSWER_LENGTH:
                message.entities += self._untaught_values(message, conversation)
        if len(message.text) <= _MAX_ANSWER_LENGTH:
            for entity in message.entities:
                self._check_role(entity, message, asked)
        self._join_parts(message)

    def _join_parts(self, message: Message) -> None:
        """Make one value of "john" and "smith", where a slot would keep only the last."""
        text = message.text
        joined: list[dict[str, Any]] = []
        for entity in sorted(message.entities, key=lambda one: one["start"]):
            if joined and self._are_one_value(text, joined[-1], entity):
                first = joined.pop()
                entity = first | {
                    "value": text[first["start"] : entity["end"]],
                    "end": entity["end"],
                }
            joined.append(entity)
        if len(joined) < len(message.entities):
            message.entities = joined

    def _are_one_value(self, text: str, first: dict[str, Any], second: dict[str, Any]) -> bool:
        name, lexicon = first["entity"], self.lexicon
        if (
            any(first.get(key) != second.get(key) for key in ("entity", "role", "group"))
            or text[first["end"] : second["start"]] not in (" ", "-")
            or name in self.nlu.values.kinds
            or not lexicon.has_shape_of(name, text[first["start"] : second["end"]])
        ):
            return False
        slots = self._slots_of(name)
        if any(slot.type not in ("text", "any") for slot in slots):
            return False
        if not all(lexicon.knows(name, text[e["start"] : e["end"]]) for e in (first, second)):
            return True
        # Two known values are two, unless one slot takes them and its values may have two words.
        return len(slots) == 1 and any(" " in known for known in lexicon.values[name])

    def _slots_of(self, name: str) -> list[Slot]:
        return [s for s in self.domain.slots.values() if any(m.entity == name for m in s.mappings)]

    def _is_allowed(self, entity: dict[str, Any], asked: list[str]) -> bool:
        """An unknown word is no value of a closed list, unless it answers the question for one."""
        name, value = entity["entity"], entity["value"]
        slots = self._slots_of(name)
        if name in asked or not slots or name in self.nlu.values.kinds:
            return True
        is_unlisted = all(slot.feature(value) == "__other__" for slot in slots)
        return not is_unlisted or self.lexicon.knows(name, str(value))

    def _takes_text(self, message: Message, conversation: Conversation) -> bool:
        """Say whether the open question takes this whole message, and no entity."""
        slot = self.domain.slots.get(conversation.requested_slot or "", Slot())
        return not any(mapping.entity for mapping in slot.mappings) and any(
            m.type == "from_text"
            and message.intent in (m.intents or [message.intent])
            and message.intent not in m.not_intents
            for m in slot.mappings
        )

    def _untaught_values(
        self, message: Message, conversation: Conversation
    ) -> list[dict[str, Any]]:
        """Return the answer for an entity that no example marks: a pattern's match, or a name."""
        slot, text = self.domain.slots.get(conversation.requested_slot or "", Slot()), message.text
        for mapping in slot.mappings:
            name = mapping.entity
            if name is None or name in self.lexicon.values or name in BUILT_IN_ENTITIES:
                continue
            if name in self.lexicon.patterns:
                return list(self.lexicon.find_matches(text, [name]))
            spans = [self._without_lead(text, *match.span()) for match in _NAME.finditer(text)]
            names = [(a, b) for a, b in spans if not self.lexicon.is_plain(text[a:b])]
            if len(names) == 1 and not QUESTION.search(text):
                [(start, end)] = names
                if self._may_be_value(name, text[start:end]):
                    return [{"entity": name, "value": text[start:end], "start": start, "end": end}]
        return []

    def _values(
        self, message: Message, wanted: list[str], asked: list[str], informing: list[str]
    ) -> list[dict[str, Any]]:
        """Return the form's values in a message, unless it is clearly about something else."""
        text, informs = message.text, message.intent in informing
        is_doubtful = message.intent == NLU_FALLBACK or message.confidence < HIGH_CONFIDENCE
        asks = QUESTION.search(text) and not CORRECTION.search(text)
        if informs and OPEN_QUESTION.search(text) and message.intent not in self.lexicon.asking:
            message.confidence = 0.0  # a question that only names a value does not give it
            return []
        found = self._completed(text, message.entities) if informs else []
        may_answer = informs or ((is_doubtful or YES_OR_NO.match(text)) and not asks)
        if may_answer and len(text) <= _MAX_ANSWER_LENGTH:
            for entity in self._candidates(message, wanted, asked, informing[0]):
                if not any(overlaps(entity, other) for other in found):
                    found.append(entity)
        return found

    def _completed(self, text: str, entities: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Widen an unknown value that is only a part of a name, such as "St" in "St. Louis"."""
        names = [
            self._without_lead(text, *m.span()) for m in _NAME.finditer(text[:_MAX_ANSWER_LENGTH])
        ]
        for start, end in names:
            inside = [e for e in entities if start <= e["start"] and e["end"] <= end]
            if inside and not any(
                e["entity"] != inside[0]["entity"]
                or e["entity"] in self.nlu.values.kinds
                or self.lexicon.knows(e["entity"], text[e["start"] : e["end"]])
                for e in inside
            ):
                whole = inside[0] | {"value": text[start:end], "start": start, "end": end}
                entities = [*(e for e in entities if e not in inside), whole]
        return list(entities)

    def _entities(self, slots: list[Any]) -> list[str]:
        """Return the entities that fill these slots and that have examples."""
        own = [self.domain.slots[name] for name in slots if name in self.domain.slots]
        names = [mapping.entity or "" for slot in own for mapping in slot.mappings]
        return [name for name in names if name in self.lexicon.values]

    def _candidates(
        self, message: Message, wanted: list[str], asked: list[str], intent: str
    ) -> Iterator[dict[str, Any]]:
        """Yield possible values, the most trustworthy first."""
        text, kinds, lexicon = message.text, self.nlu.values.kinds, self.lexicon
        names = [name for name in wanted if name not in kinds]
        yield from lexicon.find(text, names)
        yield from lexicon.find_matches(text, wanted)
        # Asked for a number, a numeral is one, though it could be a year or is in no example.
        for name in asked:
            is_numeric = kinds.get(name) == "number" or (name in names and lexicon.is_numeric(name))
            if (
                is_numeric
                and (mention := self.dates.normalize(text, "number"))
                and mention.kind == "number"
            ):
                value = (
                    mention.value
                    if name in kinds
                    else mention.text
                    if mention.text.isdecimal()
                    else str(mention.value)
                )
                yield {"entity": name, "value": value, "start": mention.start, "end": mention.end}
        if message.intent == intent and message.entities and message.confidence >= HIGH_CONFIDENCE:
            return
        for mention in self.dates.find(text) if len(names) < len(wanted) else ():
            for name in wanted:
                fits = mention.kind.removesuffix("_range") in _MENTIONS.get(kinds.get(name, ""), ())
                # Any sentence may hold a number, so that must be asked for, or named after it.
                is_meant = name in asked or text[mention.end :].lstrip().startswith(name)
                is_stray = kinds.get(name) == "number" and not is_meant
                if fits and not is_stray and not lexicon.is_plain(mention.text):
                    place = {"start": mention.start, "end": mention.end}
                    yield {"entity": name, "value": mention.value, **place}
        tagged = []
        if intent in self.nlu.intents:
            now, zone = self.dates.reference, self.dates.timezone
            tagged = self.nlu.find_slots(text, intent, reference=now, timezone=zone)
        for slot in tagged:
            if "kind" in slot and slot["name"] in wanted and not lexicon.is_plain(slot["text"]):
                yield entity_of(slot)
        spans = [self._without_lead(text, *match.span()) for match in _NAME.finditer(text)]
        trimmed = [self._trimmed(text, entity_of(slot)) for slot in tagged if slot["name"] in names]
        spans += [(entity["start"], entity["end"]) for entity in trimmed]
        for (start, end), name in product(spans, names):
            entity = {"entity": name, "value": text[start:end], "start": start, "end": end}
            is_marked = bool(lexicon.marked_roles(text, entity, []) or CORRECTION.search(text))
            is_wanted = name in asked or (is_marked and self._is_allowed(entity, asked))
            if is_wanted and self._resembles(name, text, start, end, is_marked):
                yield entity
        # An unknown name alone may be out of scope for the NLU, with the right intent ranked first.
        likeliest = message.ranking[0]["name"] if message.ranking else message.intent
        informs = message.intent == intent or (likeliest == intent and message.confidence > 0.5)
        if informs and _BARE_CHINESE.fullmatch(text):
            for name in (n for n in asked if n in names and self._may_be_value(n, text)):
                yield {"entity": name, "value": text, "start": 0, "end": len(text)}

    def _without_lead(self, text: str, start: int, end: int) -> tuple[int, int]:
        """Leave out a common word that is capitalised only because it starts the message."""
        lead, _, rest = text[start:end].partition(" ")
        return (
            end - len(rest) if rest and not start and self.lexicon.is_plain(lead) else start
        ), end

    def _resembles(self, name: str, text: str, start: int, end: int, is_marked: bool) -> bool:
        """Say whether unknown words could be a value: a rare name, or near the known values."""
        value = text[start:end]
        if self.lexicon.is_plain(value) or not self._may_be_value(name, value):
            return False
        similarity, rarities = self._similarity(name, value)
        if value[0].isupper():
            is_name = start > 0 or min(rarities, default=0) < 0
        else:  # a script without capitals shows a name only by the words around it
            is_name = is_marked and not value[0].islower()
        return bool(is_name) or similarity > _MIN_SIMILARITY

    def _similarity(self, name: str, value: str) -> tuple[float, list[int]]:
        """Return how near a text is to an entity's values, and how rare each of its words is."""
        if name not in self._centres:
            known = list(dict.fromkeys(map(str, self.lexicon.values[name].values())))
            vectors = self.nlu.embedder.embed(known[:: len(known) // _MAX_COMPARED + 1]).vectors
            others = unit(vectors.sum(axis=0) - vectors)
            typical = float(np.median((vectors * others).sum(axis=1)))
            self._centres[name] = unit(vectors.sum(axis=0)), typical
        centre, typical = self._centres[name]
        embedded = self.nlu.embedder.embed([value])
        return float(embedded.vectors[0] @ centre) / max(typical, 0.1), embedded.rarities.tolist()

    def _check_role(self, entity: dict[str, Any], message: Message, asked: list[str]) -> None:
        """A role that no word marks gives way to one that is marked, or to the question asked."""
        role, name = entity.get("role"), entity["entity"]
        if not self.lexicon.cues.get(name):
            return
        marked = self.lexicon.marked_roles(message.text, entity, message.entities)
        is_alone = sum(other["entity"] == name for other in message.entities) == 1
        if (
            marked
            and role not in marked
            and (role or message.intent == self.lexicon.intents[name][0])
        ):
            entity["role"] = marked[0]
        elif not marked and is_alone and name in asked:
            entity["role"] = None
        if entity.get("role") != role:
            entity.pop("confidence_role", None)
