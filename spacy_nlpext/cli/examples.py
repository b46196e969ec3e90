"""``nlpext examples``."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import NlpextError
from .filters import write_lines

_FOLDERS = ("assets", "configs")


def command(
    folder: Annotated[Path, typer.Argument(help="Where to put them.")] = Path("."),
) -> None:
    """Copy out the folders assets and configs, which the manual's examples read.

    \b
    Example:
      nlpext examples
      nlpext train assistant assets/assistant/en --output my_bot
    """
    package = Path(__file__).parents[1]
    # A wheel holds them in the package; an editable install is a clone, with them at its top.
    source = package / "examples" if (package / "examples").is_dir() else package.parent
    targets = [folder / name for name in _FOLDERS]
    for target in filter(Path.exists, targets):
        raise NlpextError(f"{target} exists: name another folder, as in 'nlpext examples demo'")
    for target in targets:
        shutil.copytree(source / target.name, target, ignore=shutil.ignore_patterns("downloads"))
    write_lines([f"Wrote {target}" for target in targets])
