"""The ASGI application: its parts put together, and the routes that annotate text."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from spacy.language import Language
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response

from .. import __version__
from ..core.errors import ModelError, NlpextError
from ..dialogue.assistant import Assistant
from ..dialogue.stores import open_store
from ..pipeline.loading import ready_pipelines
from ..text.languages import is_mostly_chinese
from . import conversation_routes, model_routes, operations
from .bodies import Drawing, Text, Texts
from .channels import callback, page, rest
from .config_files import Channels, Endpoint, read_channels, read_endpoints
from .guard import Guard
from .models import Models
from .monitoring import Monitor, Monitoring
from .outbox import Outbox
from .page.files import PAGE_FILES, send_page_file
from .replies import HttpError, as_http_error, json_reply
from .scheduler import Scheduler
from .settings import Settings
from .snapshots import PipelineSnapshot
from .turns import Turns

#: At shutdown, how long turns may go on after their requests have ended.
MAX_CLOSING_SECONDS = 1.0

router = APIRouter()


def create_app(pipeline: str | None = None, settings: Settings | None = None) -> FastAPI:
    """Return the ASGI application that serves a pipeline's folder or package.

    With none named, it serves the ready pipelines that are installed.
    """
    settings = settings or Settings()
    pipeline, *others = ready_pipelines() if pipeline is None else [pipeline]
    # The interactive docs would load their scripts from a CDN.
    app = FastAPI(
        title="nlpext", version=__version__, lifespan=_lifespan, docs_url=None, redoc_url=None
    )
    state = app.state
    state.settings, state.instance = settings, secrets.token_hex(8)
    state.monitor = Monitor(settings.access_log)
    state.store = state.turns = state.outbox = state.sockets = state.chinese = None
    state.is_stored = False
    snapshot = PipelineSnapshot(pipeline, settings.gpu_id)
    if Assistant.serves(snapshot.nlp):
        channels = read_channels(settings)
        _add_assistant(app, snapshot, settings)
    elif settings.store or settings.action_url or settings.credentials or settings.endpoints:
        raise NlpextError(f"{pipeline} is no assistant, so it has no conversations or actions")
    else:
        channels = Channels()
        for name in others:
            chinese = PipelineSnapshot(name, settings.gpu_id)
            state.chinese = Models(chinese, settings, _no_assistant, state.monitor)
        state.models = Models(snapshot, settings, _no_assistant, state.monitor)

    for routes in (model_routes, rest, page, conversation_routes):
        app.include_router(routes.router)
    app.include_router(router)
    for path in PAGE_FILES:
        app.add_route(path, send_page_file, include_in_schema=False)
    for kind in (HttpError, HTTPException, RequestValidationError, NlpextError, Exception):
        app.add_exception_handler(kind, _refuse)

    # A request passes the middleware from the last added to the first.
    public = [rest.PATH, callback.PATH] if channels.lists_rest else [callback.PATH]
    app.add_middleware(Guard, settings, public if settings.public_channels else [])
    app.add_middleware(Monitoring, state.monitor)
    _add_push_channels(app, channels)
    if settings.origins:
        app.add_middleware(
            CORSMiddleware, settings.origins, ["*"], allow_headers=["*"], allow_credentials=True
        )
    return app


def _add_assistant(app: FastAPI, snapshot: PipelineSnapshot, settings: Settings) -> None:
    state = app.state
    location, actions = read_endpoints(settings)
    actions = actions or Endpoint("")
    state.store, state.is_stored = open_store(location), bool(location)

    def make_assistant(nlp: Language) -> Assistant:
        return Assistant.from_pipeline(
            nlp,
            store=state.store,
            action_url=actions.url or None,
            action_headers=actions.headers,
            action_timeout=settings.action_timeout,
        )

    state.models = models = Models(snapshot, settings, make_assistant, state.monitor)
    state.turns = Turns(lambda: models.current.assistant, settings.max_requests, state.monitor)  # type: ignore[arg-type, return-value]
    state.outbox = Outbox(state.store, state.monitor)


def _no_assistant(nlp: Language) -> None:
    if Assistant.serves(nlp):
        raise ModelError("the new pipeline is an assistant and the old one is not: restart")


def _add_push_channels(app: FastAPI, channels: Channels) -> None:
    state = app.state
    if channels.callback:
        state.outbox.channels[callback.NAME] = callback.CallbackOutput(channels.callback)
        app.include_router(callback.router)
    if channels.socketio:
        from .channels import sockets

        state.sockets = state.outbox.channels[sockets.NAME] = sockets.SocketChannel(
            channels.socketio, state.settings, state.turns, state.outbox, state.monitor
        )
        app.get("/webhooks/socketio/", tags=["Channels"])(rest.channel_health)
        app.add_middleware(sockets.SocketRouting, state.sockets)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    state, settings = app.state, app.state.settings
    tasks = [asyncio.create_task(state.models.watch())] if settings.watch else []
    if state.store is not None:
        parts = state.store, state.turns, state.outbox, state.monitor
        tasks.append(asyncio.create_task(Scheduler(*parts, settings.retention_days).run()))
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for models in filter(None, (state.models, state.chinese)):
            models.close()
        if state.sockets is not None:
            await state.sockets.close()
        if state.store is not None:
            await state.turns.close(MAX_CLOSING_SECONDS)
            state.store.close()
        state.monitor.close()


async def _refuse(request: Request, error: Exception) -> Response:
    return as_http_error(error).reply()


async def _run(request: Request, operation: operations.Operation, texts: list[str]) -> list[bytes]:
    """Return each text's result. Of the two ready pipelines, that of its language gives it."""
    state = request.app.state
    if state.chinese is None:
        return await state.models.current.run(operation, texts)
    models, choices = (state.models, state.chinese), [is_mostly_chinese(text) for text in texts]
    results = {}
    for choice in set(choices):
        # The other language's texts are left empty, so that an error numbers a text as it came.
        own = [text * (each == choice) for text, each in zip(texts, choices, strict=True)]
        results[choice] = await models[choice].current.run(operation, own)
    return [results[choice][number] for number, choice in enumerate(choices)]


@router.post("/annotate", openapi_extra=Text.openapi())
async def annotate(request: Request) -> Response:
    """Annotate one text."""
    body = await Text.of(request)
    (result,) = await _run(request, operations.annotate, [body.text])
    return json_reply(result)


@router.post("/annotate/batch", openapi_extra=Texts.openapi())
async def annotate_batch(request: Request) -> Response:
    """Annotate several texts. The reply lists the results in order."""
    body = await Texts.of(request)
    results = await _run(request, operations.annotate, body.texts)
    return json_reply(b"[" + b",".join(results) + b"]")


@router.post("/pictures", openapi_extra=Drawing.openapi())
async def draw(request: Request) -> Response:
    """Draw every layer of one text. The reply lists each layer's title and HTML."""
    body = await Drawing.of(request)
    operation = operations.draw_narrow if body.narrow else operations.draw
    (result,) = await _run(request, operation, [body.text])
    return json_reply(result)


@router.get("/pipeline")
async def describe(request: Request) -> dict[str, Any]:
    """Say what is being served. `instance` changes at a restart, and `model_id` with the model."""
    state = request.app.state
    model = state.models.current
    return {
        "lang": model.nlp.lang,
        "languages": [each.current.nlp.lang for each in (state.models, state.chinese) if each],
        "components": model.nlp.pipe_names,
        "assistant": model.assistant is not None,
        "intents": model.assistant.dialogue.domain.own_intents() if model.assistant else [],
        "keeps_conversations": state.is_stored,
        "model_id": model.snapshot.id,
        "instance": state.instance,
    }


@router.get("/health")
async def health() -> dict[str, str]:
    """Say that the server is up. This needs no token."""
    return {"status": "ok"}


@router.get("/ready")
async def ready(request: Request) -> dict[str, str]:
    """Say whether the server can work now, which an assistant cannot without its store.

    This needs no token.
    """
    store = request.app.state.store
    if store is not None and not await asyncio.to_thread(store.is_reachable):
        raise HttpError(503, "the conversation store does not answer")
    return {"status": "ok"}


@router.get("/metrics")
async def metrics(request: Request) -> Response:
    """Give the server's metrics in Prometheus's text format."""
    registry = request.app.state.monitor.registry
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)
