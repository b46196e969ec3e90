"""A folder of output shards that a killed run can go on with.

Shard N of the input becomes ``part-N``, written all or nothing after its rejects. So a shard is
either done or absent, and running the same job again does just the absent ones. A job that replaces
another's shards fills a hidden folder of the same kind, and moves in once that is whole.
"""

import json
import re
import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...core.atomic import atomic_file
from ...core.cluster import map_shards
from ...core.errors import NlpextError
from .inputs import Shard
from .job import SUFFIXES, AnnotatedShard, Job

# Hidden, or starting with an underscore, so that tools that read a folder of shards pass over them.
_STATE = ".nlpext"
_MANIFEST, _NEXT = f"{_STATE}/job.json", f"{_STATE}/next"
REJECTS = "_rejects.log"


class ShardFolder:
    """The output folder of one job, which `identity` (JSON values) tells from any other."""

    def __init__(self, path: Path, job: Job, identity: dict[str, Any], overwrite: bool) -> None:
        self.path, self.job = path, job
        self.n_resumed = 0
        description = json.dumps(identity, indent=2).encode()
        has_entries = path.is_dir() and any(entry.name != _STATE for entry in path.iterdir())
        if path.is_file() or (has_entries and not (path / _MANIFEST).is_file()):
            raise NlpextError(f"{path} holds other files: choose a new or empty folder")
        has_shards = bool(_shards_in(path))
        if has_shards and not overwrite and not _is_for(path, description):
            raise NlpextError(
                f"{path} holds the output of another pipeline, input or setting: "
                "choose another folder, or add --overwrite"
            )
        #: Where the shards are written.
        self._folder = path / _NEXT if has_shards and overwrite else path
        self._state = self._folder / _STATE
        if self._folder == path or not _is_for(self._folder, description):
            shutil.rmtree(path / _NEXT, ignore_errors=True)
        if not has_shards:
            _remove_output(path)
        with atomic_file(self._folder / _MANIFEST) as file:
            file.write(description)

    def fill(self, shards: Iterable[Shard]) -> Iterator[AnnotatedShard]:
        """Annotate and write the shards that are not there yet."""
        numbers: deque[int] = deque()

        def absent() -> Iterator[Shard]:
            for number, shard in enumerate(shards):
                if self._part(number).exists():
                    self.n_resumed += 1
                else:
                    numbers.append(number)
                    yield shard

        for done in map_shards(self.job, absent()):
            number = numbers.popleft()
            rejects = self._state / f"{number:08}.log"
            rejects.unlink(missing_ok=True)
            if done.rejects:
                with atomic_file(rejects) as file:
                    file.writelines(done.rejects)
            with atomic_file(self._part(number)) as file:
                file.write(done.content)
            yield done
        if self._folder != self.path:
            self._move_in()

    def gather_rejects(self) -> int:
        """Join every shard's rejects, from earlier runs too, and return their number."""
        parts = sorted((self.path / _STATE).glob("*.log"))
        if not parts:
            return 0
        with atomic_file(self.path / REJECTS) as file:
            for part in parts:
                with open(part, "rb") as source:
                    shutil.copyfileobj(source, file)
        with open(self.path / REJECTS, "rb") as gathered:
            return sum(1 for _ in gathered)

    def _move_in(self) -> None:
        """Replace the earlier job's output. Repeating the command mends a kill at any point."""
        shards, earlier = _shards_in(self._folder), set(_shards_in(self.path))
        for shard in shards:
            if (place := self.path / shard.name).exists() and place not in earlier:
                raise NlpextError(f"{place} is in the way: move it, and repeat the command")
        _remove_output(self.path)
        for file in [self._folder / _MANIFEST, *self._state.glob("*.log"), *shards]:
            file.replace(self.path / file.relative_to(self._folder))
        shutil.rmtree(self._folder)

    def _part(self, number: int) -> Path:
        return self._folder / f"part-{number:08}{SUFFIXES[self.job.format]}"


def _is_for(folder: Path, description: bytes) -> bool:
    return (folder / _MANIFEST).is_file() and (folder / _MANIFEST).read_bytes() == description


def _shards_in(folder: Path) -> list[Path]:
    """Return the shards that a folder's job wrote, and no file of a like name."""
    try:
        suffix = SUFFIXES[json.loads((folder / _MANIFEST).read_bytes())["job"]["format"]]
    except (OSError, ValueError, KeyError):
        return []
    name = re.compile(rf"part-\d{{8}}{re.escape(suffix)}")
    return sorted(file for file in folder.iterdir() if name.fullmatch(file.name))


def _remove_output(folder: Path) -> None:
    for file in [*_shards_in(folder), *folder.glob(REJECTS), *folder.glob(f"{_STATE}/*.log")]:
        file.unlink()
