"""Writing all or nothing: a kill or a full disk leaves what was there before.

The output is first a hidden draft, which its writer keeps locked. A draft that nobody has locked
is a killed run's, and the next write to that folder removes it.
"""

import os
import re
import shutil
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .paths import PathLike

if sys.platform != "win32":
    import fcntl

_DRAFT = re.compile(r"\..*\.nlpext-[0-9a-f]{8}\.tmp", re.DOTALL)
_MAX_NAME_LENGTH = 40
# Where there are no locks, a draft counts as abandoned once it is this old.
_MAX_DRAFT_SECONDS = 7 * 24 * 3600


@contextmanager
def atomic_file(path: PathLike) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of `path` when the block ends without error."""
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe: never replace it
        with open(path, "wb") as file:
            yield file
        return
    target = Path(path).resolve()
    with _draft(target.parent, target.name, Path.touch) as draft:
        with open(draft, "wb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


@contextmanager
def atomic_folder(path: PathLike) -> Iterator[Path]:
    """Give an empty folder that takes the place of `path` when the block ends without error.

    All that `path` held is then deleted, so this is not for a folder that may hold a user's files.
    """
    target = Path(path).resolve()
    with draft_folder(target.parent, target.name) as draft:
        new = draft / "new"
        new.mkdir()
        yield new
        rename_all([(target, draft / "old")] * target.exists() + [(new, target)])


@contextmanager
def draft_folder(parent: Path, name: str) -> Iterator[Path]:
    """Give a hidden folder in `parent`, which goes when the block ends, or later if killed."""
    with _draft(parent, name, Path.mkdir) as draft:
        yield draft


def rename_all(renames: Sequence[tuple[Path, Path]]) -> None:
    """Rename each source to its unused target. After an error or Ctrl-C, undo them all."""
    started = []
    try:
        for source, target in renames:
            target.parent.mkdir(parents=True, exist_ok=True)
            started.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(started):
            if os.path.lexists(target) and not os.path.lexists(source):
                target.rename(source)
        raise


def remove_abandoned_drafts(folder: Path, name: str) -> None:
    """Remove what killed runs left in a folder, and what release 0.2.0 left there for `name`."""
    older = re.compile(rf"\.{re.escape(name[:_MAX_NAME_LENGTH])}\.[0-9a-f]{{8}}\.tmp")
    with suppress(OSError):
        for entry in os.listdir(folder):
            if _DRAFT.fullmatch(entry) or older.fullmatch(entry):
                with suppress(OSError), _locked(folder / entry, wait=False) as is_locked:
                    age = time.time() - (folder / entry).stat().st_mtime
                    if is_locked or age > _MAX_DRAFT_SECONDS:
                        _remove(folder / entry)


@contextmanager
def _draft(folder: Path, name: str, create: Callable[[Path], None]) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    remove_abandoned_drafts(folder, name)
    while True:
        draft = folder / f".{name[:_MAX_NAME_LENGTH]}.nlpext-{uuid.uuid4().hex[:8]}.tmp"
        try:
            create(draft)
            with _locked(draft, wait=True):
                if draft.exists():  # or else another writer swept it before it was locked
                    yield draft
                    return
        finally:
            _remove(draft)


@contextmanager
def _locked(path: Path, wait: bool) -> Iterator[bool]:
    """Lock a file or folder, and give whether that could be done.

    Without `wait`, raise `BlockingIOError` if another holds the lock.
    """
    descriptor, is_locked = None, False
    try:
        if sys.platform != "win32":
            try:
                descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
                fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                is_locked = True
            except BlockingIOError:
                raise
            except OSError:  # it is gone, or the file system has no such locks
                pass
        yield is_locked
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
