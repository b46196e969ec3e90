"""Rasa's callback channel: a message comes as for REST, and the replies are posted to a URL."""

from typing import Any

import requests
from fastapi import APIRouter, Request
from starlette.responses import PlainTextResponse, Response

from ...dialogue.processor import Envelope
from ...dialogue.templates import rest_items
from ..bodies import UserMessage
from ..config_files import Endpoint
from ..outbox import DeliveryError
from ..turns import turns_of
from .rest import channel_health

NAME = "callback"
PATH = "/webhooks/callback/webhook"
MAX_POST_SECONDS = 10
router = APIRouter(tags=["Channels"])
router.get("/webhooks/callback/")(channel_health)


@router.post(PATH, openapi_extra=UserMessage.openapi())
async def webhook(request: Request) -> Response:
    """Take a message, and post the assistant's replies to the callback URL."""
    turns, body = turns_of(request), await UserMessage.of(request)
    envelope = Envelope(body.sender, body.metadata or {}, NAME, body.key(request), outbox=NAME)
    await turns.message(body.message, envelope)
    await turns.in_thread(request.app.state.outbox.deliver, body.sender, NAME)
    return PlainTextResponse("success")


class CallbackOutput:
    """Posts each item of a message, in the REST channel's shape."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    def reaches(self, sender: str) -> bool:
        """Say that any replica can post."""
        return True

    def send(self, sender: str, message: dict[str, Any]) -> None:
        """Post a message, or raise `DeliveryError`."""
        with requests.Session() as session:
            session.trust_env = False  # conversations go to the given address, past any proxy
            for item in rest_items([message], sender):
                try:
                    status = session.post(
                        self._endpoint.url,
                        json=item,
                        headers=self._endpoint.headers,
                        timeout=MAX_POST_SECONDS,
                        allow_redirects=False,
                    ).status_code
                except requests.RequestException as error:  # its text would show the URL's token
                    raise DeliveryError(type(error).__name__) from None
                if status >= 300:
                    is_final = status < 500 and status not in (408, 429)
                    raise DeliveryError(f"the callback URL answered {status}", is_final)
