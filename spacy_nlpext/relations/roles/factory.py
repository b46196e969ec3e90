"""The names that this folder registers with spaCy, which every spaCy program imports."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

from ..factory import DEFAULTS, SCORE_WEIGHTS


@Language.factory(
    "nlpext_roles",
    assigns=["doc._.roles", "span._.roles", "token._.roles", "doc.spans"],
    default_config={
        "model": DEFAULTS["model"],
        "spans_key": "predicates",
        "threshold": 0.4,
        "span_threshold": 0.5,
        "own_parser": True,
    },
    default_score_weights=SCORE_WEIGHTS | {"phrases_f": 0.0},
)
def make_roles(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str,
    threshold: float,
    span_threshold: float,
    own_parser: bool,
) -> Any:
    """Finds predicates, and their arguments with their semantic roles.

    Args:
        model: A ``spacy-nlpext.PairScorer.v1``.
        spans_key: The span group of the predicates, which are found if the Doc has none.
        threshold: The least probability that a word heads an argument.
        span_threshold: The least probability of a predicate.
        own_parser: Whether to learn a tree to cut phrases from. If false, the pipe learns each
            argument's first and last word, and weighs those against the Doc's parse.

    Sets:
        doc._.roles: A ``Frame`` for each predicate: its span, and its labelled arguments.
        span._.roles: The frames whose predicate starts in the span.
        token._.roles: The frames whose predicate starts at the token.
        doc.spans: The predicates, under `spans_key`.

    Example:
        >>> import spacy
        >>> [frame] = spacy.load("en_nlpext_sm")("The council closed the bridge.")._.roles
        >>> frame.predicate, {span.label_: span.text for span in frame.arguments}
        (closed, {'ARG0': 'The council', 'ARG1': 'the bridge'})
    """
    from .component import RoleLabeller

    return RoleLabeller(
        nlp,
        name,
        model,
        own_parser,
        spans_key=spans_key,
        threshold=threshold,
        span_threshold=span_threshold,
    )


@registry.readers("spacy-nlpext.Roles.v1")
def make_role_reader(
    path: Path | None, encoding: str = "utf-8", spans_key: str = "predicates"
) -> Callable[..., Any]:
    """A corpus of semantic roles, in Universal PropBank's CoNLL-U or in JSON Lines."""
    from ..corpus import examples_of
    from .corpus import read_roles

    def examples(nlp: Language) -> Any:
        samples = () if path is None else read_roles(path, encoding, nlp.make_doc)
        return examples_of(nlp, samples, spans_key)

    return examples
