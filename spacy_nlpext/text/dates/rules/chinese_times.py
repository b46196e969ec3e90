"""Chinese times of day, alone and with a day."""

from ..chart import Grammar
from ..values import (
    AFTERNOON,
    EVENING,
    MIDDAY,
    MORNING,
    NIGHT,
    SMALL_HOURS,
    DayPart,
    Duration,
    Idiom,
    Interval,
    When,
    clock,
    merge,
)
from .common import DASH, INT
from .timestamps import in_zone

_PARTS = {
    "凌晨": SMALL_HOURS,
    "早上|早晨|早间|上午|清晨|一早|一大早": MORNING,
    "中午": MIDDAY,
    "下午|午后": AFTERNOON,
    "傍晚|黄昏": EVENING._replace(start=17, end=19),
    "晚上|夜里|夜间|晚间|夜晚": NIGHT,
    "深夜|半夜": NIGHT._replace(start=22),
    "白天": DayPart(6, 18, 6),
}
_NIGHTS = {"昨晚|昨夜": -1, "今晚|今夜": 0, "明晚": 1}
_MORNINGS = {"今早|今晨": 0, "明早|明晨": 1}
_OCLOCK = "点|时"
# 点 also counts points, and 一点 is "a little".
_POINTS = "|".join("建意要原看理体认启希特内好不都也儿点")


def add_rules(g: Grammar) -> None:
    g.words("HAN_PART", {name: When(part=part) for name, part in _PARTS.items()})
    g.words("SHORT_PART", {"早": When(part=MORNING), "晚": When(part=NIGHT)}, anchor=False)
    for names, part in ((_NIGHTS, NIGHT), (_MORNINGS, MORNING)):
        g.words("DAYPART", {name: When(period=("day", n), part=part) for name, n in names.items()})
    g.rule("DAYPART", "HAN_PART", not_before="好|茶|餐|饭")
    g.rule("DAYPART", "DATE 的? HAN_PART", merge)
    g.rule("DAYPART", "DATE SHORT_PART", merge, not_before="点|一|些|饭|餐|会|到|了")

    g.rule("HAN_HOUR", f"{INT} {_OCLOCK}", clock, not_after="第|这|那|哪|几")
    g.words("HAN_MINUTES", {"半": 30, "一刻": 15, "三刻": 45, "整|钟|钟整|正": 0}, anchor=False)
    g.rule("HAN_MINUTES", f"零|过? {INT} 分", not_before="钟|之")
    g.rule("HAN_MINUTES", "零 HAN_DIGIT")
    g.rule("HAN_MINUTES", "PADDED")
    g.rule("HAN_CLOCK", "HAN_HOUR HAN_MINUTES 钟?", _with_minutes)
    g.rule(
        "HAN_CLOCK",
        f"HAN_HOUR {INT}",
        _with_bare_minutes,
        not_before="个|位|人|张|名|号|元|块|万|亿",
    )
    g.rule("HAN_CLOCK", f"HAN_HOUR {INT} 分 {INT} 秒", _with_minutes)
    g.rule("HAN_CLOCK", "HAN_HOUR 差 HAN_MINUTES", lambda hour, m: _with_minutes(hour, -m))
    g.rule("HAN_CLOCK", "差 HAN_MINUTES HAN_HOUR", lambda m, hour: _with_minutes(hour, -m))
    g.rule("TIME", "HAN_CLOCK")
    g.rule(
        "TIME",
        "HAN 点",
        lambda n: clock(n) if n != 1 else None,
        not_after="第|这|那|哪|几|下|有",
        not_before=_POINTS,
    )
    g.rule("TIME", "DIGITS 点|时", clock, not_after="第", not_before=_POINTS)
    g.words("TIME", {"零时": clock(0), "正午": clock(12, exact=True), "午夜": clock(24)})
    g.rule("HOURS", "HAN_HOUR")
    g.rule("HOURS", "HAN", clock, not_after="午|上|晨")

    g.rule("TIME", "HAN_PART 的? HAN_HOUR|HAN_CLOCK|CLOCK", _in_part, not_before="儿|都|也|点")
    g.rule("TIME", "HAN_PART HOURS", _in_part, before="$|,|。|的|到|至|-")
    g.rule("HOUR_RANGE", f"HAN_PART HOURS 到|至|{DASH} HAN_HOUR|HAN_CLOCK", _hours_in_part)
    g.rule("TIME", "SHORT_PART HAN_HOUR|HAN_CLOCK|CLOCK", _not_one_o_clock)
    g.rule("MOMENT", "DATE|DAYPART 的? HAN_HOUR|TIME", _in_part, not_before="儿|都|也|点")
    g.rule("TIME", "ZONE TIME", lambda zone, time: in_zone(time, zone))
    g.rule("MOMENT", "ZONE MOMENT", lambda zone, time: in_zone(time, zone))
    g.rule("MOMENT", "现在|此刻", lambda: When(shift=Duration()), not_after="出|发|表|体|实|展|呈")
    g.words("IDIOM", {"十分|一点一点|一点一滴|四周看|四周都|四周环": Idiom()})
    g.words(
        "IDIOM",
        {"有一天|有一年|年复一年|一天到晚|一年到头|一年一度|一天天|最后一天|最后一年": Idiom()},
    )


def _with_minutes(hour: When, minutes: int, seconds: int = 0) -> When | None:
    if not (abs(minutes) < 60 and 0 <= seconds < 60):
        return None
    return hour._replace(clock=int((hour.clock or 0) + 60 * minutes + seconds) % 86400)


def _with_bare_minutes(hour: When, minutes: int) -> When | None:
    """三点十五 is a time, but 三点五 is 3.5."""
    return _with_minutes(hour, minutes) if minutes >= 10 else None


def _in_part(part: When, time: When) -> When | None:
    """下午03:00 is in the afternoon, whatever its leading zero suggests."""
    if part.part and 3600 <= (time.clock or 0) < 13 * 3600 and not time.twelve_hour:
        time = time._replace(twelve_hour=True)
    return merge(part, time)


def _hours_in_part(part: When, first: When, last: When) -> Interval | None:
    """Read 早上五到六点."""
    start = _in_part(part, first)
    return start and Interval(start, last)


def _not_one_o_clock(part: When, time: When) -> When | None:
    """早一点 is "a little earlier"."""
    return None if time.clock == 3600 else _in_part(part, time)
