"""``nlpext chat``: a conversation in the terminal."""

import json
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..core.errors import LimitError, NlpextError
from ..formats.files import read_lines
from .console import say
from .filters import write_lines
from .pipelines import ActionUrl, Code, Pipeline, Store, import_code

if TYPE_CHECKING:
    from spacy.language import Language

    from ..dialogue.assistant import Assistant

_TURNS_KEPT = 16
# A refusal names so many sections at most, each with at least this probability.
_MAX_CLOSE, _MIN_CLOSE = 2, 0.1


def command(
    pipeline: Pipeline,
    sender: Annotated[str, typer.Option(help="Whose conversation this is.")] = "default",
    state: Annotated[bool, typer.Option("--state", help="Show the slots after each turn.")] = False,
    code: Code = None,
    store: Store = None,
    action_url: ActionUrl = None,
) -> None:
    """Talk to an assistant, or to a pipeline's responder or NLU. /stop or Ctrl-D ends it.

    A button is pressed by typing # and its number. Messages can also be piped in, one a line.

    \b
    Example:
      nlpext chat training/assistant-en --state
    """
    from ..dialogue.assistant import Assistant
    from ..pipeline.loading import load_pipeline

    import_code(code)
    nlp = load_pipeline(pipeline)
    with ExitStack() as stack:
        if Assistant.serves(nlp):
            assistant = Assistant.from_pipeline(nlp, store=store, action_url=action_url)
            answer = _with_assistant(stack.enter_context(closing(assistant)), sender, state)
        elif store or action_url:
            raise NlpextError(f"{pipeline} is no assistant, so it has no conversations or actions")
        else:
            answer = _with_components(nlp, pipeline)
        for text in filter(None, map(str.strip, _messages())):
            if text == "/stop":
                break
            try:
                write_lines(answer(text))
            except LimitError as error:
                say(f"error: {error}")


def _messages() -> Iterator[str]:
    if not sys.stdin.isatty():
        yield from read_lines("-")
        return
    with suppress(ImportError):
        import readline  # noqa: F401 (importing it gives `input` line editing)
    say("Type a message. /stop ends the conversation.")
    with suppress(EOFError):
        while True:
            yield input("> ")


def _with_assistant(assistant: "Assistant", sender: str, state: bool) -> Callable[[str], list[str]]:
    payloads: dict[str, str] = {}

    def answer(text: str) -> list[str]:
        items = assistant.respond(payloads.get(text, text), sender)
        payloads.clear()
        lines = []
        for item in items:
            lines += [item["text"]] if "text" in item else []
            lines += [
                f"[{k}] {_json(item[k])}" for k in ("image", "attachment", "custom") if k in item
            ]
            for button in item.get("buttons", ()):
                key = f"#{len(payloads) + 1}"
                payloads[key] = str(button.get("payload") or button.get("title"))
                lines.append(f"  {key} {button.get('title')}")
        return [*lines, _json(assistant.slots(sender))] if state else lines

    return answer


def _with_components(nlp: "Language", name: str) -> Callable[[str], list[str]]:
    """Give the responder's answer with its source, or else what the NLU has understood."""
    from ..dialogue.phrases import default_text

    pipes: dict[Any, Any] = {getattr(pipe, "task", None): pipe for _, pipe in nlp.pipeline}
    responder, nlu = pipes.get("responder") or pipes.get("seq2seq"), pipes.get("nlu")
    if responder is None and nlu is None:
        raise NlpextError(f"{name} has no assistant, responder or NLU to talk to")
    history: deque[str] = deque(maxlen=_TURNS_KEPT)
    offered: dict[str, str] = {}

    def answer(text: str) -> list[str]:
        nonlocal offered
        closest: list[str] = []
        if responder is not None:
            earlier = [] if responder.engine.always_generates else list(history)
            text = offered.get(text) or offered.get(f"#{text}", text)
            response = responder.engine.respond(
                text, history=earlier, threshold=responder.threshold, decoding=responder.decoding
            )
            offered = {f"#{n}": one for n, one in enumerate(response.suggestions, 1)}
            history.extend([text, response.text or ""])
            if response.text is not None:
                return [response.text, *([f"  [{response.citation}]"] if response.citation else [])]
            near = (one.get("citation") for one in response.ranking if one["score"] >= _MIN_CLOSE)
            closest = [f"  See [{place}]" for place in dict.fromkeys(filter(None, near))]
        frame = nlu(nlp.make_doc(text))._.frame if nlu is not None else {}
        if not frame.get("intent"):
            buttons = (f"  {key} {question}" for key, question in offered.items())
            return [default_text("utter_default", str(nlp.lang)), *buttons, *closest[:_MAX_CLOSE]]
        slots = [
            f"{slot['role'] or slot['name']}={_json(slot['value'])}" for slot in frame["slots"]
        ]
        return [" ".join([frame["intent"], *slots])]

    return answer


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
