"""The registered names of sentence sentiment."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

from ...relations.factory import DEFAULTS


@Language.factory(
    "nlpext_sentiment",
    assigns=["doc._.sentiments", "span._.sentiment"],
    default_config={"model": DEFAULTS["model"] | {"pooling": ["mean"]}, "spans_key": "sentiment"},
    default_score_weights={"sentiment_acc": 1.0},
)
def make_sentiment(nlp: Language, name: str, model: Model, spans_key: str) -> Any:
    """Labels each sentence with its sentiment.

    Args:
        model: A ``spacy-nlpext.PairScorer.v1``.
        spans_key: The span group with the gold labels, or with the spans to label.

    Sets:
        doc._.sentiments: A ``Sentiment`` for each sentence: the sentence, its label and its score.
        span._.sentiment: That of the sentence that holds the span, or None if none does.

    Example:
        >>> import spacy
        >>> spacy.load("en_nlpext_sm").get_pipe("nlpext_sentiment").labels
        ('negative', 'neutral', 'positive')
    """
    from ...relations.candidates import single_spans
    from .component import SentimentLabeller

    settings: Any = {"task": None, "spans_key": spans_key, "decision": "all", "max_span_width": 0}
    return SentimentLabeller(nlp, name, model, single_spans, **settings)


@registry.readers("spacy-nlpext.Sentiment.v1")
def make_reader(
    path: Path | None, encoding: str = "utf-8", spans_key: str = "sentiment"
) -> Callable[..., Any]:
    """A corpus of sentences, each with a label, in any format of the text classifier."""
    from .corpus import read_sentiments

    return partial(read_sentiments, path=path, encoding=encoding, spans_key=spans_key)
