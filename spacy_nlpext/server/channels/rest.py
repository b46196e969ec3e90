"""Rasa's REST channel, which answers a message in the reply to its request."""

from fastapi import APIRouter, Request
from starlette.responses import Response

from ...dialogue.processor import Envelope
from ...dialogue.templates import rest_items
from ...pipeline.annotation.runner import to_json_line
from ..bodies import UserMessage
from ..replies import json_reply
from ..turns import turns_of

PATH = "/webhooks/rest/webhook"
router = APIRouter(tags=["Channels"])


@router.post(PATH, openapi_extra=UserMessage.openapi())
async def webhook(request: Request, stream: bool = False) -> Response:
    """Give the assistant's replies to a message: a list or, with `stream`, one a line."""
    turns, body = turns_of(request), await UserMessage.of(request)
    envelope = Envelope(
        body.sender, body.metadata or {}, body.input_channel or "rest", body.key(request)
    )
    items = rest_items((await turns.message(body.message, envelope)).messages, body.sender)
    if stream:
        return Response(b"".join(map(to_json_line, items)), media_type="text/event-stream")
    return json_reply(items)


@router.get("/webhooks/rest/")
async def channel_health() -> dict[str, str]:
    """Say that the channel is up. This needs no token."""
    return {"status": "ok"}
