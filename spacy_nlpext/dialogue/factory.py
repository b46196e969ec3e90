"""The names that this folder registers with spaCy. Every spaCy program imports this."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry


@Language.factory("nlpext_dialogue")
def make_dialogue(nlp: Language, name: str) -> Any:
    """Carry an assistant's domain, rules and stories in a pipeline. It writes nothing on a Doc.

    Args:
        nlp: The pipeline.
        name: The component's name in it.

    Returns:
        The component, whose ``engine`` is a `Dialogue`.

    Example:
        >>> import spacy
        >>> pipe = spacy.blank("en").add_pipe("nlpext_dialogue")
        >>> pipe.initialize(data="assets/assistant/en")
        >>> "origin" in pipe.engine.domain.slots
        True
    """
    from .component import DialoguePipe

    return DialoguePipe(nlp, name)


@registry.callbacks("spacy-nlpext.SideQuestions.v1")
def make_responder_adder(
    project: Path | None,
    faq: Path | None = None,
    encoding: str = "utf-8",
    encoder: str | None = None,
) -> Callable[[Language], Language]:
    """Add ``nlpext_responder`` for the file `faq`, or for the project's own ``faq`` files."""
    from .component import add_responder

    return partial(add_responder, project=project, faq=faq, encoding=encoding, encoder=encoder)
