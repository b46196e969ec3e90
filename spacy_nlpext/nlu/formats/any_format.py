"""Reading labelled utterances from a file or a folder, in whichever format it is."""

from collections.abc import Callable
from pathlib import Path

from ...core.errors import DataError
from ...core.paths import PathLike
from ...formats.files import list_files, open_bytes, refuse_binary, suffix_of
from ...formats.yaml import YAML_SUFFIXES
from ..data import TrainingData, warn_of
from .rasa import read_rasa
from .records import PARALLEL_FILES, read_labelled, read_parallel


def _read_docs(path: PathLike, encoding: str, data: TrainingData) -> None:
    from .docs import read_docbin

    data.utterances.extend(read_docbin(path))


_READERS: dict[str, Callable[[PathLike, str, TrainingData], None]] = {
    **dict.fromkeys(YAML_SUFFIXES, read_rasa),
    **dict.fromkeys((".jsonl", ".ndjson", ".json", ".tsv", ".csv", ".txt"), read_labelled),
    **dict.fromkeys((".conll", ".bio", ".iob", ".iob2", ".bmes"), read_labelled),
    ".spacy": _read_docs,
}


def read_data(path: PathLike, encoding: str = "utf-8") -> TrainingData:
    """Read a file, or the files in a folder. A file's ending names its format."""
    data = TrainingData()
    folder = Path(path)
    if all((folder / name).is_file() for name in PARALLEL_FILES):
        read_parallel(folder, encoding, data)
    else:
        for file in _files(folder):
            if suffix_of(file) not in _READERS:
                with open_bytes(file) as unknown:
                    refuse_binary(file, unknown.read(512))
                raise DataError(f"the name must end in one of {', '.join(_READERS)}", file)
            _READERS[suffix_of(file)](file, encoding, data)
    if not data.utterances:
        raise DataError("there are no labelled examples in it", path)
    return data


def _files(path: Path) -> list[Path]:
    """Return the data files. Of a Rasa project, those are the YAML files under ``data``."""
    if (path / "data").is_dir() and any([*path.glob("domain*"), *path.glob("config.y*ml")]):
        path = path / "data"
    files = list_files(path, _READERS.keys() - {".txt"})
    if yaml_files := [file for file in files if suffix_of(file) in YAML_SUFFIXES]:
        others = [DataError("not read", file) for file in files if file not in yaml_files]
        warn_of("files of other formats in a folder of Rasa YAML", others)
    return yaml_files or files
