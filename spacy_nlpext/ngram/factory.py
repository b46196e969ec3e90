"""The names that this folder registers with spaCy, which every spaCy program imports."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry


@Language.factory(
    "nlpext_ngram",
    assigns=[
        "doc._.log10_prob",
        "doc._.perplexity",
        "token._.log10_prob",
        "token._.surprisal",
        "token.is_sent_start",
    ],
    # Lower is better, so these must not count towards the choice of the best model.
    default_score_weights={"perplexity": None, "perplexity_without_unknown": None},
)
def make_ngram(nlp: Language, name: str) -> Any:
    """An n-gram language model that scores Docs, Spans and Tokens.

    Sets:
        doc._.log10_prob: The text's log10 probability. Also on a Span.
        doc._.perplexity: Its perplexity per word. Also on a Span.
        token._.log10_prob: The token's share of the probability.
        token._.surprisal: The same in bits.
        token.is_sent_start: Where no earlier component has set it.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> _ = nlp.add_pipe("nlpext_ngram")
        >>> nlp("She opened the door.")._.perplexity < nlp("Door the opened she.")._.perplexity
        True
    """
    from .component import NgramScorer

    return NgramScorer(nlp, name)


@registry.readers("spacy-nlpext.NgramSentences.v1")
def make_reader(path: Path | None, encoding: str = "utf-8") -> Callable[..., Any]:
    """A corpus in the n-gram model's training formats, one example a sentence."""
    from .component import read_examples

    return partial(read_examples, path=path, encoding=encoding)
