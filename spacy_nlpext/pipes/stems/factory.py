"""The names that this folder registers with spaCy, which every spaCy program imports."""

from typing import Any

from spacy.language import Language


@Language.factory(
    "nlpext_stems",
    assigns=["token._.stem", "span._.stems", "doc._.stems"],
    default_config={"algorithm": None},
)
def make_stems(nlp: Language, name: str, algorithm: str | None) -> Any:
    """Snowball stems.

    Args:
        algorithm: A Snowball algorithm's name. By default that of the pipeline's language.

    Sets:
        token._.stem: The token's stem.
        span._.stems: The stems of its tokens.
        doc._.stems: The same for the Doc.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> _ = nlp.add_pipe("nlpext_stems")
        >>> nlp("running owls")._.stems
        ['run', 'owl']
    """
    from .component import Stems

    return Stems(nlp, name, algorithm)
