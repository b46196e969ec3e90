"""The registered names of ``nlpext_graphs``. Every spaCy program imports this: keep it light."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

from ..factory import DEFAULTS, SCORE_WEIGHTS

#: The span group of a reference Doc. It stays empty, since every word is a node.
SPANS_KEY = "graph_nodes"


@Language.factory(
    "nlpext_graphs",
    assigns=["doc._.relations", "span._.relations", "token._.relations"],
    default_config={"model": DEFAULTS["model"], "threshold": 0.5},
    default_score_weights=SCORE_WEIGHTS,
)
def make_graphs(nlp: Language, name: str, model: Model, threshold: float) -> Any:
    """Parse each sentence into a dependency graph, in which a word can have several heads.

    Args:
        model: A ``spacy-nlpext.PairScorer.v1``.
        threshold: The least probability of an arc.

    Sets:
        doc._.relations: Each arc's head, child, label and score. A root is its own head.
        span._.relations: The arcs with an end in the span.
        token._.relations: The arcs from and to the token.

    Example:
        >>> import spacy
        >>> pipe = spacy.blank("en").add_pipe("nlpext_graphs", config={"threshold": 0.6})
        >>> pipe.labels  # until it is trained
        ()
    """
    from ..candidates import token_pairs
    from .component import GraphParser

    return GraphParser(
        nlp,
        name,
        model,
        token_pairs,
        task="graphs",
        spans_key=SPANS_KEY,
        decision="some",
        threshold=threshold,
        max_span_width=0,
    )


@registry.readers("spacy-nlpext.Graphs.v1")
def make_graph_reader(path: Path | None, encoding: str = "utf-8") -> Callable[..., Any]:
    """A corpus of dependency graphs, in CoNLL-U or JSON Lines."""
    from ..corpus import SampleCorpus
    from .corpus import read_graphs

    return SampleCorpus(read_graphs, path, encoding, SPANS_KEY)
