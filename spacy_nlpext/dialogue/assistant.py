"""`Assistant`: conversations with many senders, on a trained pipeline's models."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

from ..core.errors import ModelError
from ..core.paths import PathLike
from ..nlu.model import Nlu
from ..text.dates.reader import DateReader
from .actions import DEFAULT_TIMEOUT
from .context import Context
from .events import Event, after_restart, applied_events
from .manager import Manager
from .model import Dialogue
from .processor import LATEST_CHANNEL, Envelope, MessageProcessor
from .stores import Store, open_store
from .templates import rest_items
from .transcripts import whole_log

if TYPE_CHECKING:
    from spacy.language import Language

    from ..responder.model import Responder

_VIEWS: dict[str, Callable[[list[Event]], list[Event] | None]] = {
    "ALL": list,
    "AFTER_RESTART": after_restart,
    "APPLIED": applied_events,
    "NONE": lambda events: None,
}


class Assistant(MessageProcessor):
    """Tracks each sender's conversation and replies. Any number of threads may share it.

    Args:
        dialogue: The project's domain and policies.
        nlu: Finds each message's intent and entities.
        responder: Answers side questions.
        store: A SQLite file, a ``postgresql://`` URL, or None for memory.
        action_url: The webhook of a ``rasa-sdk`` server.
        action_timeout: The seconds that a custom action may take.
        action_headers: The headers of each request to the action server.
        dates: Says what "tomorrow" means.
        threshold: The NLU's confidence below which a message is not understood.
        repairs: Whether corrections and the like are built in. None is the project's setting.

    Example:
        >>> from spacy_nlpext import Assistant, Dialogue, Nlu
        >>> folder = "assets/assistant/en"
        >>> assistant = Assistant(Dialogue.train(folder), Nlu.train(folder, encoder=None))
        >>> assistant.reply("Book a flight to Oslo")
        ['Where are you leaving from?']
    """

    def __init__(
        self,
        dialogue: Dialogue,
        nlu: Nlu,
        responder: "Responder | None" = None,
        *,
        store: PathLike | Store | None = None,
        action_url: str | None = None,
        action_timeout: float = DEFAULT_TIMEOUT,
        action_headers: dict[str, str] | None = None,
        dates: DateReader | None = None,
        threshold: float | None = None,
        repairs: bool | None = None,
    ) -> None:
        self.dialogue = dialogue
        manager = Manager(
            dialogue,
            nlu,
            responder,
            action_url=action_url,
            action_timeout=action_timeout,
            action_headers=action_headers,
            dates=dates,
            threshold=threshold,
            repairs=repairs,
        )
        super().__init__(manager, store if isinstance(store, Store) else open_store(store))

    @classmethod
    def load(cls, path: PathLike, **options: Any) -> Self:
        """Load what ``nlpext train assistant`` wrote.

        Args:
            path: The pipeline's folder, or an installed package's name.
            **options: The constructor's keyword arguments.

        Returns:
            The assistant.

        Example:
            >>> assistant = Assistant.load("my_bot", store="talks.db")  # doctest: +SKIP
        """
        from ..pipeline.loading import load_pipeline

        return cls.from_pipeline(load_pipeline(os.fspath(path)), **options)

    @staticmethod
    def serves(nlp: "Language") -> bool:
        """Say whether a pipeline is an assistant's.

        Args:
            nlp: Any pipeline.

        Returns:
            Whether it has ``nlpext_dialogue``.

        Example:
            >>> import spacy
            >>> Assistant.serves(spacy.blank("en"))
            False
        """
        return bool(_pipes(nlp, "assistant"))

    @classmethod
    def from_pipeline(cls, nlp: "Language", **options: Any) -> Self:
        """Use a pipeline's models. No turn touches the pipeline itself, or its vocabulary.

        Args:
            nlp: A pipeline with ``nlpext_dialogue``, ``nlpext_nlu`` and perhaps a responder.
            **options: The constructor's keyword arguments.

        Returns:
            The assistant.

        Raises:
            ModelError: The pipeline lacks one of the two components.

        Example:
            >>> assistant = Assistant.from_pipeline(spacy.load("my_bot"))  # doctest: +SKIP
        """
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
        """Answer a message.

        Args:
            text: What the user says, or a payload such as ``/greet``.
            sender: Names the conversation.

        Returns:
            The texts of the answer.

        Example:
            >>> assistant.reply("Book a flight from Oslo", "ann")
            ['Where are you flying to?']
        """
        return [item["text"] for item in self.respond(text, sender) if "text" in item]

    def respond(
        self,
        text: str,
        sender: str = "default",
        metadata: dict[str, Any] | None = None,
        message_id: str | None = None,
    ) -> list[dict[str, Any]]:
        """Answer a message, with any buttons and images.

        Args:
            text: What the user says, or a payload such as ``/greet``.
            sender: Names the conversation.
            metadata: JSON values for custom actions.
            message_id: A message that is sent again with the same id only gets its answer again.

        Returns:
            The items of Rasa's REST webhook.

        Example:
            >>> assistant.respond("/goodbye", "bo")
            [{'recipient_id': 'bo', 'text': 'Goodbye!'}]
        """
        envelope = Envelope(sender, metadata or {}, message_id=message_id)
        return rest_items(self.handle(text, envelope).messages, sender)

    def trigger_intent(
        self, name: str, entities: dict[str, Any] | None = None, sender: str = "default"
    ) -> list[dict[str, Any]]:
        """Act on an intent as if the user had said it.

        Args:
            name: An intent of the domain.
            entities: Values by entity name.
            sender: Names the conversation.

        Returns:
            The answer, as `respond` gives it.

        Example:
            >>> assistant.trigger_intent("ask_weather", sender="cy")
            [{'recipient_id': 'cy', 'text': 'For which city?'}]
        """
        envelope = Envelope(sender, channel=LATEST_CHANNEL)
        return rest_items(self.handle_intent(name, entities, envelope).messages, sender)

    def fire_reminders(self) -> list[dict[str, Any]]:
        """Act on all senders' reminders that are due. The server does this by itself.

        Returns:
            What is said, as `respond` gives it.

        Example:
            >>> assistant.fire_reminders()
            []
        """
        return [
            item
            for sender in self.store.senders_with_due_reminders()
            for item in rest_items(self.handle_reminders(Envelope(sender)).messages, sender)
        ]

    def slots(self, sender: str = "default") -> dict[str, Any]:
        """Return a sender's slots.

        Args:
            sender: Names the conversation.

        Returns:
            Values by name. ``requested_slot`` names the slot that was asked for.

        Example:
            >>> assistant.slots()["destination"]
            'Oslo'
        """
        return self.manager.slots(self.manager.load(self.store.load(sender).conversation))

    def events(self, sender: str = "default", until: float | None = None) -> list[Event]:
        """Return a sender's whole conversation.

        Args:
            sender: Names the conversation.
            until: A Unix time after which events are left out.

        Returns:
            Rasa's events, the oldest first.

        Example:
            >>> [one["text"] for one in assistant.events() if "text" in one]
            ['Book a flight to Oslo', 'Where are you leaving from?']
        """
        events = whole_log(self.store, sender)[1]
        return events if until is None else [one for one in events if one["timestamp"] <= until]

    def tracker(
        self,
        sender: str = "default",
        include_events: str = "AFTER_RESTART",
        until: float | None = None,
    ) -> dict[str, Any]:
        """Return a sender's tracker.

        Args:
            sender: Names the conversation.
            include_events: ``ALL``, ``AFTER_RESTART``, ``APPLIED`` or ``NONE``.
            until: A Unix time, for the tracker as it was then.

        Returns:
            Rasa's JSON for a tracker.

        Example:
            >>> assistant.tracker()["active_loop"]["name"]
            'flight_form'
        """
        if until is not None:
            events, context = self.events(sender, until), Context(sender)
            new = self.manager.load(None)
            turn = self.manager.append_events(new, events, context, start_session=False)
            conversation = turn.conversation
        elif include_events == "NONE":
            events, conversation = [], self.manager.load(self.store.load(sender).conversation)
        else:
            snapshot, events = whole_log(self.store, sender)
            conversation = self.manager.load(snapshot.conversation)
        return conversation.tracker_state(sender) | {"events": _VIEWS[include_events](events)}

    def forget(self, sender: str) -> bool:
        """Delete all that is stored of a sender.

        Args:
            sender: Names the conversation.

        Returns:
            Whether there was anything.

        Example:
            >>> assistant.forget("nobody")
            False
        """
        return self.store.delete(sender)

    def close(self) -> None:
        """Close the store.

        Example:
            >>> assistant.close()  # doctest: +SKIP
        """
        self.store.close()


def _pipes(nlp: "Language", task: str) -> list[Any]:
    return [pipe for _, pipe in nlp.pipeline if getattr(pipe, "task", None) == task]
