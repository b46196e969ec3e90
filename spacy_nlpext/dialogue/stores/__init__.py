"""Where conversations are kept between turns: in memory, in SQLite or in PostgreSQL."""

import os
import re

from ...core.errors import NlpextError, require
from ...core.paths import PathLike
from .base import Snapshot, Store, StoreError, Update
from .sqlite import MemoryStore, SqliteStore

__all__ = ["MemoryStore", "Snapshot", "SqliteStore", "Store", "StoreError", "Update", "open_store"]

# One letter is a Windows drive. `Path` makes one slash of a URL's two.
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+):[/\\]", re.IGNORECASE)


def open_store(location: PathLike | None, *, create: bool = True) -> Store:
    """Open a store.

    location: a ``postgresql://`` URL, a SQLite file's path or ``sqlite:///`` URL, or None for
        memory.
    create: whether a SQLite file that does not exist is made.
    """
    if location is None:
        return MemoryStore()
    text = os.fspath(location)
    match = _SCHEME.match(text)
    if match is None:
        return SqliteStore(text, create=create)
    # SQLAlchemy's URLs may name a driver, as in postgresql+psycopg2://.
    scheme, rest = match[1].lower().partition("+")[0], text[len(match[1]) :]
    if scheme in ("postgresql", "postgres") and rest.startswith("://"):
        require("psycopg", "postgres")
        from .postgres import PostgresStore

        return PostgresStore(f"postgresql{rest}")
    if scheme == "sqlite" and rest.startswith(":///"):
        return SqliteStore(rest.removeprefix(":///"), create=create)
    raise NlpextError(
        f"cannot keep conversations at a URL that starts with {match[0]!r}: give "
        "postgresql://USER@HOST/DATABASE, or the path of a SQLite file"
    )
