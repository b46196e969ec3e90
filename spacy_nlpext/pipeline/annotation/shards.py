"""A folder of output shards that a killed run can go on with.

Shard N of the input becomes ``part-N``, written all or nothing after its rejects. So a shard is
either done or absent, and running the same job again does just the absent ones.
"""

import json
import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...core.atomic import atomic_file
from ...core.cluster import map_shards
from ...core.errors import NlpextError
from .inputs import Shard
from .job import SUFFIXES, Done, Job

# Hidden, or starting with an underscore, so that tools that read a folder of shards pass over them.
_STATE = ".nlpext"
REJECTS = "_rejects.log"


class ShardFolder:
    """The output folder of one job, which `identity` (JSON values) tells from any other."""

    def __init__(self, path: Path, job: Job, identity: dict[str, Any], overwrite: bool) -> None:
        self.path, self.job = path, job
        self.n_resumed = 0
        self._state = path / _STATE
        manifest = self._state / "job.json"
        description = json.dumps(identity, indent=2).encode()
        if not manifest.is_file():
            if path.exists() and (path.is_file() or any(f != self._state for f in path.iterdir())):
                raise NlpextError(f"{path} holds other files: choose a new or empty folder")
        elif overwrite:
            for earlier in [*path.glob("part-*"), *path.glob(REJECTS), *self._state.glob("*.log")]:
                earlier.unlink()
        elif manifest.read_bytes() != description:
            raise NlpextError(
                f"{path} holds the output of another pipeline, input or setting: "
                "choose another folder, or add --overwrite"
            )
        for draft in path.glob(".part-*.tmp"):
            draft.unlink()
        with atomic_file(manifest) as file:
            file.write(description)

    def fill(self, shards: Iterable[Shard]) -> Iterator[Done]:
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

    def gather_rejects(self) -> int:
        """Join every shard's rejects, from earlier runs too, and return their number."""
        parts = sorted(self._state.glob("*.log"))
        if not parts:
            return 0
        with atomic_file(self.path / REJECTS) as file:
            for part in parts:
                with open(part, "rb") as source:
                    shutil.copyfileobj(source, file)
        with open(self.path / REJECTS, "rb") as gathered:
            return sum(1 for _ in gathered)

    def _part(self, number: int) -> Path:
        return self.path / f"part-{number:08}{SUFFIXES[self.job.format]}"
