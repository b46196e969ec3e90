"""The arguments that name a pipeline and what it runs with."""

from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import DataError

Pipeline = Annotated[
    str, typer.Argument(metavar="PIPELINE", help="A pipeline's folder or installed name.")
]
Code = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="A Python file to import first, such as custom actions."),
]
GpuId = Annotated[int, typer.Option(min=-1, help="The GPU for neural models; -1 for none.")]
Store = Annotated[
    str | None,
    typer.Option(
        metavar="FILE|URL",
        envvar="NLPEXT_STORE",
        help="Keep conversations in this SQLite file, or at a postgresql:// address.",
    ),
]
ActionUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="The webhook of a rasa-sdk action server.")
]


def import_code(paths: list[Path] | None) -> None:
    """Import the files of ``--code``, so that what they register can be used."""
    from spacy.util import import_file

    for path in paths or []:
        if not path.is_file():
            raise DataError("no such file", path)
        import_file(f"nlpext_code_{path.stem}", path)
