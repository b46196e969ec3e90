"""A server on loopback, and one client of it."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil


@contextmanager
def serving(command: list[str]) -> Iterator[tuple[Callable, Callable[[], float]]]:
    """Give a function that posts to the server, and a clock of its and its workers' seconds."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            while not (line := server.stderr.readline()).startswith("Serving"):
                if not line:
                    raise OSError(f"{' '.join(command)} did not start")
            url = line.split()[-1]
            connection, process = HTTPConnection(urlsplit(url).netloc), psutil.Process(server.pid)

            def post(route: str, **body: object) -> None:
                content = json.dumps(body, ensure_ascii=False).encode()
                connection.request("POST", route, content, {"Content-Type": "application/json"})
                reply = connection.getresponse()
                if (answer := reply.read()) and reply.status != 200:
                    raise OSError(f"{route} answered {reply.status}: {answer[:200]!r}")

            yield post, lambda: sum(sum(p.cpu_times()[:2]) for p in [process, *process.children()])
        finally:
            server.terminate()
