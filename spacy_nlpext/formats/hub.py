"""Models on the Hugging Face Hub. Everything that the package downloads from there comes here."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from ..core.errors import ModelError
from ..core.paths import PathLike

_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*(@\S+)?", re.ASCII)


def is_hub_name(source: PathLike) -> bool:
    """Say whether something that is no local path is spelt like ``owner/name[@revision]``."""
    return bool(_NAME.fullmatch(Path(source).as_posix())) and not Path(source).exists()


def model_folder(source: PathLike, *choices: Sequence[str], revision: str | None = None) -> Path:
    """Return a local path as it is, or the folder with the wanted files of a model on the Hub.

    source: a path, a model's name, or ``name@revision``.
    choices: lists of glob patterns. The first list whose first pattern matches a file of the model
        is downloaded. ``*`` does not match ``/``.
    revision: a branch, tag or commit. The folder is named after the commit.

    A model that was downloaded before is used as it is, without the network.
    """
    if Path(source).exists():
        return Path(source)
    if not is_hub_name(source) or str(source).startswith("."):
        raise ModelError(f"{source}: there is no such file or folder")
    import huggingface_hub as hub
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    name, _, pinned = Path(source).as_posix().partition("@")
    revision = revision or pinned or None

    def download(files: Iterable[str], cached: bool) -> Path:
        wanted = _choose(name, list(files), choices)
        return Path(
            hub.snapshot_download(
                name, revision=revision, allow_patterns=wanted, local_files_only=cached
            )
        )

    with suppress(OSError, ValueError, CachedRepoTreeNotFoundError):
        return download((f.path for f in hub.get_cached_repo_tree(name, revision=revision)), True)
    try:
        files = hub.list_repo_files(name, revision=revision)
        return download(files, False)
    except ModelError:
        raise
    except Exception as error:  # the client passes on the errors of its HTTP library, too
        # Other libraries fill the same cache, without the list of a model's files.
        with suppress(OSError, ValueError):
            folder = Path(hub.snapshot_download(name, revision=revision, local_files_only=True))
            return download((f.relative_to(folder).as_posix() for f in folder.rglob("*")), True)
        cause = " ".join(str(error).split()) or type(error).__name__
        raise ModelError(
            f"{source} is no file or folder here, and Hugging Face did not give it: {cause}"
        ) from error


def _choose(name: str, files: list[str], choices: Sequence[Sequence[str]]) -> list[str]:
    def matching(pattern: str) -> list[str]:
        return [f for f in files if f.count("/") == pattern.count("/") and fnmatchcase(f, pattern)]

    for patterns in choices:
        if matching(patterns[0]):
            return [file for pattern in patterns for file in matching(pattern)]
    raise ModelError(f"{name} has no {' or '.join(patterns[0] for patterns in choices)}")
