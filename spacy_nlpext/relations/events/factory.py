"""The names that this folder registers with spaCy, which every spaCy program imports."""

from typing import Any

from spacy.language import Language


@Language.factory(
    "nlpext_events", assigns=["doc._.events", "span._.events"], default_config={"types": {}}
)
def make_events(nlp: Language, name: str, types: dict[str, Any]) -> Any:
    """Finds events, each with its trigger, participants, date and amount."""
    from .component import EventFinder

    return EventFinder(nlp, name, types)
