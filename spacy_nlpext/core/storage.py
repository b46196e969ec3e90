"""Saving, loading and pickling, for any model that can turn itself into a `Record`."""

import io
import mmap
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Self

from .atomic import atomic_file
from .container import read_container, write_container
from .errors import ModelError
from .paths import PathLike
from .record import Record

# Smaller files are read whole: mapping gains nothing, and would keep the file open.
_MAP_FROM_BYTES = 1 << 24
_SIGNS_OF_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError),
    *(ArithmeticError, RecursionError, zlib.error),
)


class Stored(ABC):
    """A model that is stored as one checksummed file of arrays and JSON."""

    #: Names the model in its file, and the file in a folder: ``<kind>.nlpext``.
    kind: ClassVar[str]
    #: Raise this when the record changes, and convert older records in `migrate`.
    format_version: ClassVar[int] = 1

    @abstractmethod
    def to_record(self) -> Record:
        """Return everything that the model needs to give the same results again."""

    @classmethod
    @abstractmethod
    def from_record(cls, record: Record) -> Self:
        """Build the model, reading arrays through the record's checking methods."""

    @classmethod
    def migrate(cls, record: Record, version: int) -> Record:
        """Convert a record of an older format version to the current one."""
        raise ValueError(f"there is no format version {version}")

    def to_bytes(self) -> bytes:
        """Return the model as bytes, for `from_bytes`."""
        file = io.BytesIO()
        write_container(file, self.kind, self.format_version, self.to_record())
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Load what `to_bytes` gave."""
        return cls._load(bytearray(data), "the data")

    def to_disk(self, path: PathLike, *, compress: bool = False) -> None:
        """Save to a file, or into a folder that exists. A compressed file cannot be mapped."""
        target = Path(path) / f"{self.kind}.nlpext" if Path(path).is_dir() else path
        with atomic_file(target) as file:
            write_container(file, self.kind, self.format_version, self.to_record(), compress)

    @classmethod
    def from_disk(cls, path: PathLike) -> Self:
        """Load what `to_disk` saved, or the one model of this kind in a pipeline's folder."""
        source = cls._find(Path(path))
        try:
            with open(source, "rb") as file:
                buffer: bytearray | mmap.mmap
                if (size := source.stat().st_size) < _MAP_FROM_BYTES:
                    buffer = bytearray(size)
                    buffer[file.readinto(buffer) :] = file.read()  # a pipe's size is 0
                else:  # copy-on-write: writable, as kernels expect, yet shared between processes
                    buffer = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        except OSError as error:
            raise ModelError(f"{source}: cannot read the model: {error.strerror}") from error
        return cls._load(buffer, str(source))

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return type(self).from_bytes, (self.to_bytes(),)

    @classmethod
    def _find(cls, path: Path) -> Path:
        name = f"{cls.kind}.nlpext"
        if not path.is_dir():
            return path
        found = [path / name] if (path / name).exists() else sorted(path.glob(f"*/{name}"))
        if not found:
            raise ModelError(f"{path}: the folder holds no {cls.kind} model ({name})")
        if len(found) > 1:
            choices = ", ".join(str(file.parent) for file in found)
            raise ModelError(f"{path} holds several {cls.kind} models; name one of {choices}")
        return found[0]

    @classmethod
    def _load(cls, buffer: bytearray | mmap.mmap, source: str) -> Self:
        try:
            kind, version, record = read_container(buffer)
            if kind != cls.kind:
                raise ModelError(f"{source} holds a {kind} model, not a {cls.kind} model")
            if version > cls.format_version:
                raise ModelError(
                    f"{source} has format version {version}, and this release reads up to "
                    f"{cls.format_version}: upgrade spacy-nlpext"
                )
            if version < cls.format_version:
                record = cls.migrate(record, version)
            return cls.from_record(record)
        except (ModelError, ImportError):
            raise
        except _SIGNS_OF_DAMAGE as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise ModelError(f"{source} is damaged or not a {cls.kind} model: {cause}") from error
