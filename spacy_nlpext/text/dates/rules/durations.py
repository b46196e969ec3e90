"""Lengths of time, and the days and times that are so far from now or from another."""

from collections.abc import Callable

from ..chart import Grammar
from ..values import Duration, Interval, Number, Quantity, When, merge
from .common import CLOSERS, INT, LENGTH, NUM, in_whole_days
from .numerals import HAN_NUMERALS

_UNITS = {
    "second|seconds|sec|secs|秒|秒钟": "second",
    "minute|minutes|min|mins|分钟": "minute",
    "hour|hours|hr|hrs|h|小时|个小时|钟头|个钟头": "hour",
    "day|days|天": "day",
    "week|weeks|wk|wks|周|星期|个星期|礼拜|个礼拜": "week",
    "fortnight|fortnights": "fortnight",
    "month|months|mo|mos|个月": "month",
    "个季度": "quarter",
    "year|years|yr|yrs": "year",
    "decade|decades": "decade",
    "century|centuries|个世纪": "century",
}
_WORKDAYS = "business_day|business_days|working_day|working_days|workdays|个工作日|工作日"
_POINTING = f"第|那|这|哪|某|每|同|另|{HAN_NUMERALS}"
#: Without one of these beside it, 98年 is a year and not a length of time.
YEAR_LIKE = frozenset(n for n in range(61, 100) if n % 10)
BEFORE_A_LENGTH = "了|有|达|满|近|约|用|过|经|期|续|历|共|等"
AFTER_A_LENGTH = "历|产|来|间|前|后|内|租|期|时|零|多"
_YEAR_LIKE = frozenset(12 * n for n in YEAR_LIKE)
_NOW = When(shift=Duration())


def add_rules(g: Grammar) -> None:
    g.words("UNIT", _UNITS, anchor=False)
    g.anchors.update("second minute hour day week fortnight month year decade century".split())  # noqa: SIM905
    g.anchors.update("seconds minutes hours days weeks months years 半 几".split())  # noqa: SIM905
    g.rule("LAPSE", f"{NUM} UNIT", _length)
    g.rule(
        "DURATION",
        f"{NUM} -|more|extra|additional|多|余|个多|来|整? UNIT",
        _length,
        not_after=_POINTING,
    )
    g.rule("DURATION", f"DURATION ,? and|又|零? {LENGTH}", sum_of)
    g.rule("DURATION", f"LAPSE and {LENGTH}", sum_of)
    _english(g)
    _chinese(g)

    g.rule("AMOUNT", f"{INT} {_WORKDAYS}", lambda n: Quantity(n, "business day"))
    g.rule("WORKDAYS", f"{INT} {_WORKDAYS}", lambda n: Duration(workdays=int(n)))
    far = f"{LENGTH}|WORKDAYS"
    later = "from_now|from_right_now|from_today|later|hence|后|以后|之后"
    earlier = "ago|back|前|以前|之前"
    for symbol, whole in (("DATE", True), ("MOMENT", False)):
        g.rule(symbol, f"in|再过|过 about|around|exactly|another? {far}", shift_by(1, whole))
        g.rule(symbol, f"in {far} '? s? time", shift_by(1, whole))
        g.rule(symbol, f"after {far}", shift_by(1, whole), before=CLOSERS)
        g.rule(
            symbol, f"in|从现在起|从现在开始? {far} {later}", shift_by(1, whole), not_before="this"
        )
        g.rule(symbol, f"{far} {earlier}", shift_by(-1, whole), not_before="to|往|去|进")
    g.rule("DATE", f"{far} after|from DATE", lambda length, day: _offset(day, length))
    g.rule("DATE", f"{far} before|prior_to DATE", lambda length, day: _offset(day, -length))
    g.rule("DATE", "a week on DATE", lambda day: _offset(day, Duration(days=7)))
    g.rule("DATE", "DATE 的? today|今天", lambda day: day if day.shift else None)
    g.rule("DATE", "the? day after DATE", lambda day: _offset(day, Duration(days=1)))
    g.rule("DATE", "the? day before DATE", lambda day: _offset(day, Duration(days=-1)))
    g.rule("DATE", f"DATE 的? 之? 后 {far}", _offset)
    g.rule("DATE", f"DATE 的? 之? 前 {far}", lambda day, length: _offset(day, -length))
    g.rule("DATE", "HAN_YEAR|ONE_MONTH|WEEKS 的? 今天|今日", _same_day)
    g.rule("MOMENT", f"{far} after TIME|MOMENT", lambda length, at: merge(at, When(offset=length)))
    g.rule(
        "MOMENT", f"{far} before TIME|MOMENT", lambda length, at: merge(at, When(offset=-length))
    )

    g.words("FEW", {"few|several|几": 3, "couple|couple_of": 2}, anchor=False)
    g.rule("SPAN", "FEW UNIT", Duration.of)
    g.rule("LAPSE", "几 UNIT", lambda unit: Duration.of(3, unit), not_after=f"{_POINTING}|好")
    g.rule("SPAN", f"{INT} quarters", lambda n: Duration.of(n, "quarter"))
    g.rule("SPAN", "half_hour", lambda: Duration.of(30, "minute"))
    g.rule("SPAN", "DURATION|WORKDAYS")
    coming = "next|coming|upcoming|following|未来|今后|接下来"
    g.rule("INTERVAL", f"the? {coming} 的? SPAN 内|里?", ahead)
    g.rule("INTERVAL", "the? last|past|previous|最近|过去|近 的? SPAN 内|里|来?", behind)
    g.rule("INTERVAL", f"从现在开始|从现在起 的? {far} 内|里", ahead)
    g.rule("INTERVAL", f"within {far}", ahead)
    g.rule("INTERVAL", f"{far} 内|以内|之内", ahead)
    g.rule("INTERVAL", "the? next|coming hour", lambda: ahead(Duration.of(1, "hour")))
    g.rule("INTERVAL", "the? last|past hour", lambda: behind(Duration.of(1, "hour")))
    g.rule("INTERVAL", "the past UNIT", lambda unit: behind(Duration.of(1, unit)))


def _english(g: Grammar) -> None:
    g.rule("LAPSE", "a FEW UNIT", Duration.of)
    g.rule("LAPSE", "a|an|another UNIT", lambda unit: Duration.of(1, unit))
    # Not "a second opinion", "wait a minute" or "twice a day".
    lasting = "for|take|takes|took|about|than|only|nearly|almost|last|lasts|lasted|spent|spend|$"
    g.rule("DURATION", "a|an|another UNIT", _one_unit, after=lasting)
    g.rule("DURATION", "half -? a|an? UNIT", lambda unit: Duration.of(0.5, unit))
    g.rule("DURATION", "a half -? UNIT", lambda unit: Duration.of(0.5, unit))
    g.rule("DURATION", "a? quarter of? an hour", lambda: Duration.of(15, "minute"))
    g.rule("DURATION", "PART_OF of a|an UNIT", _length)
    g.rule("DURATION", "FIGURE of a|an? UNIT", lambda n, unit: _length(n, unit) if n % 1 else None)
    g.rule("DURATION", "a? couple of? UNIT", lambda unit: Duration.of(2, unit))
    g.rule("DURATION", f"{INT}|a|an UNIT and PART_OF", _and_a_part, not_before="of|a|an|past|to")
    g.words("LETTER_UNIT", {"s": "second", "m|M": "minute", "d": "day", "w": "week"}, anchor=False)
    g.rule("LAPSE", "DIGITS LETTER_UNIT", lambda n, unit: _length(n, unit) if n <= 90 else None)
    g.rule("DURATION", "DIGITS h DIGITS", _hours_and_minutes)
    g.rule("DURATION", f"{INT} hour|hours|hr|hrs {INT}", _hours_and_tens, before=CLOSERS)
    g.rule("DURATION", "DIGITS m DIGITS s", lambda m, s: Duration(seconds=60 * m + s))


def _chinese(g: Grammar) -> None:
    g.rule("DURATION", "半 UNIT", lambda unit: Duration.of(0.5, unit), not_after="上|下|大|前|后")
    g.rule("DURATION", "俩 UNIT", lambda unit: Duration.of(2, unit))
    g.rule("DURATION", "半年", lambda: Duration(6), not_after="上|下")
    g.rule("DURATION", f"{INT} 个半 UNIT", lambda n, unit: _length(n + 0.5, unit))
    g.rule("DURATION", f"{INT} 个半月", lambda n: _length(n + 0.5, "month"))
    g.rule("DURATION", f"{INT} 个多月", lambda n: _length(n, "month"))
    g.rule("DURATION", f"{INT} UNIT 半", lambda n, unit: _length(n + 0.5, unit))
    g.rule("DURATION", f"{INT} 年半", lambda n: _years(n + 0.5))
    count = "UNPADDED|SPELLED|HAN|FIGURE|FRACTION"
    g.rule("HAN_YEARS", f"{count} 多|余? 年", _years, not_after=_POINTING, not_before="级|代")
    g.rule("DURATION", "HAN_YEARS", lambda years: None if years.months in _YEAR_LIKE else years)
    g.rule("DURATION", "HAN_YEARS", after=BEFORE_A_LENGTH)
    g.rule("DURATION", "HAN_YEARS", before=AFTER_A_LENGTH)
    g.rule("DURATION", "HAN 多|余? 年", _years, not_after=_POINTING, not_before="级|代")
    g.rule("DURATION", "HAN_YEARS 出头")
    g.rule("SLOT", "HAN_YEARS")
    g.rule("DURATION", f"{INT} 刻钟", lambda n: _length(15 * n, "minute"))
    g.rule("DURATION", f"{INT} 分半 钟?", lambda n: _length(n + 0.5, "minute"))
    g.rule("DURATION", f"{INT} 分 {INT} 秒", lambda m, s: Duration(seconds=60 * m + s))
    g.rule("LAPSE", f"{INT} 分", lambda n: _length(n, "minute"))
    g.rule("LAPSE", f"{INT} 日", lambda n: _length(n, "day"), not_after="月")


def _length(count: Number, unit: str) -> Duration | None:
    return Duration.of(count, unit) if count >= 0 else None


def _years(count: Number) -> Duration | None:
    """A thousand years or more is a date: 2027年."""
    return _length(count, "year") if count <= 1000 or count >= 2200 else None


def _and_a_part(count: int | None, unit: str, part: float) -> Duration | None:
    return _length((count or 1) + part, unit)


def _one_unit(unit: str) -> Duration | None:
    return None if unit == "second" else Duration.of(1, unit)


def _hours_and_minutes(hours: int, minutes: int) -> Duration | None:
    return Duration(seconds=3600 * hours + 60 * minutes) if minutes < 60 else None


def _hours_and_tens(hours: int, minutes: int) -> Duration | None:
    """Read "1 hour 30"."""
    return _hours_and_minutes(hours, minutes) if minutes in range(10, 60, 5) else None


def sum_of(larger: Duration, smaller: Duration) -> Duration | None:
    """Join "2 hours" and "5 minutes", but not "2 hours" and "1 hour"."""
    if larger.seconds:
        step = 3600 if larger.seconds % 3600 == 0 else 60 if larger.seconds % 60 == 0 else 0
    elif larger.days:
        step = 86400 * (7 if larger.days % 7 == 0 else 1)
    else:
        step = 86400 * (360 if larger.months % 12 == 0 else 30)
    return larger + smaller if 0 < smaller.rough_seconds < min(step, larger.rough_seconds) else None


def shift_by(sign: int, whole_days: bool) -> Callable[[Duration], When | None]:
    """Return the action that counts a duration from now, to a day or else to a time."""

    def action(length: Duration) -> When | None:
        if in_whole_days(length) != whole_days:
            return None
        return When(shift=length if sign > 0 else -length)

    return action


def _offset(day: When, length: Duration) -> When | None:
    return (
        day._replace(offset=length + (day.offset or Duration())) if in_whole_days(length) else None
    )


def _same_day(when: When) -> When | None:
    """Read 去年的今天."""
    if not when.period or when != When(period=when.period) or not when.period[1]:
        return None
    return When(shift=Duration.of(when.period[1], when.period[0]))


def ahead(length: Duration) -> Interval:
    """Return the stretch of time that starts now."""
    return Interval(When(period=("day", 0)) if in_whole_days(length) else _NOW, When(shift=length))


def behind(length: Duration) -> Interval:
    """Return the stretch of time that ends now."""
    return Interval(When(shift=-length), ahead(length).first)
