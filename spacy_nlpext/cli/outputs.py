"""No command replaces a user's file or folder unless it is told to."""

from pathlib import Path
from typing import Annotated

import typer

from ..core.atomic import remove_abandoned_drafts
from ..core.errors import NlpextError

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]


def check_output_file(path: Path | None, overwrite: bool) -> None:
    """Refuse, before any work is done, a file that must not be written."""
    if path is not None and path.is_dir():
        raise NlpextError(f"{path} is a folder: name a file to write")
    if path is not None and path.is_file() and not overwrite:
        raise NlpextError(f"{path} exists: choose another name, or add --overwrite")


def check_output_pipeline(path: Path, overwrite: bool) -> None:
    """Refuse a folder that a new pipeline must not go to: any but an empty one or a pipeline's."""
    from ..pipeline.folder import pipeline_files

    remove_abandoned_drafts(path, path.name)
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    if not pipeline_files(path):
        raise NlpextError(
            f"{path} exists and is not a pipeline of spacy-nlpext: choose a new or empty folder"
        )
    if not overwrite:
        raise NlpextError(f"{path} exists: choose another name, or add --overwrite")
