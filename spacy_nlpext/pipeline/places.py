"""A span as ``to_json`` shows it."""

from typing import Any

from spacy.tokens import Span


def place_of(span: Span) -> dict[str, Any]:
    """Return a span's text and its offsets in characters."""
    return {"text": span.text, "start": span.start_char, "end": span.end_char}
