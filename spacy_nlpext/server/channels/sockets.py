"""Rasa's Socket.IO channel, which web chat widgets speak."""

import asyncio
import json
import logging
import time
import uuid
from collections.abc import Iterator
from typing import Any

import socketio
from pydantic import ValidationError
from starlette.types import ASGIApp, Receive, Scope, Send

from ...dialogue.processor import MAX_SENDER, Envelope
from ..bodies import UserMessage
from ..config_files import SocketOptions
from ..guard import check_access
from ..monitoring import Monitor
from ..outbox import DeliveryError, Outbox
from ..replies import HttpError, as_http_error
from ..settings import Settings
from ..turns import Turns

log = logging.getLogger(__name__)
NAME = "socketio"
MAX_SOCKETS = 10_000
MAX_EMIT_SECONDS = 10


class SocketChannel:
    """The Socket.IO server, and the sender that each of its sockets speaks for."""

    def __init__(
        self,
        options: SocketOptions,
        settings: Settings,
        turns: Turns,
        outbox: Outbox,
        monitor: Monitor,
    ) -> None:
        self._options, self._settings = options, settings
        self._turns, self._outbox, self._monitor = turns, outbox, monitor
        self.path = f"/{options.socketio_path.strip('/')}"
        self._senders: dict[str, str] = {}
        self._sockets: dict[str, set[str]] = {}
        # An empty list turns off the library's own CORS handling, in favour of the server's.
        self._server = socketio.AsyncServer(
            async_mode="asgi",
            cors_allowed_origins=[],
            max_http_buffer_size=settings.max_body_bytes,
            namespaces=[options.namespace],
        )
        for event, handler in (
            ("connect", self._connect),
            ("disconnect", self._disconnect),
            ("session_request", self._start_session),
            (options.user_message_evt, self._receive),
        ):
            self._server.on(event, handler, options.namespace)

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer a polling request or a WebSocket."""
        try:
            if not self._settings.public_channels and not self._options.jwt_key:
                check_access(scope, self._settings)
            if b"sid=" not in scope["query_string"] and len(self._senders) >= MAX_SOCKETS:
                raise HttpError(503, f"{MAX_SOCKETS:,} sockets are open already")
        except HttpError as error:
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close"})
            return await error.reply()(scope, receive, send)
        self._loop = asyncio.get_running_loop()
        await self._server.handle_request(scope, receive, send)

    async def close(self) -> None:
        """Stop the library's background task."""
        await self._server.shutdown()

    def reaches(self, sender: str) -> bool:
        """Say whether a user has a socket on this replica."""
        return sender in self._sockets

    def send(self, sender: str, message: dict[str, Any]) -> None:
        """Emit a message to each of a user's sockets. This is called on another thread."""
        emitting = asyncio.run_coroutine_threadsafe(self._emit(sender, message), self._loop)
        emitting.result(MAX_EMIT_SECONDS)

    async def _emit(self, sender: str, message: dict[str, Any]) -> None:
        if sender not in self._sockets:
            raise DeliveryError("the socket has closed")
        options, sockets = self._options, list(self._sockets[sender])
        for item in socket_items(message):
            await self._server.emit(
                options.bot_message_evt, item, sockets, namespace=options.namespace
            )

    async def _connect(self, sid: str, environ: Any, auth: Any = None) -> bool:
        if self._options.jwt_key and not self._has_valid_jwt(auth):
            return False
        self._join(sid, sid)
        return True

    def _has_valid_jwt(self, auth: Any) -> bool:
        import jwt

        options, token = self._options, auth.get("token") if isinstance(auth, dict) else None
        try:
            token = str(token).removeprefix("Bearer ")
            return bool(jwt.decode(token, str(options.jwt_key), [options.jwt_method]))
        except jwt.PyJWTError:
            return False

    async def _disconnect(self, sid: str, reason: Any = None) -> None:
        self._leave(sid)

    def _join(self, sid: str, sender: str) -> None:
        self._leave(sid)
        if self._server.manager.is_connected(sid, self._options.namespace):
            self._senders[sid] = sender
            self._sockets.setdefault(sender, set()).add(sid)

    def _leave(self, sid: str) -> None:
        if (sender := self._senders.pop(sid, None)) is not None:
            self._sockets[sender].discard(sid)
            if not self._sockets[sender]:
                del self._sockets[sender]

    async def _start_session(self, sid: str, data: Any = None) -> None:
        session = _session_id(data) or uuid.uuid4().hex
        if self._options.session_persistence:
            self._join(sid, session)
        await self._server.emit("session_confirm", session, sid, namespace=self._options.namespace)

    async def _receive(self, sid: str, data: Any = None) -> dict[str, Any]:
        """Play a turn. The result is the acknowledgement, for a client that asks for one."""
        start, status, result = time.perf_counter(), 200, {"status": "ok"}
        scope = (self._server.get_environ(sid, self._options.namespace) or {}).get("asgi.scope", {})
        try:
            body = self._message(sid, data)
            self._join(sid, body.sender)
            envelope = Envelope(
                body.sender, body.metadata or {}, NAME, body.message_id, outbox=NAME
            )
            await self._turns.message(body.message, envelope)
            await self._turns.in_thread(self._outbox.deliver, body.sender, NAME)
        except Exception as error:
            refusal = as_http_error(error)
            status, result = refusal.status, refusal.body()
            cause = error if status == 500 else None
            log.warning("A Socket.IO message is refused: %s", refusal.message, exc_info=cause)
        self._monitor.record("SOCKET", self.path, status, start, scope)
        return result

    def _message(self, sid: str, data: Any) -> UserMessage:
        if not isinstance(data, dict):
            raise HttpError(400, "a message must be an object")
        sender = _session_id(data) if self._options.session_persistence else sid
        if sender is None:
            raise HttpError(400, "a message needs the session_id that session_confirm gave")
        metadata = data.get(self._options.metadata_key)
        try:
            return UserMessage(
                sender=sender,
                message=data.get("message", ""),
                metadata=json.loads(metadata) if isinstance(metadata, str) else metadata,
                message_id=data.get("message_id"),
            )
        except (ValidationError, json.JSONDecodeError):
            raise HttpError(400, "a message must be a text, and its metadata an object") from None


class SocketRouting:
    """ASGI middleware that hands the channel its requests. Long polling must have no deadline."""

    def __init__(self, app: ASGIApp, channel: SocketChannel) -> None:
        self.app, self._channel = app, channel

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_socket = scope["type"] != "lifespan" and scope["path"].rstrip("/") == self._channel.path
        await (self._channel.serve if is_socket else self.app)(scope, receive, send)


def socket_items(message: dict[str, Any]) -> Iterator[Any]:
    """Yield what Rasa's channel emits for a message."""
    text = str(message.get("text") or "")
    items: list[dict[str, Any]] = [{"text": part} for part in text.strip().split("\n\n")]
    if buttons := message.get("quick_replies") or message.get("buttons"):
        items = [item | {"quick_replies": []} for item in items]
        items[-1]["quick_replies"] = [
            {"content_type": "text", "title": button.get("title"), "payload": button.get("payload")}
            for button in buttons
        ]
    if buttons or text:
        yield from items
    if custom := message.get("custom"):
        # Rasa takes `custom` for the arguments of `emit`, and so sends only its `data`.
        yield custom.get("data", custom) if isinstance(custom, dict) else custom
    if image := message.get("image"):
        yield {"attachment": {"type": "image", "payload": {"src": image}}}
    if attachment := message.get("attachment"):
        yield {"attachment": attachment}
    for element in message.get("elements") or ():
        payload = {"template_type": "generic", "elements": element}
        yield {"attachment": {"type": "template", "payload": payload}}


def _session_id(data: Any) -> str | None:
    given = data.get("session_id") if isinstance(data, dict) else None
    return (
        str(given) if isinstance(given, str | int) and 0 < len(str(given)) <= MAX_SENDER else None
    )
