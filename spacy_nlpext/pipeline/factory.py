"""The registered names of the corpus reader, logger and callback that configs share."""

from collections.abc import Callable
from typing import Any

from spacy.util import registry


@registry.readers("spacy-nlpext.Placeholder.v1")
def make_placeholder_reader() -> Callable[..., Any]:
    """The training corpus of a config whose models are all fitted in ``[initialize]``."""
    from .corpus import read_placeholder

    return read_placeholder


@registry.loggers("spacy-nlpext.Logger.v1")
def make_logger() -> Callable[..., Any]:
    """A line per evaluation, a progress bar, and the training curves kept in ``nlp.meta``."""
    from .logger import setup_logger

    return setup_logger


@registry.callbacks("spacy-nlpext.PrepareRelease.v1")
def make_release_callback() -> Callable[..., Any]:
    """For ``[training.before_to_disk]``: add licences and requirements, and hide absolute paths."""
    from .release import PrepareRelease

    return PrepareRelease()
