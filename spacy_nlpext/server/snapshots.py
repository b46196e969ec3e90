"""A private copy of the served pipeline, so that every process loads the same model.

The copy is an archive in an anonymous temporary file, which the system deletes when the server
ends, however it ends.
"""

import os
import tarfile
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

import spacy
from spacy.language import Language
from xxhash import xxh3_128

from ..core.errors import ModelError
from ..pipeline.loading import load_pipeline

MAX_ATTEMPTS = 3


def file_stamps(pipeline: str) -> list[tuple[str, int, int, int]] | None:
    """Return what changes when a pipeline's files do, or None while they cannot be read."""
    try:
        stats = ((str(file), file.stat()) for file in _files(pipeline))
        return [(name, stat.st_ino, stat.st_size, stat.st_mtime_ns) for name, stat in stats]
    except (OSError, ValueError, KeyError):
        return None


class PipelineSnapshot:
    """A pipeline as it was when it was loaded. `id` is a hash of its files' contents."""

    nlp: Language

    def __init__(self, name: str, gpu_id: int) -> None:
        self.name = name
        self._archive: IO[bytes] | None = None
        self._guard = threading.Lock()
        for _ in range(MAX_ATTEMPTS):
            self.stamps = file_stamps(name)
            self.nlp = load_pipeline(name, gpu_id)
            with suppress(FileNotFoundError):
                self.id = self._copy()
                if file_stamps(name) == self.stamps:
                    return
        raise ModelError(f"{name} keeps changing while it is loaded")

    def restore(self, folder: Path) -> str:
        """Return the name under which another process can load this model, using a new folder."""
        if self._archive is None:
            if file_stamps(self.name) != self.stamps:
                raise ModelError(f"{self.name} has been installed again: reload the server")
            return self.name
        with self._guard:
            self._archive.seek(0)
            with tarfile.open(fileobj=self._archive) as archive:
                archive.extractall(folder, filter="data")
        return str(folder)

    def close(self) -> None:
        """Delete the copy."""
        with self._guard:
            if self._archive is not None:
                self._archive.close()

    def _copy(self) -> str:
        """Archive a folder, and return the hash. A package is not copied, since it holds code."""
        self.close()
        digest = xxh3_128()
        if not _is_folder(self.name):
            digest.update(f"{self.name} {self.nlp.meta['version']}".encode())
            return digest.hexdigest()
        self._archive = tempfile.TemporaryFile()  # noqa: SIM115 (open until `close`)
        with tarfile.open(fileobj=self._archive, mode="w", dereference=True) as archive:
            for path in _files(self.name):
                name = path.relative_to(self.name).as_posix()
                archive.add(path, name, recursive=False)
                if path.is_file():
                    with path.open("rb") as file:
                        while block := file.read(1 << 20):
                            digest.update(block)
        return digest.hexdigest()


def _is_folder(pipeline: str) -> bool:
    return (Path(pipeline) / "config.cfg").is_file()


def _files(pipeline: str) -> Iterator[Path]:
    """Yield the files and folders that spaCy reads, and none that a user keeps beside them."""
    if pipeline.startswith("blank:"):
        return
    if not _is_folder(pipeline):
        if not spacy.util.is_package(pipeline):
            raise FileNotFoundError(pipeline)
        yield from spacy.util.get_package_path(pipeline).glob("meta.json")
        return
    components = spacy.util.load_config(Path(pipeline) / "config.cfg")["nlp"]["pipeline"]
    for name in ("config.cfg", "meta.json", "tokenizer", "vocab", *components):
        if (entry := Path(pipeline, name)).is_file():
            yield entry
        for folder, subfolders, names in os.walk(entry, followlinks=True):
            subfolders.sort()
            yield from (Path(folder, own) for own in ("", *sorted(names)))
