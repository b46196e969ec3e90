"""``nlpext serve``."""

import socket
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import NlpextError, require
from ..server.settings import Settings
from .console import say
from .pipelines import ActionUrl, Code, GpuId, Store, import_code


def command(
    pipeline: Annotated[
        str | None,
        typer.Argument(help="A pipeline's folder or installed name. Default: the ready ones."),
    ] = None,
    host: Annotated[
        str, typer.Option(help="Any but a loopback address needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 5005,
    token: Annotated[
        str | None, typer.Option(envvar="NLPEXT_TOKEN", help="Require this bearer token.")
    ] = None,
    cors: Annotated[
        list[str] | None,
        typer.Option(metavar="ORIGIN", help="Let this site's pages call the server. * is any."),
    ] = None,
    public_channels: Annotated[
        bool, typer.Option("--public-channels", help="Let anyone chat, without the token.")
    ] = False,
    max_body_bytes: Annotated[int, typer.Option(min=1, help="The largest request.")] = (
        Settings.max_body_bytes
    ),
    max_requests: Annotated[int, typer.Option(min=1, help="Requests under way at once.")] = (
        Settings.max_requests
    ),
    timeout: Annotated[float, typer.Option(help="Seconds that a request may take.")] = (
        Settings.timeout
    ),
    workers: Annotated[int, typer.Option(min=1, help="The most processes for long requests.")] = (
        Settings.workers
    ),
    watch: Annotated[
        bool, typer.Option("--watch", help="Reload the pipeline when its folder changes.")
    ] = False,
    access_log: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Log each request here. - is the console.")
    ] = None,
    store: Store = None,
    retention_days: Annotated[
        float | None, typer.Option(metavar="DAYS", help="Delete turns older than this.")
    ] = None,
    action_url: ActionUrl = None,
    action_timeout: Annotated[float, typer.Option(help="Seconds that an action may take.")] = (
        Settings.action_timeout
    ),
    credentials: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Rasa's channels [./credentials.yml].")
    ] = None,
    endpoints: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Rasa's endpoints [./endpoints.yml].")
    ] = None,
    code: Code = None,
    gpu_id: GpuId = -1,
) -> None:
    """Serve a pipeline over HTTP, with a page to try it and Rasa's endpoints.

    \b
    Example:
      nlpext serve my_nlu --port 5005
      curl localhost:5005/model/parse -d '{"text": "fly to Oslo"}'
    """
    settings = Settings(
        host=host,
        token=token,
        cors=cors or (),
        public_channels=public_channels,
        max_body_bytes=max_body_bytes,
        max_requests=max_requests,
        timeout=timeout,
        workers=workers,
        watch=watch,
        access_log=access_log,
        store=store,
        retention_days=retention_days,
        action_url=action_url,
        action_timeout=action_timeout,
        credentials=credentials,
        endpoints=endpoints,
        project_folder=Path(),
        code=code or (),
        gpu_id=gpu_id,
    )
    for module in ("uvicorn", "fastapi", "prometheus_client"):
        require(module, "server")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise NlpextError(f"cannot listen on {host} port {port}: {error.strerror}") from error

    from ..server.app import create_app
    from ..server.main import run

    with listener:
        import_code(code)
        app = create_app(pipeline, settings)
        address = f"[{host}]" if ":" in host else host
        served = pipeline or "the ready pipelines"
        say(f"Serving {served} at http://{address}:{listener.getsockname()[1]}/")
        run(app, listener)
