"""The names that this folder registers with spaCy, which every spaCy program imports."""

from typing import Any

from spacy.language import Language


@Language.factory(
    "nlpext_events",
    assigns=["doc._.events", "span._.events"],
    default_config={"types": {}, "threshold": 0.7},
)
def make_events(nlp: Language, name: str, types: dict[str, Any], threshold: float) -> Any:
    """Finds events in English, each with its trigger, participants, date, amount and confidence.

    It reads the parse, and the semantic roles, entities and coreference of the pipes before it.

    Args:
        types: Maps a type's name to a list of triggers, or to ``triggers`` and ``roles``, which
            renames roles and prepositions. With none, events of any kind are given, with no type.
        threshold: The least confidence of an event, and of each participant, date and amount.

    Sets:
        doc._.events: An ``Event`` for each trigger, in order.
        span._.events: The events whose trigger starts in the span.

    Example:
        >>> import spacy
        >>> [event] = spacy.load("en_nlpext_sm")("Ford sold Volvo in 2010.")._.events
        >>> event.trigger, [(role, span.text) for role, span in event.participants]
        (sold, [('ARG0', 'Ford'), ('ARG1', 'Volvo')])
        >>> event.date["value"]
        '2010-01-01/2010-12-31'
    """
    from .component import EventFinder

    return EventFinder(nlp, name, types, threshold)
