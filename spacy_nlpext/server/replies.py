"""JSON replies, and errors in Rasa's shape."""

import logging
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from .. import __version__
from ..core.errors import NlpextError
from ..dialogue.stores import StoreError
from ..pipeline.annotation.runner import to_json_line

log = logging.getLogger(__name__)
_RETRY = {"Retry-After": "1"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: _RETRY, 503: _RETRY}


def json_reply(value: Any, status: int = 200) -> Response:
    """Return a reply of JSON values, or of JSON that is already bytes."""
    body = value if isinstance(value, bytes) else to_json_line(value)
    return Response(body, status, _HEADERS.get(status), "application/json")


class HttpError(Exception):
    """A request that is refused, with its status and the cause."""

    def __init__(self, status: int, message: str, reason: str | None = None) -> None:
        super().__init__(status, message, reason)
        self.status, self.message = status, message
        self.reason = reason or HTTPStatus(status).phrase.replace(" ", "")

    def body(self) -> dict[str, Any]:
        """Return what the client is told."""
        return {
            "version": __version__,
            "status": "failure",
            "message": self.message,
            "reason": self.reason,
            "details": {},
            "help": None,
            "code": self.status,
        }

    def reply(self) -> Response:
        """Return the reply that tells the client."""
        return json_reply(self.body(), self.status)


def as_http_error(error: Exception) -> HttpError:
    """Return what a client may be told of an error."""
    if isinstance(error, HttpError):
        return error
    if isinstance(error, HTTPException):
        return HttpError(error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return HttpError(400, f"{first['loc'][-1]}: {first['msg']}")
    if isinstance(error, StoreError):
        log.error("%s", error)
        return HttpError(503, "the conversation could not be stored: try again shortly")
    if isinstance(error, NlpextError):
        return HttpError(422, str(error))
    return HttpError(500, "the server failed: its log has the cause")
