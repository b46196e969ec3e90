"""Conversations in SQLite: in a file, or in this process's memory."""

import json
import os
import secrets
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from ...core.paths import PathLike
from .base import Execute, Snapshot, Store, StoreError, Update, delete_sender

T = TypeVar("T")


class _Sqlite(Store):
    """One connection, which threads use in turn."""

    _column_types = {"bytes": "BLOB", "serial": "INTEGER PRIMARY KEY AUTOINCREMENT"}  # noqa: RUF012
    _begin = "BEGIN IMMEDIATE"

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self._guard = threading.Lock()
        with self._errors():
            self._database = sqlite3.connect(
                name, timeout=30, isolation_level=None, check_same_thread=False
            )

    def close(self) -> None:
        """Close the database."""
        with self._guard:
            self._database.close()

    def _run(self, work: Callable[[Execute], T], sender: str | None = None) -> T:
        with self._guard, self._errors():
            try:
                return work(self._database.execute)
            finally:
                self._database.rollback()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise StoreError(f"cannot keep conversations here: {cause}", self.name) from error


class MemoryStore(_Sqlite):
    """Conversations in this process.

    Past `max_bytes` the oldest turns leave the log, and then the conversations that have been
    silent the longest are forgotten.
    """

    def __init__(self, max_bytes: int = 64 << 20) -> None:
        super().__init__(":memory:")
        self._transaction(self._create_tables)
        self._max_bytes = max_bytes + self._run(_used_bytes)

    def __len__(self) -> int:
        return self._select("SELECT COUNT(*) FROM nlpext_conversations")[0][0]

    def save(self, loaded: Snapshot, update: Update) -> Snapshot:
        """Commit an update, then make room."""

        def make_room(execute: Execute) -> None:
            while _used_bytes(execute) > self._max_bytes and _evict(execute):
                pass

        saved = super().save(loaded, update)
        self._run(make_room)
        return saved

    def _try_lock(self, key: int, sender: str) -> bool:
        return True

    def _unlock(self, key: int, sender: str) -> None:
        pass


class SqliteStore(_Sqlite):
    """Conversations in a SQLite file, which processes on one machine may share.

    SQLite's own lock would hold up all senders while one waits for an action. So a sender's lock
    is a row that names its owner: a file in the folder ``<path>-locks``, which the owner keeps
    locked and the system releases when the owner dies.
    """

    def __init__(self, path: PathLike, *, create: bool = True) -> None:
        from filelock import FileLock

        path = Path(path).absolute()
        self.name, self._lock_folder = str(path), Path(f"{path}-locks")
        with self._errors():
            if not path.exists():  # conversations are private
                os.close(os.open(path, os.O_RDWR | (os.O_CREAT if create else 0), 0o600))
            super().__init__(str(path))
            self._database.execute("PRAGMA schema_version")
            self._lock_folder.mkdir(0o700, exist_ok=True)
            with FileLock(self._lock_folder / "setup"):
                self._database.executescript(
                    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                    "PRAGMA secure_delete = ON;"
                    "CREATE TABLE IF NOT EXISTS nlpext_locks (key INTEGER PRIMARY KEY, owner TEXT)"
                )
                self._transaction(self._create_tables)
                for file in self._lock_folder.glob("owner-*"):
                    self._is_alive(file.name)
                self._owner = f"owner-{secrets.token_hex(8)}"
                self._owner_lock = FileLock(self._lock_folder / self._owner, thread_local=False)
                self._owner_lock.acquire()

    def delete(self, sender: str) -> bool:
        """Delete all that is stored of a sender, and its copies in the write-ahead log."""
        existed = super().delete(sender)
        self._select("PRAGMA wal_checkpoint(TRUNCATE)")
        return existed

    def close(self) -> None:
        """Close the file."""
        super().close()
        self._owner_lock.release()
        self._is_alive(self._owner)

    def _try_lock(self, key: int, sender: str) -> bool:
        def take(execute: Execute) -> bool:
            if execute("INSERT OR IGNORE INTO nlpext_locks VALUES (?, ?)", (key, me)).rowcount:
                return True
            rows = execute("SELECT owner FROM nlpext_locks WHERE key = ?", (key,)).fetchall()
            if not rows or (rows[0][0] != me and self._is_alive(rows[0][0])):
                return False
            query = "UPDATE nlpext_locks SET owner = ? WHERE key = ? AND owner = ?"
            return execute(query, (me, key, rows[0][0])).rowcount > 0

        me = self._owner
        return self._run(take)

    def _unlock(self, key: int, sender: str) -> None:
        self._select("DELETE FROM nlpext_locks WHERE key = ? AND owner = ?", key, self._owner)

    def _is_alive(self, owner: str) -> bool:
        """Say whether an owner still holds its file. If not, delete the file."""
        from filelock import FileLock, Timeout

        file = self._lock_folder / Path(owner).name
        try:
            FileLock(file, timeout=0).acquire().lock.release()
        except Timeout:
            return True
        file.unlink(missing_ok=True)
        return False

    def _upgrade_unversioned(self, execute: Execute) -> None:
        if not execute("PRAGMA table_info(nlpext_conversations)").fetchall():
            return
        for column in (
            "revision BIGINT NOT NULL DEFAULT 0",
            "updated DOUBLE PRECISION NOT NULL DEFAULT 0",
            "next_reminder DOUBLE PRECISION",
            "unacknowledged BIGINT",
        ):
            execute(f"ALTER TABLE nlpext_conversations ADD COLUMN {column}")
        self._database.create_function("time_of", 1, lambda text: json.loads(text)["time"])
        execute("UPDATE nlpext_conversations SET updated = time_of(conversation)")


def _evict(execute: Execute) -> bool:
    """Delete the oldest turn or, once turns no longer outnumber them, the oldest conversation."""
    ((first, last, n_conversations),) = execute(
        "SELECT (SELECT MIN(id) FROM nlpext_turns), (SELECT MAX(id) FROM nlpext_turns),"
        " (SELECT COUNT(*) FROM nlpext_conversations)"
    ).fetchall()
    if first is not None and last - first >= n_conversations:
        return execute("DELETE FROM nlpext_turns WHERE id = ?", (first,)).rowcount > 0
    oldest = execute("SELECT sender FROM nlpext_conversations ORDER BY updated LIMIT 1").fetchall()
    return n_conversations > 1 and delete_sender(execute, oldest[0][0])


def _used_bytes(execute: Execute) -> int:
    pages, free, size = (
        execute(f"PRAGMA {name}").fetchall()[0][0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
