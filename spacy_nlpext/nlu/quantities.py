"""Which entities are dates, times or numbers, judged by their annotated values.

The judgement is per entity, so a song called "Yesterday" stays text.
"""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from ..core.errors import NlpextError, NlpextWarning
from ..text.dates.locales import reads_language
from ..text.dates.reader import DateReader
from .data import Utterance

#: What an entity's values can be read as.
SLOT_KINDS = ("date", "time", "duration", "amount", "number", "text")
_MAX_JUDGED = 100


def slot_kinds(
    utterances: Sequence[Utterance], lang: str, given: Mapping[str, str]
) -> dict[str, str]:
    """Return the kind of each entity that is not text. Those `given` by the user come first."""
    values = defaultdict(list)
    for utterance in utterances:
        for entity in utterance.entities:
            if not isinstance(entity.value, str):
                values[entity.name].append(utterance.text[entity.start : entity.end])
    names = {entity.name for utterance in utterances for entity in utterance.entities}
    for name, kind in given.items():
        if name not in names or kind not in SLOT_KINDS:
            raise NlpextError(
                f"slot_kinds must map an annotated entity to one of {', '.join(SLOT_KINDS)}, "
                f"got {name!r}: {kind!r}"
            )
    judged = {name: _judge(texts, lang) for name, texts in values.items()}
    if not reads_language(lang) and (
        names := {n for n, texts in values.items() if any(map(str.isdigit, "".join(texts)))}
        - {*given}
    ):
        warnings.warn(
            f"dates and numbers are not read in the language {lang!r}, so the values of "
            f"{', '.join(sorted(names))} stay text unless they are plain digits",
            NlpextWarning,
            stacklevel=2,
        )
        # The English reader would take 3/4/2027 for March, whatever the language's order.
        judged = {name: kind for name, kind in judged.items() if kind == "number"}
    return {name: kind for name, kind in {**judged, **given}.items() if kind != "text"}


def find_quantities(text: str, lang: str | None = None) -> Iterator[tuple[int, int, str]]:
    """Yield the start, the end and the slot kind of each date, time and number in a text."""
    for mention in _reader(lang).find(text):
        yield mention.start, mention.end, _slot_kind(mention.kind)


@cache
def _reader(lang: str | None) -> DateReader:
    # Judging and marking must not depend on the day that they are done.
    return DateReader("2024-01-01T00:00", "UTC", lang=lang)


def _slot_kind(mention_kind: str) -> str:
    kind = mention_kind.removesuffix("_range")
    return {"recurrence": "date", "ordinal": "number"}.get(kind, kind)


def _judge(texts: Sequence[str], lang: str) -> str:
    reader = _reader(lang)
    texts = texts[:: len(texts) // _MAX_JUDGED + 1]
    # A telephone number looks like a range.
    mentions = [m for m in map(reader.normalize, texts) if m and m.kind != "number_range"]
    # "Lunch" is a time only in a slot that is known to be one.
    mentions = [m for m in mentions if m.kind == "number" or reader.find(m.text)]
    counts = Counter(_slot_kind(mention.kind) for mention in mentions)
    if 2 * len(mentions) <= len(texts):
        return "text"
    # "Seven" may be a time, a duration or a price, so a few plain examples of those decide.
    shares = {
        "time" if counts["time"] > counts["date"] else "date": counts["date"] + counts["time"],
        "duration": counts["duration"],
        "amount": counts["amount"],
    }
    best = max(shares, key=shares.__getitem__)
    if 4 * shares[best] >= len(mentions):
        return best
    return "text" if _are_codes(texts) else "number"


def _are_codes(texts: Sequence[str]) -> bool:
    """Say whether digits are identifiers, such as postcodes, that arithmetic would spoil."""
    digits = [text for text in texts if text.isdecimal()]
    if any(len(text) > 1 and int(text[0]) == 0 for text in digits):
        return True
    lengths = set(map(len, digits))
    return len(digits) == len(texts) and (min(lengths) >= 6 or lengths in ({4}, {5}))
