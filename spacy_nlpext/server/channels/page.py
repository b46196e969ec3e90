"""The channel of the server's own page, which also shows how each message was understood.

A conversation is named by the hash of a secret that only its page has. So no caller can read
another sender's slots here, even one who knows that sender's name.
"""

from hashlib import sha256
from typing import Any

from fastapi import APIRouter, Request
from starlette.responses import Response

from ...dialogue.processor import Envelope
from ...dialogue.templates import rest_items
from ..bodies import PageMessage
from ..replies import json_reply
from ..turns import turns_of

NAME = "page"
router = APIRouter(tags=["Channels"])


@router.post("/chat", openapi_extra=PageMessage.openapi())
async def chat(request: Request) -> Response:
    """Give the replies to a message with its intent, entities and actions, and the slots.

    The replies begin with those that reminders have left since the last call.
    """
    state, turns, body = request.app.state, turns_of(request), await PageMessage.of(request)
    sender = f"page-{sha256(body.conversation.encode()).hexdigest()[:32]}"
    details: dict[str, Any] = {"intent": None, "confidence": None}
    details |= {name: [] for name in ("ranking", "entities", "actions", "slot_events")}
    replies = []
    if body.message is not None:
        outcome = await turns.message(body.message, Envelope(sender, {}, NAME, body.message_id))
        replies = outcome.messages
        if (turn := outcome.turn) is not None and (message := turn.message) is not None:
            details = {
                "intent": message.intent,
                "confidence": message.confidence,
                "ranking": message.ranking[:3],
                "entities": message.entities,
                "actions": turn.actions,
                "slot_events": [event for event in turn.events if event["event"] == "slot"],
            }
    slots = await turns.in_thread(turns.assistant.slots, sender)
    earlier = await turns.in_thread(state.outbox.collect, sender, NAME)
    return json_reply(
        {
            "replies": rest_items([*earlier, *replies], sender),
            **details,
            "slots": slots,
            "instance": state.instance,
            "model_id": state.models.current.snapshot.id,
        }
    )
