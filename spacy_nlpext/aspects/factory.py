"""The names that this folder registers with spaCy, which every spaCy program imports."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

from ..relations.factory import DEFAULTS


@Language.factory(
    "nlpext_aspects",
    assigns=["doc._.aspects", "span._.aspects", "doc.spans"],
    default_config={
        "model": DEFAULTS["model"],
        "spans_key": "aspects",
        "span_threshold": 0.3,
        "opinion_words": [],
    },
    default_score_weights={"aspects_f": 1.0},
)
def make_aspects(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str,
    span_threshold: float,
    opinion_words: list[str],
) -> Any:
    """Finds the aspects of a review, with the polarity and opinion words of each.

    Args:
        model: A ``spacy-nlpext.PairScorer.v1``.
        spans_key: The span group of the terms. If the Doc has it, only those are judged.
        span_threshold: The least probability of a term.
        opinion_words: More opinion words, each in the form that the text has.

    Sets:
        doc._.aspects: Each term's span, ``polarity``, ``score`` and ``opinions``.
        span._.aspects: Those in the span.
        doc.spans: The terms, under `spans_key`.

    Example:
        >>> import spacy
        >>> pipe = spacy.blank("en").add_pipe("nlpext_aspects", config={"span_threshold": 0.5})
        >>> pipe.labels  # until it is trained
        ()
    """
    from .component import AspectLabeller

    return AspectLabeller(
        nlp, name, model, opinion_words, spans_key=spans_key, span_threshold=span_threshold
    )


@registry.readers("spacy-nlpext.Aspects.v1")
def make_aspect_reader(
    path: Path | None, encoding: str = "utf-8", spans_key: str = "aspects", variants: bool = False
) -> Callable[..., Any]:
    """A corpus of aspect terms and polarities, in SemEval's XML or in JSON Lines.

    With `variants`, English clauses are added that have aspects of other domains.
    """
    from ..relations.corpus import SampleCorpus
    from .corpus import read_aspects, read_with_variants

    return SampleCorpus(read_with_variants if variants else read_aspects, path, encoding, spans_key)
