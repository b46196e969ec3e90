"""The names that this folder registers with spaCy, which every spaCy program imports."""

from typing import Any

from spacy.language import Language


@Language.factory(
    "nlpext_dates",
    assigns=["doc._.dates", "span._.dates", "doc.spans"],
    default_config={
        "reference": None,
        "timezone": None,
        "prefer": "future",
        "day_first": None,
        "lang": None,
        "spans_key": "dates",
    },
)
def make_dates(
    nlp: Language,
    name: str,
    reference: str | None,
    timezone: str | None,
    prefer: str,
    day_first: bool | None,
    lang: str | None,
    spans_key: str | None,
) -> Any:
    """Finds and normalises dates, times, durations, numbers and amounts."""
    from ...text.dates.reader import DateReader
    from .component import DateAnnotator

    reader = DateReader(reference, timezone, prefer, day_first, lang or nlp.lang)
    return DateAnnotator(nlp, name, reader, spans_key)
