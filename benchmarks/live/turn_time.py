"""A turn through the REST webhook with PostgreSQL, beside Rasa's with the same endpoints.yml.

Rasa does not install beside this package. Set NLPEXT_RASA_PYTHON to an interpreter that has it.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import psutil

from tests.postgres import Cluster, free_port
from tests.server.helpers import WEBHOOK, eventually, server_process, train_bot

from ..dialogue.speed import CAFE, cafe_conversations
from ..harness import Row

ENDPOINTS = """
tracker_store:
  {{type: SQL, dialect: postgresql, url: 127.0.0.1, port: {0.port}, db: postgres,
   username: nlpext, password: "{0.password}"}}
"""


def say(port: int, sender: str, messages: list[str]) -> tuple[list, list[float]]:
    """Return the replies to a conversation, and the seconds that each took."""
    replies, times = [], []
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        for message in messages:
            start, body = time.perf_counter(), json.dumps({"sender": sender, "message": message})
            connection.request("POST", WEBHOOK, body.encode(), {"Content-Type": "application/json"})
            replies.append(json.load(connection.getresponse()))
            times.append(time.perf_counter() - start)
    return replies, times


def processor_seconds(*pids: int) -> float:
    """Return the processor time of some processes, and of their children alive or ended."""
    total = 0.0
    for pid in pids:
        for process in (psutil.Process(pid), *psutil.Process(pid).children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
    return total


def rows() -> list[Row]:
    """Play the same conversations on both servers, in alternating blocks."""
    python = os.environ.get("NLPEXT_RASA_PYTHON")
    if not python:
        print("Set NLPEXT_RASA_PYTHON to compare with Rasa", file=sys.stderr)
        return []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cluster, port = stack.enter_context(Cluster(durable=True)), free_port()
        (folder / "endpoints.yml").write_text(ENDPOINTS.format(cluster))
        command = [python, Path(__file__).with_name("peer.py"), CAFE, str(port)]
        log = stack.enter_context((folder / "rasa.log").open("w"))
        rasa = stack.enter_context(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log))
        stack.callback(rasa.kill)
        ours, url = stack.enter_context(
            server_process(train_bot(folder / "b", CAFE), folder=folder)
        )

        def is_up() -> bool:
            assert rasa.poll() is None, (folder / "rasa.log").read_text()[-2000:]
            with suppress(OSError):
                return bool(say(port, "first", ["/greet"])[0][0])
            return False

        eventually(is_up, 900)
        servers = [(ours.pid, urlsplit(url).port), (rasa.pid, port)]
        conversations = cafe_conversations()
        replies, times, spent = ([], []), ([], []), [0.0, 0.0]
        for _, own_port in servers:
            say(own_port, "warming up", conversations[0])
        for first in range(0, len(conversations), 10):
            for side, (pid, own_port) in enumerate(servers):
                spent[side] -= processor_seconds(pid, cluster.pid)
                for number in range(first, first + 10):
                    said, seconds = say(own_port, str(number), conversations[number])
                    replies[side].append(said)
                    times[side].extend(seconds)
                spent[side] += processor_seconds(pid, cluster.pid)
    same = sum(own == other for own, other in zip(*replies, strict=True))
    print(f"{same} of {len(conversations)} conversations are the same as Rasa's", file=sys.stderr)
    per_turn = [seconds / len(times[0]) for seconds in spent]
    return [
        Row("a turn with PostgreSQL, median clock time", "Rasa 3.6", *map(median, times), 5),
        Row("the same, processor time with the database's", "Rasa 3.6", *per_turn, 5),
    ]
