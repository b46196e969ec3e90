"""Reading a message as an answer to a form: which of its values are meant, and for which slots.

A value counts by how much else the message says. Stray words are those that are neither values,
nor names of slots, nor words that answers have: the more there are, the likelier an aside.
"""

import re
from functools import cached_property
from typing import Any

from ...text.chinese import HAN, is_han
from ...text.terms import fold
from ..conversation import Conversation
from ..domain import DONT_CARE, Mapping
from ..message import MAX_ENTITIES, Message
from ..phrases import CORRECTION, NARRATIVE, NEGATION, OPEN_QUESTION, REPLACEMENT
from .contextual import HIGH_CONFIDENCE, overlaps
from .lexicon import Lexicon, words_in
from .mappings import Match, mappings_in_force
from .numerals import is_bare

Entity = dict[str, Any]
#: How far before a value a negation or a slot's name is looked for, in characters.
_MAX_CONTEXT = 32
#: A longer text can answer the question, and fills no other slot.
_MAX_ANSWER_LENGTH = 1000
#: What a message is about, in "my birthday is on Saturday" or "I have an exam on Sunday".
_OWNED = re.compile(rf"(?:\b(?:my|our|have an?|got an?) |是我的?|我的|有个| 的)([{HAN}]|\w+)")
_DETERMINERS = (["the"], ["this"], ["that"], ["which"])
_INQUIRY = re.compile(r"\W*(?:is|are|does|did|was|will) (?!it\b|there\b)", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,.;!?，。；！？]")


class Answer:
    """A message during a form. A payload's values are taken as they are."""

    def __init__(
        self,
        conversation: Conversation,
        message: Message,
        lexicon: Lexicon,
        trigger_intents: list[str],
    ) -> None:
        """`trigger_intents` are the intents that start the form."""
        self._trigger_intents = trigger_intents
        self._conversation, self._message, self._lexicon = conversation, message, lexicon
        self._slots, self._asked = conversation.slots, conversation.requested_slot
        domain = conversation.domain
        names = [*domain.forms[str(conversation.form)].required_slots, self._asked]
        self._own = {name: domain.slots[name] for name in names if name in domain.slots}
        self._mappings = {
            name: list(mappings_in_force(conversation, name, despite_rejection=True))
            for name in self._own
        }
        #: The entities that are given, and the slots whose present values are refused.
        self._given: list[Entity] = []
        self._refused: list[str] = []
        for entity in message.entities[:MAX_ENTITIES]:
            if NEGATION.search(self._before(entity)):
                self._refused += [
                    n for n in self._takers(entity) if self._slots[n] == entity["value"]
                ]
            else:
                self._given.append(entity)

    def gives_form(self, matches: list[Match]) -> bool:
        """Say whether any of these values is for the form."""
        return any(match.slot in self._own and match.mapping.type != "custom" for match in matches)

    def changes(self, match: Match) -> bool:
        """Say whether a value replaces another in one of the form's slots."""
        is_value = match.slot in self._own and match.mapping.type != "custom"
        return is_value and self._slots[match.slot] not in (None, match.value)

    def without_asides(self, matches: list[Match]) -> list[Match]:
        """Return the mappings' values without those that a text only mentions."""
        if self._message.is_payload:
            return matches
        if self._is_free_text(matches):
            return [match for match in matches if match.mapping.type != "from_entity"]
        kept = []
        for name, mapping, value in matches:
            if name not in self._own or mapping.type != "from_entity":
                kept.append(Match(name, mapping, value))
            elif meant := [e for e in self._given if mapping.takes(e) and self._is_meant(name, e)]:
                kept.append(self._match(name, mapping, meant))
        # "Yes, but on Friday" confirms nothing, whether or not the date is taken.
        return [m for m in kept if not (self._disagrees and self._is_yes_or_no(m))]

    def completed(self, matches: list[Match]) -> list[Match]:
        """Add the values that need the question, a slot's name or a correction to find a slot."""
        if self._is_free_text(matches) or (self._message.is_payload and self.gives_form(matches)):
            return matches
        found = {match.slot: match for match in matches if match.mapping.type != "custom"}
        for entity in self._given:
            takers = self._takers(entity)
            holders = [n for n in takers if n in found and found[n].mapping.takes(entity)]
            named = [name for name in takers if self._is_named(name, self._before(entity))]
            if holders and len(takers) == 1:
                continue
            if len(named) == 1 and len(takers) > 1:
                name: str | None = named[0]
            elif holders and not self._is_ambiguous(entity):
                continue
            else:
                exact = [n for n in takers if any(m.takes(entity) for m in self._mappings[n])]
                is_marked = entity.get("role") or entity.get("group")
                free = [n for n in takers if n not in found or found[n].value == entity["value"]]
                name = self._likeliest([n for n in free if n in exact or not (exact or is_marked)])
            if name is not None and self._is_meant(name, entity):
                for other in holders:
                    if found[other].value == entity["value"]:
                        del found[other]
                mapping = next(m for m in self._mappings[name] if m.entity == entity["entity"])
                found[name] = self._match(name, mapping, [entity])
        emptied = [Match(n, Mapping("from_entity")) for n in self._refused if n not in found]
        custom = [match for match in matches if match.mapping.type == "custom"]
        order = list(self._slots)
        return sorted([*found.values(), *emptied, *custom], key=lambda m: order.index(m.slot))

    def dont_care(self) -> list[Match]:
        """Return `DONT_CARE` for the open question, if the user says so and its slot allows it."""
        slot = self._own.get(self._asked or "")
        if self._message.act != "dontcare" or slot is None or not slot.allow_dontcare:
            return []
        return [Match(str(self._asked), Mapping("from_intent"), DONT_CARE)]

    def named_slot(self) -> str | None:
        """Return the filled slot that a message names, if it says little else: "the origin"."""
        message = self._message
        if message.is_payload or self._given or OPEN_QUESTION.search(message.text):
            return None
        named = [
            n for n in self._own if self._slots[n] is not None and self._is_named(n, message.text)
        ]
        is_bare = len(named) == 1 and self._n_stray <= self._conversation.is_rejected
        return named[0] if is_bare else None

    def _match(self, name: str, mapping: Mapping, entities: list[Entity]) -> Match:
        slot = self._own[name]
        values = [
            e["value"] if self._message.is_payload else slot.typed(e["value"]) for e in entities
        ]
        return Match(name, mapping, values if slot.type == "list" else values[-1])

    def _takers(self, entity: Entity) -> list[str]:
        name = entity["entity"]
        return [n for n, own in self._mappings.items() if any(m.entity == name for m in own)]

    def _is_ambiguous(self, entity: Entity) -> bool:
        return sum(any(m.takes(entity) for m in own) for own in self._mappings.values()) > 1

    def _is_free_text(self, matches: list[Match]) -> bool:
        return any(m.slot == self._asked and m.mapping.type == "from_text" for m in matches)

    def _is_yes_or_no(self, match: Match) -> bool:
        kinds = (
            {mapping.type for mapping in self._own[match.slot].mappings}
            if match.slot == self._asked
            else {}
        )
        return kinds == {"from_intent"}

    @cached_property
    def _disagrees(self) -> bool:
        """Whether the message has a new value, and all the slots that could take it are filled."""
        for entity in self._given:
            held = [self._slots[name] for name in self._takers(entity)]
            if held and None not in held and entity["value"] not in held:
                return True
        return bool(self._refused)

    def _likeliest(self, names: list[str]) -> str | None:
        """Choose among slots that take the same entity. With no sign of which is meant, none."""
        text = "" if self._message.is_payload else self._message.text[:_MAX_ANSWER_LENGTH]
        corrects = CORRECTION.search(text)
        empty = [name for name in names if self._slots[name] is None]
        just_set = self._conversation.slots_set(turns_back=1) if corrects else {}
        for choice in (
            [name for name in names if name in self._refused],
            [name for name in names if just_set.get(name) is not None],
            [name for name in names if name == self._asked],
            [name for name in names if corrects and name not in empty],
            empty,
            names,
        ):
            if len(choice) == 1:
                return choice[0]
        return None

    def _is_meant(self, name: str, entity: Entity) -> bool:
        """Say whether a text gives a slot a value. It takes more to change one than to fill one."""
        if self._message.is_payload:
            return True
        if len(self._message.text) > _MAX_ANSWER_LENGTH:
            return name == self._asked
        text, n_stray, held = self._message.text, self._n_stray, self._slots[name]
        lead = _last_words(self._before(entity))
        if entity["value"] == 1 and lead in _DETERMINERS:
            return False  # "that's the one"
        if name == self._asked and (n_stray == 0 or "additional_info" in entity):
            return True
        if name == self._asked and NARRATIVE.search("".join(lead)):
            return n_stray <= 2  # "my sister Maria"
        if name != self._asked and (
            self._is_in_time(entity) or self._is_failed_answer(name, entity)
        ):
            return False
        if self._is_guess(entity) and (self._stray(lead) or (n_stray and not lead)):
            return False  # the unknown name belongs to other words: "ask Maria", "Tom is calling"
        if name != self._asked and self._is_guess(entity) and self._is_for_another(name, entity):
            return False
        is_remark = self._is_remark or self._stray(_OWNED.findall(fold(" ".join(self._around))))
        if name == self._asked:
            return not is_remark
        if isinstance(entity["value"], (int, float)):
            unit = words_in(_CLAUSE_END.split(self._after(entity))[0])[:3]
            if self._stray(unit):
                return False  # it counts something else: "two minutes"
        if name in self._refused or self._is_named(name, text):
            return n_stray <= 2
        if is_remark:
            return False
        if held in (None, self._own[name].initial_value):
            return n_stray <= len(self._given)
        return n_stray <= bool(REPLACEMENT.search(text) or self._conversation.is_rejected)

    def _is_for_another(self, name: str, entity: Entity) -> bool:
        """Say whether a value is for a slot that is named before it, or corrects a free text."""
        before = self._before(entity)
        if named := [other for other in self._own if self._is_named(other, before)]:
            return name not in named
        message, latest = self._message, self._conversation.slots_set(turns_back=1)
        follows_text = any(
            mapping.type == "from_text" and latest.get(other) is not None
            for other, slot in self._own.items()
            for mapping in slot.mappings
        )
        is_marked = name in self._refused or self._lexicon.marked_roles(message.text, entity, [])
        return follows_text and self._slots[name] is not None and not is_marked

    def _is_in_time(self, entity: Entity) -> bool:
        """Say whether an unknown value is a part of a time that the form takes: "April 2"."""
        times = (e for e in self._given if e["entity"] == "time" and "additional_info" in e)
        return self._is_guess(entity) and any(
            self._takers(time) and overlaps(time, entity) for time in times
        )

    def _is_failed_answer(self, name: str, entity: Entity) -> bool:
        """Say whether a value for a slot that was not asked for is a misread try at the answer."""
        text, asked = self._message.text, self._mappings.get(self._asked or "", [])
        if self._conversation.is_rejected or CORRECTION.search(text) or self._is_named(name, text):
            return False
        if isinstance(entity["value"], (int, float)):
            return any(mapping.entity for mapping in asked) and is_bare(text, entity)
        entities = self._message.entities
        if not self._is_guess(entity) or self._lexicon.marked_roles(text, entity, entities):
            return False
        is_answered = any(self._asked in self._takers(one) for one in self._given)
        is_unsure = entity.get("confidence_entity", 1.0) < HIGH_CONFIDENCE
        is_relative = NARRATIVE.fullmatch(entity["value"])  # "me and my wife"
        return bool(is_relative) or (is_unsure and (not is_answered or entity["value"].islower()))

    def _is_guess(self, entity: Entity) -> bool:
        name, value = entity["entity"], entity["value"]
        is_spelled = value == self._message.text[entity.get("start") : entity.get("end")]
        is_sure = "additional_info" in entity or self._lexicon.matches_pattern(name, str(value))
        return is_spelled and not (is_sure or self._lexicon.knows(name, value))

    @cached_property
    def _is_remark(self) -> bool:
        """Whether the message tells of other people or other times, or asks about a fact."""
        text = " ".join(self._around)
        return self._n_stray > 0 and bool(NARRATIVE.search(text) or _INQUIRY.match(text))

    @cached_property
    def _around(self) -> list[str]:
        """The parts of the text between its values."""
        text, parts, start = self._message.text, [], 0
        for entity in sorted(self._message.entities, key=lambda one: one.get("start", 0)):
            if self._takers(entity):
                parts.append(text[start : entity.get("start", 0)])
                start = max(start, entity.get("end", 0))
        return [*parts, text[start:]]

    @cached_property
    def _n_stray(self) -> int:
        """How many stray words there are. Two Chinese characters count as one."""
        stray = self._stray([word for part in self._around for word in words_in(part)])
        n_characters = sum(map(is_han, stray))
        return len(stray) - n_characters // 2

    def _stray(self, words: list[str]) -> list[str]:
        return [
            word
            for word in words
            if not any(word in own or word.replace("’", "'") in own for own in self._answer_words)
        ]

    @cached_property
    def _answer_words(self) -> list[frozenset[str]]:
        """The words of the slots' names, and of the intents that start the form or answer it."""
        mappings = [m for slot in self._own.values() for m in slot.mappings if m.entity]
        names = [m.entity for m in mappings] + [t for n in self._own for t in self._titles(n)]
        intents = [
            *self._trigger_intents,
            *(intent for mapping in mappings for intent in mapping.intents),
        ]
        return [
            frozenset(word for name in names for word in words_in(str(name))),
            *self._lexicon.answer_words([str(m.entity) for m in mappings], intents),
        ]

    def _titles(self, name: str) -> list[str]:
        return [name, *self._own[name].names]

    def _is_named(self, name: str, text: str) -> bool:
        words = f" {' '.join(words_in(text))} "
        return any(f" {' '.join(words_in(title))} " in words for title in self._titles(name))

    def _before(self, entity: Entity) -> str:
        """Return the text between an entity and the one before it, or its last part."""
        message = self._message
        start = 0 if message.is_payload else entity.get("start", 0)
        ends = [other["end"] for other in message.entities if other.get("end", start + 1) <= start]
        return message.text[max([start - _MAX_CONTEXT, 0, *ends]) : start]

    def _after(self, entity: Entity) -> str:
        end = entity.get("end", len(self._message.text))
        starts = [e["start"] for e in self._message.entities if e.get("start", -1) >= end]
        return self._message.text[end : min([end + _MAX_CONTEXT, *starts])]


def _last_words(text: str) -> list[str]:
    """Return the word that a text ends with, unless a clause has ended after it."""
    return words_in(_CLAUSE_END.split(text)[-1])[-1:]
