"""``nlpext init-config``."""

from pathlib import Path
from typing import Annotated

import typer

from ..core.atomic import atomic_file
from .configs import Encoder, Lang, build_config, parse_overrides
from .filters import write_lines
from .outputs import Overwrite, check_output_file
from .tasks import TaskName, load_task


def command(
    context: typer.Context,
    task: TaskName,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="File to write. Default: standard output.")
    ] = None,
    lang: Lang = None,
    encoder: Encoder = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a task's training config, to edit and run with spacy train.

    \b
    Example:
      nlpext init-config nlu > nlu.cfg
      python -m spacy train nlu.cfg --paths.train nlu.yml --output training
    """
    check_output_file(output, overwrite)
    config = build_config(load_task(task), lang, encoder, parse_overrides(context.args))
    if not config["training"]["before_to_disk"]:
        config["training"]["before_to_disk"] = {"@callbacks": "spacy-nlpext.PrepareRelease.v1"}

    from spacy.util import load_model_from_config

    from ..pipeline.loading import config_errors

    with config_errors():
        text = load_model_from_config(config, auto_fill=True).config.to_str()
    if output is None:
        write_lines([text])
    else:
        with atomic_file(output) as file:
            file.write(f"{text}\n".encode())
