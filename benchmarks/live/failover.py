"""Two replicas on one database under 200 senders, while the database crashes and a replica dies.

Each message runs a custom action that adds one to the sender's counter, and notes its run in a
file. A sender has two messages under way at once, one to each replica, and sends a message again
with the same id until it is acknowledged. The process fails if a turn is lost or doubled.
"""

import asyncio
import json
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlsplit

from spacy_nlpext import Assistant
from tests.postgres import Cluster
from tests.server.helpers import BOT, WEBHOOK, server_process, train_bot

N_SENDERS, N_MESSAGES, MAX_ATTEMPTS = 200, 12, 40


async def post(url: str, body: dict) -> list[str] | None:
    """Return the texts of an acknowledged message, or None."""
    content = json.dumps(body).encode()
    head = f"POST {WEBHOOK} HTTP/1.0\r\nHost: localhost\r\nContent-Length: {len(content)}\r\n\r\n"
    try:
        async with asyncio.timeout(120):
            reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
            with closing(writer):
                writer.write(head.encode() + content)
                head, _, reply = (await reader.read()).decode().partition("\r\n\r\n")
        return [item["text"] for item in json.loads(reply)] if " 200 " in head[:13] else None
    except (OSError, ValueError):
        return None


async def load(urls: list[str], faults: list) -> tuple[dict[str, list[str]], int]:
    """Return each sender's acknowledged replies, and the number of retries."""
    replies, tally = defaultdict(list), Counter()

    async def send(sender: str, number: int) -> None:
        id = f"m{number}"
        body = {"sender": sender, "message": "/add", "message_id": id, "metadata": {"id": id}}
        for attempt in range(MAX_ATTEMPTS):
            if (texts := await post(urls[(number + attempt) % 2], body)) is not None:
                replies[sender] += texts
                tally["acknowledged"] += 1
                return
            tally["retries"] += 1
            await asyncio.sleep(0.1 * attempt)
        raise RuntimeError(f"{sender}'s message {id} was never acknowledged")

    async def converse(sender: str) -> None:
        for number in range(0, N_MESSAGES, 2):
            await asyncio.gather(send(sender, number), send(sender, number + 1))

    senders = asyncio.gather(*(converse(f"s{n}") for n in range(N_SENDERS)))
    for number, fault in enumerate(faults, 1):
        due = number * N_SENDERS * N_MESSAGES // (len(faults) + 1)
        while tally["acknowledged"] < due and not senders.done():
            await asyncio.sleep(0.01)
        await asyncio.to_thread(fault)
    await senders
    return replies, tally["retries"]


def main() -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cluster, bot = stack.enter_context(Cluster(durable=True)), train_bot(folder / "bot")
        options = "--store", cluster.url, "--code", BOT / "actions.py"
        ledger = folder / "ledger"
        replicas = [
            stack.enter_context(server_process(bot, *options, folder=folder, COUNTER_LEDGER=ledger))
            for _ in range(2)
        ]
        faults = [lambda: (cluster.crash(), cluster.start()), replicas[0][0].kill]
        start = time.perf_counter()
        replies, retries = asyncio.run(load([url for _, url in replicas], faults))
        seconds = time.perf_counter() - start

        assistant = stack.enter_context(closing(Assistant.load(bot, store=cluster.url)))
        faulty, unknown = Counter(), 0
        for sender, texts in replies.items():
            stored = Counter(e["text"] for e in assistant.events(sender) if e["event"] == "bot")
            counts = sorted(int(text) for text in texts if text.isdigit())
            faulty["lost turns"] += (Counter(texts) - stored).total()
            faulty["doubled turns"] += (stored - Counter(texts)).total()
            is_right = counts == list(range(1, assistant.slots(sender)["count"] + 1))
            faulty["wrong counters"] += not is_right
            unknown += len(texts) - len(counts)
        runs = ledger.read_text().splitlines()
        faulty["actions run twice"] = len(runs) - len(set(runs))
    print(f"{sum(map(len, replies.values())):,} turns in {seconds:.1f} s, with {retries:,} retries")
    print(f"{unknown} replies said that an interrupted action's outcome is unknown")
    print(", ".join(f"{count} {what}" for what, count in faulty.items()))
    if faulty.total():
        raise SystemExit(1)
