"""Requests that cost much, and what they do to a server's memory and to another user's "hello"."""

import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import psutil

from tests.server.helpers import (
    BOT,
    WEBHOOK,
    call,
    eventually,
    metric,
    post_without_reading,
    say,
    server_process,
    train_bot,
)


def timed(work: Callable[[], object]) -> str:
    start = time.perf_counter()
    work()
    return f"{1000 * (time.perf_counter() - start):,.0f} ms"


def peak_megabytes(pid: int) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) // 1024


def main() -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        options = "--code", BOT / "actions.py", "--workers", "1"
        running = server_process(train_bot(folder / "bot"), *options, folder=folder)
        server, url = stack.enter_context(running)

        def annotate(text: str) -> int:
            return call("POST", f"{url}/annotate", json={"text": text}).status_code

        def hello() -> str:
            return timed(lambda: say(url, "other", "hello"))

        def send(sender: str, message: str) -> None:
            body = {"sender": sender, "message": message}
            sockets.enter_context(post_without_reading(url, WEBHOOK, body))

        hello()
        print(f"Idle: hello in {hello()}, peak memory {peak_megabytes(server.pid)} MB")
        print(f"999,000 characters: refused in {timed(lambda: annotate('word ' * 199_800))}")

        annotate("word " * 500)
        with post_without_reading(url, "/annotate", {"text": "=" * 20_000}):
            time.sleep(1)
            print(f"20,000 equals signs: hello in {hello()}")
        print(f"  after a hang-up, a long request in {timed(lambda: annotate('word ' * 500))}")

        with ExitStack() as sockets:
            for number in range(16):
                send(f"long{number}", ("hello from Oslo, please " * 5000)[:100_000])
            time.sleep(0.3)
            print(f"16 messages of 100,000 characters: hello in {hello()}")
            eventually(lambda: metric(url, "nlpext_requests_in_progress") == 1, 300)
            print(f"  peak memory {peak_megabytes(server.pid)} MB")
        with ExitStack() as sockets:
            for sender in [*["eager"] * 45, *map(str, range(50))]:
                send(sender, '/add{"seconds": 3}')
            time.sleep(1)
            print(f"50 senders in a slow action, and one with 45 queued: hello in {hello()}")

        children = psutil.Process(server.pid).children()
        with post_without_reading(url, "/annotate", {"text": "=" * 100_000}):
            time.sleep(0.5)
            server.terminate()
            print(f"SIGTERM during an endless request: ended in {timed(server.wait)}")
        time.sleep(1)
        left = [c for c in children if c.is_running() and c.status() != psutil.STATUS_ZOMBIE]
        print(f"  {len(left)} processes are left")
