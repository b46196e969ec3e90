"""From a text to a `Message`, by the NLU and with the help of the question just asked."""

from typing import Any

from ..nlu.model import Nlu
from ..text.dates.reader import DateReader
from .conversation import Conversation
from .domain import NLU_FALLBACK, REQUESTED_SLOT, Slot
from .events import entity_of
from .message import MAX_ENTITIES, Message
from .model import Dialogue
from .payloads import parse_payload
from .phrases import cancelling_verb, dialogue_act, is_hesitant, is_negative, is_question
from .tracking.contextual import HIGH_CONFIDENCE, ContextualExtractor, overlaps
from .tracking.entities import find_entities
from .tracking.lexicon import words_in
from .tracking.numerals import read_numerals


class Understanding:
    """Reads messages for one assistant. With `repairs` off, it gives what the NLU says."""

    def __init__(
        self,
        dialogue: Dialogue,
        nlu: Nlu,
        dates: DateReader,
        threshold: float | None,
        repairs: bool,
    ) -> None:
        self._dialogue, self._nlu, self._dates, self._threshold = dialogue, nlu, dates, threshold
        self._repairs = repairs
        self._extractor = ContextualExtractor(dialogue.domain, dialogue.lexicon, nlu, dates)

    def parse(self, text: str) -> dict[str, Any]:
        """Return what a text means on its own, in the shape of Rasa's ``/model/parse``."""
        message = self._payload(text)
        if message is None:
            message = self._classified(text)
            self._add_built_in_entities(message)
        parsed = message.to_rasa()
        if message.intent == NLU_FALLBACK and not message.is_payload:
            threshold = self._nlu.threshold if self._threshold is None else self._threshold
            parsed["intent"]["confidence"] = parsed["intent_ranking"][0]["confidence"] = threshold
        if not text.strip():
            parsed |= {"intent": {"name": None, "confidence": 0.0}, "intent_ranking": []}
        return parsed

    def read(self, text: str, conversation: Conversation) -> Message:
        """Return what a text means at this point of a conversation."""
        if payload := self._payload(text):
            return payload
        message, tracker = self._classified(text), self._dialogue.tracker
        asked = self._dialogue.domain.slots.get(conversation.requested_slot or "")
        if self._repairs:
            self._extractor.clean(message)
            self._read_act(message, conversation, asked)
            self._extractor.extract(message, conversation)
        if message.act not in ("wait", "cancel"):
            self._add_built_in_entities(message)
        if self._repairs:
            wanted = [m.entity for m in asked.mappings if m.entity] if asked else []
            read_numerals(message, wanted, self._nlu.values.kinds, self._dates)
        if self._repairs and asked is not None:
            self._prefer_answer(message, asked)
            self._check_confirmation(message, conversation)
        if tracker is not None:
            before = conversation.last_reply, conversation.slots[REQUESTED_SLOT]
            message.tracked = tracker.update(*before, text, conversation.slots)
        return message

    def _payload(self, text: str) -> Message | None:
        if not (payload := parse_payload(text)):
            return None
        domain = self._dialogue.domain
        known = {*domain.entities, *(m.entity for s in domain.slots.values() for m in s.mappings)}
        entities = [
            entity | {"extractor": "RegexMessageHandler"}
            for entity in payload["entities"]
            if entity["entity"] in known
        ]
        intent = payload["intent"]
        message = Message.of(text, intent["name"], intent["confidence"], entities)
        message.is_payload = True
        return message

    def _classified(self, text: str) -> Message:
        frame = self._nlu.parse_batch([text], [self._dates], self._threshold)[0]
        intent, scope = frame["intent"] or NLU_FALLBACK, frame["in_scope"]
        entities = list(map(entity_of, frame["slots"]))
        message = Message.of(text, intent, frame["confidence"] * scope, entities)
        message.ranking = [
            one | {"confidence": one["confidence"] * scope} for one in frame["ranking"]
        ]
        return message

    def _add_built_in_entities(self, message: Message) -> None:
        """Add what Duckling would find. An entity that the examples have taught goes first."""
        lexicon, kinds = self._dialogue.lexicon, self._nlu.values.kinds
        taught = message.entities[:MAX_ENTITIES]
        for found in find_entities(message.text, self._dialogue.built_in_entities, self._dates):
            name = found["entity"]
            rivals = [e for e in taught if e["entity"] == name and overlaps(e, found)]
            for rival in rivals:
                text = message.text[rival["start"] : rival["end"]]
                labels = {key: rival.get(key) for key in ("role", "group")}
                is_taught = name in kinds or (lexicon.knows(name, text) and rival["value"] != text)
                own = {"additional_info": found["additional_info"]} if is_taught else found | labels
                rival.update(own)
            if not rivals:
                message.entities.append(found)

    def _usual_intent(self, act: str) -> str | None:
        """Return the intent that has the most examples of an act."""
        return next(iter(self._dialogue.act_intents.get(act, ())), None)

    def _read_act(self, message: Message, conversation: Conversation, asked: Slot | None) -> None:
        """Find a built-in phrase, and choose the intent that goes with it."""
        act = dialogue_act(message.text)
        if act is None and self._cancels_form(message, conversation, asked):
            act, message.intent, message.full_intent = "cancel", NLU_FALLBACK, None
        if act in ("dontcare", "wait") and self._extractor.has_value(message.text, act, asked):
            act = None
        message.act, owners = act, self._dialogue.act_intents.get(act or "", {})
        intent: str | None = message.intent
        if act is None:
            # A yes can set off what cannot be undone, so it must be a plain one.
            is_confirming = asked is not None and {m.type for m in asked.mappings} == {
                "from_intent"
            }
            is_guess = (
                is_confirming
                and message.confidence < HIGH_CONFIDENCE
                and intent != self._usual_intent("no")
            )
            if (is_guess or intent == self._usual_intent("yes")) and is_hesitant(message.text):
                message.intent, message.full_intent = NLU_FALLBACK, None
            return
        if intent not in owners:
            intent = next((name for name, count in owners.items() if count > 1), None)
            intent = intent or self._untaught_intent(message, conversation, asked)
        if intent != message.intent:
            message.intent, message.full_intent, message.confidence = (
                intent or NLU_FALLBACK,
                None,
                1.0,
            )
        lexicon, text = self._dialogue.lexicon, message.text
        message.entities = [
            entity
            for entity in message.entities
            if act != "wait"
            and lexicon.knows(entity["entity"], text[entity["start"] : entity["end"]])
        ]

    def _cancels_form(
        self, message: Message, conversation: Conversation, asked: Slot | None
    ) -> bool:
        """Say whether "cancel my booking" means the running form, and no task of the project's."""
        if asked is None or any(mapping.type == "from_text" for mapping in asked.mappings):
            return False
        form = str(conversation.form)
        triggers = self._dialogue.policies.trigger_intents.get(form, [])
        verb = cancelling_verb(message.text, words_in(" ".join([form, *triggers])))
        taught = self._dialogue.lexicon.intent_words
        return verb is not None and not any(
            set(words_in(verb)) <= set(taught.get(name, ())) for name in (message.intent, *triggers)
        )

    def _untaught_intent(
        self, message: Message, conversation: Conversation, asked: Slot | None
    ) -> str | None:
        """Return the intent of a built-in phrase of which the project has no examples."""
        act, intent, form = message.act, message.intent, conversation.form
        if act in ("yes", "no"):
            return intent
        if intent in (self._usual_intent("yes"), act != "cancel" and self._usual_intent("cancel")):
            return None
        if act == "dontcare" and asked is not None:
            if asked.allow_dontcare:
                return None
            denial, rules = self._usual_intent("no"), self._dialogue.policies.rules.rules
            for name in (intent, denial):
                if any(rule.states[-1].form == form for rule in rules.get(f"/{name}", ())):
                    return name
            return intent if intent == denial else None
        if form and act in ("wait", "unsure"):
            return None
        return (
            intent
            if message.confidence >= HIGH_CONFIDENCE or not (form or act == "restart")
            else None
        )

    def _check_confirmation(self, message: Message, conversation: Conversation) -> None:
        """Only a plain yes or no answers a confirmation. "Yes, I see" and "lol" do not."""
        form, slot, text = str(conversation.form), str(conversation.requested_slot), message.text
        # The form weighs entities, as in "yes, but on Friday".
        if message.entities or not self._dialogue.domain.is_confirmation(form, slot):
            return
        if message.intent == self._usual_intent("yes"):
            lexicon = self._dialogue.lexicon
            is_plain = not is_hesitant(text) and lexicon.only_affirms(text, message.intent)
        else:
            is_plain = message.intent != self._usual_intent("no") or self._is_plain_no(message)
        if not is_plain:
            message.intent, message.full_intent, message.act = NLU_FALLBACK, None, None

    def _is_plain_no(self, message: Message) -> bool:
        """It takes two of three signs: a negation, a sure intent, and only words that a no has."""
        lexicon, text = self._dialogue.lexicon, message.text
        if message.act is not None:
            return True
        if not is_negative(text) and lexicon.only_affirms(text, self._usual_intent("yes") or ""):
            return False  # "book it" has only words of "don't book it"
        is_sure = message.confidence >= HIGH_CONFIDENCE
        signs = is_negative(text), is_sure, lexicon.only_affirms(text, message.intent)
        return sum(signs) >= 2 and not is_question(text.replace("do not", "don't"))

    def _prefer_answer(self, message: Message, asked: Slot) -> None:
        """Prefer an intent that answers the question: "perfect" is then a yes, not thanks."""
        taken = [name for mapping in asked.mappings for name in mapping.intents]
        intent = self._usual_intent(message.act) if message.act in ("yes", "no") else None
        fitting = [m for m in asked.mappings if any(map(m.takes, message.entities))]
        is_doubtful = message.intent == NLU_FALLBACK or message.confidence < HIGH_CONFIDENCE
        if fitting and all(mapping.intents for mapping in fitting) and is_doubtful:
            intent = fitting[0].intents[0]
        if intent in taken and message.intent not in taken:
            message.intent, message.full_intent, message.confidence = str(intent), None, 1.0
