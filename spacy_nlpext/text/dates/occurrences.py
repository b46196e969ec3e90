"""Placing a `When` on the calendar: which Tuesday, which five o'clock."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from .calendars import DAY, add, feast, lunar_day, months_from, period_around
from .values import NIGHT, Duration, When

#: What comes round again, from the most often to the least; None comes once.
CYCLES = ("day", "week", "month", "year", None)
_HALF_DAY = 12 * 3600
# With no other hint, 7 to 11 are in the morning and 12 to 6 in the afternoon.
_WAKING_HOUR = 7
_NIGHT_ENDS = 5
# 29 February may be eight years away.
_MAX_CYCLES = 9


class Stretch(NamedTuple):
    """Wall-clock time from `start` up to `end`. They are equal for an instant."""

    start: datetime
    end: datetime
    whole_days: bool


def cycle_of(when: When) -> str | None:
    """Return the unit in which the thing said comes round again."""
    if when.period or when.shift or when.year:
        return None
    if when.month or when.feast:
        return "year"
    if when.day or when.nth:
        return "month"
    return "day" if when.weekday is None else "week"


def clock_readings(when: When) -> list[int]:
    """Return the seconds since midnight that a time can mean, the likelier first."""
    seconds = when.clock or 0
    if not when.twelve_hour:
        return [seconds + 2 * _HALF_DAY * (when.part == NIGHT and seconds < 5 * 3600)]
    earliest = 3600 * (when.part.earliest if when.part else _WAKING_HOUR)
    likelier = earliest + (seconds - earliest) % _HALF_DAY
    return [likelier] if when.part else [likelier, (likelier + _HALF_DAY) % (2 * _HALF_DAY)]


def by_day(when: When, now: datetime) -> When:
    """Read a bare "at 2" as 14:00, unless it is said in the evening or at night."""
    is_bare = when.twelve_hour and not when.part and cycle_of(when) == "day"
    if is_bare and _NIGHT_ENDS <= now.hour < NIGHT.earliest:
        seconds = (when.clock or 0) % _HALF_DAY
        if seconds < 3600 * _NIGHT_ENDS:
            return when._replace(clock=seconds + _HALF_DAY, twelve_hour=None)
    return when


def locate(when: When, today: date, pivot: datetime, forward: bool) -> Stretch:
    """Return the occurrence that is under way at `pivot`, or else the next or the one before.

    Raises `ValueError` if there is none, as for 30 February.
    """
    cycle = cycle_of(when)
    if cycle is None:
        if when.period:
            today = add(today, Duration.of(when.period[1], when.period[0]))
        first, last = _days(when, add(today, when.shift) if when.shift else today)
        readings = _times(when, first, last, both=first == pivot.date())
        return _nearest(readings, pivot, forward) or readings[0]
    if when.step:
        days = _stepped(when, cycle, today)
        return _times(when, *days, both=False)[0]
    if when.step == 0 and cycle == "year":
        under_way = (days for days in _around(when, cycle, today, 1) if days[0] <= today <= days[1])
        return _times(when, *(next(under_way, None) or _days(when, today)), both=False)[0]
    for reach in (1, _MAX_CYCLES):
        occurrences = list(_around(when, cycle, pivot.date(), reach))
        if when.day and when.weekday is not None and reach == 1:
            # In "Friday the 13th" the weekday says which is meant, if one nearby fits.
            named = [days for days in occurrences[-3:] if days[0].weekday() == when.weekday]
            named.sort(key=lambda days: abs(days[0] - today))
            if named:
                return _times(when, *named[0], both=False)[0]
        stretches = [
            stretch
            for first, last in occurrences
            for stretch in _times(when, first, last, cycle == "day" or first == pivot.date())
        ]
        if found := _nearest(stretches, pivot, forward):
            return found
    raise ValueError("no such day")


def _nearest(stretches: list[Stretch], pivot: datetime, forward: bool) -> Stretch | None:
    if forward:
        return min((s for s in stretches if s.end > pivot or s.start == pivot), default=None)
    return max((s for s in stretches if s.start <= pivot), default=None)


def _stepped(when: When, cycle: str, today: date) -> tuple[date, date]:
    """Return the first occurrence to begin after today, or the last to end before it."""
    occurrences = list(_around(when, cycle, today, 2))
    if when.step == 1:
        return min(days for days in occurrences if days[0] > today)
    return max(days for days in occurrences if days[1] < today)


def _around(when: When, cycle: str, day: date, reach: int) -> Iterator[tuple[date, date]]:
    """Yield the days of the occurrences within `reach` cycles of a day."""
    # A lunar year's last days fall in the next year, as does the end of a winter.
    for count in range(-reach - (cycle == "year"), reach + 1):
        with suppress(ValueError):
            yield _days(when, add(day, Duration.of(count, cycle)))


def _days(when: When, anchor: date) -> tuple[date, date]:
    """Return the first and last day meant, taking what is not said from `anchor`."""
    first, last = _frame(when, anchor)
    if when.day and not when.lunar:
        first = last = last if when.day == -1 else first.replace(day=when.day)
    elif first < last and (when.weekday is not None or when.nth):
        first, last = _nth(when, first, last)
    elif when.third is not None:
        first, last = _third(first, last, when.third)
    if when.days_off:
        first = last = first + DAY * when.days_off
    if when.counted_weekday:
        weekday, count = when.counted_weekday
        sign = 1 if count > 0 else -1
        nearest = (sign * (weekday - first.weekday()) - 1) % 7 + 1
        first = last = first + DAY * sign * (nearest + 7 * (abs(count) - 1))
    return period_around(first, "week") if when.whole_week else (first, last)


def _frame(when: When, anchor: date) -> tuple[date, date]:
    year = when.year or anchor.year
    if when.feast:
        return period_around(feast(when.feast, year), "day")
    if when.lunar and when.month and when.day:
        return period_around(lunar_day(year, when.month, when.day), "day")
    if when.month or when.year:
        length = when.n_months or (1 if when.month else 12)
        return months_from(date(year, when.month or 1, 1), length)
    return period_around(anchor, when.period[0] if when.period else cycle_of(when) or "day")


def _nth(when: When, first: date, last: date) -> tuple[date, date]:
    """Return a weekday or weekend of a period, or one of its runs of seven days."""
    week = last - 6 * DAY if when.nth == -1 else first + 7 * DAY * ((when.nth or 1) - 1)
    start = week if when.weekday is None else week + DAY * ((when.weekday - week.weekday()) % 7)
    if start > last:
        raise ValueError("the period has no such day")
    if when.weekday is None:
        return start, min(start + 6 * DAY, last)
    return start, start + DAY * ((when.n_days or 1) - 1)


def _third(first: date, last: date, which: int) -> tuple[date, date]:
    n_days = (last - first).days + 1
    n_months = round(n_days / 30.44)
    if n_months >= 3:
        size = Duration(n_months // 3)
    else:
        size = Duration(days=10 if n_months else n_days // 3)
    middle = add(first, size)
    starts = [first, middle, add(middle, size), last + DAY]
    return starts[which], starts[which + 1] - DAY


def _times(when: When, first: date, last: date, both: bool) -> list[Stretch]:
    """Return the time meant on these days; with `both`, also its other reading."""
    midnight = datetime.combine(first, time())
    if when.clock is not None:
        readings = clock_readings(when)[: 1 + both]
        return [Stretch(at := midnight + timedelta(seconds=s), at, False) for s in readings]
    if when.part:
        start, end = (midnight + timedelta(hours=hour) for hour in when.part[:2])
        return [Stretch(start, end, False)]
    return [Stretch(midnight, midnight + (last - first) + DAY, True)]
