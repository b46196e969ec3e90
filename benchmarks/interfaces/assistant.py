"""A turn of the demo assistant, trained with default settings, through each interface."""

from collections.abc import Callable, Iterator
from pathlib import Path

from spacy_nlpext import Assistant

from ..dialogue.speed import BOOKING, ROOT
from ..harness import NLPEXT, Row, command_cost, processor_seconds, seconds
from .features import requests
from .serving import serving

_N_BOOKINGS = 40


def _messages() -> list[str]:
    """Return bookings, each followed by as many requests that no cache has seen."""
    others = iter(requests()[::17])
    return [
        text for _ in range(_N_BOOKINGS) for text in (*BOOKING, *(next(others) for _ in BOOKING))
    ]


def _turn(say: Callable[[str], object], messages: list[str], clock: Callable[[], float]) -> float:
    for text in BOOKING:
        say(text)
    start = clock()
    for text in messages:
        say(text)
    return (clock() - start) / len(messages)


def rows(folder: Path) -> Iterator[Row]:
    path, messages = folder / "assistant", _messages()
    project = ROOT / "assets/assistant/en"
    costs = {"training": command_cost(*NLPEXT, "train", "assistant", project, "-o", path)[0]}
    costs["class, a turn"] = _turn(Assistant.load(path).reply, messages, processor_seconds)
    costs["loading"] = seconds(lambda: Assistant.load(path).reply(BOOKING[0]))
    with serving([*NLPEXT, "serve", str(path), "--port", "0"]) as (post, clock):
        costs["HTTP, a turn"] = _turn(
            lambda text: post("/webhooks/rest/webhook", sender="one", message=text), messages, clock
        )
    first, _ = command_cost(*NLPEXT, "chat", path, given=messages[0])
    whole, peak = command_cost(*NLPEXT, "chat", path, given="\n".join(messages))
    costs["command, the first turn"] = first
    costs["command, a later turn"] = (whole - first) / (len(messages) - 1)
    for work, cost in costs.items():
        yield Row(f"assistant, {work}", "", cost, None)
    yield Row("assistant, peak memory", "", peak, None, measure="MB")
