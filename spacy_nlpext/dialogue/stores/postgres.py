"""Conversations in PostgreSQL, which servers on any number of machines may share.

A sender's lock is a session-level advisory lock. It needs no open transaction, so one connection
holds the locks of many slow turns, and the database releases them when a server dies.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict

from ...core.errors import LimitError
from .base import Execute, Store, StoreError, hash_key

T = TypeVar("T")

#: How long a query waits for a database that is down or restarting.
MAX_OUTAGE_SECONDS = 30.0
#: An index's key must fit in a third of a page.
MAX_SENDER_BYTES = 2000
_N_CONNECTIONS = 4
# Both ends notice within half a minute that the other's machine has gone.
_CLIENT_DEFAULTS = {
    "application_name": "nlpext",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "25000",
}
_SESSION_SETTINGS = (
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;"
    "SET default_transaction_isolation = 'read committed'"
)
_TRY_LOCK = "SELECT pg_try_advisory_lock(?)"


class _Connection:
    """A connection that threads use in turn. After a break it reconnects and retakes its locks."""

    def __init__(self, parameters: dict[str, Any]) -> None:
        self.locks: set[int] = set()
        self._parameters = parameters
        self._guard = threading.Lock()
        self._connection: psycopg.Connection[Any] | None = None

    def run(self, work: Callable[[Execute], T], max_wait: float) -> T:
        if not self._guard.acquire(timeout=max_wait):
            raise psycopg.OperationalError("the database does not answer")
        try:
            if self._connection is None or self._connection.closed:
                self._connection = psycopg.connect(**self._parameters, autocommit=True)
                self._connection.execute(_SESSION_SETTINGS)
                for key in list(self.locks):
                    self._execute(_TRY_LOCK, (key,))
            try:
                return work(self._execute)
            except BaseException:
                with suppress(psycopg.Error):
                    self._connection.rollback()
                raise
        finally:
            self._guard.release()

    def close(self) -> None:
        with self._guard:
            if self._connection is not None:
                self._connection.close()

    def _execute(self, query: str, parameters: Any = None) -> Any:
        assert self._connection is not None
        return self._connection.execute(query.replace("?", "%s"), parameters)


class PostgresStore(Store):
    """Conversations in the database of a libpq URL. The tables are made if they are missing."""

    _column_types = {"bytes": "BYTEA", "serial": "BIGSERIAL PRIMARY KEY"}  # noqa: RUF012

    def __init__(self, url: str) -> None:
        super().__init__()
        try:
            parameters: dict[str, Any] = _CLIENT_DEFAULTS | conninfo_to_dict(url)
        except psycopg.Error:  # its message would repeat the password
            raise StoreError(
                "the store's URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
                "with special characters percent-encoded"
            ) from None
        self.name = f"PostgreSQL database {parameters.get('dbname', '')}".strip()
        self._for_turns = [_Connection(parameters) for _ in range(_N_CONNECTIONS)]
        self._for_upkeep = _Connection(parameters)
        # A wrong address or password is reported at once.
        self._max_outage = 0.0
        self._transaction(self._create_tables)
        self._max_outage = MAX_OUTAGE_SECONDS

    def is_reachable(self) -> bool:
        """Say, without waiting for it, whether the database answers."""
        for _ in range(2):  # the first attempt may only find that an old connection has broken
            with suppress(psycopg.Error):
                return bool(self._for_upkeep.run(lambda execute: execute("SELECT 1"), 1.0))
        return False

    def close(self) -> None:
        """Close the connections, which releases their locks."""
        self._max_outage = 0.0
        for connection in (*self._for_turns, self._for_upkeep):
            connection.close()

    def _connection_for(self, sender: str | None) -> _Connection:
        if sender is None:
            return self._for_upkeep
        if (size := len(sender.encode("utf-8", "surrogatepass"))) > MAX_SENDER_BYTES:
            raise LimitError(f"a sender's name may have {MAX_SENDER_BYTES:,} bytes, got {size:,}")
        return self._for_turns[hash(sender) % _N_CONNECTIONS]

    def _run(self, work: Callable[[Execute], T], sender: str | None = None) -> T:
        connection, start, pause = self._connection_for(sender), time.monotonic(), 0.02
        while True:
            try:
                return connection.run(work, MAX_OUTAGE_SECONDS)
            except psycopg.Error as error:
                is_transient = isinstance(error, psycopg.OperationalError)
                if not is_transient or time.monotonic() - start >= self._max_outage:
                    cause = str(error).partition("\n")[0]
                    raise StoreError(f"cannot keep conversations: {cause}", self.name) from error
            time.sleep(pause)
            pause = min(2 * pause, 0.5)

    def _try_lock(self, key: int, sender: str) -> bool:
        def take(execute: Execute) -> bool:
            (is_taken,) = execute(_TRY_LOCK, (key,)).fetchone()
            if is_taken:
                self._connection_for(sender).locks.add(key)
            return is_taken

        return self._run(take, sender)

    def _unlock(self, key: int, sender: str) -> None:
        connection = self._connection_for(sender)
        connection.locks.discard(key)
        try:
            connection.run(lambda execute: execute("SELECT pg_advisory_unlock(?)", (key,)), -1)
        except psycopg.Error:
            connection.close()  # which releases the lock

    def _create_tables(self, execute: Execute) -> None:
        execute("SELECT pg_advisory_xact_lock(?)", (hash_key("schema"),))
        super()._create_tables(execute)
