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
    """Splits English and Chinese sentences by rules.

    Args:
        overwrite: Replace the marks that an earlier component set, instead of filling in the rest.
        abbreviations: More abbreviations, with their full stops.

    Sets:
        token.is_sent_start: Whether the token starts a sentence.
        doc.sents: The sentences.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> _ = nlp.add_pipe("nlpext_sentences")
        >>> list(nlp("Dr. Lee left. Nobody knew.").sents)
        [Dr. Lee left., Nobody knew.]
    """
    from .component import SentenceSplitter

    return SentenceSplitter(nlp, name, overwrite, abbreviations)
