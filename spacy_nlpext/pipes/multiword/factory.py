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
    """Merge phrases, digit groups and e-mail addresses. `builtin` is the English list."""
    from .component import MultiwordPipe

    return MultiwordPipe(
        nlp, name, phrases=phrases, builtin=builtin, numbers=numbers, emails=emails
    )
