"""The names that this folder registers with spaCy, which every spaCy program imports."""

from typing import Any

from spacy.language import Language


@Language.factory(
    "nlpext_stems",
    assigns=["token._.stem", "span._.stems", "doc._.stems"],
    default_config={"algorithm": None},
)
def make_stems(nlp: Language, name: str, algorithm: str | None) -> Any:
    """Snowball stems, by the pipeline's language or by the `algorithm` named."""
    from .component import Stems

    return Stems(nlp, name, algorithm)
