"""Socket.IO with the python-socketio client, the callback channel, reminders and CORS."""

import json
import queue
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests

from tests.server.helpers import WEBHOOK, call, eventually, metric, refusal, say

socketio = pytest.importorskip("socketio")
pytest.importorskip("websocket", reason="needs websocket-client")
pytestmark = pytest.mark.slow
SITE = "https://shop.example"
PERSISTENT = "socketio: {session_persistence: true}"


@pytest.fixture
def credentials(tmp_path):
    def write(text):
        (tmp_path / "credentials.yml").write_text(text)
        return tmp_path / "credentials.yml"

    return write


@contextmanager
def widget(url, session=None, event="bot_uttered", origin=None, **options):
    """Give a connected client, and a function that waits for the next thing that it is sent."""
    http, received = requests.Session(), queue.Queue()
    http.trust_env = False
    client = socketio.Client(reconnection=False, http_session=http, handle_sigint=False)
    # The client handles each packet on a thread of its own, which would lose their order.
    trigger = client.eio._trigger_event
    client.eio._trigger_event = lambda *args, **_: trigger(*args)
    client.eio.websocket_extra_options = {"origin": origin}
    for name in (event, "session_confirm"):
        client.on(name, received.put)
    client.connect(url, **{"transports": ["websocket"], "wait_timeout": 30, **options})
    try:
        if session:
            client.emit("session_request", {"session_id": session})
            assert received.get(timeout=30) == session
        yield client, lambda: received.get(timeout=30)
    finally:
        client.disconnect()


@pytest.fixture
def receiver():
    """A callback server that answers with its `statuses`, then 200, and keeps what it accepts."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = server.statuses.pop(0) if server.statuses else 200
            if status == 200:
                server.items.append(body)
                server.access = self.path, self.headers["X-Key"]
            self.send_response(status)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.items, server.statuses = [], []
        url = f"http://127.0.0.1:{server.server_port}/in"
        server.section = f"callback: {{url: '{url}', token: abc, headers: {{X-Key: k}}}}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def through_callback(url, message):
    body = {"sender": "ann", "message": message}
    assert call("POST", f"{url}/webhooks/callback/webhook", json=body).text == "success"


@pytest.mark.parametrize("transport", ["polling", "websocket"])
def test_a_widget_gets_rasas_shapes(serve, bot, credentials, transport):
    with (
        serve(bot, credentials=credentials("socketio:")) as url,
        widget(url, transports=[transport]) as (client, next_item),
    ):
        client.emit("session_request")
        assert len(next_item()) == 32
        client.emit("user_uttered", {"message": "hello", "metadata": '{"a": 1}'})
        client.emit("user_uttered", {"message": "/menu"})
        button = {"content_type": "text", "title": "Add", "payload": "/add"}
        assert [next_item() for _ in range(4)] == [
            {"text": "Hello, web!"},
            {"text": "Welcome.", "quick_replies": []},
            {"text": "What now?", "quick_replies": [button]},
            {"attachment": {"type": "image", "payload": {"src": "menu.png"}}},
        ]
        for wrong, status in (
            ("hi", 400),
            ({"message": []}, 400),
            ({"message": "a" * 100_001}, 422),
        ):
            assert client.call("user_uttered", wrong)["code"] == status


def test_a_session_outlasts_its_socket(serve, bot, credentials):
    text = (
        "socketio: {session_persistence: true, socketio_path: /ws/, "
        "user_message_evt: up, bot_message_evt: down}"
    )
    with serve(bot, credentials=credentials(text)) as url:
        for session, count in (("ann", "1"), ("bob", "1"), ("ann", "2")):
            with widget(url, session, "down", socketio_path="ws") as (client, next_item):
                assert client.call("up", {"message": "/add"})["code"] == 400
                assert (
                    client.call("up", {"message": "/add", "session_id": session})["status"] == "ok"
                )
                assert next_item() == {"text": count}


def test_who_may_open_a_socket(serve, bot, credentials):
    jwt, key = pytest.importorskip("jwt"), "k" * 32

    def connects(url, **options):
        try:
            with widget(url, **options):
                return True
        except socketio.exceptions.ConnectionError:
            return False

    with serve(bot, credentials=credentials("socketio:"), cors=[SITE]) as url:
        assert connects(url, origin=SITE)
        assert not connects(url, origin="https://other.example")
    with serve(bot, credentials=credentials("socketio:"), token="secret") as url:
        assert [connects(url), connects(url, transports=["polling"])] == [False, False]
        assert connects(f"{url}?token=secret")
    with serve(bot, credentials=credentials(f"socketio: {{jwt_key: {key}}}"), token="x") as url:
        tokens = [jwt.encode({"user": "ann"}, own) for own in (key, "w" * 32)]
        assert [connects(url, auth={"token": token}) for token in tokens] == [True, False]
        assert not connects(url)


def test_public_channels_open_nothing_else(serve, bot, credentials):
    options = {"token": "secret", "public_channels": True}
    with serve(bot, credentials=credentials("socketio:"), **options) as url, widget(url):
        for path in (WEBHOOK, "/annotate", "/chat", "/conversations/ann/trigger_intent"):
            assert refusal(call("POST", url + path, json={})) == 401
    with serve(bot, credentials=credentials("rest:"), **options) as url:
        assert say(url, "ann", "hello") == ["Hello!"]


def test_cors(serve):
    with serve("blank:en", cors=[f"{SITE}/"]) as url:
        for origin, allowed in ((SITE, SITE), ("https://other.example", None)):
            headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
            preflight = call("OPTIONS", f"{url}/annotate", headers=headers)
            reply = call("POST", f"{url}/annotate", json={"text": "a"}, headers=headers)
            for one in (preflight, reply):
                assert one.headers.get("Access-Control-Allow-Origin") == allowed
                assert one.ok == bool(allowed)


def test_callbacks_arrive_in_order_after_a_failure(serve, bot, credentials, receiver):
    with serve(bot, credentials=credentials(receiver.section)) as url:
        through_callback(url, "/add")
        assert receiver.items == [{"recipient_id": "ann", "text": "1"}]
        assert receiver.access == ("/in?token=abc", "k")
        receiver.statuses = [503, 503, 200, 400]
        for _ in range(3):
            through_callback(url, "/add")
        eventually(lambda: len(receiver.items) == 3)
        assert [item["text"] for item in receiver.items] == ["1", "2", "4"]


def test_a_reminder_survives_a_restart_and_fires_once(serve, bot, credentials, receiver, tmp_path):
    settings = {"store": tmp_path / "db", "credentials": credentials(receiver.section)}
    with serve(bot, **settings) as url:
        through_callback(url, '/remind{"seconds": 2}')
    with serve(bot, **settings) as one, serve(bot, **settings) as other:
        eventually(lambda: len(receiver.items) > 1)
        through_callback(other, "/add")
        assert metric(one, "nlpext_reminder_turns_total") <= 1
    assert [item["text"] for item in receiver.items] == ["I will.", "Ring!", "1"]


def test_a_socket_is_reached_from_another_replica_and_after_it_was_away(
    serve, bot, credentials, tmp_path
):
    settings = {"store": tmp_path / "db", "credentials": credentials(PERSISTENT)}
    with (
        serve(bot, **settings) as near,
        serve(bot, token="secret", **settings) as far,
    ):
        query = {"token": "secret", "output_channel": "latest", "execute_side_effects": True}
        with widget(near, "ann") as (client, next_item):
            client.emit("user_uttered", {"message": '/remind{"seconds": 0}', "session_id": "ann"})
            assert [next_item(), next_item()] == [{"text": "I will."}, {"text": "Ring!"}]
            agent = {"event": "bot", "text": "I am a person."}
            assert call(
                "POST", f"{far}/conversations/ann/tracker/events", json=agent, params=query
            ).ok
            assert next_item() == {"text": "I am a person."}
        query["output_channel"] = "socketio"
        call("POST", f"{far}/conversations/bob/trigger_intent", json={"name": "ring"}, params=query)
        with widget(near, "bob") as (client, next_item):
            assert next_item() == {"text": "Ring!"}
