"""A user's message, as understood."""

from dataclasses import dataclass, field
from typing import Any, Self

from .domain import NLU_FALLBACK
from .phrases import YES_OR_NO

#: How many of a message's entities are weighed during a form, and kept after the turn.
MAX_ENTITIES = 64


@dataclass
class Message:
    """A text with its intent and entities."""

    text: str
    intent: str = NLU_FALLBACK
    confidence: float = 1.0
    #: Each has ``entity`` and ``value``, and may have ``role``, ``group``, ``start`` and ``end``.
    entities: list[dict[str, Any]] = field(default_factory=list)
    #: The whole name of a retrieval intent, such as ``faq/hours``.
    full_intent: str | None = None
    #: What `dialogue_act` finds in the text.
    act: str | None = None
    #: Whether the sender has named the intent and entities, which are then taken as they are.
    is_payload: bool = False
    #: What the learned tracker gives the slots that it fills.
    tracked: dict[str, str] = field(default_factory=dict)
    #: The NLU's intents by their whole names, each with its ``confidence``, the likeliest first.
    ranking: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def of(cls, text: str, intent: str, confidence: float, entities: list[dict[str, Any]]) -> Self:
        """Build a message from an intent's whole name."""
        name, slash, _ = intent.partition("/")
        return cls(text, name, confidence, entities, intent if slash else None)

    @property
    def is_reply(self) -> bool:
        """Whether it is "yes" or "no" and little more. "Great" may stand alone, so it is not."""
        return self.act in ("yes", "no") and bool(YES_OR_NO.match(self.text))

    def to_rasa(self) -> dict[str, Any]:
        """Return the shape of Rasa's ``parse_data``."""
        intent: dict[str, Any] = {"name": self.intent, "confidence": self.confidence}
        others: dict[str, float] = {}
        retrievals: dict[str, list[dict[str, Any]]] = {}
        own = (
            [{"name": self.full_intent, "confidence": self.confidence}] if self.full_intent else []
        )
        for one in (*own, *(one for one in self.ranking if one["name"] != self.full_intent)):
            name, slash, _ = one["name"].partition("/")
            if name != self.intent:
                others[name] = others.get(name, 0.0) + one["confidence"]
            if slash:
                ranked = {"intent_response_key": one["name"], "confidence": one["confidence"]}
                retrievals.setdefault(name, []).append(ranked)
        by_odds = sorted(others.items(), key=lambda item: -item[1])
        ranking = [{"name": name, "confidence": odds} for name, odds in by_odds]
        parsed = {
            "text": self.text,
            "intent": intent
            | ({"full_retrieval_intent_name": self.full_intent} if self.full_intent else {}),
            "intent_ranking": [intent, *ranking],
            "entities": [
                {k: v for k, v in one.items() if v is not None or k == "value"}
                for one in self.entities
            ],
        }
        if retrievals:
            selected = {name: _selection(ranking) for name, ranking in retrievals.items()}
            parsed["response_selector"] = {"all_retrieval_intents": list(retrievals), **selected}
        return parsed


def _selection(ranking: list[dict[str, Any]]) -> dict[str, Any]:
    response = {**ranking[0], "utter_action": f"utter_{ranking[0]['intent_response_key']}"}
    return {"response": response, "ranking": ranking}
