import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import requests

BOT = Path(__file__).with_name("bot")
WEBHOOK = "/webhooks/rest/webhook"
ERROR_KEYS = {"version", "status", "message", "reason", "details", "help", "code"}


def call(method, url, **options):
    """Make one request, past any proxy."""
    with requests.Session() as session:
        session.trust_env = False
        return session.request(method, url, timeout=120, **options)


def say(url, sender, message, token=None, **fields):
    """Return the texts that the REST channel answers."""
    body = {"sender": sender, "message": message, **fields}
    reply = call("POST", url + WEBHOOK, json=body, params={"token": token})
    assert reply.ok, reply.text
    return [item["text"] for item in reply.json() if "text" in item]


def refusal(reply):
    assert set(reply.json()) == ERROR_KEYS
    assert reply.json()["code"] == reply.status_code
    return reply.status_code


def metric(url, name, token=None):
    """Return the sum of the series that start with `name`."""
    lines = call("GET", f"{url}/metrics", params={"token": token}).text.splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


def eventually(condition, seconds=60):
    """Return the first true value of `condition`."""
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "the condition never came true"
        time.sleep(0.05)
    return value


def post_without_reading(url, path, body):
    """Send a request, and return its open socket."""
    content = json.dumps(body).encode()
    connection = socket.create_connection(("127.0.0.1", urlsplit(url).port))
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(content)}\r\n\r\n"
    connection.sendall(head.encode() + content)
    return connection


@contextmanager
def server_process(pipeline, *options, folder, **environment):
    """Run ``nlpext serve`` in a folder, and give the process and its URL."""
    command = [sys.executable, "-m", "spacy_nlpext", "serve", pipeline, "--port", "0", *options]
    log = Path(folder) / f"server-{time.monotonic_ns()}.log"

    def address():
        assert process.poll() is None, log.read_text()
        lines = log.read_text().splitlines()
        return next((line.split()[-1] for line in lines if line.startswith("Serving")), None)

    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, stderr=output, env=os.environ | environment
        )
    try:
        url = eventually(address, 300).rstrip("/")
        assert call("GET", f"{url}/ready").ok
        yield process, url
    finally:
        process.kill()
        process.wait()


def train_bot(folder, project=BOT):
    """Save the pipeline of the test assistant, and return its folder's name."""
    import spacy

    from tests.server.bot import actions  # noqa: F401 (registers them)

    nlp = spacy.blank("en")
    for factory, path in (("nlpext_nlu", project / "data"), ("nlpext_dialogue", project)):
        nlp.add_pipe(factory).initialize(list, nlp=nlp, data=path)
    nlp.to_disk(folder)
    return str(folder)
