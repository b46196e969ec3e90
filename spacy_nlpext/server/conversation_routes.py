"""Rasa's ``/conversations`` routes. They show users' words, so they are off without a token."""

from functools import partial
from typing import Any

import orjson
from fastapi import APIRouter, Depends, Request
from starlette.responses import PlainTextResponse, Response

from ..core.errors import LimitError, NlpextError
from ..dialogue.assistant import Assistant
from ..dialogue.processor import LATEST_CHANNEL, Envelope, Outcome
from ..dialogue.stores import StoreError
from ..dialogue.templates import rest_items
from ..dialogue.transcripts import stories_yaml
from .bodies import Trigger
from .guard import needs_token
from .replies import HttpError, json_reply
from .turns import turns_of

router = APIRouter(
    prefix="/conversations/{conversation_id:path}",
    tags=["Conversations"],
    dependencies=[Depends(needs_token)],
)
_VERBOSITIES = ("NONE", "APPLIED", "AFTER_RESTART", "ALL")


@router.get("/tracker")
async def get_tracker(
    request: Request,
    conversation_id: str,
    include_events: str = "AFTER_RESTART",
    until: float | None = None,
) -> Response:
    """Give a conversation's state and events, as they are now or were at the time `until`."""
    turns, verbosity = turns_of(request), _verbosity(include_events)
    stored = await turns.in_thread(turns.assistant.store.load, conversation_id)
    if stored.conversation is None:
        await _append(request, [], Envelope(conversation_id, channel=LATEST_CHANNEL))
    return json_reply(await _tracker(request, conversation_id, verbosity, until))


@router.post("/tracker/events")
async def append_events(
    request: Request,
    conversation_id: str,
    include_events: str = "AFTER_RESTART",
    output_channel: str | None = None,
    execute_side_effects: bool = False,
) -> Response:
    """Add an event or a list of them. With `execute_side_effects`, `bot` events are sent."""
    verbosity, events = _verbosity(include_events), await _events(request)
    if not events:
        raise HttpError(400, "the body has no event")
    envelope = _envelope(request, conversation_id, output_channel if execute_side_effects else None)
    await _deliver(request, conversation_id, await _append(request, events, envelope))
    return json_reply(await _tracker(request, conversation_id, verbosity))


@router.put("/tracker/events")
async def replace_events(
    request: Request, conversation_id: str, include_events: str = "AFTER_RESTART"
) -> Response:
    """Replace a whole conversation by a list of events."""
    verbosity, events = _verbosity(include_events), await _events(request)
    await _append(request, events, _envelope(request, conversation_id, None), replace=True)
    return json_reply(await _tracker(request, conversation_id, verbosity))


@router.post("/trigger_intent", openapi_extra=Trigger.openapi())
async def trigger_intent(
    request: Request,
    conversation_id: str,
    include_events: str = "AFTER_RESTART",
    output_channel: str | None = None,
) -> Response:
    """Act on an intent as if the user had said it. The replies also go to `output_channel`."""
    turns, body, verbosity = (
        turns_of(request),
        await Trigger.of(request),
        _verbosity(include_events),
    )
    if body.name not in turns.assistant.dialogue.domain.intents:
        raise HttpError(404, f"the intent {body.name!r} is not in the domain")
    outcome = await turns.play(
        lambda assistant, envelope: assistant.handle_intent(body.name, body.entities, envelope),
        _envelope(request, conversation_id, output_channel),
    )
    await _deliver(request, conversation_id, outcome)
    tracker = await _tracker(request, conversation_id, verbosity)
    return json_reply(
        {"tracker": tracker, "messages": rest_items(outcome.messages, conversation_id)}
    )


@router.get("/story")
async def get_story(
    request: Request, conversation_id: str, all_sessions: bool = False, until: float | None = None
) -> Response:
    """Give the latest session, or all of them, as test stories in YAML."""
    turns = turns_of(request)
    events = await turns.in_thread(turns.assistant.events, conversation_id, until)
    if not events:
        raise HttpError(404, "there is no such conversation")
    story = await turns.in_thread(stories_yaml, [(conversation_id, events)], all_sessions)
    return PlainTextResponse(story)


@router.delete("/tracker", status_code=204)
async def delete_conversation(request: Request, conversation_id: str) -> Response:
    """Delete all that is stored of a sender."""
    turns = turns_of(request)
    if not await turns.in_order(conversation_id, partial(turns.assistant.forget, conversation_id)):
        raise HttpError(404, "there is no such conversation")
    return Response(status_code=204)


def _verbosity(include_events: str) -> str:
    if include_events.upper() not in _VERBOSITIES:
        raise HttpError(400, f"include_events must be one of {', '.join(_VERBOSITIES)}")
    return include_events.upper()


def _envelope(request: Request, sender: str, output_channel: str | None) -> Envelope:
    key = request.headers.get("idempotency-key")
    return Envelope(sender, channel=LATEST_CHANNEL, message_id=key, outbox=output_channel)


async def _events(request: Request) -> list[dict[str, Any]]:
    try:
        given = orjson.loads((await request.body()).removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise HttpError(400, f"the body is not JSON: {error}") from None
    events = given if isinstance(given, list) else [given]
    if not all(isinstance(event, dict) for event in events):
        raise HttpError(400, "the body must be an event or a list of events")
    return events


async def _append(
    request: Request, events: list[dict[str, Any]], envelope: Envelope, replace: bool = False
) -> Outcome:
    def append(assistant: Assistant, own: Envelope) -> Outcome:
        return assistant.handle_events(events, own, replace=replace)

    try:
        return await turns_of(request).play(append, envelope)
    except (StoreError, LimitError):
        raise
    except NlpextError as error:
        raise HttpError(400, str(error)) from None


async def _deliver(request: Request, sender: str, outcome: Outcome) -> None:
    if outcome.outbox is not None:
        await turns_of(request).in_thread(request.app.state.outbox.deliver, sender, outcome.outbox)


async def _tracker(
    request: Request, sender: str, verbosity: str, until: float | None = None
) -> dict[str, Any]:
    turns = turns_of(request)
    return await turns.in_thread(turns.assistant.tracker, sender, verbosity, until)
