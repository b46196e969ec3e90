"""JSON replies, and errors in Rasa's shape."""

from http import HTTPStatus
from typing import Any

from starlette.responses import Response

from .. import __version__
from ..pipeline.annotation.runner import to_json_line

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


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

    def reply(self) -> Response:
        """Return the reply that tells the client."""
        body: dict[str, Any] = {
            "version": __version__,
            "status": "failure",
            "message": self.message,
            "reason": self.reason,
            "details": {},
            "help": None,
            "code": self.status,
        }
        return json_reply(body, self.status)
