"""A user's SQLite file, on which nothing but reading can be done, and only for so long."""

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any, NamedTuple, TypeAlias

from ...core.errors import DataError, NlpextError
from ...core.paths import PathLike
from ...formats.files import open_bytes, suffix_of

SUFFIXES = (".sqlite", ".sqlite3", ".db", ".db3")
#: Each table's or view's columns, all in lower case.
Schema: TypeAlias = dict[str, list[str]]
#: A table and one of its columns.
Column: TypeAlias = tuple[str, str]

_READING = (
    *(sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ),
    *(sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE),
)
_WRITES = "the query does more than read"
_MAX_CELL_LENGTH = 1 << 26
_INSTRUCTIONS_BETWEEN_CHECKS = 1000


class QueryError(NlpextError):
    """A query is not valid, would write, or ran out of time."""


class Rows(NamedTuple):
    """What a query gave."""

    columns: list[str]
    rows: list[tuple[Any, ...]]
    #: Whether it had more rows than the limit.
    truncated: bool


class Database:
    """A file, which is opened again whenever it changes; or its bytes, as `image`."""

    def __init__(self, path: PathLike, image: bytes | None = None) -> None:
        self.path, self.image = Path(path).absolute(), image
        self._lock = RLock()
        self._open: tuple[Any, sqlite3.Connection] | None = None

    def run(
        self,
        sql: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        max_seconds: float = 5.0,
        max_rows: int = 1000,
    ) -> Rows:
        """Run one statement that only reads."""
        with self._cursor(max_seconds) as cursor:
            rows = cursor.execute(sql, parameters or {}).fetchmany(max_rows + 1)
            if cursor.description is None:
                raise QueryError("there is no query")
            columns = [column[0] for column in cursor.description]
        return Rows(columns, rows[:max_rows], len(rows) > max_rows)

    def program(self, sql: str, parameters: Mapping[str, Any] | None = None) -> list[Any]:
        """Compile a query without running it. Queries with equal programs give equal rows."""
        with self._cursor(None) as cursor:
            program = [row[:7] for row in cursor.execute(f"EXPLAIN {sql}", parameters or {})]
        # The authorizer is not asked about VACUUM until it runs.
        if not any(step[1] == "ResultRow" for step in program):
            raise QueryError(_WRITES)
        return program

    def texts(self, table: str, column: str, longest: int) -> Iterator[str]:
        """Yield a column's distinct texts of at most `longest` characters."""
        name = f"{_quoted(table)}.{_quoted(column)}"
        wanted = f"typeof({name}) = 'text' AND length({name}) <= ?"
        with self._cursor(None) as cursor:
            cursor.execute(
                f"SELECT DISTINCT {name} FROM {_quoted(table)} WHERE {wanted}", [longest]
            )
            yield from (text for (text,) in cursor)

    def schema(self) -> Schema:
        """Return the tables and views that can be read."""
        schema = {}
        listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"
        for (table,) in self.run(listing, max_rows=1 << 20).rows:
            try:
                columns = self.run(f"SELECT * FROM {_quoted(table)} LIMIT 0").columns
            except QueryError:  # it needs an extension, and so would any query on it
                continue
            schema[folded(table)] = list(map(folded, columns))
        return schema

    def snapshot(self) -> bytes:
        """Return the bytes of the database as it is now."""
        if not self.schema():
            raise DataError("the database has no table", self.path)
        with self._lock:
            connection = self._connection()
            connection.set_authorizer(None)
            try:
                return connection.serialize()
            finally:
                connection.set_authorizer(_authorize)

    def stamp(self) -> Any:
        """Return something that changes when the data does."""
        if self.image is not None:
            return None
        if not self.path.is_file():
            cause = (
                "there is no such database: if it has moved, set database under "
                "[components.nlpext_sql] in the pipeline's config.cfg"
            )
            raise DataError(cause, self.path)
        files = filter(Path.exists, (self.path, Path(f"{self.path.resolve()}-wal")))
        return [(s.st_ino, s.st_mtime_ns, s.st_size) for s in map(os.stat, files) if s.st_size]

    @contextmanager
    def _cursor(self, max_seconds: float | None) -> Iterator[sqlite3.Cursor]:
        with self._lock:
            connection = self._connection()
            deadline = time.monotonic() + (float("inf") if max_seconds is None else max_seconds)
            connection.set_progress_handler(
                lambda: time.monotonic() > deadline, _INSTRUCTIONS_BETWEEN_CHECKS
            )
            cursor = connection.cursor()
            try:
                yield cursor
            except (sqlite3.Error, OverflowError, UnicodeError) as error:
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
                if code == sqlite3.SQLITE_INTERRUPT:
                    raise QueryError(f"the query ran for over {max_seconds} seconds") from None
                if code == sqlite3.SQLITE_AUTH:
                    raise QueryError(_WRITES) from None
                if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_BUSY):
                    raise DataError(f"cannot read the database: {error}", self.path) from None
                raise QueryError(f"SQLite refuses the query: {error}") from None
            finally:
                cursor.close()

    def _connection(self) -> sqlite3.Connection:
        state = os.getpid(), self.stamp()  # a connection must not cross a fork
        if self._open is None or self._open[0] != state:
            try:
                self._open = state, self._connect()
            except sqlite3.Error as error:
                raise DataError(f"cannot open the database: {error}", self.path) from None
        return self._open[1]

    def _connect(self) -> sqlite3.Connection:
        image = self.image
        if image is None and suffix_of(self.path) != self.path.suffix.lower():  # compressed
            with open_bytes(self.path) as file:
                image = file.read()
        uri = f"{self.path.as_uri()}?mode=ro" if image is None else ":memory:"
        connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
        if image is not None:  # bytes 18 and 19 would ask for a write-ahead log, which needs a file
            connection.deserialize(image[:18] + b"\x01\x01" + image[20:])
        connection.text_factory = lambda data: data.decode(errors="replace")
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_CELL_LENGTH)
        connection.set_authorizer(_authorize)
        return connection


def folded(name: str) -> str:
    """Return a name in lower case as far as SQLite ignores case, which is in ASCII only."""
    return name.encode().lower().decode()


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _authorize(action: int, *details: str | None) -> int:
    return sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
