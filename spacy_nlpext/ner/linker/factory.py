"""The entity linker's registered names."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry


@Language.factory("nlpext_names", assigns=["doc.ents", "token.is_sent_start"])
def make_names(nlp: Language, name: str) -> Any:
    """Marks the names of a knowledge base as entities, for ``entity_linker``.

    Sets:
        doc.ents: The names that are not entities yet, labelled ``ENTITY``.
        token.is_sent_start: Where no earlier component has set it.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> _ = nlp.add_pipe("nlpext_names"), nlp.add_pipe("entity_linker")
        >>> nlp.pipe_names
        ['nlpext_names', 'entity_linker']
    """
    from .component import NameFinder

    return NameFinder(nlp, name)


@registry.misc("spacy-nlpext.EmptyKB.v1")
def make_empty_kb() -> Callable[..., Any]:
    """The ``generate_empty_kb`` of a linker that holds our knowledge base."""
    from .kb import ContextKnowledgeBase

    return ContextKnowledgeBase


@registry.misc("spacy-nlpext.KBFromFiles.v1")
def make_kb_loader(
    data: Path | None, kb: Path | None = None, encoding: str = "utf-8", encoder: str | None = None
) -> Callable[..., Any]:
    """A ``kb_loader``. `data` is a table of entities or linked texts; `kb` is a further table."""
    from .kb import build_kb

    return partial(build_kb, data=data, kb=kb, encoding=encoding, encoder=encoder)


@registry.architectures("spacy-nlpext.NoLinkerModel.v1")
def make_no_model() -> Any:
    """The model of a linker that leaves the context to its knowledge base."""
    from thinc.api import noop

    model: Any = noop()
    model.attrs["include_span_maker"] = True  # or spaCy builds its legacy linker
    return model


@registry.scorers("spacy-nlpext.LinkScorer.v1")
def make_scorer() -> Callable[..., Any]:
    """spaCy's scorer of links, but with no scores where there is no dev set."""
    from .kb import score_links

    return score_links


@registry.readers("spacy-nlpext.LinkedTexts.v1")
def make_reader(path: Path | None, encoding: str = "utf-8") -> Callable[..., Any]:
    """A corpus of texts whose names are linked."""
    from .kb import read_examples

    return partial(read_examples, path=path, encoding=encoding)
