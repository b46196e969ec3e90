"""Ranges of days, times, durations and quantities, closed or open at one end."""

from collections.abc import Callable
from typing import Any

from ..chart import Grammar
from ..values import Bounds, Duration, Interval, Number, Quantity, Scaled, When, merge, scaled, tidy
from .common import CLOSERS, DASH, INT, NUM, PERIOD, WHEN, day_of, period
from .numerals import CLASSIFIERS, HAN_NUMERALS
from .timestamps import Zone, in_zone

_TO = f"to|until|untill|till|til|through|thru|到|至|{DASH}"
_FROM = "from|从|自"
_TIMED = "TIME|MOMENT"
_DAY = "DATE|SHORT_DATE|SHORT_WEEKDAY"
_SIZE = "AMOUNT|DURATION"
_HAN_SCALES = (10, 100, 1000, 10**4, 10**8)


def add_rules(g: Grammar) -> None:
    _intervals(g)
    _open_intervals(g)
    _bounds(g)


def _pair(
    g: Grammar, symbol: str, first: str, last: str, action: Callable[..., Any], **context: str
) -> None:
    """Add the ways to say "from one to the other"."""
    g.rule(symbol, f"{_FROM}? {first} {_TO} {last} 之间|期间|为止?", action, **context)
    g.rule(symbol, f"between {first} and|to|- {last}", action, **context)
    g.rule(symbol, f"{first} 和|与 {last} 之间", action, **context)


def _intervals(g: Grammar) -> None:
    _pair(g, "INTERVAL", _DAY, _DAY, Interval)
    _pair(g, "INTERVAL", f"{PERIOD}|MONTH", f"{PERIOD}|MONTH", Interval)
    _pair(g, "INTERVAL", f"DATE|DAYPART|{_TIMED}", f"DATE|DAYPART|MOMENT|{PERIOD}", _mixed)
    _pair(g, "INTERVAL", f"{PERIOD}|MONTH", "DATE|MOMENT", Interval)
    _pair(g, "INTERVAL", "MOMENT", "TIME", Interval)
    g.rule("INTERVAL", f"{_FROM}? {_TIMED} {_TO} 次日|翌日|第二天 TIME", Interval)
    _pair(g, "HOUR_RANGE", "H_CLOCK", "H_CLOCK", Interval, before="on|today|tomorrow")
    _pair(g, "INTERVAL", "MOMENT", "HOURS", Interval, before=CLOSERS)
    _pair(g, "INTERVAL", "DAY_NUMBER", "DATE", _days_of_a_month)
    _pair(g, "INTERVAL", "MONTH_DAY", "DAY_NUMBER", _days_of_a_month, not_before="am|pm|p|a|o")
    _pair(g, "INTERVAL", "DATE", "HAN_DAY", _days_of_a_month)
    g.rule("THE_DAY", "the DIGITS st|nd|rd|th", day_of)
    _pair(g, "INTERVAL", "THE_DAY", "THE_DAY", Interval, before=CLOSERS)
    g.rule("INTERVAL", f"from? MONTH_DAY {_TO} DAY_NUMBER ,? YEAR", _days_of_a_year)
    g.rule("INTERVAL", f"{_FROM}? ONE_MONTH {INT} {_TO} HAN_DAY", _han_days)
    _pair(g, "INTERVAL", "YEAR", "HAN_YEAR", Interval)
    _pair(g, "INTERVAL", "DIGITS|HAN", "HAN_MONTH", _han_months)
    g.rule(
        "INTERVAL",
        f"from? DATE {_TO} NAMED_DAY",
        lambda a, b: Interval(a, b) if a.weekday is not None else None,
    )
    for words, first in (("今明两天|今明两日", 0), ("明后天|明后两天|明后两日", 1)):
        g.words("INTERVAL", {words: Interval(period("day", first), period("day", first + 1))})
    g.rule("INTERVAL", "from YEAR to|until|through YEAR", _years, before=CLOSERS)
    g.rule("INTERVAL", "between YEAR and YEAR", _years, before=CLOSERS)

    _pair(g, "HOUR_RANGE", "HOURS|TIME", "TIME", Interval)
    g.rule("HOUR_RANGE", "between HOURS|TIME and|to HOURS ZONE", _in_one_zone)
    _pair(g, "HOUR_RANGE", "TIME", "HOURS", Interval, before=f"{CLOSERS}|。|的")
    _pair(g, "BARE_HOURS", "HOURS", "HOURS", Interval, before=f"{CLOSERS}|。")
    g.rule("SLOT", "BARE_HOURS")
    g.rule("INTERVAL", "HOUR_RANGE")
    g.rule("INTERVAL", "from HOURS to|until|till HOURS", _past_noon, before=CLOSERS)
    g.rule("INTERVAL", f"{_FROM}? {_DAY} {_TO} {_DAY} ,|的? HOUR_RANGE|BARE_HOURS", on_days)
    day = f"{_DAY}|DAYPART"
    g.rule("INTERVAL", f"{day} ,|的|at? HOUR_RANGE|BARE_HOURS", on_day)
    g.rule(
        "INTERVAL",
        f"HOUR_RANGE|BARE_HOURS ,? on? {day}",
        lambda hours, on: on_day(on, hours),
        not_before="-|through|thru",
    )


def _open_intervals(g: Grammar) -> None:
    sides = {
        "after|later_than": lambda when: Interval(when, None, exclusive=True),
        "since": lambda when: Interval(when, None, past=True),
        "before|earlier_than|prior_to": _before,
        "until|till|til|no_later_than|截至|截止到|直到": _until,
    }
    for words, action in sides.items():
        g.rule("OPEN", f"{words} {WHEN}", action)
    later, _, earlier, _ = sides.values()
    g.rule("OPEN", f"{WHEN} 以后|之后|后", later, not_before="天|年|来|面")
    g.rule("OPEN", f"{WHEN} 以前|之前|前", earlier, not_before="天|年|往|去|来|面|后|夕")
    g.rule("OPEN", f"自|自从? {WHEN} 以来", sides["since"])
    g.rule("OPEN", f"from? {WHEN} onward|onwards", _from)
    g.rule("OPEN", f"从|自 {WHEN} 起|开始", _from)
    for side, chinese, action in (
        ("later|after", "之后|以后", _from),
        ("earlier|before", "之前|以前", _until),
    ):
        g.rule("OPEN", f"{WHEN} or|and {side}", action, before="$|.|,|?|!|)")
        g.rule("OPEN", f"{WHEN} 或|及 {chinese}", action)
        g.rule("OPEN", f"on or {side} {WHEN}", action)
    g.rule("INTERVAL", "OPEN")
    g.rule("INTERVAL", "DATE|SHORT_DATE|DAYPART ,? OPEN", on_day)
    g.rule("INTERVAL", "OPEN ,? on? DATE|DAYPART", lambda hours, day: on_day(day, hours))


def _bounds(g: Grammar) -> None:
    _pair(g, "BOUNDS", _SIZE, _SIZE, _between)
    _pair(g, "BOUNDS", NUM, "AMOUNT", up_to_amount)
    g.rule("SUM", f"{NUM} SHORT_SCALE", scaled)
    _pair(g, "BOUNDS", "PRICE", f"{NUM}|SUM", lambda low, n: _numbers(low.number, n, low.unit))
    _pair(g, "BOUNDS", f"{NUM}|ABRIDGED", f"{NUM}|ABRIDGED", _numbers, not_before="-|/")
    g.rule("BOUNDS", f"{NUM} or|或 {NUM} MEASURE", _numbers, not_after="for|at|on|number|no")
    g.rule("BOUNDS", f"{NUM} or|或 {NUM}", _either_count)
    g.rule("BOUNDS", f"百分之 {NUM} {_TO} {NUM}", lambda low, high: _numbers(low, high, "%"))
    g.rule("BOUNDS", "百分之 ROUGHLY", lambda ends: _rough(ends, "%"))
    g.rule("BOUNDS", f"from|between? {NUM} and|or|{_TO} {NUM} UNIT", _durations)
    # 三四天 is three or four days.
    g.rule(
        "BOUNDS",
        "HAN_DIGIT HAN_DIGIT UNIT",
        lambda a, b, unit: _durations(a, b, unit) if b == a + 1 else None,
    )
    g.rule(
        "BOUNDS",
        "HAN_DIGIT HAN_DIGIT",
        lambda a, b: _numbers(a, b) if b == a + 1 else None,
        before=CLASSIFIERS,
    )

    g.rule("ROUGHLY", "HAN_DIGIT HAN", _roughly)
    g.rule(
        "ROUGHLY", "HAN_TENS|HAN 几", lambda n: (n + 1, n + 9) if n in range(10, 99, 10) else None
    )
    g.rule("ROUGHLY", "ROUGHLY 万", lambda ends: (ends[0] * 10**4, ends[1] * 10**4))
    g.rule("BOUNDS", "ROUGHLY", lambda ends: _rough(ends, None), not_after=HAN_NUMERALS)
    g.rule("BOUNDS", "ROUGHLY MEASURE", _rough)
    g.rule("BOUNDS", "ROUGHLY 块", lambda ends: _rough(ends, "CNY"))
    g.rule("BOUNDS", "ROUGHLY 度", lambda ends: _rough(ends, "°"))
    g.rule("BOUNDS", "ROUGHLY UNIT", lambda ends, unit: _durations(ends[0], ends[1], unit))
    g.rule("BOUNDS", "ROUGHLY 年", lambda ends: _durations(ends[0], ends[1], "year"))

    size = f"{_SIZE}|NUMBER"
    above = "more_than|at_least|above|greater_than|no_less_than"
    above += "|超过|至少|最少|大于|高于|不低于|不少于"
    below = "less_than|fewer_than|at_most|under|below|up_to|no_more_than|cheaper_than"
    below += "|不超过|不到|最多|小于|低于|少于|不高于"
    g.rule("BOUNDS", f"{above} {size}", _at_least)
    g.rule("BOUNDS", "over AMOUNT|NUMBER", _at_least)
    g.rule("BOUNDS", f"{size} or_more|or_above|or_higher|and_up|以上|及以上", _at_least)
    g.rule("BOUNDS", f"{below} {size}", _at_most)
    g.rule("BOUNDS", f"{size} or_less|or_fewer|or_below|以下|及以下", _at_most)
    g.rule("BOUNDS", "AMOUNT 以内|之内", _at_most)
    g.rule("BOUNDS", "NUMBER 分|个|人|星|名|次 以上|及以上", _at_least)
    g.rule("BOUNDS", "NUMBER 分|个|人|星|名|次 以下|以内", _at_most)


def _at_least(size: Quantity | Duration) -> Bounds:
    return Bounds(size, None)


def _at_most(size: Quantity | Duration) -> Bounds:
    return Bounds(None, size)


def _between(low: Quantity | Duration, high: Quantity | Duration) -> Bounds | None:
    if isinstance(low, Duration) and isinstance(high, Duration):
        return Bounds(low, high) if low.rough_seconds <= high.rough_seconds else None
    if isinstance(low, Quantity) and isinstance(high, Quantity) and low.unit == high.unit:
        # In "$5 to $10 million" both are millions, but in "$5 to $10k" only the second is scaled.
        is_elliptic = isinstance(high.number, Scaled) and high.number.scale >= 10**6
        number = _like(low.number, high.number) if is_elliptic else low.number
        return Bounds(Quantity(number, low.unit), high) if number <= high.number else None
    return None


def _like(low: Number, high: Number) -> Number:
    """Give the 2 of "2 to 3 million" the scale of the other end."""
    if (isinstance(low, Scaled) and low.scale > 100) or not isinstance(high, Scaled):
        return low
    count = _like(low, high.count)
    shares_scale = high.scale > 10 and high.count / 100 <= count < high.count
    return tidy(count * high.scale) if shares_scale else low


def _numbers(low: Number, high: Number, unit: str | None = None) -> Bounds | None:
    low = _like(low, high)
    return Bounds(Quantity(low, unit), Quantity(high, unit)) if low < high else None


def _either_count(low: Number, high: Number) -> Bounds | None:
    """Read "two or three hundred". "Two or three" is two numbers."""
    return _numbers(low, high) if _like(low, high) != low else None


def _roughly(digit: int, high: int) -> tuple[int, int] | None:
    """Read 两三百 as 200 to 300."""
    scale, rest = divmod(high, digit + 1)
    return (digit * scale, high) if digit and not rest and scale in _HAN_SCALES else None


def _rough(ends: tuple[int, int], unit: str | None) -> Bounds:
    return Bounds(Quantity(ends[0], unit), Quantity(ends[1], unit))


def up_to_amount(low: Number, high: Quantity) -> Bounds | None:
    """Read "2 to 3 million euros"."""
    return _numbers(low, high.number, high.unit)


def _durations(low: Number, high: Number, unit: str) -> Bounds | None:
    return Bounds(Duration.of(low, unit), Duration.of(high, unit)) if 0 <= low < high else None


def _mixed(first: When, last: When) -> Interval | None:
    """A time alone and a day make no range, as in "from 3 pm to Friday"."""
    is_time = first.clock is not None and first._replace(clock=None, twelve_hour=None) == When()
    return None if is_time and last.clock is None else Interval(first, last)


def _in_one_zone(first: When, last: When, zone: Zone) -> Interval:
    return Interval(first, in_zone(last, zone))


def _years(first: When, last: When) -> Interval | None:
    return Interval(first, last) if (first.year or 0) < (last.year or 0) else None


def _days_of_a_month(first: When, last: When) -> Interval | None:
    return Interval(first, last) if first.day and last.day else None


def _days_of_a_year(first: When, last: When, year: When) -> Interval:
    return Interval(merge(first, year), last)


def _han_days(month: When, day: int, last: When) -> Interval | None:
    return Interval(month._replace(day=day), last) if day in range(1, 32) else None


def _han_months(first: int, last: When) -> Interval | None:
    return Interval(When(month=first), last) if first in range(1, 13) else None


def _past_noon(first: When, last: When) -> Interval | None:
    """Read "from 9 to 5". "From 2 to 4" is as likely a range of numbers."""
    start, end = (first.clock or 0) // 3600, (last.clock or 0) // 3600
    return Interval(first, last) if 6 <= start <= 11 and 1 <= end < min(start, 8) else None


def on_days(first: When, last: When, hours: Interval) -> Interval | None:
    """Read "Monday to Friday, 9 to 5" as from its first moment to its last."""
    start, end = merge(first, hours.first), merge(last, hours.last)
    return start and end and Interval(start, end)


def _from(when: When) -> Interval:
    return Interval(when, None)


def _until(when: When) -> Interval:
    return Interval(None, when)


def _before(when: When) -> Interval:
    """What is due before the end of the month, 月底前, may take all of it."""
    return Interval(None, when, exclusive=when.third != 2)


def on_day(day: When, hours: Interval) -> Interval | None:
    """Put a range of times on a day."""
    time = hours.first or hours.last
    if not time or time.clock is None or not (dated := merge(day, time)):
        return None
    if hours.first:
        return Interval(dated, hours.last, hours.exclusive, hours.past)
    return Interval(None, dated, hours.exclusive)
