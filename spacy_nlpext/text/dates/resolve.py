"""Turning what the words state into a kind and a plain value, given the reference time."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

from .calendars import DAY, add
from .occurrences import CYCLES, by_day, clock_readings, cycle_of, locate
from .reference import Reference, read_zone
from .values import Bounds, Duration, Interval, Ordinal, Quantity, Repeat, When, tidy

_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_HALF_DAY = 12 * 3600


class Resolved(NamedTuple):
    """The fields of a `Mention` that do not depend on its place."""

    kind: str
    value: Any
    unit: str | None = None


class _Placed(NamedTuple):
    """A `Stretch` in its zone."""

    start: datetime
    end: datetime
    whole_days: bool


@dataclass(frozen=True)
class Resolver:
    """Resolves values against one reference time."""

    reference: Reference
    #: Whether "Tuesday" is the coming one, rather than the one before.
    forward: bool
    day_first: bool
    #: The day of a time that names none.
    default_day: date | None = None
    _known: dict[When, Resolved] = field(default_factory=dict, init=False, compare=False)

    def resolve(self, value: Any) -> Resolved | None:
        """Return a value's normal form, or None if it names no real day."""
        try:
            match value:
                case When():
                    if (known := self._known.get(value)) is None:
                        known = self._known[value] = self._when(value)
                    return known
                case Interval():
                    return self._interval(value)
                case Repeat():
                    return Resolved("recurrence", _rrule(value))
                case Bounds():
                    return _bounds(value)
                case _:
                    return _scalar(value)
        except (ValueError, OverflowError, OSError):
            return None

    def _when(self, when: When) -> Resolved:
        start, end, whole_days = self._place(when, None, self.forward)
        if not whole_days and start == end:
            return Resolved("time", start.isoformat())
        if whole_days and start.date() == end.date() - DAY:
            return Resolved("date", start.date().isoformat())
        return _range(start, end, whole_days)

    def _interval(self, interval: Interval) -> Resolved:
        if interval.first and interval.last:
            first, last = self._ends(interval.first, interval.last)
            if last.end < first.start or (last.whole_days and last.end == first.start):
                raise ValueError("the range ends before it starts")
            return _range(first.start, last.end, first.whole_days and last.whole_days)
        when = interval.first or interval.last or When()
        start, end, whole_days = self._place(when, None, self.forward and not interval.past)
        if interval.first:
            return _range(end if interval.exclusive else start, None, whole_days)
        return _range(None, start if interval.exclusive else end, whole_days)

    def _ends(self, first: When, last: When) -> tuple[_Placed, _Placed]:
        """Place the end that says more, and then the other beside it."""
        if first.zone is None and not first.shift:
            first = first._replace(zone=last.zone)
        if first.twelve_hour and not first.part:  # "7 to 9 pm", "9 to 5"
            seconds = clock_readings(first)[0]
            if last.clock is not None and len(ends := clock_readings(last)) == 1:
                seconds = (ends[0] - ((ends[0] - seconds) % _HALF_DAY or _HALF_DAY)) % 86400
            first = first._replace(clock=seconds, twelve_hour=None)
        if CYCLES.index(cycle_of(first)) < CYCLES.index(cycle_of(last)) and not first.step:
            closing = self._place(last, None, self.forward)
            return self._place(first, closing.start, False), closing
        opening = self._place(first, None, self.forward)
        # "Monday to Monday" is a week, but "Monday 3 pm to Monday 5 pm" is not.
        pivot = opening.end + timedelta(seconds=not opening.whole_days)
        if opening.whole_days and cycle_of(first) != cycle_of(last):
            pivot = opening.start
        return opening, self._place(last, pivot, True)

    def _place(self, when: When, pivot: datetime | None, forward: bool) -> _Placed:
        reference = self.reference.seen_from(read_zone(when.zone)) if when.zone else self.reference
        if when.shift and (when.shift.seconds or when.shift == Duration()):
            moment = _elapse(reference, reference.moment, when.shift)
            moment = _elapse(reference, moment, when.offset or Duration())
            return _Placed(moment, moment, False)
        if self.day_first and when.swappable:
            when = when._replace(month=when.day, day=when.month)
        wall = reference.wall.replace(second=0)
        if pivot is None:
            if (day := self.default_day) and cycle_of(when) == "day":
                when = when._replace(year=day.year, month=day.month, day=day.day)
            when = by_day(when, wall)
        else:
            wall = pivot.astimezone(reference.zone).replace(tzinfo=None)
        start, end, whole_days = locate(when, reference.moment.date(), wall, forward)
        ends = [reference.at(start), reference.at(end)]
        if when.offset:
            ends = [_elapse(reference, moment, when.offset) for moment in ends]
        return _Placed(ends[0], ends[1], whole_days)


def _elapse(reference: Reference, moment: datetime, duration: Duration) -> datetime:
    """Move by days on the wall clock and by seconds in real time, as across summer time."""
    if duration.months or duration.days or duration.workdays:
        moment = reference.at(datetime.combine(add(moment.date(), duration), moment.time()))
    return (moment.astimezone(UTC) + timedelta(seconds=duration.seconds)).astimezone(reference.zone)


def _range(start: datetime | None, end: datetime | None, whole_days: bool) -> Resolved:
    ends: Any = (start and start.date(), end and end.date() - DAY) if whole_days else (start, end)
    value = "/".join(side.isoformat() if side else ".." for side in ends)
    return Resolved("date_range" if whole_days else "time_range", value)


def _scalar(value: Any) -> Resolved:
    if isinstance(value, Quantity):
        return Resolved("amount" if value.unit else "number", tidy(value.number), value.unit)
    if isinstance(value, Ordinal):
        return Resolved("ordinal", value.number)
    return Resolved("duration", value.isoformat())


def _bounds(bounds: Bounds) -> Resolved:
    kind, _, unit = _scalar(bounds.high or bounds.low)
    ends = [side and _scalar(side).value for side in (bounds.low, bounds.high)]
    return Resolved(f"{kind}_range", ends, unit)


def _rrule(repeat: Repeat) -> str:
    """Return the recurrence rule of RFC 5545."""
    when = repeat.when
    parts: dict[str, Any] = {
        "FREQ": "DAILY" if repeat.unit == "day" else f"{repeat.unit.upper()}LY",
        "INTERVAL": repeat.every if repeat.every > 1 else None,
        "BYMONTH": when.month,
        "BYMONTHDAY": when.day,
        "BYDAY": ",".join(f"{when.nth or ''}{_WEEKDAYS[day]}" for day in repeat.weekdays) or None,
    }
    if when.clock is not None:
        parts["BYHOUR"], parts["BYMINUTE"] = divmod(clock_readings(when)[0] % 86400 // 60, 60)
    elif when.part:  # once in that part of the day, at its middle
        parts["BYHOUR"], parts["BYMINUTE"] = (when.part.start + when.part.end) // 2, 0
    return ";".join(f"{name}={value}" for name, value in parts.items() if value is not None)
