"""`Assistant`: conversations with many senders, on a trained pipeline's models."""

import json
import os
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from ..core.errors import LimitError, ModelError
from ..core.paths import PathLike
from ..nlu.model import Nlu
from ..text.dates.reader import DateReader
from .actions import DEFAULT_TIMEOUT
from .context import Context
from .manager import Manager
from .model import Dialogue
from .stores import MemoryStore, SqliteStore, Store
from .templates import rest_items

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
        action_timeout: float = DEFAULT_TIMEOUT,
        dates: DateReader | None = None,
        threshold: float | None = None,
        repairs: bool | None = None,
    ) -> None:
        """`store` is a SQLite file, or None for memory. `dates` says what "tomorrow" means."""
        self.dialogue = dialogue
        self.manager = Manager(
            dialogue,
            nlu,
            responder,
            action_url=action_url,
            action_timeout=action_timeout,
            dates=dates,
            threshold=threshold,
            repairs=repairs,
        )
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
            context = Context(sender, metadata or {}, checkpoint=partial(self._store.save, sender))
            conversation = self.manager.load(self._store.load(sender))
            turn = self.manager.handle_message(conversation, text, context)
            self._store.save(sender, turn.conversation.to_json())
        return rest_items(turn.messages, sender)

    def slots(self, sender: str = "default") -> dict[str, Any]:
        """Return a sender's slots. ``requested_slot`` names the one that was asked for."""
        conversation = self.manager.load(self._store.load(sender))
        return json.loads(json.dumps(self.manager.slots(conversation)))

    def close(self) -> None:
        """Close the store."""
        self._store.close()


def _pipes(nlp: "Language", task: str) -> list[Any]:
    return [pipe for _, pipe in nlp.pipeline if getattr(pipe, "task", None) == task]
