"""`Assistant`: conversations with many senders, on a trained pipeline's models."""

import json
import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

from ..core.errors import LimitError, ModelError
from ..core.paths import PathLike
from ..nlu.model import Nlu
from ..text.dates.reader import DateReader
from .actions import ActionRunner
from .conversation import Conversation, Message
from .domain import REQUESTED_SLOT
from .manager import Manager
from .model import Dialogue
from .stores import MemoryStore, SqliteStore, Store
from .templates import rest_items
from .turn import Turn
from .understanding import Understanding

if TYPE_CHECKING:
    from spacy.language import Language

    from ..responder.model import Responder

#: The longest message and the longest sender's name, in characters.
MAX_MESSAGE = 100_000
MAX_SENDER = 1_000


class Assistant:
    """Tracks each sender's conversation and replies. Any number of threads may share it."""

    def __init__(
        self,
        dialogue: Dialogue,
        nlu: Nlu,
        responder: "Responder | None" = None,
        *,
        store: PathLike | Store | None = None,
        action_url: str | None = None,
        action_timeout: float = 10.0,
        dates: DateReader | None = None,
        threshold: float | None = None,
    ) -> None:
        """`store` is a SQLite file, or None for memory. `dates` says what "tomorrow" means."""
        self.dialogue = dialogue
        self.understanding = Understanding(dialogue, nlu, dates or DateReader(), threshold)
        self._manager = Manager(dialogue, responder)
        self._runner = ActionRunner(dialogue.domain, action_url, action_timeout)
        if isinstance(store, (str, os.PathLike)):
            store = SqliteStore(store)
        self._store = MemoryStore() if store is None else store

    @classmethod
    def load(cls, path: PathLike, **options: Any) -> Self:
        """Load what ``nlpext train assistant`` wrote. The options are the constructor's."""
        from ..pipeline.loading import load_pipeline

        return cls.from_pipeline(load_pipeline(os.fspath(path)), **options)

    @staticmethod
    def serves(nlp: "Language") -> bool:
        """Say whether a pipeline is an assistant's."""
        return bool(_pipes(nlp, "assistant"))

    @classmethod
    def from_pipeline(cls, nlp: "Language", **options: Any) -> Self:
        """Use a pipeline's models. No turn touches the pipeline itself, or its vocabulary."""
        dialogues, nlus = _pipes(nlp, "assistant"), _pipes(nlp, "nlu")
        if not dialogues or not nlus:
            raise ModelError(
                "an assistant needs nlpext_dialogue and nlpext_nlu in its pipeline: train one "
                "with 'nlpext train assistant FOLDER --output DIR'"
            )
        responder = next((pipe.engine for pipe in _pipes(nlp, "responder")), None)
        options = {"dates": nlus[0].dates, "threshold": nlus[0].threshold, **options}
        return cls(dialogues[0].engine, nlus[0].engine, responder, **options)

    def reply(self, text: str, sender: str = "default") -> list[str]:
        """Return the texts with which the assistant answers a message."""
        return [item["text"] for item in self.respond(text, sender) if "text" in item]

    def respond(
        self, text: str, sender: str = "default", metadata: dict[str, Any] | None = None
    ) -> list[dict[str, Any]]:
        """Return the answer with its buttons and images, as the items of Rasa's REST webhook."""
        if not isinstance(text, str) or not isinstance(sender, str):
            raise TypeError("the message and its sender must be strings")
        for what, length, limit in (
            ("message", len(text), MAX_MESSAGE),
            ("sender's name", len(sender), MAX_SENDER),
        ):
            if length > limit:
                raise LimitError(f"the {what} has {length:,} characters; the limit is {limit:,}")
        with self._store.lock(sender):
            turn = self.play(self._conversation(sender), text, sender, metadata)
            self._store.save(sender, turn.conversation.to_json())
        return rest_items(turn.messages, sender)

    def slots(self, sender: str = "default") -> dict[str, Any]:
        """Return a sender's slots. ``requested_slot`` names the one that was asked for."""
        return json.loads(json.dumps(self._conversation(sender).slots))

    def play(
        self,
        conversation: Conversation,
        message: str | Message,
        sender: str = "default",
        metadata: dict[str, Any] | None = None,
        make_turn: Callable[..., Turn] = Turn,
    ) -> Turn:
        """Play one turn of a conversation that no store keeps. The turn holds the new state."""
        conversation = conversation.copy()
        conversation.turns, conversation.time = conversation.turns + 1, time.time()
        if isinstance(message, str):
            message = self.understanding.read(message, conversation)
        domain, lang = self.dialogue.domain, self.dialogue.lang
        turn = make_turn(domain, lang, self._runner, sender, metadata or {}, message, conversation)
        self._manager.play(turn)
        return turn

    def close(self) -> None:
        """Close the store."""
        self._store.close()

    def _conversation(self, sender: str) -> Conversation:
        domain, stored = self.dialogue.domain, self._store.load(sender)
        if stored is None:
            return Conversation(domain.initial_slots())
        conversation = Conversation.from_fields(json.loads(stored), domain)
        if 0 < domain.session_minutes < (time.time() - conversation.time) / 60:
            carried = conversation.slots | {REQUESTED_SLOT: None}
            return Conversation(carried if domain.carry_over_slots else domain.initial_slots())
        return conversation


def _pipes(nlp: "Language", task: str) -> list[Any]:
    return [pipe for _, pipe in nlp.pipeline if getattr(pipe, "task", None) == task]
