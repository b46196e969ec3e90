"""The names that this folder registers with spaCy. Every spaCy program imports this."""

from typing import Any

from spacy.language import Language


@Language.factory(
    "nlpext_keywords",
    assigns=["doc._.keywords", "doc._.tfidf", "token._.tfidf"],
    default_config={"n_keywords": 10},
)
def make_keywords(nlp: Language, name: str, n_keywords: int) -> Any:
    """TF-IDF weights, the `n_keywords` top terms, and similarity."""
    from .component import KeywordsPipe

    return KeywordsPipe(nlp, name, n_keywords=n_keywords)
