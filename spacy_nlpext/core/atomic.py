"""Writing all or nothing: a kill or a full disk leaves what was there before."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .paths import PathLike


def _beside(path: Path) -> Path:
    """Return an unused hidden name in the same folder, so that a rename can replace `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name[:40]}.{uuid.uuid4().hex[:8]}.tmp")


@contextmanager
def atomic_file(path: PathLike) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of `path` when the block ends without error."""
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe: never replace it
        with open(path, "wb") as file:
            yield file
        return
    target = Path(path).resolve()
    draft = _beside(target)
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: PathLike) -> Iterator[Path]:
    """Give an empty folder that takes the place of `path` when the block ends without error."""
    target = Path(path).resolve()
    draft, earlier = _beside(target), _beside(target)
    draft.mkdir()
    try:
        yield draft
        if target.exists():
            target.rename(earlier)
        draft.rename(target)
    finally:
        if earlier.exists() and not target.exists():
            earlier.rename(target)
        shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(earlier, ignore_errors=True)
