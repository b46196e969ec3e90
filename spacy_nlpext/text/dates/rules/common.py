"""The symbols, contexts and actions that the rule files share.

| Symbol | Value | Example |
|---|---|---|
| DIGITS, SPELLED, HAN | int | 21, twenty-one, 二十一 |
| FIGURE, FRACTION | number | 1,000.5, two thirds |
| PART_OF | number below 1 | a quarter, half, two thirds |
| ORD | int | 21st, twenty-first |
| DATE | `When`: one day | next Friday |
| DAYS, WEEKS, MONTHS, YEARS | `When`: a longer period | the weekend, next week, May 2027 |
| DAYPART, TIME, MOMENT | `When` | tonight, 5 pm, tomorrow at 5 |
| CUE, WITH_CUE, CUED | `When` | "alarm for", "alarm for 7", and the mention: that 7 alone |
| HOURS, SHORT_DATE, LAPSE, SLOT | what counts only in context or as a slot | 530, 3/4, a second |
"""

from collections.abc import Callable
from typing import Any

from ..values import Duration, When, merge

INT = "DIGITS|SPELLED|HAN"
NUM = f"{INT}|FIGURE|FRACTION"
LENGTH = "DURATION|LAPSE"
PERIOD = "DAYS|WEEKS|MONTHS|YEARS"
WHEN = f"DATE|{PERIOD}|DAYPART|TIME|MOMENT"
DASH = "-|−|~"

#: The symbols that are mentions wherever they stand.
MENTIONS = frozenset(
    f"{WHEN}|CUED|INTERVAL|REPEAT|DURATION|AMOUNT|BOUNDS|NUMBER|ORDINAL|IDIOM".split("|")
)
#: Those that are mentions only in a text that is known to be a value.
SLOTS = frozenset(("SLOT", "HOURS", "SHORT_DATE", "LAPSE"))

#: What may follow "at 5" or "on the 5th". A noun would make the number a count.
CLOSERS = (
    '$|.|,|;|:|!|?|)|"|-|\n\n|and|or|but|so|if|when|because|then|to|for|in|on|at|with|from|by|until'
    "|till|about|near|as|please|pls|thanks|sharp|exactly|instead|again|too|ok|okay|i|we|you|he"
    "|she|they|it|is|was|will|would|works|the|this|that|next|last|every|each|daily|today|tonight"
    "|tomorrow|yesterday|monday|tuesday|wednesday|thursday|friday|saturday|sunday"
)
#: The same for Chinese.
HAN_CLOSERS = "$|,|.|。|、|;|?|!|)|的|和|或|及|与|都|去|有|是|在|要|还|也|吧|吗|呢|左"


def numbered(phrases: str, start: int = 0, step: int = 1) -> dict[str, int]:
    """Give rising numbers to the space-separated phrases."""
    return {phrase: start + step * i for i, phrase in enumerate(phrases.split())}


def period(unit: str, count: int) -> When:
    """Return the unit of the calendar that is `count` from the present one."""
    return When(period=(unit, count))


def with_fields(**fields: Any) -> Callable[..., When | None]:
    """Return an action that merges its arguments with these fields."""
    return lambda *whens: merge(When(**fields), *whens)


def year_of(year: int) -> When | None:
    """Return a year of four digits."""
    return When(year=year) if 1000 <= year < 2200 else None


def quarter(number: int) -> When | None:
    """Return a quarter of the year."""
    return When(month=3 * number - 2, n_months=3) if 1 <= number <= 4 else None


def iso_week(number: int, year: When) -> When | None:
    """Return a week of a year, by ISO 8601: the first holds 4 January, and the last is -1."""
    is_year = year.period[0] == "year" if year.period else year.year and not year.n_months
    if not is_year or not (number == -1 or 1 <= number <= 53):
        return None
    month, day, days_off = (12, 28, None) if number == -1 else (1, 4, 7 * (number - 1))
    return merge(year, When(month=month, day=day, days_off=days_off, whole_week=True))


def nth_of(nth: int, weekday: When | None, months: When | None) -> When | None:
    """Return the nth weekday, or else the nth week, of a month."""
    return merge(When(nth=nth), weekday, months) if nth == -1 or 1 <= nth <= 5 else None


def day_of(day: int, months: When | None = None) -> When | None:
    """Return a day of a month. A season or a quarter has only a first and a last."""
    if months and day not in (1, -1) and (months.n_months or months.third is not None):
        return None
    return merge(When(day=day), months) if day == -1 or 1 <= day <= 31 else None


def in_whole_days(duration: Duration) -> bool:
    """Say whether a duration leads to a day rather than to a time."""
    return not duration.seconds and duration != Duration()
