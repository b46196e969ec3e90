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
    """A pretrained language model that scores Docs, Spans and Tokens.

    Args:
        model: A folder, or a name on Hugging Face. For English, GPT-2 by default.
        context: What is scored as one text: ``document`` or ``sentence``.
        window: The most pieces to read at once.
        whole_words: A masked model does not see the rest of a piece's word.
        half_precision: Let a model that runs on torch multiply in bfloat16, where that is faster.

    Sets:
        doc._.log10_prob: The text's log10 probability. Also on a Span.
        doc._.perplexity: Its perplexity per piece. Also on a Span.
        token._.log10_prob: The token's share of the probability.
        token._.surprisal: The same in bits.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> _ = nlp.add_pipe("nlpext_neural_lm")
        >>> nlp("The keys are here.")._.perplexity < nlp("The keys is here.")._.perplexity
        True
    """
    from .component import NeuralLmScorer

    options = {"window": window, "whole_words": whole_words, "half_precision": half_precision}
    return NeuralLmScorer(nlp, name, model, context, **options)
