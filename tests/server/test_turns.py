"""Turns under load, retries, crashes, and what an operator sees of them."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from spacy_nlpext import Assistant
from spacy_nlpext.server import turns
from tests.postgres import cluster  # noqa: F401
from tests.server.helpers import (
    BOT,
    WEBHOOK,
    call,
    eventually,
    metric,
    post_without_reading,
    refusal,
    say,
    server_process,
)

pytestmark = pytest.mark.slow
HOLD = {"hold": True}


def held(url, sender):
    return post_without_reading(
        url, WEBHOOK, {"sender": sender, "message": "/add", "metadata": HOLD}
    )


def test_slow_actions_and_a_long_queue_hold_up_nobody_else(serve, bot, counter, tmp_path):
    with serve(bot, store=tmp_path / "db") as url, ExitStack() as stack:
        for sender in [*map(str, range(60)), *["ann"] * turns.MAX_QUEUED]:
            stack.enter_context(held(url, sender))
        eventually(lambda: len(counter.runs) == 61)
        eventually(lambda: metric(url, "nlpext_requests_in_progress") == 61 + turns.MAX_QUEUED)
        assert say(url, "bob", "hello") == ["Hello!"]
        assert refusal(call("POST", url + WEBHOOK, json={"sender": "ann", "message": "hi"})) == 429
        stack.close()
        eventually(lambda: metric(url, "nlpext_requests_in_progress") == 1)
        counter.release.set()
        assert say(url, "ann", "one more") == ["2"]  # the messages that had not begun were dropped


def test_long_messages_are_read_one_at_a_time_on_one_thread(bot, monkeypatch):
    assistant, reading, most, threads = Assistant.load(bot), [], [], set()
    read = assistant.manager.read

    def slowly(text, conversation):
        reading.append(text)
        threads.add(threading.get_ident())
        time.sleep(0.02)
        most.append(len(reading))
        reading.pop()
        return read("hello", conversation)

    monkeypatch.setattr(assistant.manager, "read", slowly)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: assistant.reply("a " * 5000, str(n)), range(6)))
    assert most == [1] * 6
    assert len(threads) == 1


def test_a_retry_with_an_id_gets_the_same_reply_from_any_replica(serve, bot, counter, tmp_path):
    with serve(bot, store=tmp_path / "db") as one, serve(bot, store=tmp_path / "db") as other:
        sent = [(one, "a"), (other, "a"), (other, "b"), (one, "a")]
        assert [say(url, "ann", "/add", message_id=id)[0] for url, id in sent] == list("1121")
        body, headers = {"sender": "ann", "message": "/add"}, {"Idempotency-Key": "b"}
        assert call("POST", one + WEBHOOK, json=body, headers=headers).json()[0]["text"] == "2"
        assert say(one, "bob", "/add", message_id="a") == ["1"]
        assert counter.runs == ["ann", "ann", "bob"]


def test_a_client_that_gave_up_and_asks_again_gets_the_reply_it_missed(serve, bot, counter):
    with serve(bot) as url:
        with held(url, "ann"):
            eventually(lambda: counter.runs)
        eventually(lambda: metric(url, "nlpext_requests_in_progress") == 1)
        counter.release.set()
        assert [say(url, "ann", "/add") for _ in range(2)] == [["1"], ["2"]]


def test_a_retry_after_a_crash_does_not_run_the_action_again(serve, bot, counter, tmp_path):
    ledger, options = tmp_path / "ledger", ["--store", "db", "--code", BOT / "actions.py"]
    running = server_process(bot, *options, folder=tmp_path, COUNTER_LEDGER=str(ledger))
    with running as (server, url), held(url, "ann"):
        eventually(ledger.exists)
        server.kill()
    with serve(bot, store=tmp_path / "db") as url:
        assert say(url, "ann", "/add", metadata=HOLD)
        assert counter.runs == []


def test_the_log_and_the_metrics_hold_no_words_names_or_tokens(serve, bot, tmp_path):
    with serve(bot, token="t0ken", access_log=tmp_path / "log") as url:
        for message in ("hello from Oslo", "/Oslo", "/add"):
            say(url, "Annika", message, "t0ken")
        call("GET", f"{url}/conversations/Annika/tracker?token=t0ken")
        call("GET", f"{url}/Annika?token=t0ken")
        assert refusal(call("GET", f"{url}/metrics")) == 401
        assert metric(url, 'nlpext_intents_total{intent="greet"}', "t0ken") == 1
        assert metric(url, 'nlpext_actions_total{action="action_count"}', "t0ken") == 1
        metrics = call("GET", f"{url}/metrics?token=t0ken").text
    log = (tmp_path / "log").read_text()
    assert not any(word in log + metrics for word in ("Annika", "Oslo", "t0ken"))
    entries = [(entry["route"], entry["status"]) for entry in map(json.loads, log.splitlines())]
    tracker = "/conversations/{conversation_id}/tracker"
    assert entries[2:5] == [(WEBHOOK, 200), (tracker, 200), ("other", 404)]


def test_a_replica_is_ready_only_with_its_database(serve, bot, cluster):  # noqa: F811
    with serve(bot, store=cluster.url, token="secret") as url, ThreadPoolExecutor() as pool:
        assert say(url, "ann", "/add", "secret") == ["1"]
        cluster.crash()
        assert refusal(call("GET", f"{url}/ready")) == 503
        assert call("GET", f"{url}/health").ok
        waiting = pool.submit(say, url, "ann", "/add", "secret")
        cluster.start()
        assert waiting.result() == ["2"]
        assert call("GET", f"{url}/ready").ok


def test_the_page_sees_its_own_conversation_only(serve, bot):
    secret = "0123456789abcdef"

    def chat(**fields):
        return call("POST", f"{url}/chat", json={"conversation": secret, **fields}).json()

    with serve(bot) as url:
        say(url, secret, "/add")
        first = chat(message="hello from Oslo")
        assert (first["intent"], first["actions"]) == ("greet", ["utter_greet"])
        assert [entity["value"] for entity in first["entities"]] == ["Oslo"]
        assert (first["slots"]["count"], chat(message="/add")["slots"]["count"]) == (0, 1)
        assert chat(conversation=first["replies"][0]["recipient_id"])["slots"]["count"] == 0
        chat(message='/remind{"seconds": 0.2}')
        assert [item["text"] for item in eventually(lambda: chat()["replies"])] == ["Ring!"]
    with serve(bot) as url:
        assert chat()["model_id"] == first["model_id"]
        assert chat()["instance"] != first["instance"]
