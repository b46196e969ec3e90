"""The routes that Rasa's clients call, in Rasa's shapes."""

from fastapi import APIRouter, Request
from spacy.language import Language
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from .. import __version__
from ..core.errors import NlpextError
from ..dialogue.assistant import Assistant
from ..dialogue.payloads import parse_payload
from ..pipeline.annotation.runner import to_json_line
from . import operations
from .bodies import Text, UserMessage
from .replies import HttpError, json_reply
from .settings import Settings

router = APIRouter(tags=["Rasa"])


def load_assistant(pipeline: str, nlp: Language, settings: Settings) -> Assistant | None:
    """Return the pipeline's assistant, if it has one."""
    if not Assistant.serves(nlp):
        if settings.store or settings.action_url:
            raise NlpextError(f"{pipeline} is no assistant, so it has no conversations or actions")
        return None
    return Assistant.from_pipeline(nlp, store=settings.store, action_url=settings.action_url)


@router.post("/model/parse", openapi_extra=Text.openapi())
async def parse(request: Request) -> Response:
    """Give a text's intent and entities. Out of scope, the intent is `nlu_fallback`."""
    lanes = request.app.state.lanes
    if operations.find_nlu(lanes.runner.nlp) is None:
        raise HttpError(409, "the pipeline has no nlpext_nlu component")
    body = await Text.of(request, status_if_incomplete=500)
    return json_reply(
        parse_payload(body.text) or (await lanes.run(operations.parse, [body.text]))[0]
    )


@router.post("/webhooks/rest/webhook", openapi_extra=UserMessage.openapi())
async def webhook(request: Request, stream: bool = False) -> Response:
    """Give the assistant's replies to a message: a list or, with `stream`, one a line."""
    assistant = request.app.state.assistant
    if assistant is None:
        raise HttpError(409, "the pipeline is no assistant: see 'nlpext train assistant'")
    body = await UserMessage.of(request)
    try:
        items = await run_in_threadpool(assistant.respond, body.message, body.sender, body.metadata)
    except NlpextError as error:
        raise HttpError(422, str(error)) from None
    if stream:
        return Response(b"".join(map(to_json_line, items)), media_type="text/event-stream")
    return json_reply(items)


@router.get("/webhooks/rest/")
async def channel_health() -> dict[str, str]:
    """Say that the channel is up. This needs no token."""
    return {"status": "ok"}


@router.get("/version")
async def version() -> dict[str, str]:
    """Give this package's version."""
    return {"version": __version__, "minimum_compatible_version": "0.1.0"}
