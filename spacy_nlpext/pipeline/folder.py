"""A saved pipeline's folder: which of its files are the pipeline's, and replacing only those."""

import os
import warnings
from collections.abc import Iterator
from configparser import ConfigParser, Error
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import orjson

from ..core.atomic import draft_folder, rename_all
from ..core.container import read_header
from ..core.errors import NlpextWarning

CONFIG, META, SOURCES = "config.cfg", "meta.json", "LICENSES_SOURCES"
#: The line of `SOURCES` from which on the text is ours.
SOURCES_HEADING = "# Models in this pipeline that come from elsewhere"
# The config's name while files are exchanged, so that a mix of two pipelines never loads.
_CONFIG_ASIDE = ".config.cfg.replacing"
_VOCAB_FILES = ("key2row", "lookups.bin", "strings.json", "vectors", "vectors.cfg")
#: The empty files that stand in for a component's model: it has none, or uses the bundled one.
UNTRAINED, BUNDLED = "untrained", "bundled"
_COMPONENT_FILES = ("cfg", "model", "moves", "trees", UNTRAINED, BUNDLED)


def pipeline_files(folder: Path) -> list[Path]:
    """Return the files that saving wrote, the config first, if the folder is a pipeline of ours."""
    config = folder / (CONFIG if (folder / CONFIG).exists() else _CONFIG_ASIDE)
    parser = ConfigParser(interpolation=None)
    try:
        parser.read_string(text := config.read_text("utf-8"))
        components = orjson.loads(parser["nlp"]["pipeline"])
    except (OSError, ValueError, KeyError, Error):
        return []
    if "nlpext" not in text or not (folder / "vocab").is_dir():
        return []
    files = [config, folder / META, folder / "tokenizer"]
    files += [folder / "vocab" / name for name in _VOCAB_FILES]
    for part in folder.iterdir():
        if part.name in ("tokenizer", *components) and part.is_dir():
            files += [part / name for name in _COMPONENT_FILES]
            files += filter(_has_own_name, [*part.glob("*.nlpext"), *part.glob("kb/*.nlpext")])
    with suppress(OSError):
        if (folder / SOURCES).read_bytes().startswith(SOURCES_HEADING.encode()):
            files.append(folder / SOURCES)
    return [file for file in files if file.is_file()]


@contextmanager
def replacing_pipeline(path: Path) -> Iterator[Path]:
    """Give an empty folder, whose files replace the pipeline in `path` when the block ends well.

    Whatever else `path` holds stays. A file that is in the way of a new one is renamed.
    """
    target = path.resolve()
    # Inside the target, the draft is on its file system even if that is a mount point.
    with draft_folder(target if target.is_dir() else target.parent, target.name) as draft:
        new = draft / "new"
        new.mkdir()
        yield new
        if target.exists():
            _exchange(target, new, draft / "old")
        else:
            new.rename(target)


def _exchange(target: Path, new: Path, trash: Path) -> None:
    old = pipeline_files(target)
    # The config goes aside first and comes in last.
    renames = [(file, target / _CONFIG_ASIDE) for file in old if file == target / CONFIG]
    renames += [(file, trash / str(i)) for i, file in enumerate(old[1:])]
    arriving, obstacles = _arrivals(target, new, set(old))
    # Our tokenizer is a folder, and spaCy's a file of the same name.
    kept = [entry for entry in obstacles if not (entry.is_dir() and {*entry.iterdir()} <= {*old})]
    renames += [(o, _unused_name(o) if o in kept else trash / f"{o.name}.dir") for o in obstacles]
    renames += sorted(arriving, key=lambda rename: rename[1] == target / CONFIG)
    rename_all(renames)
    (target / _CONFIG_ASIDE).unlink(missing_ok=True)
    for folder in sorted({parent for file in old for parent in file.parents}, reverse=True):
        if target in folder.parents:
            with suppress(OSError):  # it is not empty
                folder.rmdir()
    for source, name in renames:
        if source in kept:
            message = f"the new pipeline needs the name {source}: yours is now {name.name}"
            warnings.warn(message, NlpextWarning, stacklevel=1)


def _arrivals(
    target: Path, new: Path, old: set[Path]
) -> tuple[list[tuple[Path, Path]], list[Path]]:
    """Return the renames that merge `new` into `target`, and what else is in their way."""
    renames, obstacles = [], []
    for source in new.iterdir():
        place = target / source.name
        if source.is_dir() and place.is_dir():
            inner = _arrivals(place, source, old)
            renames += inner[0]
            obstacles += inner[1]
            continue
        renames.append((source, place))
        if os.path.lexists(place) and place not in old:
            obstacles.append(place)
    return renames, obstacles


def _unused_name(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.{n}") for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _has_own_name(model: Path) -> bool:
    """Tell ``ngram.nlpext``, which saving wrote, from a user's ``backup.nlpext``."""
    return read_header(model).get("kind") == model.stem
