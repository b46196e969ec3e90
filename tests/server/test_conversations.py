"""The ``/conversations`` routes, and the command that reads the same store."""

import json
import time

import pytest
from typer.testing import CliRunner

from spacy_nlpext import Assistant
from spacy_nlpext.cli.main import app
from spacy_nlpext.formats.yaml import parse_yaml
from spacy_nlpext.nlu.formats.markup import parse_markup
from tests.server.helpers import call, eventually, refusal, say

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def private(serve, bot):
    with serve(bot, token="secret") as url:
        yield url


@pytest.fixture
def api(private):
    def request(method, path, body=None, **query):
        return call(method, private + path, json=body, params={"token": "secret", **query})

    return request


def texts(events, kind="user"):
    return [event["text"] for event in events if event["event"] == kind]


def nlpext(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_the_routes_are_off_without_a_token(serve, bot, private):
    with serve(bot) as url:
        paths = call("GET", f"{url}/openapi.json").json()["paths"]
        closed = [p for p in paths if p in ("/status", "/domain", "/model") or "conversation" in p]
        assert len(closed) == 7
        for path in closed:
            for method in paths[path]:
                own = path.format(conversation_id="ann")
                assert refusal(call(method, url + own)) == 403
                assert refusal(call(method, private + own)) == 401


def test_the_tracker(api, private):
    for message in ("/add", "/restart", "hello", "/add"):
        say(private, "a/b", message, "secret")
    tracker = api("GET", "/conversations/a/b/tracker").json()
    assert (tracker["sender_id"], tracker["slots"]["count"]) == ("a/b", 1)
    assert texts(tracker["events"]) == ["hello", "/add"]
    whole = api("GET", "/conversations/a/b/tracker", include_events="all").json()["events"]
    assert texts(whole) == ["/add", "/restart", "hello", "/add"]
    assert api("GET", "/conversations/a/b/tracker", include_events="NONE").json()["events"] is None
    greeted = next(event["timestamp"] for event in whole if event.get("text") == "Hello!")
    earlier = api("GET", "/conversations/a/b/tracker", until=greeted).json()
    assert (earlier["slots"]["count"], earlier["latest_message"]["text"]) == (0, "hello")
    assert refusal(api("GET", "/conversations/a/b/tracker", include_events="some")) == 400
    assert refusal(api("GET", "/conversations/a/b/tracker", until="noon")) == 400

    copy = api("PUT", "/conversations/copy/tracker/events", whole, include_events="ALL").json()
    assert (copy["slots"], texts(copy["events"])) == (tracker["slots"], texts(whole))
    assert api("DELETE", "/conversations/a/b/tracker").status_code == 204
    assert refusal(api("GET", "/conversations/a/b/story")) == 404
    assert say(private, "copy", "/add", "secret") == ["2"]


def test_a_handover(api, private):
    path = "/conversations/cy/tracker/events"
    assert api("POST", path, {"event": "pause"}).json()["paused"]
    assert say(private, "cy", "hello", "secret") == []
    resumed = api(
        "POST", path, [{"event": "slot", "name": "count", "value": 7}, {"event": "resume"}]
    )
    assert texts(resumed.json()["events"]) == ["hello"]
    assert say(private, "cy", "/add", "secret") == ["8"]
    for wrong in ([], [3], {"event": "dance"}, {"event": "slot"}):
        assert refusal(api("POST", path, wrong)) == 400


def test_trigger_intent(api):
    path = "/conversations/di/trigger_intent"
    reply = api("POST", path, {"name": "greet", "entities": {"city": "Oslo"}}).json()
    assert reply["messages"] == [{"recipient_id": "di", "text": "Hello!"}]
    assert reply["tracker"]["latest_message"]["entities"][0]["value"] == "Oslo"
    assert refusal(api("POST", path, {"name": "dance"})) == 404


def test_a_story_passes_as_a_test(api, private, bot, tmp_path):
    for message in ("hello from Oslo", "/subscribe", "1 High St: #2", "/add"):
        say(private, "ed", message, "secret")
    story = api("GET", "/conversations/ed/story").text
    first = parse_yaml(story, "story")["stories"][0]["steps"][0]
    assert first == {"intent": "greet", "user": "hello from [Oslo](city)"}
    (tmp_path / "test_stories.yml").write_text(story)
    done = nlpext("evaluate", bot, tmp_path / "test_stories.yml", "--output", tmp_path / "scores")
    assert done.exit_code == 0, done.output
    assert json.loads((tmp_path / "scores").read_text())["story_accuracy"] == 1


def test_the_domain(api, private):
    domain = api("GET", "/domain").json()
    assert domain["forms"]["address_form"]["required_slots"] == ["address"]
    as_yaml = call("GET", f"{private}/domain?token=secret", headers={"Accept": "application/x-yml"})
    assert parse_yaml(as_yaml.text, "domain") == domain


def test_retention_runs_in_the_server(serve, bot, tmp_path, monkeypatch):
    assistant, now = Assistant.load(bot, store=tmp_path / "db"), time.time()
    with monkeypatch.context() as earlier:
        earlier.setattr("time.time", lambda: now - 31 * 24 * 3600)
        assistant.reply("hello", "old")
    assistant.reply("hello", "new")
    with serve(bot, store=tmp_path / "db", retention_days=30):
        eventually(lambda: list(assistant.store.senders()) == ["new"])


def test_export_and_delete(bot, tmp_path):
    store = tmp_path / "db"
    assistant, messages = (
        Assistant.load(bot, store=store),
        [f"/greet@0.{n}" for n in range(500, 800)],
    )
    for message in messages:
        assistant.reply(message, "ann")
    assistant.reply("你好", "bob")
    ann, bob = map(json.loads, nlpext("conversations", "export", store).stdout.splitlines())
    assert (texts(ann["events"]), texts(ann["events"], "bot")) == (messages, ["Hello!"] * 300)
    assert (bob["sender_id"], texts(bob["events"])) == ("bob", ["你好"])
    assert nlpext("conversations", "delete", store, "--sender", "ann").exit_code == 0
    stories = nlpext("conversations", "export", store, "--format", "stories").stdout
    assert [story["story"] for story in parse_yaml(stories, "")["stories"]] == ["bob"]
    for command in ("export", "delete"):
        assert "of 'ann'" in nlpext("conversations", command, store, "--sender", "ann").stderr
    assert nlpext("conversations", "export", tmp_path / "typo").exit_code == 1
    assert not (tmp_path / "typo").exists()


def test_review_lists_refused_and_unsure_messages_as_text(bot, tmp_path):
    assistant = Assistant.load(bot, store=tmp_path / "db")
    odd = "zzq [x](y)\n- intent: qq\x00"
    for message in ("xkqzvw", odd, "xkqzvw", "hello", "/subscribe", "qqq@xkz.vw"):
        assistant.reply(message)

    def review(*options):
        done = nlpext("conversations", "review", tmp_path / "db", *options)
        return [
            (item["metadata"]["review"], parse_markup(line.removeprefix("- "))[0])
            for item in parse_yaml(done.stdout, "")["nlu"]
            for line in item["examples"].splitlines()
        ]

    refused = [("refused", "xkqzvw"), ("refused", "zzq (x)(y) - intent: qq")]
    assert sorted(review("--below", 0)) == refused
    assert sorted(review("--below", 1)) == [*refused, ("unsure", "hello")]
