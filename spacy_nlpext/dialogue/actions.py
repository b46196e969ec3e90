"""Custom actions: functions in a spaCy registry, or those of a ``rasa-sdk`` action server."""

import json
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlsplit

import catalogue

from ..core.errors import NlpextError
from .context import Context
from .conversation import Conversation
from .domain import REQUESTED_SLOT, Domain

#: The table of ``spacy.registry.misc``, reached without importing spaCy.
registry = catalogue.Registry(("spacy", "misc"))
# An action server reads the messages and the format of this release of Rasa.
_PROTOCOL_VERSION = "3.6.21"
#: The seconds that an action may take, as in Rasa.
DEFAULT_TIMEOUT = 300.0
#: For how many seconds more a late answer is awaited, for a retry to collect.
MAX_LATE_SECONDS = 600.0
_MAX_LATE_CALLS = 10_000
_GATEWAY_ERRORS = (502, 504)
_Function = TypeVar("_Function", bound=Callable[..., Any])
Result = dict[str, list[dict[str, Any]]]


class ActionError(Exception):
    """An action is missing, or has failed."""


class UnknownOutcomeError(ActionError):
    """An action has begun and has not answered, so it may have done its work."""


class ActionRejectedError(Exception):
    """An action has declined to run, so that the policies choose another."""


@dataclass
class ActionCall:
    """What a custom action is given. Its changes count only if it returns in time."""

    sender: str
    text: str
    intent: str
    entities: list[dict[str, Any]]
    #: Assign to change a slot. In ``validate_<form>``, None has a slot asked for again.
    slots: dict[str, Any]
    #: The slots that this turn has filled.
    filled: list[str]
    form: str | None
    metadata: dict[str, Any]
    messages: list[dict[str, Any]] = field(default_factory=list)
    events: list[dict[str, Any]] = field(default_factory=list)

    def say(self, text: str | None = None, *, response: str | None = None, **more: Any) -> None:
        """Send a text as it is, or a response of the domain.

        `more` holds ``buttons``, ``image`` and the like, or values for the response's braces.
        """
        self.messages.append({"text": text, "response": response, **more})

    def follow_up(self, name: str) -> None:
        """Have another action, a response or a form run next."""
        self.events.append({"event": "followup", "name": name})

    def remind(
        self,
        intent: str,
        when: datetime,
        *,
        name: str | None = None,
        entities: dict[str, Any] | None = None,
        kill_on_user_message: bool = True,
    ) -> None:
        """Have an intent triggered at a later time. A reminder replaces one of the same name."""
        fields: dict[str, Any] = {
            "intent": intent,
            "date_time": when.isoformat(),
            "entities": entities,
        }
        fields |= {"name": name, "kill_on_user_msg": kill_on_user_message}
        self.events.append({"event": "reminder", **fields})

    def cancel_reminder(self, name: str | None = None) -> None:
        """Cancel the reminder of this name, or all of them."""
        self.events.append({"event": "cancel_reminder", "name": name})


def action(name: str) -> Callable[[_Function], _Function]:
    """Register a custom action in ``spacy.registry.misc``.

    Args:
        name: The action's name in the domain.

    Returns:
        A decorator for a function that takes an `ActionCall`. A text that it returns is said.

    Example:
        >>> from spacy_nlpext import action
        >>> @action("action_count_tickets")
        ... def count_tickets(call):
        ...     return f"You have {call.slots['tickets']} tickets."
    """
    return registry.register(name)


class ActionRunner:
    """Runs custom actions. A result is Rasa's: ``events`` and ``responses``."""

    def __init__(
        self,
        domain: Domain,
        url: str | None,
        timeout: float,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        if url is not None and (urlsplit(url).scheme not in ("http", "https")):
            raise NlpextError("the action URL must look like http://localhost:5055/webhook")
        if not timeout > 0:
            raise NlpextError(f"the time allowed to an action must be above 0, got {timeout}")
        self._url, self._headers = url, dict(headers or {})
        self._timeout = min(timeout, threading.TIMEOUT_MAX / 10)
        self._domain = domain.to_rasa() if url else {}
        #: The calls that have run out of time, by the key under which a retry asks for them.
        self._late: dict[tuple[str, str], Future[Result]] = {}
        self._guard = threading.Lock()

    @property
    def is_remote(self) -> bool:
        """Whether there is an action server, which reads the conversation's events."""
        return self._url is not None

    def run(
        self, name: str, context: Context, conversation: Conversation, key: str | None = None
    ) -> Result:
        """Return an action's result. If it runs out of time, `collect` finds it by `key`."""
        sender = context.sender
        if name in registry:
            work = partial(_call, registry.get(name), _describe(name, context, conversation))
        elif self._url is None:
            raise ActionError(f"{name} has no implementation: use --code or --action-url")
        else:
            tracker = conversation.copy().tracker_state(sender)
            work = partial(
                self.post, {"next_action": name, "sender_id": sender, "tracker": tracker}
            )
        return self._wait(name, _started(name, work), sender, key)

    def collect(self, name: str, sender: str, key: str) -> Result | None:
        """Wait again for a call that ran out of time. None if this process knows of none."""
        with self._guard:
            future = self._late.pop((sender, key), None)
        return None if future is None else self._wait(name, future, sender, key)

    def post(self, request: dict[str, Any]) -> Any:
        """Send a request to the action server, and return its answer."""
        import requests
        from urllib3.exceptions import MaxRetryError

        name = request["next_action"]
        with requests.Session() as session:
            session.trust_env = False  # conversations go to the given address, past any proxy
            try:
                reply = session.post(
                    str(self._url),
                    json={**request, "domain": self._domain, "version": _PROTOCOL_VERSION},
                    headers=self._headers,
                    timeout=(self._timeout, self._timeout + MAX_LATE_SECONDS),
                    allow_redirects=False,
                )
            except requests.RequestException as error:
                # The error's own text shows the address, which may hold a token.
                if error.args and isinstance(error.args[0], MaxRetryError):
                    raise ActionError(f"{name}: cannot connect to the action server") from None
                raise UnknownOutcomeError(f"{name}: the action server did not answer") from None
        if reply.status_code == 400 and "action_name" in reply.text:
            raise ActionRejectedError(name)
        if reply.status_code != 200:
            kind = UnknownOutcomeError if reply.status_code in _GATEWAY_ERRORS else ActionError
            raise kind(f"{name}: the server answered {reply.status_code}: {reply.text[:200]}")
        return reply.json() or {}

    def _wait(self, name: str, future: "Future[Result]", sender: str, key: str | None) -> Result:
        try:
            error = future.exception(self._timeout)
        except TimeoutError:
            with self._guard:
                if key is not None:
                    self._late[sender, key] = future
                if len(self._late) > _MAX_LATE_CALLS:
                    del self._late[next(iter(self._late))]
            raise UnknownOutcomeError(f"{name} took more than {self._timeout:g} s") from None
        if error is None or isinstance(error, (ActionError, ActionRejectedError)):
            return future.result()
        raise ActionError(f"{name} failed: {error!r}") from error


def _started(name: str, work: Callable[[], Any]) -> "Future[Result]":
    """Work on a thread that can be left behind, since Python cannot stop one."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            result = work()
            lists = {key: result.get(key) or [] for key in ("events", "responses")}
            if not all(isinstance(item, dict) for items in lists.values() for item in items):
                raise TypeError("events and responses must be lists of objects")
            future.set_result(lists)
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name=name, daemon=True).start()
    return future


class _Slots(dict[str, Any]):
    """Slots that note an assignment, also of the value that is there."""

    assigned: frozenset[str] = frozenset()

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        self.assigned |= {name}

    def update(self, *others: Any, **named: Any) -> None:  # type: ignore[override]
        for name, value in dict(*others, **named).items():
            self[name] = value


def _describe(name: str, context: Context, conversation: Conversation) -> ActionCall:
    message, validated = deepcopy(conversation.message), name.removeprefix("validate_")
    return ActionCall(
        context.sender,
        message["text"] or "",
        conversation.intent or "",
        message["entities"],
        _Slots(deepcopy(conversation.slots)),
        [slot for slot in conversation.slots_set() if slot != REQUESTED_SLOT],
        validated
        if validated != name and validated in conversation.domain.forms
        else conversation.form,
        deepcopy(context.metadata),
    )


def _call(function: Callable[..., Any], call: ActionCall) -> Result:
    before = deepcopy(dict(call.slots))
    returned = function(call)
    if hasattr(returned, "__await__"):
        import asyncio

        returned = asyncio.run(returned)
    if isinstance(returned, str):
        call.say(returned)
    elif returned is not None:
        raise TypeError(f"an action returns a text or None, not {type(returned).__name__}")
    assigned = getattr(call.slots, "assigned", ())
    changes = [
        {"event": "slot", "name": name, "value": value}
        for name, value in call.slots.items()
        if name in assigned or name not in before or before[name] != value
    ]
    # What cannot be stored or sent must fail here, as the action's fault.
    result = {"events": changes + call.events, "responses": call.messages}
    return json.loads(json.dumps(result, allow_nan=False))
