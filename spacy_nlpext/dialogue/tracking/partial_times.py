"""Corrections of a time that give only the day or only the hour, and keep the other part."""

from datetime import datetime, timedelta
from typing import Any

from ...text.dates.reader import DateReader
from ...text.dates.reference import Reference
from ...text.dates.values import Interval, When, stated_ends
from ..conversation import Conversation
from ..domain import CLEAR_FORM, START_AGAIN
from ..message import Message
from ..times import DAY, Period, read_period
from .entities import time_value
from .mappings import Match

_CLOCK_FIELDS = dict.fromkeys(("part", "clock", "twelve_hour", "has_seconds", "zone"))


def complete_time(
    match: Match, message: Message, conversation: Conversation, dates: DateReader
) -> Match:
    """Return a match with the part of the slot's earlier time that the message leaves out."""
    given = (e for e in message.entities if e["entity"] == match.mapping.entity)
    entity = next((e for e in given if e["value"] == match.value), None)
    if message.is_payload or entity is None or not (new := read_period(match.value)):
        return match
    old = read_period(_earlier_value(conversation, match.slot))
    stated = dates.stated_time(message.text[entity.get("start") : entity.get("end")])
    if old is None or stated is None or not _is_within_a_day(old):
        return match
    reference = Reference.of(dates.reference, dates.timezone)
    try:
        period = _merged(old, new, stated, reference)
    except (ValueError, OverflowError):  # at the ends of the calendar
        return match
    if period == new:
        return match
    value = period.isoformat()
    is_built_in = entity.get("extractor") == "DucklingEntityExtractor"
    return match._replace(value=time_value(value, reference.zone) if is_built_in else value)


def _earlier_value(conversation: Conversation, slot: str) -> Any:
    """Return a slot's value, or the one that it had in this form before it was asked for again."""
    if conversation.slots[slot] is not None:
        return conversation.slots[slot]
    for event in reversed(conversation.events):
        kind, name = event["event"], event.get("name")
        if kind == "active_loop" or name in (START_AGAIN, CLEAR_FORM):
            break
        if (kind, name) == ("slot", slot) and event["value"] is not None:
            return event["value"]
    return None


def _merged(old: Period, new: Period, stated: When | Interval, reference: Reference) -> Period:
    said = stated_ends(stated)
    if all(when.clock is None and when.part is None for when in said):
        is_one_day = len(new.ends) == 1 and not new.has_clock and not _is_longer(said[0])
        return _moved(old, _start(new), reference) if is_one_day and old.has_clock else new
    if old.has_clock and len(new.ends) == 1 and said[0].twelve_hour and not said[0].part:
        new = _nearest_half_day(new, _start(old), reference)
    if all(when._replace(**_CLOCK_FIELDS) == When() for when in said):
        # Midnight is the end of the day that was named.
        return _moved(new, _start(old) + DAY * (not new.has_clock), reference)
    return new


def _is_longer(when: When) -> bool:
    """Say whether a week, a month or a year is named, which Duckling gives as its first day."""
    if when.day or when.weekday is not None or when.feast or when.shift:
        return False
    return when.period is None or when.period[0] != "day"


def _start(period: Period) -> datetime:
    return next(filter(None, period.ends))


def _is_within_a_day(period: Period) -> bool:
    first, last = period.ends[0], period.ends[-1]
    if first is None or last is None:
        return period.has_clock
    return last.replace(tzinfo=None) - first.replace(tzinfo=None) < DAY


def _moved(period: Period, day: datetime, reference: Reference) -> Period:
    """Return the same hours on another day, as clocks in the zone show them."""
    shift = day.date() - _start(period).date()
    ends = (end and reference.at(end.replace(tzinfo=None) + shift) for end in period.ends)
    return Period(tuple(ends), True)


def _nearest_half_day(instant: Period, old: datetime, reference: Reference) -> Period:
    """Read "at 7" as 19:00 after 20:00, and as 7:00 after 8:00."""
    wall = _start(instant).replace(tzinfo=None)
    morning = wall.replace(hour=wall.hour % 12)
    held = datetime.combine(wall.date(), old.time())
    nearest = min(morning + timedelta(hours=12), morning, key=lambda one: abs(one - held))
    return Period((reference.at(nearest),), True)
