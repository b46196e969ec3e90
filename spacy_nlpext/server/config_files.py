"""Rasa's ``credentials.yml`` and ``endpoints.yml``. ``${NAME}`` is an environment variable."""

import base64
import logging
import os
import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from ..core.errors import DataError, warn_of
from ..core.paths import PathLike
from ..formats.yaml import YamlMap, read_yaml
from .settings import Settings

log = logging.getLogger(__name__)
_VARIABLE = re.compile(r"\$\{(\w+)\}")


@dataclass(frozen=True)
class Endpoint:
    """Another server's address, and the headers that go with each request to it."""

    url: str
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class SocketOptions:
    """The ``socketio`` section of credentials.yml, with Rasa's defaults."""

    user_message_evt: str = "user_uttered"
    bot_message_evt: str = "bot_uttered"
    namespace: str = "/"
    session_persistence: bool = False
    socketio_path: str = "/socket.io"
    jwt_key: str | None = None
    jwt_method: str = "HS256"
    metadata_key: str = "metadata"


@dataclass(frozen=True)
class Channels:
    """The chat channels that are configured."""

    #: The REST channel is always served, but it is public only if no file leaves it out.
    lists_rest: bool = True
    socketio: SocketOptions | None = None
    callback: Endpoint | None = None


def read_channels(settings: Settings) -> Channels:
    """Return the channels of credentials.yml."""
    file = _read(settings.credentials, settings.project_folder, "credentials.yml")
    if file is None:
        return Channels()
    # "rasa" is Rasa Enterprise's own channel, which every new project lists.
    _warn_of_others(file, {"rest", "socketio", "callback", "rasa"}, "channels")
    return Channels(
        "rest" in file,
        _socket_options(file.mapping("socketio")) if "socketio" in file else None,
        _endpoint(file.mapping("callback")) if "callback" in file else None,
    )


def read_endpoints(settings: Settings) -> tuple[PathLike | None, Endpoint | None]:
    """Return the store and the action server: the settings' own, or else endpoints.yml's."""
    store, actions = settings.store, Endpoint(settings.action_url) if settings.action_url else None
    file = _read(settings.endpoints, settings.project_folder, "endpoints.yml")
    if file is None:
        return store, actions
    # The store does a lock store's work.
    _warn_of_others(file, {"action_endpoint", "tracker_store", "lock_store"}, "endpoints")
    if actions is None and file.get("action_endpoint"):
        actions = _endpoint(file.mapping("action_endpoint"))
    if store is None and file.get("tracker_store"):
        store = _store(file.mapping("tracker_store"))
    return store, actions


def _read(path: Path | None, folder: Path | None, name: str) -> YamlMap | None:
    if path is None:
        if folder is None or not (folder / name).is_file():
            return None
        path = folder / name
        log.info("Reading %s", path)
    return read_yaml(path)


def _warn_of_others(section: YamlMap, known: set[str], what: str) -> None:
    others = [key for key in section if key not in known]
    faults = [DataError(key, section.path, section.line_of(key)) for key in others]
    warn_of(f"these {what} are not supported, and are ignored", faults)


def _text(section: YamlMap, key: str, default: str | None = None) -> str:
    """Return an item with its environment variables filled in. With no default it is required."""

    def value_of(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise section.error(f"the environment variable {match[1]} is not set", key)
        return os.environ[match[1]]

    if default is not None and section.get(key) in (None, ""):
        return default
    return _VARIABLE.sub(value_of, section.text(key))


def _endpoint(section: YamlMap) -> Endpoint:
    known = {"url", "headers", "params", "token", "token_name", "basic_auth"}
    _warn_of_others(section, known, "settings")
    url = urlsplit(_text(section, "url"))
    if url.scheme not in ("http", "https") or not url.netloc:
        raise section.error("the URL must start with http:// or https://", "url")
    headers, query = (_texts(section.mapping(key)) for key in ("headers", "params"))
    if token := _text(section, "token", ""):
        query[_text(section, "token_name", "token")] = token
    if login := section.mapping("basic_auth"):
        pair = f"{_text(login, 'username')}:{_text(login, 'password')}"
        headers["Authorization"] = f"Basic {base64.b64encode(pair.encode()).decode()}"
    whole_query = "&".join(filter(None, [url.query, urlencode(query)]))
    return Endpoint(url._replace(query=whole_query).geturl(), headers)


def _texts(section: YamlMap) -> dict[str, str]:
    return {key: _text(section, key, "") for key in section}


def _socket_options(section: YamlMap) -> SocketOptions:
    names = {option.name for option in fields(SocketOptions)}
    _warn_of_others(section, names, "settings")
    # An empty jwt_key, as from an empty variable, must not turn the check off.
    given = {key: _text(section, key) for key in names if section.get(key) is not None}
    if given.get("jwt_key") == "":
        raise section.error("jwt_key is empty", "jwt_key")
    persists = given.pop("session_persistence", "false").lower()
    if persists not in ("true", "false"):
        raise section.error("session_persistence must be true or false", "session_persistence")
    return SocketOptions(**given, session_persistence=persists == "true")


def _store(section: YamlMap) -> str | None:
    kind = _text(section, "type", "in_memory").lower()
    if kind in ("in_memory", "inmemorytrackerstore"):
        return None
    url = _text(section, "url", "") or _text(section, "host", "")
    dialect = url.partition("://")[0] if "://" in url else _text(section, "dialect", "sqlite")
    dialect = dialect.lower().partition("+")[0]
    if kind != "sql" or dialect not in ("sqlite", "postgresql", "postgres"):
        cause = (
            f"conversations cannot be kept in {dialect if kind == 'sql' else kind}: "
            "use 'type: SQL' with the dialect postgresql or sqlite, or give --store"
        )
        raise section.error(cause, "type")
    if "://" in url:
        return url
    database = _text(section, "db", "rasa.db")
    if dialect == "sqlite":
        return database
    user, password = (quote(_text(section, key, ""), safe="") for key in ("username", "password"))
    login = f"{user}:{password}@" if password else f"{user}@" if user else ""
    port = _text(section, "port", "")
    address = f"{url}:{port}" if port and ":" not in url else url
    query = urlencode(_texts(section.mapping("query")), quote_via=quote)
    return f"postgresql://{login}{address}/{quote(database, safe='')}?{query}".rstrip("?")
