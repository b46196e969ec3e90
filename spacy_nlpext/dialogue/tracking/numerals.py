"""Whether a numeral is a number or a time, in the light of the question that was asked."""

import re
from collections.abc import Mapping
from typing import Any

from ...text.dates.reader import DateReader, Mention
from ...text.dates.reference import Reference
from ..message import MAX_ENTITIES, Message
from .contextual import overlaps
from .entities import time_entity
from .lexicon import words_in

#: The words that say nothing of what a numeral beside them counts.
_HEDGES = frozenset(
    words_in(
        "about around maybe perhaps say let's lets ish or so please thanks um uh hmm oh ok okay "
        "well then i think guess how is fine good works would be 大概 左右 吧 就 嗯"
    )
)
_MAX_ANSWER_LENGTH = 80
_AT = re.compile(r"(?:\bat|\bby|@)\s*$", re.IGNORECASE)


def is_bare(text: str, entity: dict[str, Any]) -> bool:
    """Say whether a text is one value, give or take hesitation and politeness."""
    around = f"{text[: entity.get('start', 0)]} {text[entity.get('end', 0) :]}"
    return _HEDGES.issuperset(words_in(around.replace("’", "'")))


def read_numerals(
    message: Message, asked: list[str], kinds: Mapping[str, str], dates: DateReader
) -> None:
    """Give each numeral one reading: "8" answers "What time?", and "at 8" is no number.

    `asked` are the entities that answer the open question, and `kinds` the taught entities' kinds.
    """

    def of_kind(*wanted: str) -> list[dict[str, Any]]:
        weighed = message.entities[:MAX_ENTITIES]
        return [e for e in weighed if kinds.get(e["entity"], e["entity"]) in wanted]

    text, numbers, times = message.text, of_kind("number"), of_kind("time", "date")
    dropped = []
    for number, time in ((n, t) for n in numbers for t in times if overlaps(n, t)):
        is_whole = number["start"] <= time["start"] and time["end"] <= number["end"]
        is_year = time.get("additional_info", {}).get("grain") == "year"
        is_hour = _AT.search(text[: number["start"]][-8:]) and not is_year
        if is_whole and number["entity"] in asked and not is_hour:
            dropped.append(time)
        elif time["entity"] in asked or not is_year:
            dropped.append(number)
    message.entities = [entity for entity in message.entities if entity not in dropped]
    clock = next((name for name in asked if kinds.get(name, name) == "time"), None)
    numbers = [number for number in numbers if number not in dropped]
    if clock is None or len(text) > _MAX_ANSWER_LENGTH or (times and not numbers):
        return
    if not any(number["entity"] in asked for number in numbers) and (
        mention := _as_time(text, numbers, dates)
    ):
        zone = Reference.of(dates.reference, dates.timezone).zone
        taught = {"entity": clock, "value": mention.value}
        taught |= {"start": mention.start, "end": mention.end}
        message.entities = [taught if clock in kinds else time_entity(text, mention, zone)]


def _as_time(text: str, numbers: list[dict[str, Any]], dates: DateReader) -> Mention | None:
    """Return the time that a whole text is if its numeral is an hour: "8", "8 on Friday"."""
    mention = dates.normalize(text, "time")
    if numbers and not (mention and mention.start <= numbers[0]["start"] < mention.end):
        at = numbers[0]["start"]
        mention = dates.normalize(f"{text[:at]}at {text[at:]}", "time")
        if mention is None or not mention.start - len("at ") <= at < mention.end:
            return None
        start, end = min(mention.start, at), mention.end - len("at ")
        mention = mention._replace(text=text[start:end], start=start, end=end)
    is_time = mention and mention.kind == "time" and is_bare(text, mention._asdict())
    return mention if is_time else None
