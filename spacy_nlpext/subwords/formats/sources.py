"""From a path or a name to a vocabulary's file, which is downloaded if need be."""

import hashlib
import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from ...core.atomic import atomic_file
from ...core.errors import DataError, ModelError
from ...core.paths import PathLike
from ...core.record import Notice
from ...formats.files import suffix_of
from ...formats.hub import is_hub_name, model_folder
from .config import SIDE_FILES, read_config, tokenizer_class
from .known import CHECKSUMS, ENCODINGS, KnownVocabulary

#: What to look for in a folder, the most complete description first.
IN_FOLDER = (
    *("tokenizer.json", "tekken.json", "*.tiktoken", "*.model", "*.model.v*"),
    *("vocab.json", "vocab.txt"),
)
#: A name with one of these endings is a file's, never a model's.
SUFFIXES = (".json", ".model", ".spm", ".tiktoken", ".nlpext", ".codes", ".bpe")
ENCODINGS_URL = "https://openaipublic.blob.core.windows.net/encodings"

_HUB_NAMES = {"gpt2": "openai-community/gpt2"}
# These keep a SentencePiece model, and give its pieces the ids of a fairseq dictionary.
_RENUMBERING = ("XLMRoberta", "Camembert", "MBart", "MBart50", "Nllb", "M2M100", "XGLM", "Pegasus")
_TIMEOUT_SECONDS = 60


class Source(NamedTuple):
    """Where a vocabulary lies."""

    #: A file, or a folder that holds a model in our own format.
    path: Path
    #: The settings of one of tiktoken's encodings, if it was asked for by name.
    known: KnownVocabulary | None = None
    notices: tuple[Notice, ...] = ()


def is_name(source: PathLike) -> bool:
    """Say whether something names a model or an encoding, and not a path that may be missing."""
    path = Path(source)
    in_local_folder = len(path.parts) > 1 and Path(path.parts[0]).is_dir()
    is_file_name = suffix_of(path) in (*SUFFIXES, ".txt", ".jsonl") or path.suffix == ".gz"
    return is_hub_name(source) and not in_local_folder and not is_file_name


def locate(source: PathLike, revision: str | None) -> Source:
    """Find the vocabulary that a path, a name on the Hub or one of tiktoken's encodings means."""
    name = Path(source).as_posix()
    if revision is not None and (not is_name(source) or name in ENCODINGS):
        raise DataError("a revision goes only with the name of a model on Hugging Face", source)
    if not is_name(source):
        return Source(_in_folder(Path(source)) if Path(source).is_dir() else Path(source))
    if name in ENCODINGS:
        file, known = ENCODINGS[name]
        notice = Notice(name, "MIT", "https://github.com/openai/tiktoken")
        return Source(_encoding_file(file), known, (notice,))
    name = _HUB_NAMES.get(name, name)
    choices = (
        [first, *["merges.txt"] * (first == "vocab.json"), *SIDE_FILES] for first in IN_FOLDER
    )
    folder = model_folder(name, *choices, revision=revision)
    name = name.partition("@")[0]
    notice = Notice(name, "unknown", f"https://huggingface.co/{name}/tree/{folder.name}")
    return Source(_in_folder(folder), None, (notice,))


def _in_folder(folder: Path) -> Path:
    if any(folder.glob("subwords.nlpext")) or any(folder.glob("*/subwords.nlpext")):
        return folder
    for pattern in IN_FOLDER:
        found = sorted(folder.glob(pattern))
        if len(found) > 1:
            raise DataError(f"name one of {', '.join(file.name for file in found)}", folder)
        if (
            found
            and pattern == "*.model"
            and tokenizer_class(read_config(found[0])) in _RENUMBERING
        ):
            raise DataError(
                f"this model renumbers the pieces of {found[0].name}: save its tokenizer.json "
                "beside it, or name that file for SentencePiece's own ids",
                folder,
            )
        if found:
            return found[0]
    raise DataError(f"the folder holds no vocabulary ({', '.join(IN_FOLDER)})", folder)


def cached_encoding(name: str) -> Path:
    """Return an encoding's place in tiktoken's own cache, which both libraries then share."""
    folder = os.environ.get("TIKTOKEN_CACHE_DIR") or os.environ.get("DATA_GYM_CACHE_DIR")
    key = hashlib.sha1(_url_of(name).encode(), usedforsecurity=False).hexdigest()
    return Path(folder or Path(tempfile.gettempdir(), "data-gym-cache"), key)


def _url_of(name: str) -> str:
    return f"{ENCODINGS_URL}/{name}.tiktoken"


def _encoding_file(name: str) -> Path:
    url, path = _url_of(name), cached_encoding(name)
    if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == CHECKSUMS[name]:
        return path
    import requests

    try:
        response = requests.get(url, timeout=_TIMEOUT_SECONDS)
        response.raise_for_status()
        if hashlib.sha256(response.content).hexdigest() != CHECKSUMS[name]:
            raise OSError("the download has the wrong checksum")
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_file(path) as file:
            file.write(response.content)
    except OSError as error:
        raise ModelError(
            f"cannot fetch {name}: {error}. Download {url} yourself, and give its path"
        ) from error
    return path
