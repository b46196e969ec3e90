"""Time zones, and the timestamps of ISO 8601, mail headers and logs."""

from datetime import date
from typing import NamedTuple

from ..chart import Grammar
from ..values import Duration, Interval, When, calendar_day, full_year, merge
from .common import CLOSERS, NUM, iso_week


class Zone(NamedTuple):
    """A zone as `read_zone` takes it."""

    name: str
    #: What its abbreviation means when a machine writes it. People write EST all year.
    offset: str | None = None


# Each region with its abbreviations, which have their offsets, and its other names.
_REGIONS = {
    "UTC": "utc gmt zulu",
    "America/New_York": "est=-5 edt=-4 et eastern eastern_time eastern_standard_time",
    "America/Chicago": "cst=-6 cdt=-5 ct central_time central_standard_time",
    "America/Denver": "mst=-7 mdt=-6 mt mountain_time mountain_standard_time",
    "America/Los_Angeles": "pst=-8 pdt=-7 pt pacific pacific_time pacific_standard_time",
    "America/Anchorage": "akst=-9 akdt=-8",
    "America/Halifax": "ast=-4 adt=-3",
    "America/Sao_Paulo": "brt",
    "Pacific/Honolulu": "hst hawaii_time",
    "Europe/London": "bst=+1 uk_time",
    "Europe/Paris": "cet=+1 cest=+2 central_european_time",
    "Europe/Athens": "eet=+2 eest=+3",
    "Europe/Moscow": "msk",
    "Africa/Johannesburg": "sast",
    "Asia/Kolkata": "ist india_time",
    "Asia/Karachi": "pkt",
    "Asia/Jakarta": "wib",
    "Asia/Manila": "pht",
    "Asia/Shanghai": "beijing_time china_time 北京时间",
    "Asia/Hong_Kong": "hkt 香港时间",
    "Asia/Singapore": "sgt 新加坡时间",
    "Asia/Tokyo": "jst japan_time 东京时间 日本时间",
    "Asia/Seoul": "kst korea_time 韩国时间",
    "Australia/Perth": "awst",
    "Australia/Adelaide": "acst=+9:30 acdt=+10:30",
    "Australia/Sydney": "aest=+10 aedt=+11 悉尼时间",
    "Pacific/Auckland": "nzst=+12 nzdt=+13 nzt",
    "America/Toronto": "",
    "Asia/Dubai": "",
    "Europe/Amsterdam": "",
    "Europe/Berlin": "",
    "Europe/Madrid": "",
    "Europe/Rome": "",
}
_HAN_ZONES = {
    "美东时间|美国东部时间|纽约时间": Zone("America/New_York"),
    "美西时间|美国西部时间|太平洋时间": Zone("America/Los_Angeles"),
    "伦敦时间|英国时间": Zone("Europe/London"),
}
_MAX_OFFSET = 14 * 60


def add_rules(g: Grammar) -> None:
    for region, names in _REGIONS.items():
        for name, _, offset in (entry.partition("=") for entry in names.split()):
            g.words("ZONE", {name: Zone(region, offset or None)}, anchor=False)
        # In a phrase "_" is a space, and its wide form is an underscore.
        spelled = f"{region.replace('_', '＿')}|{region.rpartition('/')[2]}_time".lower()
        g.words("ZONE", {spelled: Zone(region)}, anchor=False)
    g.words("ZONE", _HAN_ZONES, anchor=False)
    add_numeric_rules(g)
    g.rule("TIME", "HOURS ZONE", in_zone, after="at|@|until|till|by")

    # The order of C's asctime: Mon Jun 10 08:15:00 2024.
    g.rule("MOMENT", "MOMENT ,? YEAR", _with_year)
    g.rule("STAMP", "DIGITS MONTH DIGITS TIME", _with_short_year)
    g.rule("MOMENT", "STAMP")
    g.rule("MOMENT", "WEEKDAY|SHORT_WEEKDAY ,? STAMP", merge)
    # Apache's common log format: 10/Oct/2000:13:55:36.
    g.rule("MOMENT", "DATE : TIME", lambda day, time: merge(day, time) if day.year else None)
    g.rule("DATE", "DIGITS DIGITS DIGITS", _spaced_date)
    g.rule("WEEKS", "YEAR -? w DIGITS", lambda year, n: iso_week(n, year))
    g.rule("DATE", "YEAR -? w DIGITS - DIGITS", _week_date, before=f"{CLOSERS}|]")
    _iso_durations(g)


def add_numeric_rules(g: Grammar) -> None:
    """Add the offsets from UTC, and ISO 8601's intervals, which are the same in any language."""
    g.words("ZONE", {"utc|gmt": Zone("UTC")}, anchor=False)
    g.words("PLUS", {"+": 1}, anchor=False)
    g.words("PLUS_MINUS", {"+": 1, "-|−": -1}, anchor=False)
    g.rule("ZONE", "utc|gmt PLUS_MINUS DIGITS", lambda sign, hours: _zone(sign, 60 * hours))
    g.rule("ZONE", "utc|gmt PLUS_MINUS HHMM|HH_MM|H_MM", _zone)
    for timed in ("TIME", "MOMENT"):
        g.rule(timed, f"{timed} ZONE", in_zone)
        g.rule(timed, f"{timed} (|[ ZONE )|]", in_zone)
        g.rule(timed, f"{timed} PLUS HHMM|HH_MM", _with_offset)
        # A dash may make a range, as in 09:00-17:00. A minus sign has a space before it.
        g.rule(timed, f"{timed} - HHMM", _dash_offset)
        g.rule(timed, f"{timed} − HHMM", lambda time, size: _with_offset(time, -1, size))
        g.rule(timed, f"{timed} − HH_MM", _minus_offset)
        g.rule(timed, f"{timed} PLUS_MINUS HH_MM", _precise_offset)
        g.rule(timed, f"{timed} PLUS_MINUS DIGITS", _precise_hours, before=f"{CLOSERS}|]")
    g.rule("TIME", "CLOCK z", lambda time: time._replace(zone="UTC", twelve_hour=None))
    g.rule("INTERVAL", "DATE|MOMENT / DATE|MOMENT", _iso_interval)


def in_zone(time: When, zone: Zone) -> When | None:
    """Return a time in a zone. An offset comes before a name that follows it: +0200 (CEST)."""
    if time.zone:
        return time if time.zone[0] in "+-" else None
    return time._replace(zone=(time.has_seconds and zone.offset) or zone.name)


def _iso_durations(g: Grammar) -> None:
    g.words("ISO_UNIT", {"y": "year", "m|M": "month", "w": "week", "d": "day"}, anchor=False)
    g.words("ISO_LAST_UNIT", {"yt": "year", "mt": "month", "dt": "day"}, anchor=False)
    g.words("ISO_CLOCK_UNIT", {"h": "hour", "m|M": "minute", "s": "second"}, anchor=False)
    g.rule("ISO_CLOCK", f"{NUM} ISO_CLOCK_UNIT ISO_CLOCK?", _plus)
    g.rule("ISO_DAYS", f"{NUM} ISO_UNIT ISO_DAYS?", _plus)
    g.rule("ISO_DAYS", f"{NUM} ISO_LAST_UNIT ISO_CLOCK", _plus)
    g.rule("DURATION", "p ISO_DAYS")
    g.rule("DURATION", "pt ISO_CLOCK")


def _plus(count: float, unit: str, rest: Duration | None) -> Duration | None:
    return Duration.of(count, unit) + (rest or Duration()) if count >= 0 else None


def _zone(sign: int, minutes: int) -> Zone | None:
    if minutes > _MAX_OFFSET or minutes % 15:
        return None
    return Zone(f"{'+' if sign > 0 else '-'}{minutes // 60}:{minutes % 60:02}")


def _with_offset(time: When, sign: int, minutes: int) -> When | None:
    zone = _zone(sign, minutes)
    if not zone or time.zone or time.clock is None:
        return None
    return time._replace(zone=zone.name, twelve_hour=time.part and time.twelve_hour)


def _dash_offset(time: When, minutes: int) -> When | None:
    """Read 09:00-0400, but not 9:00-1000."""
    return _with_offset(time, -1, minutes) if time.has_seconds or minutes < 600 else None


def _minus_offset(time: When, minutes: int) -> When | None:
    """Read 16:05 -04:00, but not 09:00 -10:00."""
    return _with_offset(time, -1, minutes) if 60 * minutes < (time.clock or 0) else None


def _precise_offset(time: When, sign: int, minutes: int) -> When | None:
    """The two ends of a range would both have seconds."""
    return _with_offset(time, sign, minutes) if time.has_seconds else None


def _precise_hours(time: When, sign: int, hours: int) -> When | None:
    return _precise_offset(time, sign, 60 * hours)


def _with_year(moment: When, year: When) -> When | None:
    is_stamp = moment.month and moment.day and not moment.twelve_hour and (year.year or 0) >= 1900
    return merge(moment, year) if is_stamp else None


def _with_short_year(day: int, month: When, year: int, time: When) -> When | None:
    """Read "3 Jul 23 16:05", as RFC 822 has it."""
    found = calendar_day(full_year(year), month.month, day)
    return merge(found, time) if found and year < 100 and not time.twelve_hour else None


def _spaced_date(year: int, month: int, day: int) -> When | None:
    return calendar_day(year, month, day) if 1900 < year < 2100 else None


def _week_date(year: When, week: int, day: int) -> When | None:
    try:
        found = date.fromisocalendar(year.year or 0, week, day)
    except ValueError:
        return None
    return calendar_day(found.year, found.month, found.day)


def _iso_interval(first: When, last: When) -> Interval | None:
    return Interval(first, last) if first.year and last.year else None
