"""The ``nlpext`` program. Commands import what they need when they run, so help is quick."""

import os
from importlib import import_module

import typer

from . import conversations
from .console import guarded, prepare_streams

_COMMANDS = [
    *("train", "init-config", "evaluate"),
    *("annotate", "chat", "serve"),
    *("segment", "encode", "score", "parse"),
    *("examples", "compile"),
]
# These pass the options that they do not know on to the training config.
_OPEN_ENDED = {"train", "init-config"}

app = typer.Typer(
    name="nlpext",
    help="Segmentation, subwords, n-gram scores, parsing, NLU and responses for spaCy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback(help=app.info.help)(prepare_streams)  # this runs before a command's help, too

for _name in _COMMANDS:
    _command = import_module(f"{__package__}.{_name.replace('-', '_')}").command
    _settings = dict.fromkeys(["allow_extra_args", "ignore_unknown_options"], _name in _OPEN_ENDED)
    app.command(_name, context_settings=_settings)(guarded(_command))
app.add_typer(conversations.app, name="conversations")


def main() -> None:
    """Run the command line."""
    # For BLAS libraries that load in the middle of `one_blas_thread`, and in worker processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    app()
