"""The names that this folder registers with spaCy. Every spaCy program imports this."""

from typing import Any

from spacy.language import Language


@Language.factory(
    "nlpext_multiword",
    retokenizes=True,
    default_config={"phrases": None, "builtin": True, "numbers": True, "emails": True},
)
def make_multiword(
    nlp: Language, name: str, phrases: list[str] | None, builtin: bool, numbers: bool, emails: bool
) -> Any:
    """Merges phrases, digit groups and e-mail addresses into single tokens.

    Args:
        phrases: Your own phrases.
        builtin: Merge the English list of fixed expressions and place names.
        numbers: Merge digit groups, as in "10 000".
        emails: Merge e-mail addresses that the tokenizer split.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> _ = nlp.add_pipe("nlpext_multiword", config={"phrases": ["heat pump"]})
        >>> list(nlp("a heat pump in Las Vegas"))
        [a, heat pump, in, Las Vegas]
    """
    from .component import MultiwordPipe

    return MultiwordPipe(
        nlp, name, phrases=phrases, builtin=builtin, numbers=numbers, emails=emails
    )
