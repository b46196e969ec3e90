"""The names that this folder registers with spaCy, which every spaCy program imports."""

from typing import Any

from spacy.language import Language


@Language.factory(
    "nlpext_sentences",
    assigns=["token.is_sent_start", "doc.sents"],
    default_config={"overwrite": False, "abbreviations": []},
    default_score_weights={"sents_f": 1.0, "sents_p": 0.0, "sents_r": 0.0},
)
def make_sentences(nlp: Language, name: str, overwrite: bool, abbreviations: list[str]) -> Any:
    """Splits English and Chinese sentences by rules."""
    from .component import SentenceSplitter

    return SentenceSplitter(nlp, name, overwrite, abbreviations)
