"""Where conversations are kept between turns, as JSON texts by sender."""

import os
import sqlite3
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol, runtime_checkable
from weakref import WeakValueDictionary

from xxhash import xxh3_64_intdigest

from ..core.errors import DataError
from ..core.paths import PathLike

_N_LOCK_FILES = 4096


@runtime_checkable
class Store(Protocol):
    """What an assistant needs of a store. A turn loads and saves while it holds the lock."""

    def lock(self, sender: str) -> AbstractContextManager[object]:
        """Keep every other turn of this sender waiting."""

    def load(self, sender: str) -> str | None:
        """Return what was last saved for a sender."""

    def save(self, sender: str, conversation: str) -> None:
        """Replace a sender's conversation."""

    def close(self) -> None:
        """Release what the store holds open."""


class _SenderLocks:
    """A lock for each sender, which lasts only while a turn holds it or waits for it."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._guard = threading.Lock()

    def __getitem__(self, sender: str) -> threading.Lock:
        with self._guard:
            return self._locks.setdefault(sender, threading.Lock())


class MemoryStore:
    """Conversations in this process. Past `max_bytes`, those silent the longest are forgotten."""

    # What the dict and two string objects take for each conversation.
    _OVERHEAD = 200

    def __init__(self, max_bytes: int = 64 << 20) -> None:
        self._spare = max_bytes
        self._conversations: OrderedDict[str, str] = OrderedDict()
        self._locks = _SenderLocks()
        self._guard = threading.Lock()

    def __len__(self) -> int:
        return len(self._conversations)

    def lock(self, sender: str) -> AbstractContextManager[object]:
        """Keep every other turn of this sender waiting."""
        return self._locks[sender]

    def load(self, sender: str) -> str | None:
        """Return what was last saved for a sender."""
        with self._guard:
            return self._conversations.get(sender)

    def save(self, sender: str, conversation: str) -> None:
        """Replace a sender's conversation."""
        with self._guard:
            self._forget(sender)
            self._conversations[sender] = conversation
            self._spare -= len(sender) + len(conversation) + self._OVERHEAD
            while self._spare < 0 and len(self._conversations) > 1:
                self._forget(next(iter(self._conversations)))

    def _forget(self, sender: str) -> None:
        if (conversation := self._conversations.pop(sender, None)) is not None:
            self._spare += len(sender) + len(conversation) + self._OVERHEAD

    def close(self) -> None:
        """Do nothing: there is nothing to release."""


class SqliteStore:
    """Conversations in a SQLite file, which processes on one machine may share.

    A turn is committed before it is answered. Senders are locked through files in the folder
    ``<path>-locks``, which the system releases when a process dies. A lock of SQLite's own would
    hold up all senders for as long as one waits for an action.
    """

    def __init__(self, path: PathLike) -> None:
        from filelock import FileLock

        self._path = Path(path).absolute()
        self._lock_folder = Path(f"{self._path}-locks")
        self._locks = _SenderLocks()
        self._guard = threading.Lock()
        with self._errors():
            if not self._path.exists():  # conversations are private
                os.close(os.open(self._path, os.O_CREAT | os.O_RDWR, 0o600))
            self._database = sqlite3.connect(
                self._path, timeout=30, isolation_level=None, check_same_thread=False
            )
            self._database.execute("PRAGMA schema_version")
            self._lock_folder.mkdir(0o700, exist_ok=True)
            with FileLock(self._lock_folder / "setup"):
                self._database.executescript(
                    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                    "CREATE TABLE IF NOT EXISTS nlpext_conversations"
                    " (sender BLOB PRIMARY KEY, conversation TEXT NOT NULL)"
                )

    @contextmanager
    def lock(self, sender: str) -> Iterator[None]:
        """Keep every other turn of this sender waiting, in any process."""
        from filelock import FileLock

        file = self._lock_folder / str(xxh3_64_intdigest(_key(sender)) % _N_LOCK_FILES)
        with self._locks[sender], FileLock(file).acquire(poll_interval=0.002):
            yield

    def load(self, sender: str) -> str | None:
        """Return what was last saved for a sender."""
        query = "SELECT conversation FROM nlpext_conversations WHERE sender = ?"
        with self._guard, self._errors():
            rows = self._database.execute(query, (_key(sender),)).fetchall()
        return rows[0][0] if rows else None

    def save(self, sender: str, conversation: str) -> None:
        """Replace a sender's conversation."""
        query = "INSERT OR REPLACE INTO nlpext_conversations VALUES (?, ?)"
        with self._guard, self._errors():
            self._database.execute(query, (_key(sender), conversation))

    def close(self) -> None:
        """Close the file."""
        with self._guard:
            self._database.close()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise DataError(f"cannot keep conversations here: {cause}", self._path) from error


def _key(sender: str) -> bytes:
    return sender.encode("utf-8", "surrogatepass")
