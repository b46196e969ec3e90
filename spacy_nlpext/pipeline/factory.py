"""The registered names of the corpus reader, logger and callback that configs share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.util import registry


@registry.readers("spacy-nlpext.Placeholder.v1")
def make_placeholder_reader() -> Callable[..., Any]:
    """The training corpus of a config whose models are all fitted in ``[initialize]``."""
    from .corpus import read_placeholder

    return read_placeholder


@registry.readers("spacy-nlpext.Joined.v1")
def make_joined_reader(*corpora: Callable[..., Any]) -> Callable[..., Any]:
    """Several corpora as one, each in a section such as ``[corpora.train.*.names]``."""
    from .joined import read_joined

    return partial(read_joined, corpora=corpora)


@registry.readers("spacy-nlpext.Repeated.v1")
def make_repeated_reader(corpus: Callable[..., Any], times: int) -> Callable[..., Any]:
    """A corpus that is read so many `times` in each epoch."""
    from .joined import read_repeated

    return partial(read_repeated, corpus=corpus, times=times)


@registry.readers("spacy-nlpext.GoldDocs.v1")
def make_doc_reader(path: Path | None) -> Callable[..., Any]:
    """A ``.spacy`` file with its own tokens, and with all its span groups and relations."""
    from .joined import read_gold_docs

    return partial(read_gold_docs, path=path)


@registry.tokenizers("spacy-nlpext.UniversalEnglish.v1")
def make_english_tokenizer() -> Callable[..., Any]:
    """spaCy's English tokenizer, changed to cut as Universal Dependencies does."""
    from .english_tokens import build_tokenizer

    return lambda nlp: build_tokenizer(nlp.vocab)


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
