"""What happens again and again: "every other Monday at 9", 每天早上八点."""

from dataclasses import replace

from ..chart import Grammar
from ..values import NIGHT, Repeat, When, merge
from .chinese_days import WEEK
from .common import CLOSERS, DASH, INT, day_of, nth_of, numbered

_ADVERBS = {
    "half-hourly": Repeat("minute", 30),
    "hourly": Repeat("hour"),
    "daily|everyday|天天|每日": Repeat("day"),
    "weekly": Repeat("week"),
    "fortnightly": Repeat("week", 2),
    "monthly|每月": Repeat("month"),
    "quarterly|every_quarter|每季度": Repeat("month", 3),
    "yearly|annually|每年": Repeat("year"),
}
_PLURALS = "mondays tuesdays wednesdays thursdays fridays saturdays sundays"
_WORKING_DAYS = (0, 1, 2, 3, 4)
_MULTIPLES = {"fortnight": ("week", 2), "quarter": ("month", 3), "decade": ("year", 10)}
_MULTIPLES |= {"century": ("year", 100)}
_EVERY = "every|each|每|每个|每逢"


def add_rules(g: Grammar) -> None:
    g.words("REPEAT", _ADVERBS)
    g.anchors.update(("every", "each", "每"))
    g.words("OTHER", {"other": 2}, anchor=False)
    g.rule("REPEAT", f"{_EVERY}|每隔 {INT}|OTHER? UNIT", _every)
    g.rule("REPEAT", f"每|每隔 {INT} 年", lambda n: _every(n, "year"))
    g.rule("REPEAT", "every half an? hour", lambda: Repeat("minute", 30))
    g.rule("REPEAT", "每|每隔 半 个? 小时|钟头", lambda: Repeat("minute", 30))
    g.rule("REPEAT", "once a|an|per UNIT", lambda unit: _every(1, unit))

    g.rule("DAY_SET", "WEEKDAY|SHORT_WEEKDAY|HAN_WEEKDAY", lambda day: (day.weekday,))
    g.words("DAY_SET", {"weekday|week_day|workday|工作日": _WORKING_DAYS}, anchor=False)
    g.words("DAY_SET", {"weekend|周末": (5, 6)})
    g.words("PLURAL_DAYS", {name: (n,) for name, n in numbered(_PLURALS).items()})
    g.words("PLURAL_DAYS", {"weekdays|week_days": _WORKING_DAYS, "weekends": (5, 6)})
    for days in ("DAY_SET", "PLURAL_DAYS"):
        g.rule(days, f"{days} ,|、|/? and|&|和? {days}", _joined)
    g.rule(
        "DAY_SET",
        "DAY_SET 、? DAY_NAME",
        lambda days, n: _joined(days, (n,)),
        not_before="点|十|时",
    )
    g.rule("DAY_SET", f"DAY_SET to|through|到|至|{DASH} DAY_SET", _run)
    g.rule("REPEAT", f"{_EVERY} OTHER? DAY_SET", lambda n, days: Repeat("week", n or 1, days))
    g.rule("REPEAT", "PLURAL_DAYS", lambda days: Repeat("week", 1, days))
    g.rule("REPEAT", "REPEAT on|的? DAY_SET|PLURAL_DAYS", _on_weekdays)
    g.rule("REPEAT", f"{_EVERY} {WEEK}", lambda: Repeat("week"))

    g.rule("REPEAT", "every|each PART", lambda part: Repeat("day", when=part))
    g.words("NIGHTLY", {"nightly|每晚": When(part=NIGHT)})
    g.rule("REPEAT", "NIGHTLY", lambda part: Repeat("day", when=part))
    g.rule(
        "REPEAT", "REPEAT ,|at|的? TIME|PART|IN_PART|HAN_PART|HAN_HOUR", at_time, not_before=DASH
    )
    g.rule(
        "REPEAT", "REPEAT ,? except|but|except_for|except_on|but_not DAY_SET|PLURAL_DAYS", _except
    )
    g.rule("REPEAT", "REPEAT at HOURS", at_time, before=CLOSERS)
    g.rule(
        "REPEAT", "工作日 的? TIME", lambda time: at_time(Repeat("week", 1, _WORKING_DAYS), time)
    )
    g.rule(
        "WITH_CUE",
        "CUE REPEAT",
        lambda cue, repeat: at_time(repeat, cue) if cue.part and repeat.when.twelve_hour else None,
    )
    g.rule("REPEAT", "TIME ,? on? REPEAT", lambda time, repeat: at_time(repeat, time))

    g.rule("REPEAT", "REPEAT on|的? MONTH_DAY|HAN_DAY|DATE", _on_day)
    g.rule(
        "REPEAT", "REPEAT on the ORD", lambda repeat, n: _on_day(repeat, day_of(n)), before=CLOSERS
    )
    g.rule("REPEAT", "MONTH_DAY REPEAT", lambda day, repeat: _on_day(repeat, day))
    g.rule("REPEAT", "every MONTH_DAY|HOLIDAY", lambda day: _on_day(Repeat("year"), day))
    g.rule("REPEAT", "the? ORD|NTH day? of REPEAT", lambda n, repeat: _on_day(repeat, day_of(n)))
    g.rule(
        "REPEAT", "every ORD|NTH day? of the month", lambda n: _on_day(Repeat("month"), day_of(n))
    )
    g.rule("REPEAT", "REPEAT 的? 底|末|月底|最后一天", lambda repeat: _on_day(repeat, day_of(-1)))
    g.rule("REPEAT", "the? ORD|NTH WEEKDAY of every|each month", _monthly)
    g.rule("REPEAT", "every ORD|NTH WEEKDAY of the month", _monthly)


def _every(count: int | None, unit: str) -> Repeat | None:
    unit, multiple = _MULTIPLES.get(unit, (unit, 1))
    count = 1 if count is None else count
    return Repeat(unit, count * multiple) if count > 0 else None


def _joined(first: tuple[int, ...], more: tuple[int, ...]) -> tuple[int, ...] | None:
    return None if set(first) & set(more) else tuple(sorted(first + more))


def _run(first: tuple[int, ...], last: tuple[int, ...]) -> tuple[int, ...] | None:
    if len(first + last) != 2:
        return None
    return tuple(sorted((first[0] + i) % 7 for i in range((last[0] - first[0]) % 7 + 1)))


def _on_weekdays(repeat: Repeat, days: tuple[int, ...]) -> Repeat | None:
    return replace(repeat, weekdays=days) if repeat.unit == "week" and not repeat.weekdays else None


def _except(repeat: Repeat, days: tuple[int, ...]) -> Repeat | None:
    among = repeat.weekdays or (range(7) if (repeat.unit, repeat.every) == ("day", 1) else ())
    rest = tuple(day for day in among if day not in days)
    return replace(repeat, unit="week", weekdays=rest) if rest else None


def at_time(repeat: Repeat, time: When) -> Repeat | None:
    """Return a recurrence at a time of day.

    A rule has no zone, so a time that names one is left as a mention of its own.
    """
    when = merge(repeat.when, time)
    if not when or when.zone or repeat.unit in ("second", "minute", "hour"):
        return None
    return replace(repeat, when=when)


def _on_day(repeat: Repeat, day: When | None) -> Repeat | None:
    if not day or not day.day or day._replace(month=None, day=None) != When():
        return None
    when = merge(repeat.when, day)
    return (
        replace(repeat, when=when)
        if when and repeat.unit == ("year" if day.month else "month")
        else None
    )


def _monthly(nth: int, day: When) -> Repeat | None:
    when = nth_of(nth, None, None)
    return Repeat("month", 1, (day.weekday or 0,), when) if when else None
