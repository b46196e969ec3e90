"""The names that this folder registers with spaCy, which every spaCy program imports."""

from typing import Any

from spacy.language import Language


@Language.factory(
    "nlpext_dates",
    assigns=["doc._.dates", "span._.dates", "doc.spans"],
    default_config={
        "reference": None,
        "timezone": None,
        "prefer": "tense",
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
    """Finds and normalises dates, times, durations, numbers and amounts.

    Args:
        reference: The ISO time or date from which "tomorrow" is counted. By default, now.
        timezone: A zone's name, or an offset. By default the reference's, or else the machine's.
        prefer: Whether a bare "Tuesday" is in the ``future`` or the ``past``. With ``tense`` it is
            in the past if its clause is, which takes an English or Chinese parse, and else in
            the future.
        day_first: Whether 3/4/2027 is 3 April. By default, as in the language.
        lang: A code such as ``pt`` or ``en-GB``. By default the pipeline's.
        spans_key: The key in ``doc.spans``, or None for no spans.

    Sets:
        doc._.dates: Each mention's ``text``, ``start``, ``end``, ``kind``, ``value`` and ``unit``.
        span._.dates: The mentions inside the span.
        doc.spans: The mentions as spans, labelled with their kinds.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> _ = nlp.add_pipe("nlpext_dates", config={"reference": "2027-03-01"})
        >>> nlp("See you tomorrow.")._.dates[0]["value"]
        '2027-03-02'
    """
    from ...core.errors import NlpextError
    from ...text.dates.reader import DateReader
    from .component import DateAnnotator

    if prefer not in ("tense", "future", "past"):
        raise NlpextError(f"prefer must be 'tense', 'future' or 'past', got {prefer!r}")
    side = "past" if prefer == "past" else "future"
    reader = DateReader(reference, timezone, side, day_first, lang or nlp.lang)
    return DateAnnotator(nlp, name, reader, spans_key, prefer == "tense")
