"""What the words of a mention state, in any language and before any reference time is known."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

Number: TypeAlias = int | float

_MONTHS = {"century": 1200, "decade": 120, "year": 12, "quarter": 3, "month": 1}
_DAYS = {"fortnight": 14, "week": 7, "day": 1}
_SECONDS = {"hour": 3600, "minute": 60, "second": 1}


def tidy(number: Number) -> Number:
    """Drop the rounding error of a product, and the point of a whole number."""
    if isinstance(number, int):
        return int(number)
    number = float(f"{number:.15g}")
    return int(number) if number.is_integer() else number


class Scaled(int):
    """A number that was written as a count and a scale: "5 million", $10k, 三千."""

    count: Number
    scale: int


def scaled(count: Number, scale: int) -> Number:
    """Return the product. A whole one keeps its factors, for "2 to 5 million"."""
    if not isinstance(product := tidy(count * scale), int):
        return product
    number = Scaled(product)
    number.count, number.scale = count, scale
    return number


@dataclass(frozen=True, slots=True)
class Duration:
    """A length of time. Months and days are kept apart, since their lengths vary."""

    months: int = 0
    days: int = 0
    seconds: Number = 0
    #: Days from Monday to Friday.
    workdays: int = 0

    @classmethod
    @lru_cache(1024, typed=True)
    def of(cls, count: Number, unit: str) -> "Duration":
        """Return so many of a unit. A fraction of a month is counted in thirtieths."""
        months, rest = divmod(tidy(count * _MONTHS.get(unit, 0)), 1)
        days, rest = divmod(tidy(count * _DAYS.get(unit, 0) + round(rest * 30)), 1)
        seconds = tidy(count * _SECONDS.get(unit, 0) + round(rest * 86400))
        return cls(int(months), int(days), seconds)

    @property
    def rough_seconds(self) -> Number:
        """The length, for comparing."""
        return (self.months * 30 + self.days + self.workdays) * 86400 + self.seconds

    def __add__(self, other: "Duration") -> "Duration":
        seconds = tidy(self.seconds + other.seconds)
        months, days = self.months + other.months, self.days + other.days
        return Duration(months, days, seconds, self.workdays + other.workdays)

    def __neg__(self) -> "Duration":
        return Duration(-self.months, -self.days, -self.seconds, -self.workdays)

    def isoformat(self) -> str:
        """Return the ISO 8601 form, such as ``P1DT30M``."""
        years, months = divmod(self.months, 12)
        hours, rest = divmod(self.seconds, 3600)
        minutes, seconds = divmod(rest, 60)
        date = zip((years, months, self.days), "YMD", strict=True)
        time = zip((hours, minutes, round(seconds, 3)), "HMS", strict=True)
        parts = ["".join(f"{tidy(n)}{letter}" for n, letter in side if n) for side in (date, time)]
        return f"P{parts[0]}T{parts[1]}".rstrip("T") if any(parts) else "PT0S"


class DayPart(NamedTuple):
    """A part of the day, in hours."""

    start: int
    end: int
    #: An hour on a 12-hour clock is taken from the twelve that begin here.
    earliest: int


SMALL_HOURS = DayPart(0, 6, 0)
MORNING = DayPart(6, 12, 1)
MIDDAY = DayPart(11, 14, 10)
AFTERNOON = DayPart(12, 18, 12)
EVENING = DayPart(18, 22, 13)
NIGHT = DayPart(18, 24, 17)


class When(NamedTuple):
    """What is said about a day, a time or a longer period. What is not said is None."""

    #: A unit of the calendar counted from the present one: ``("week", 1)`` is next week.
    period: tuple[str, int] | None = None
    #: A distance from the present: "in two hours".
    shift: Duration | None = None
    year: int | None = None
    month: int | None = None
    #: The length of a season, quarter or decade that starts at `month` or `year`.
    n_months: int | None = None
    #: The day of the month; -1 is the last.
    day: int | None = None
    #: Whether `month` and `day` are those of the Chinese calendar.
    lunar: bool | None = None
    #: Whether `month` and `day` were written as 3/4, which some read the other way.
    swappable: bool | None = None
    #: Monday is 0.
    weekday: int | None = None
    #: The length of a weekend that starts at `weekday`.
    n_days: int | None = None
    #: Which `weekday`, or else which week, of the period; -1 is the last.
    nth: int | None = None
    #: A feast that follows the sun or the moon: see `calendars.feast`.
    feast: str | None = None
    #: The early (0), middle (1) or late (2) third of the period.
    third: int | None = None
    #: "Last" (-1), "this" (0) or "next" (1), said of something that comes round again.
    step: int | None = None
    #: The days from all the above to a holiday: Good Friday is Easter less two.
    days_off: int | None = None
    #: A weekday, and which one after (1) or before (-1) all the above: "the Monday after Easter".
    counted_weekday: tuple[int, int] | None = None
    #: Whether the whole week around that day is meant: "the week of 8 March".
    whole_week: bool | None = None
    #: A distance from the occurrence that is meant: "a week from Tuesday".
    offset: Duration | None = None
    part: DayPart | None = None
    #: Seconds since midnight.
    clock: int | None = None
    #: Whether `clock` may also mean twelve hours later.
    twelve_hour: bool | None = None
    #: Whether `clock` was written with seconds, as machines write it.
    has_seconds: bool | None = None
    zone: str | None = None


def merge(*whens: When | None) -> When | None:
    """Return all that several phrases say, or None if two speak of the same thing."""
    fields: list[Any] = [None] * len(When._fields)
    for when in filter(None, whens):
        for i, value in enumerate(when):
            if value is not None:
                if fields[i] is not None:
                    return None
                fields[i] = value
    return When._make(fields)


def clock(hour: int, minute: int = 0, second: int = 0, exact: bool = False) -> When | None:
    """Return a time of day, or None if there is none such. `exact`: the clock has 24 hours."""
    seconds = hour * 3600 + minute * 60 + second
    if not (0 <= minute < 60 and 0 <= second < 60 and 0 <= seconds <= 86400):
        return None
    return When(clock=seconds, twelve_hour=(1 <= hour <= 12 and not exact) or None)


def calendar_day(year: int | None, month: int | None, day: int) -> When | None:
    """Return a day of a month, or None if the numbers are out of range."""
    valid = (month is None or 1 <= month <= 12) and 1 <= day <= 31
    return When(year=year, month=month, day=day) if valid else None


def full_year(year: int) -> int:
    """Read a year of two digits as POSIX does: from 1969 to 2068."""
    return year if year >= 100 else year + (2000 if year < 69 else 1900)


def decade(year: int) -> When | None:
    """Return the decade that "the 1990s" or "the 90s" names, or the century of "the 1800s"."""
    if year % 10 or not (year < 100 or 1000 <= year < 2200):
        return None
    if year < 100:
        year += 2000 if year < 20 else 1900
    return When(year=year, n_months=1200 if year % 100 == 0 and year < 2000 else 120)


@dataclass(frozen=True, slots=True)
class Interval:
    """From one day or time to another. None is an open end."""

    first: When | None
    last: When | None
    #: Whether the one end that is given lies outside: "after Monday", "before 2020".
    exclusive: bool = False
    #: Whether the start is known to lie in the past: "since Monday".
    past: bool = False


def stated_ends(value: When | Interval) -> list[When]:
    """Return an interval's ends that are not open, or else the one day or time."""
    ends = (value.first, value.last) if isinstance(value, Interval) else (value,)
    return [when for when in ends if when is not None]


@dataclass(frozen=True, slots=True)
class Repeat:
    """Every so many units, on some days or at some time."""

    unit: str
    every: int = 1
    weekdays: tuple[int, ...] = ()
    when: When = When()  # noqa: RUF009


@dataclass(frozen=True, slots=True)
class Quantity:
    """A number, with its unit if it is an amount."""

    number: Number
    unit: str | None = None


@dataclass(frozen=True, slots=True)
class Ordinal:
    """A place in an order."""

    number: int


@dataclass(frozen=True, slots=True)
class Bounds:
    """A range of quantities or of durations. None is an open end."""

    low: Quantity | Duration | None
    high: Quantity | Duration | None


@dataclass(frozen=True, slots=True)
class Idiom:
    """Words that only look like a mention."""


#: Of readings of the same words, the one whose type comes first here is taken.
PRECEDENCE = (Idiom, Repeat, When, Interval, Duration, Quantity, Ordinal, Bounds)
