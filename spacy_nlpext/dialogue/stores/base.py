"""The tables and queries that SQLite and PostgreSQL share.

A sender has a snapshot, which each turn replaces, and an append-only log of events. Messages for
a push channel are committed with their turn and sent afterwards (a transactional outbox).

A turn holds its sender's lock. A lock can be lost, as when the database restarts, so each write
also compares the snapshot's revision (optimistic concurrency control).
"""

import json
import secrets
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, NamedTuple, TypeAlias, TypeVar
from weakref import WeakValueDictionary

from ...core.errors import DataError

T = TypeVar("T")
Json: TypeAlias = dict[str, Any]
#: Runs a statement with ``?`` for its parameters, and returns a DB-API cursor.
Execute: TypeAlias = Callable[..., Any]

SCHEMA_VERSION = 2
#: Messages that could not be delivered for this long are dropped.
MAX_OUTBOX_SECONDS = 24 * 3600
_PAGE_ROWS = 500
_SCHEMA = """
CREATE TABLE IF NOT EXISTS nlpext_conversations (
    sender {bytes} PRIMARY KEY, conversation TEXT NOT NULL, revision BIGINT NOT NULL,
    updated DOUBLE PRECISION NOT NULL, next_reminder DOUBLE PRECISION, unacknowledged BIGINT);
CREATE INDEX nlpext_conversations_updated ON nlpext_conversations (updated);
CREATE INDEX nlpext_conversations_reminder ON nlpext_conversations (next_reminder)
    WHERE next_reminder IS NOT NULL;
CREATE TABLE nlpext_turns (
    id {serial}, sender {bytes} NOT NULL, revision BIGINT NOT NULL,
    created DOUBLE PRECISION NOT NULL, events TEXT NOT NULL, request BIGINT, replies TEXT);
CREATE INDEX nlpext_turns_sender ON nlpext_turns (sender, request);
CREATE INDEX nlpext_turns_created ON nlpext_turns (created);
CREATE TABLE nlpext_outbox (
    id {serial}, sender {bytes} NOT NULL, channel TEXT NOT NULL,
    created DOUBLE PRECISION NOT NULL, due DOUBLE PRECISION NOT NULL, message TEXT NOT NULL);
CREATE INDEX nlpext_outbox_sender ON nlpext_outbox (sender, id)
"""
_SAVE_SNAPSHOT = """
INSERT INTO nlpext_conversations
    (sender, conversation, revision, updated, next_reminder, unacknowledged)
VALUES (?, ?, ?, ?, ?, ?)
ON CONFLICT (sender) DO UPDATE SET
    conversation = excluded.conversation, revision = excluded.revision, updated = excluded.updated,
    next_reminder = excluded.next_reminder, unacknowledged = excluded.unacknowledged
WHERE nlpext_conversations.revision = ?
"""
_FIND_REVISION = """
SELECT 1 FROM nlpext_conversations WHERE sender = ? AND revision = ?
UNION ALL SELECT 1 FROM nlpext_turns WHERE sender = ? AND revision = ?
"""


class StoreError(DataError):
    """The store cannot be read or written."""


class Snapshot(NamedTuple):
    """A sender's stored state."""

    sender: str
    #: The conversation as JSON, or None for a new sender.
    conversation: str | None = None
    #: A random number that each write changes.
    revision: int = 0
    #: Seconds since the epoch: the latest write, and the earliest reminder.
    updated: float = 0.0
    next_reminder: float | None = None
    #: The latest turn's request key, if its client left before the reply.
    unacknowledged: int | None = None


@dataclass(frozen=True)
class Update:
    """What one transaction writes for a sender."""

    conversation: str
    next_reminder: float | None
    events: Sequence[Json] = ()
    #: Whether `events` take the place of the whole log.
    replaces_log: bool = False
    messages: Sequence[Json] = ()
    #: If set, `Store.replies` finds the messages under this key.
    request: int | None = None
    is_acknowledged: bool = True
    #: If set, the messages wait in this channel's outbox.
    outbox: str | None = None


class Outgoing(NamedTuple):
    """A message that waits in an outbox."""

    id: int
    created: float
    message: Json


def hash_key(*parts: str) -> int:
    """Return a signed 64-bit hash of some texts, which a client cannot make collide."""
    return int.from_bytes(blake2b(_dumps(parts).encode(), digest_size=8).digest(), signed=True)


class Store(ABC):
    """Conversations in a SQL database. Any number of threads may share a store."""

    #: The dialect's names for a byte string, and for a primary key that counts up.
    _column_types: dict[str, str]
    _begin = "BEGIN"
    #: What error messages call this store.
    name: str

    def __init__(self) -> None:
        self._thread_locks: WeakValueDictionary[int, threading.Lock] = WeakValueDictionary()
        self._thread_locks_guard = threading.Lock()

    @abstractmethod
    def _run(self, work: Callable[[Execute], T], sender: str | None = None) -> T:
        """Call `work` with a connection. After a lost connection it may be called again."""

    @abstractmethod
    def _try_lock(self, key: int, sender: str) -> bool:
        """Take a lock against other processes, unless one holds it."""

    @abstractmethod
    def _unlock(self, key: int, sender: str) -> None:
        """Release what `_try_lock` took."""

    @abstractmethod
    def close(self) -> None:
        """Release the connections."""

    def is_reachable(self) -> bool:
        """Say, without waiting for it, whether the database answers."""
        return True

    @contextmanager
    def lock(
        self, sender: str, purpose: str = "turn", gives_up: Callable[[], bool] = lambda: False
    ) -> Iterator[None]:
        """Hold a sender's lock, against all threads and processes that use this database.

        Locks for different purposes are independent. If the lock is busy and `gives_up` returns
        True, this raises `TimeoutError`.
        """
        key = hash_key(purpose, sender)
        with self._thread_locks_guard:
            thread_lock = self._thread_locks.setdefault(key, threading.Lock())
        while not thread_lock.acquire(timeout=0.05):
            if gives_up():
                raise TimeoutError("the conversation is busy")
        try:
            pause = 0.002
            while not self._try_lock(key, sender):
                if gives_up():
                    raise TimeoutError("the conversation is busy")
                time.sleep(pause)
                pause = min(1.5 * pause, 0.1)
            try:
                yield
            finally:
                self._unlock(key, sender)
        finally:
            thread_lock.release()

    def load(self, sender: str) -> Snapshot:
        """Return a sender's snapshot, which is empty for a new sender."""
        rows = self._select(
            "SELECT conversation, revision, updated, next_reminder, unacknowledged"
            " FROM nlpext_conversations WHERE sender = ?",
            sender=sender,
        )
        return Snapshot(sender, *rows[0]) if rows else Snapshot(sender)

    def save(self, loaded: Snapshot, update: Update) -> Snapshot:
        """Commit an update and return the new snapshot. Raise if `loaded` is out of date."""
        sender, revision, now = _encode(loaded.sender), secrets.randbits(62) + 1, time.time()
        unacknowledged = None if update.is_acknowledged else update.request
        fields = update.conversation, revision, now, update.next_reminder, unacknowledged

        def write(execute: Execute) -> None:
            if not execute(_SAVE_SNAPSHOT, (sender, *fields, loaded.revision)).rowcount:
                if execute(_FIND_REVISION, (sender, revision) * 2).fetchall():
                    return  # an earlier attempt was committed just before its connection broke
                raise StoreError("another server changed the conversation meanwhile", self.name)
            if update.replaces_log:
                execute("DELETE FROM nlpext_turns WHERE sender = ?", (sender,))
            if update.events or update.request is not None:
                replies = None if update.request is None else _dumps(update.messages)
                execute(
                    "INSERT INTO nlpext_turns (sender, revision, created, events, request, replies)"
                    " VALUES (?, ?, ?, ?, ?, ?)",
                    (sender, revision, now, _dumps(update.events), update.request, replies),
                )
            for message in update.messages if update.outbox else ():
                execute(
                    "INSERT INTO nlpext_outbox (sender, channel, created, due, message)"
                    " VALUES (?, ?, ?, ?, ?)",
                    (sender, update.outbox, now, now, _dumps(message)),
                )

        self._transaction(write, loaded.sender)
        return Snapshot(loaded.sender, *fields)

    def replies(self, sender: str, request: int) -> list[Json] | None:
        """Return the messages that answered a request, or None if it has not been answered."""
        rows = self._select(
            "SELECT replies FROM nlpext_turns WHERE sender = ? AND request = ? ORDER BY id DESC",
            request,
            sender=sender,
        )
        return json.loads(rows[0][0]) if rows else None

    def events(self, sender: str) -> list[Json]:
        """Return a sender's whole log, oldest first."""
        query = "SELECT events FROM nlpext_turns WHERE sender = ? ORDER BY id"
        return [event for (own,) in self._select(query, sender=sender) for event in json.loads(own)]

    def senders(self, since: float = 0.0) -> Iterator[str]:
        """Yield the senders whose conversations have changed since a time."""
        query = (
            "SELECT sender FROM nlpext_conversations WHERE sender >= ? AND updated >= ?"
            f" ORDER BY sender LIMIT {_PAGE_ROWS}"
        )
        start = b""
        while rows := self._select(query, start, since):
            yield from (_decode(sender) for (sender,) in rows)
            start = rows[-1][0] + b"\0"

    def senders_with_due_reminders(self) -> list[str]:
        """Return some of the senders whose reminders are due, the longest overdue first."""
        query = (
            "SELECT sender FROM nlpext_conversations WHERE next_reminder <= ?"
            f" ORDER BY next_reminder LIMIT {_PAGE_ROWS}"
        )
        return [_decode(sender) for (sender,) in self._select(query, time.time())]

    def delete(self, sender: str) -> bool:
        """Delete all that is stored of a sender, and say whether there was anything."""
        with self.lock(sender):
            return self._transaction(
                lambda execute: delete_sender(execute, _encode(sender)), sender
            )

    def expire(self, retention_seconds: float | None) -> None:
        """Delete stale outgoing messages and, with a retention time, all that is older.

        A conversation's snapshot stays while a reminder is scheduled.
        """
        now = time.time()
        max_wait = min(MAX_OUTBOX_SECONDS, retention_seconds or MAX_OUTBOX_SECONDS)
        self._delete_where("nlpext_outbox", "id", "created < ?", now - max_wait)
        if retention_seconds is not None:
            cutoff, idle = now - retention_seconds, "updated < ? AND next_reminder IS NULL"
            self._delete_where("nlpext_turns", "id", "created < ?", cutoff)
            self._delete_where("nlpext_conversations", "sender", idle, cutoff)

    def outbox_recipients(self) -> list[tuple[str, str]]:
        """Return each sender and channel for which messages are due to be sent."""
        query = "SELECT sender, channel FROM nlpext_outbox GROUP BY 1, 2 HAVING MAX(due) <= ?"
        return [(_decode(sender), channel) for sender, channel in self._select(query, time.time())]

    def outbox(self, sender: str, channel: str) -> list[Outgoing]:
        """Return the messages that wait for a sender on a channel, oldest first."""
        query = "SELECT id, created, message FROM nlpext_outbox WHERE sender = ? AND channel = ?"
        rows = self._select(f"{query} ORDER BY id", channel, sender=sender)
        return [Outgoing(id, created, json.loads(message)) for id, created, message in rows]

    def mark_sent(self, sender: str, outgoing: Outgoing) -> None:
        """Take a message out of its outbox."""
        query = "DELETE FROM nlpext_outbox WHERE id = ?"
        self._run(lambda execute: execute(query, (outgoing.id,)).rowcount, sender)

    def postpone(self, sender: str, outgoing: Outgoing, seconds: float) -> None:
        """Leave a message's recipient out of `outbox_recipients` for a while."""
        query, due = "UPDATE nlpext_outbox SET due = ? WHERE id = ?", time.time() + seconds
        self._run(lambda execute: execute(query, (due, outgoing.id)).rowcount, sender)

    def _select(self, query: str, *parameters: Any, sender: str | None = None) -> list[Any]:
        """Return a query's rows. A sender is its first parameter."""
        values = parameters if sender is None else (_encode(sender), *parameters)
        return self._run(lambda execute: execute(query, values).fetchall(), sender)

    def _transaction(self, work: Callable[[Execute], T], sender: str | None = None) -> T:
        def atomically(execute: Execute) -> T:
            execute(self._begin)
            result = work(execute)
            execute("COMMIT")
            return result

        return self._run(atomically, sender)

    def _delete_where(self, table: str, key: str, condition: str, cutoff: float) -> None:
        """Delete a page of rows at a time, so that turns can run in between."""
        page = f"SELECT {key} FROM {table} WHERE {condition} LIMIT {_PAGE_ROWS}"
        query = f"DELETE FROM {table} WHERE {condition} AND {key} IN ({page})"
        while self._run(lambda execute: execute(query, (cutoff, cutoff)).rowcount) == _PAGE_ROWS:
            time.sleep(0.001)

    def _create_tables(self, execute: Execute) -> None:
        """Bring the database to this release's schema. The caller holds a transaction."""
        execute("CREATE TABLE IF NOT EXISTS nlpext_schema (version INTEGER NOT NULL)")
        ((version,),) = execute("SELECT MAX(version) FROM nlpext_schema").fetchall()
        if version is None:
            self._upgrade_unversioned(execute)
            for statement in _SCHEMA.format(**self._column_types).split(";"):
                execute(statement)
            execute("INSERT INTO nlpext_schema VALUES (?)", (SCHEMA_VERSION,))
        elif version > SCHEMA_VERSION:
            raise StoreError("a newer release of spacy-nlpext wrote these conversations", self.name)

    def _upgrade_unversioned(self, execute: Execute) -> None:  # noqa: B027 (an optional hook)
        """Convert the table of release 0.2.0, if this kind of database can have one."""


def delete_sender(execute: Execute, sender: bytes) -> bool:
    """Delete a sender's rows from every table, and say whether there were any."""
    tables = "nlpext_outbox", "nlpext_turns", "nlpext_conversations"
    counts = [execute(f"DELETE FROM {t} WHERE sender = ?", (sender,)).rowcount for t in tables]
    return any(counts)


def _dumps(value: Any) -> str:
    """Return ASCII JSON, since PostgreSQL's texts hold neither NUL nor lone surrogates."""
    return json.dumps(value, separators=(",", ":"))


def _encode(sender: str) -> bytes:
    return sender.encode("utf-8", "surrogatepass")


def _decode(sender: bytes) -> str:
    return sender.decode("utf-8", "surrogatepass")
