"""The names that this folder registers with spaCy, which every spaCy program imports."""

from typing import Any

from spacy.language import Language


@Language.factory(
    "nlpext_neural_lm",
    assigns=["doc._.log10_prob", "doc._.perplexity", "token._.log10_prob", "token._.surprisal"],
    default_config={
        "model": None,
        "context": None,
        "window": None,
        "whole_words": False,
        "half_precision": False,
    },
    # Lower is better, so it must not count towards the choice of the best model.
    default_score_weights={"neural_perplexity": None},
)
def make_neural_lm(
    nlp: Language,
    name: str,
    model: str | None,
    context: str | None,
    window: int | None,
    whole_words: bool,
    half_precision: bool,
) -> Any:
    """A pretrained language model that scores Docs, Spans and Tokens."""
    from .component import NeuralLmScorer

    options = {"window": window, "whole_words": whole_words, "half_precision": half_precision}
    return NeuralLmScorer(nlp, name, model, context, **options)
