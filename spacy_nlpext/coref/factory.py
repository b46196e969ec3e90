"""The registered names of coreference."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

from ..relations.factory import DEFAULTS


@Language.factory(
    "nlpext_coref",
    assigns=["doc._.clusters", "span._.cluster", "token._.cluster", "doc.spans"],
    default_config={
        "model": DEFAULTS["model"],
        "spans_key": "mentions",
        "antecedents": 50,
        "threshold": 0.3,
        "max_span_width": 30,
        "span_threshold": 0.4,
    },
    default_score_weights={"coref_f": 1.0, "coref_singletons_f": 0.0},
)
def make_coref(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str,
    antecedents: int,
    threshold: float,
    max_span_width: int,
    span_threshold: float,
) -> Any:
    """Group the mentions in ``doc.spans[spans_key]``, which are found if the Doc has none.

    Args:
        model: A ``spacy-nlpext.PairScorer.v1``.
        spans_key: The span group of the mentions.
        antecedents: How many of the mentions just before one are its candidates.
        threshold: How likely the best antecedent must be, against none.
        max_span_width: The most tokens in a mention that is found. With 0, they must be given.
        span_threshold: The probability from which a span is a mention.

    Sets:
        doc._.clusters: The mentions of each entity that has two or more.
        span._.cluster: The cluster of the mention with these bounds, or ``[]``.
        token._.cluster: The cluster of the shortest mention around the token, or ``[]``.
        doc.spans: Every mention, under `spans_key`.

    Example:
        >>> import spacy
        >>> spacy.load("en_nlpext_sm")("Ada Moreno said that she had won.")._.clusters
        [[Ada Moreno, she]]
    """
    from .antecedents import antecedents_of
    from .component import Coreferencer

    return Coreferencer(
        nlp,
        name,
        model,
        partial(antecedents_of, limit=antecedents),
        task="coref",
        spans_key=spans_key,
        decision="best",
        context="doc",
        threshold=threshold,
        max_span_width=max_span_width,
        nested=True,
        span_threshold=span_threshold,
    )


@registry.readers("spacy-nlpext.Coreference.v1")
def make_reader(
    path: Path | None,
    encoding: str = "utf-8",
    spans_key: str = "mentions",
    longest: int | None = None,
) -> Callable[..., Any]:
    """A corpus of coreference. Documents of more than `longest` characters are cut into parts."""
    from ..relations.corpus import SampleCorpus
    from .readers import read_chains

    return SampleCorpus(partial(read_chains, longest=longest), path, encoding, spans_key)
