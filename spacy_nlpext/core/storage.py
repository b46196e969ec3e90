"""Saving, loading and pickling, for any model that can turn itself into a `Record`."""

import io
import mmap
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, ClassVar, Self

from .atomic import atomic_file
from .container import read_container, write_container
from .errors import ModelError
from .mapping import map_file, verification
from .paths import PathLike
from .record import Notice, Record

_BUNDLED = Path(__file__).parents[1] / "bundled"
_BUNDLED_LICENSE = "CC-BY-SA-4.0"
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
    #: The credits of bundled or downloaded weights in the model. They are saved with it, and with
    #: any model whose record has this one's as a part.
    notices: tuple[Notice, ...] = ()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "to_record" in vars(cls):
            cls.to_record = _with_notices(cls.to_record)  # type: ignore[method-assign]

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
        """Return the model that was saved as bytes.

        Args:
            data: What `to_bytes` gave.
        """
        return cls._load(bytearray(data), "the data")

    def to_disk(self, path: PathLike, *, compress: bool = False) -> None:
        """Save the model.

        Args:
            path: A file, or a folder that exists.
            compress: Make the file smaller. It can then not be memory-mapped.
        """
        target = Path(path) / f"{self.kind}.nlpext" if Path(path).is_dir() else path
        with atomic_file(target) as file:
            write_container(file, self.kind, self.format_version, self.to_record(), compress)

    @classmethod
    def from_disk(cls, path: PathLike) -> Self:
        """Return a saved model.

        Args:
            path: What `to_disk` saved, or a pipeline's folder that holds one model of this kind.
        """
        source = cls._find(Path(path))
        try:
            with verification(source) as verified:
                model = cls._load(map_file(source), str(source), verified)
        except OSError as error:
            raise ModelError(f"{source}: cannot read the model: {error.strerror}") from error
        if source.parent == _BUNDLED and (card := source.with_suffix(".md")).is_file():
            name = f"spacy-nlpext {source.stem}"
            _add_notices(model, (Notice(name, _BUNDLED_LICENSE, text=card.read_text("utf-8")),))
        return model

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
    def _load(cls, buffer: bytearray | mmap.mmap, source: str, verified: bool = False) -> Self:
        try:
            kind, version, record = read_container(buffer, verified)
            notices = tuple(sorted(record.notices))
            if kind != cls.kind:
                raise ModelError(f"{source} holds a {kind} model, not a {cls.kind} model")
            if version > cls.format_version:
                raise ModelError(
                    f"{source} has format version {version}, and this release reads up to "
                    f"{cls.format_version}: upgrade spacy-nlpext"
                )
            if version < cls.format_version:
                record = cls.migrate(record, version)
            model = cls.from_record(record)
            _add_notices(model, notices)
            return model
        except (ModelError, ImportError):
            raise
        except _SIGNS_OF_DAMAGE as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise ModelError(f"{source} is damaged or not a {cls.kind} model: {cause}") from error


def _add_notices(model: Stored, notices: tuple[Notice, ...]) -> None:
    if notices:  # the model may be a frozen dataclass
        object.__setattr__(model, "notices", tuple(dict.fromkeys((*model.notices, *notices))))


def _with_notices(to_record: Callable[..., Record]) -> Callable[..., Record]:
    """Wrap a `to_record`, so that no model has to remember its notices."""

    @wraps(to_record)
    def wrapped(self: Stored, *args: Any, **kwargs: Any) -> Record:
        record = to_record(self, *args, **kwargs)
        record.notices.update(self.notices)
        return record

    return wrapped
