"""What every request passes before it reaches a route: access control and limits."""

import asyncio
import hmac
from collections.abc import Collection
from urllib.parse import parse_qs, urlsplit

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .page.files import PAGE_FILES
from .replies import HttpError
from .settings import Settings, is_loopback

#: These hold nothing private, and a browser or a load balancer cannot send a token for them.
OPEN_PATHS = {
    *PAGE_FILES,
    *("/health", "/ready"),
    *("/webhooks/rest/", "/webhooks/callback/", "/webhooks/socketio/"),
}
MAX_BODY_SECONDS = 30
# Requests to these may run custom actions, so their deadline is that much later.
_TURN_PATHS = ("/webhooks/", "/conversations/", "/chat")
# A request that is answered sooner than this needs no task to watch for its client leaving.
_WATCH_AFTER_SECONDS = 0.05


class Guard:
    """ASGI middleware. It reads the whole body, so a route never waits for a client.

    It cancels a route that passes its deadline or loses its client.
    """

    def __init__(self, app: ASGIApp, settings: Settings, public_paths: Collection[str]) -> None:
        self.app, self._settings, self._public_paths = app, settings, public_paths
        self._n_requests = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in OPEN_PATHS:
            return await self.app(scope, receive, send)
        self._n_requests += 1
        try:
            if scope["path"] not in self._public_paths:
                check_access(scope, self._settings)
            if self._n_requests > self._settings.max_requests:
                raise HttpError(503, "too many requests are waiting: try again shortly")
            self._check_size(int(dict(scope["headers"]).get(b"content-length", 0)))
            await self._run_route(scope, await self._read_body(receive), receive, send)
        except HttpError as error:
            await error.reply()(scope, receive, send)
        finally:
            self._n_requests -= 1

    def _check_size(self, size: int) -> None:
        if size > self._settings.max_body_bytes:
            raise HttpError(413, f"a request may have {self._settings.max_body_bytes:,} bytes")

    async def _read_body(self, receive: Receive) -> bytes:
        body = bytearray()
        try:
            async with asyncio.timeout(MAX_BODY_SECONDS):
                while (message := await receive())["type"] == "http.request":
                    body += message.get("body", b"")
                    self._check_size(len(body))
                    if not message.get("more_body"):
                        return bytes(body)
        except TimeoutError:
            pass
        raise HttpError(408, "the request's body did not arrive")

    async def _run_route(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        unread: list[Message] = [{"type": "http.request", "body": body}]
        watchers: list[asyncio.Task[None]] = []
        is_replying = has_left = False

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def reply(message: Message) -> None:
            nonlocal is_replying
            is_replying = True
            await send(message)

        async def watch() -> None:
            nonlocal has_left
            await receive()  # after the body, only a disconnect can come
            if not is_replying and not deadline.expired():
                has_left = True
                deadline.reschedule(0)

        loop, seconds = asyncio.get_running_loop(), self._settings.timeout
        if scope["path"].startswith(_TURN_PATHS):
            seconds += self._settings.action_timeout
        timer = loop.call_later(
            _WATCH_AFTER_SECONDS, lambda: watchers.append(loop.create_task(watch()))
        )
        try:
            async with asyncio.timeout(seconds) as deadline:
                await self.app(scope, replay, reply)
        except TimeoutError:
            if has_left:  # nginx's status, which only the access log and the metrics see
                raise HttpError(499, "the client left", "ClientClosedRequest") from None
            if not is_replying:
                raise HttpError(504, f"the request took over {seconds:g} seconds") from None
        finally:
            timer.cancel()
            for watcher in watchers:
                watcher.cancel()


def check_access(scope: Scope, settings: Settings) -> None:
    """Raise unless a request has the token or, if there is none, is this machine's own."""
    headers = dict(scope["headers"])
    if settings.token:
        if not hmac.compare_digest(_token(scope, headers), settings.token.encode()):
            raise HttpError(401, "send the token, as 'Authorization: Bearer …' or ?token=")
        return
    # Another site's page, in a browser on this machine, names that site as its origin or, after
    # DNS rebinding, as its host.
    host = headers.get(b"host", b"localhost").decode("latin-1")
    origin = headers.get(b"origin", b"//localhost").decode("latin-1")
    if not _is_local(f"//{host}"):
        raise HttpError(403, "without a token, only this machine's programs are served")
    if not _is_local(origin) and {"*", origin}.isdisjoint(settings.origins):
        raise HttpError(403, "another site's page is served only if --cors names its origin")


async def needs_token(request: Request) -> None:
    """Turn a route off on a server that has no token. `Guard` checks the token itself."""
    if not request.app.state.settings.token:
        raise HttpError(403, "this route is off: set NLPEXT_TOKEN or use --token to turn it on")


def _token(scope: Scope, headers: dict[bytes, bytes]) -> bytes:
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    if scheme.lower() == b"bearer":
        return token.strip()
    return parse_qs(scope["query_string"].decode("latin-1")).get("token", [""])[0].encode()


def _is_local(url: str) -> bool:
    try:
        return is_loopback(urlsplit(url).hostname or "")
    except ValueError:
        return False
