"""The names that this folder registers with spaCy. Every spaCy program imports this."""

from typing import Any

from spacy.language import Language


@Language.factory(
    "nlpext_keywords",
    assigns=["doc._.keywords", "doc._.tfidf", "token._.tfidf"],
    default_config={"n_keywords": 10},
)
def make_keywords(nlp: Language, name: str, n_keywords: int) -> Any:
    """Make the component for keywords, TF-IDF weights and similarity.

    In English and Chinese it needs no training.

    Args:
        n_keywords: How many terms ``doc._.keywords`` holds.

    Sets:
        doc._.keywords: The top terms, each with its weight.
        doc._.tfidf: The weight of each known term, as a vector of length 1.
        token._.tfidf: The weight of the token's term.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> pipe = nlp.add_pipe("nlpext_keywords", config={"n_keywords": 1})
        >>> [term for term, weight in nlp("It was a large volcano.")._.keywords]
        ['volcano']
    """
    from .component import KeywordsPipe

    return KeywordsPipe(nlp, name, n_keywords=n_keywords)
