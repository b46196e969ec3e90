"""What a server is started with."""

import ipaddress
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import NlpextError
from ..core.paths import PathLike

_ORIGIN = re.compile(r"\*|null|[a-z][a-z0-9+.-]*://[^/*\s]+")


def is_loopback(host: str) -> bool:
    """Say whether a host name or address reaches only this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class Settings:
    """A server's address, access rules and limits. The fields are ``nlpext serve``'s options."""

    host: str = "127.0.0.1"
    #: If set, every request must carry it, except for the page and the health checks.
    token: str | None = None
    max_body_bytes: int = 1 << 20
    #: Requests being read, waiting or worked on. One more is refused with status 503.
    max_requests: int = 512
    #: For an assistant: a SQLite file or a PostgreSQL URL, and the action server.
    store: PathLike | None = None
    action_url: str | None = None
    #: Seconds that a custom action may take, and that a request may take apart from that.
    action_timeout: float = 300.0
    timeout: float = 60.0
    #: The most worker processes for long requests.
    workers: int = 2
    #: The origins whose pages may call the server, or ``*``.
    cors: Sequence[str] = ()
    #: Whether the chat channels are open to callers without the token.
    public_channels: bool = False
    credentials: Path | None = None
    endpoints: Path | None = None
    #: Where an assistant looks for credentials.yml and endpoints.yml, if they are not named.
    project_folder: Path | None = None
    retention_days: float | None = None
    #: A file to append to, or ``-`` for standard output.
    access_log: PathLike | None = None
    #: Whether the pipeline is reloaded when its folder changes.
    watch: bool = False
    #: Python files that worker processes import before they load the pipeline.
    code: Sequence[Path] = ()
    gpu_id: int = -1

    def __post_init__(self) -> None:
        if not self.token and not is_loopback(self.host):
            raise NlpextError(
                f"other machines can reach {self.host or 'every address'}, so it needs a token: "
                "set NLPEXT_TOKEN, or use --token"
            )
        for name in ("timeout", "action_timeout", "retention_days", "workers"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise NlpextError(f"--{name.replace('_', '-')} must be above 0, got {value}")
        for origin in self.origins:
            if not _ORIGIN.fullmatch(origin):
                raise NlpextError(f"--cors takes * or an origin like https://a.org, got {origin!r}")

    @property
    def origins(self) -> list[str]:
        """The origins of `cors`, as browsers spell them."""
        given = [self.cors] if isinstance(self.cors, str) else self.cors
        return [one.lower().rstrip("/") for text in given for one in text.replace(",", " ").split()]
