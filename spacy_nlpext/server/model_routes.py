"""Rasa's routes about the model: parsing, its status and domain, and replacing it."""

from fastapi import APIRouter, Depends, Request
from starlette.responses import Response

from .. import __version__
from ..core.errors import ModelError
from ..dialogue.payloads import parse_payload
from ..dialogue.transcripts import dump_yaml
from . import operations
from .bodies import NewModel, Text
from .guard import needs_token
from .replies import HttpError, json_reply
from .turns import turns_of

router = APIRouter(tags=["Model"])
_PRIVATE = [Depends(needs_token)]


@router.post("/model/parse", openapi_extra=Text.openapi())
async def parse(request: Request) -> Response:
    """Give a text's intent and entities. Out of scope, the intent is `nlu_fallback`."""
    body = await Text.of(request, status_if_incomplete=500)
    model = request.app.state.models.current
    if operations.find_nlu(model.nlp) is None:
        raise HttpError(409, "the pipeline has no nlpext_nlu component")
    payload = parse_payload(body.text)
    return json_reply(payload or (await model.run(operations.parse, [body.text]))[0])


@router.put("/model", status_code=204, dependencies=_PRIVATE, openapi_extra=NewModel.openapi())
async def replace_model(request: Request) -> Response:
    """Load a pipeline, and serve it once it is ready. If it does not load, the old one stays."""
    body = await NewModel.of(request) if await request.body() else NewModel()
    try:
        await request.app.state.models.reload(body.model_file)
    except ModelError as error:
        raise HttpError(400, str(error), "LoadingError") from None
    return Response(status_code=204)


@router.get("/status", dependencies=_PRIVATE)
async def status(request: Request) -> Response:
    """Name the pipeline, and give a hash of its files."""
    snapshot = request.app.state.models.current.snapshot
    return json_reply(
        {"model_file": snapshot.name, "model_id": snapshot.id, "num_active_training_jobs": 0}
    )


@router.get("/domain", dependencies=_PRIVATE)
async def domain(request: Request) -> Response:
    """Give the assistant's domain as JSON or, if the `Accept` header asks for it, as YAML."""
    content = turns_of(request).assistant.dialogue.domain.to_rasa()
    if request.headers.get("accept", "").endswith(("yml", "yaml")):
        return Response(dump_yaml(content), media_type="application/x-yaml")
    return json_reply(content)


@router.get("/version")
async def version() -> dict[str, str]:
    """Give this package's version."""
    return {"version": __version__, "minimum_compatible_version": "0.1.0"}
