"""The registered names of ``nlpext_relations``. Every spaCy program imports this: keep it light."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

DEFAULTS: dict[str, Any] = {
    "model": {
        "@architectures": "spacy-nlpext.PairScorer.v1",
        "tok2vec": {"@architectures": "spacy-nlpext.Encoder.v1"},
    },
    "candidates": {"@misc": "spacy-nlpext.SpanPairs.v1"},
    "task": "relations",
    "spans_key": "arguments",
    "decision": "any",
    "mark": "none",
    "context": "sentence",
    "typed": False,
    "threshold": 0.5,
    "max_span_width": 32,
    "nested": False,
    "span_threshold": 0.5,
}
SCORE_WEIGHTS = {
    "relations_f": 1.0,
    "relations_p": 0.0,
    "relations_r": 0.0,
    "relations_macro_f": None,
}


@Language.factory(
    "nlpext_relations",
    assigns=["doc._.relations", "span._.relations", "token._.relations", "doc.spans"],
    default_config=DEFAULTS,
    default_score_weights=SCORE_WEIGHTS,
)
def make_relations(
    nlp: Language,
    name: str,
    model: Model,
    candidates: Callable[..., Any],
    task: str | None,
    spans_key: str,
    decision: str,
    mark: str,
    context: str,
    typed: bool,
    threshold: float,
    max_span_width: int,
    nested: bool,
    span_threshold: float,
) -> Any:
    """Label pairs of spans, and find the spans if the Doc has none.

    Args:
        model: A ``spacy-nlpext.PairScorer.v1``.
        candidates: Gives the pairs to score, such as ``spacy-nlpext.SpanPairs.v1``.
        task: The task with which ``nlpext evaluate`` scores the pipe, if any.
        spans_key: The span group to pair, or ``ents`` for ``doc.ents``.
        decision: Which pairs are kept: ``any`` over the threshold, ``all``, each child's
            ``best``, or ``some``, which is ``any`` and each child's best.
        mark: What is marked in the encoder's text: ``none``, ``head``, ``pair`` or ``auto``.
        context: What the encoder reads at once: a ``sentence`` or the ``doc``.
        typed: Whether a pair may only get a label that training showed for its spans' labels.
        threshold: The least probability of a pair.
        max_span_width: The most tokens in a span that is found. With 0, spans must be given.
        nested: Whether a span that is found may lie inside another.
        span_threshold: The least probability of a span.

    Sets:
        doc._.relations: Each relation's head, child, label and score.
        span._.relations: The relations with an end that starts in the span.
        token._.relations: The relations with an end that starts at the token.
        doc.spans: The spans that were found, under `spans_key`.

    Example:
        >>> import spacy
        >>> pipe = spacy.blank("en").add_pipe("nlpext_relations", config={"spans_key": "ents"})
        >>> pipe.labels  # until it is trained
        ()
    """
    settings = dict(locals())
    from .component import RelationLabeller

    return RelationLabeller(**settings)


@registry.architectures("spacy-nlpext.PairScorer.v1")
def make_pair_scorer(
    tok2vec: Model, width: int = 256, pooling: Sequence[str] = ("first", "last", "mean")
) -> Model:
    """Scores and labels pairs of spans from their tokens' vectors."""
    from .architecture import build_model

    return build_model(tok2vec, width, pooling)


@registry.readers("spacy-nlpext.Relations.v1")
def make_relation_reader(
    path: Path | None, encoding: str = "utf-8", spans_key: str = "arguments", given: bool = True
) -> Callable[..., Any]:
    """A corpus of spans and relations, in JSON Lines or the format of SemEval-2010 Task 8."""
    from .corpus import SampleCorpus, read_samples

    return SampleCorpus(read_samples, path, encoding, spans_key, given)


@registry.misc("spacy-nlpext.SpanPairs.v1")
def make_span_pairs(reach: int = 0) -> Callable[..., Any]:
    """Each two spans with at most `reach` sentence ends between them."""
    from .candidates import span_pairs

    return partial(span_pairs, reach=reach)


@registry.misc("spacy-nlpext.TokenPairs.v1")
def make_token_pairs() -> Callable[..., Any]:
    """Each word with each word of its sentence."""
    from .candidates import token_pairs

    return token_pairs


@registry.misc("spacy-nlpext.SpanTokenPairs.v1")
def make_span_token_pairs() -> Callable[..., Any]:
    """Each span with each word of its sentence."""
    from .candidates import span_token_pairs

    return span_token_pairs


@registry.misc("spacy-nlpext.EarlierSpans.v1")
def make_earlier_spans(limit: int = 100) -> Callable[..., Any]:
    """Each span with the `limit` spans before it."""
    from .candidates import earlier_spans

    return partial(earlier_spans, limit=limit)


@registry.misc("spacy-nlpext.SingleSpans.v1")
def make_single_spans() -> Callable[..., Any]:
    """Each span with itself."""
    from .candidates import single_spans

    return single_spans


@registry.misc("spacy-nlpext.GivenPairs.v1")
def make_given_pairs() -> Callable[..., Any]:
    """The pairs that were put on the Doc."""
    from .candidates import given_pairs

    return given_pairs
