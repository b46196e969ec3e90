"""English times of day, alone and with a day."""

from ..chart import Grammar
from ..values import AFTERNOON, EVENING, MIDDAY, MORNING, NIGHT, Duration, Idiom, When, clock, merge
from .common import CLOSERS, with_fields
from .timestamps import in_zone

_PARTS = {"morning|mornings": MORNING, "afternoon": AFTERNOON, "evening": EVENING, "night": NIGHT}
_ABOUT = "about|around|approximately|exactly"
#: What may stand between a day and a time on it.
JOINERS = ",|-|at|@|around|about|by|at_about|at_around"


def add_rules(g: Grammar) -> None:
    _clock(g)
    _parts(g)

    g.rule("MOMENT", f"DATE|SHORT_DATE|SHORT_WEEKDAY|DAYPART ,? {JOINERS}? TIME", merge)
    g.rule("MOMENT", f"DATE|DAYPART ,? at|@|around|by {_ABOUT}? HOURS", merge, before=CLOSERS)
    g.rule("MOMENT", "TIME ,? on? DATE|SHORT_DATE|SHORT_WEEKDAY|DAYPART", merge)
    g.rule("MOMENT", "PART at|@ TIME|HOURS", merge, before=CLOSERS)
    g.rule("MOMENT", "HOURS DAYPART", _on_a_day_part, after="$|at|around|by")
    g.rule("MOMENT", "HOURS tonight", _tonight, not_after="for|of|-")
    g.rule("MOMENT", "DATE|DAYPART HOURS", _on_a_clock, before="$|.|!|?|please|pls|ok")
    g.rule("MOMENT", "DATE|DAYPART at? DIGITS p", _in_the_afternoon)
    g.rule("MOMENT", "DIGITS p on? DATE", lambda hour, day: _in_the_afternoon(day, hour))
    for unit in ("week", "month", "year"):
        for step, sign in (("next", 1), ("last", -1)):
            moved = When(shift=Duration(), offset=Duration.of(sign, unit))
            g.words("MOMENT", {f"this_time_{step}_{unit}": moved})
    g.words("MOMENT", {"this_time_tomorrow": When(shift=Duration(seconds=86400))})
    _cues(g)
    g.words("MOMENT", {"now|right_now|just_now|at_the_moment": When(shift=Duration())})
    g.words("IDIOM", {"now_that|now_and_then|now_and_again|for_now|now_,|by_now": Idiom()})


def _clock(g: Grammar) -> None:
    hour = "DIGITS|SPELLED"
    g.rule("HOURS", hour, clock)
    g.rule(
        "HOURS",
        "SPELLED",
        lambda n: clock(*divmod(n, 100)) if n >= 100 else None,
    )
    g.rule("HOURS", "SPELLED -? SPELLED", _spelled_clock)
    g.rule("HOURS", "DIGITS PADDED", clock, before="am|pm|a|p")
    g.rule("HOURS", "DIGITS DIGITS", _spelled_clock, before="am|pm|a|p")
    g.rule("HOURS", "SPELLED oh|o ONES", clock)
    g.words("MERIDIEM", {"am|a.m|a.m.|a_m|in_the_am": 0}, anchor=False)
    g.words("MERIDIEM", {"pm|p.m|p.m.|p_m|in_the_pm": 12}, anchor=False)
    g.rule("TIME", "CLOCK")
    g.rule(
        "TIME",
        f"{hour}|CLOCK o'clock|oclock|o_clock",
        lambda h: h if isinstance(h, When) else clock(h),
    )
    g.rule("TIME", "HOURS|TIME MERIDIEM", with_meridiem)
    g.words("LETTER_MERIDIEM", {"a": 0, "p": 12}, anchor=False)
    g.rule("TIME", "CLOCK LETTER_MERIDIEM", with_meridiem, before=CLOSERS)
    g.rule("TIME", "HOURS -? ish", _plausible, before=CLOSERS)
    g.rule("TIME", "TIME -? ish")
    g.rule("TIME", "HOURS|CLOCK h|hrs|hours", _military, after="at|by|until|from")
    g.rule("H_CLOCK", "DIGITS h DIGITS", lambda h, m: clock(h, m, exact=True))
    g.rule("TIME", "H_CLOCK", after="at|by|until|till")
    g.rule("TIME", "H_CLOCK ZONE", in_zone)
    g.rule("MOMENT", "DATE ,|at? H_CLOCK", merge)
    g.rule("TIME", "HOURS", _plausible, after="at|@|until|till|til|before|after", before=CLOSERS)
    g.rule(
        "TIME",
        "SPELLED SPELLED",
        lambda h, m: _spelled_clock(h, m) if h <= 12 else None,
        after="for|to|from|by|around|$",
        before=CLOSERS,
    )
    g.words("TIME", {"noon|noonish|midday|12_noon|twelve_noon": clock(12, exact=True)})
    g.words("TIME", {"midnight|12_midnight|twelve_midnight": clock(24)})

    g.words("MINUTES", {"half": 30, "quarter|a_quarter": 15}, anchor=False)
    g.rule("MINUTES", f"{hour} minute|minutes|min|mins")
    g.rule("TIME", f"MINUTES|{hour} -? past -? HOURS|TIME", moved_by)
    g.rule("TIME", "half HOURS", lambda at: moved_by(30, at), after="at|$", before=CLOSERS)
    g.rule("TIME", "MINUTES after HOURS|TIME", moved_by, before=CLOSERS)
    g.rule(
        "TIME",
        "MINUTES to|till|before HOURS|TIME",
        lambda m, at: moved_by(-m, at),
        before=f"{CLOSERS}|am|pm",
    )
    g.rule("TIME", "SPELLED after TIME", lambda m, at: moved_by(m, at) if m % 5 == 0 else None)
    # Elsewhere, "ten to six" is a range.
    g.rule("TIME", "SPELLED to HOURS|TIME", _minutes_to, after="at|s|is", before=CLOSERS)


def _parts(g: Grammar) -> None:
    g.words("PART", {name: When(part=part) for name, part in _PARTS.items()})
    g.words(
        "MEAL", {"breakfast|早餐|早饭": When(part=MORNING), "lunch|午餐|午饭": When(part=MIDDAY)}
    )
    g.words("MEAL", {"dinner|supper|晚餐|晚饭": When(part=EVENING)})
    g.words("DAYPART", {"lunchtime|lunch_time": When(part=MIDDAY)})
    g.rule("SLOT", "the? PART|MEAL")
    g.words("DAYPART", {"tonight|tonite|2nite|tonights": When(period=("day", 0), part=NIGHT)})
    g.words("DAYPART", {"last_night": When(period=("day", -1), part=NIGHT)})
    g.words("DAYPART", {"night_before_last": When(period=("day", -2), part=NIGHT)})
    g.rule("DAYPART", "this PART", with_fields(period=("day", 0)))
    g.rule("IN_PART", "in the? early|late? PART")
    g.rule("DAYPART", "the? PART", after="for|until|till|by|during|before|after", before=CLOSERS)
    g.rule("DAYPART", "MEAL time?", after="at|by|until|till|around", before=CLOSERS)
    g.rule("IN_PART", "at PART", lambda when: when if when.part == NIGHT else None)
    g.rule("DAYPART", "IN_PART")
    g.rule("DAYPART", "DATE|SHORT_WEEKDAY ,|early|late? PART|IN_PART", merge)
    g.rule("DAYPART", "the? PART|IN_PART of|on DATE", merge)
    g.rule("DAYPART", "IN_PART DATE", merge)
    g.rule("TIME", "HOURS|TIME IN_PART", merge)
    g.rule("MOMENT", "HOURS this PART", with_fields(period=("day", 0)), not_after="for|of")


def _cues(g: Grammar) -> None:
    """Words that show a number to be a time, or tell which half of the day it is in."""
    g.words("CUE", {"alarm_for|reminder_for": When()}, anchor=False)
    g.rule("CUE", "MEAL at|on|for?")
    g.rule("WITH_CUE", "CUE HOURS", _cued_hours, before=CLOSERS)
    g.rule("WITH_CUE", "CUE HOURS on? DATE|DAYPART", _cued_hours)
    g.rule("WITH_CUE", "CUE TIME|MOMENT", _cued_time)


def _cued_hours(cue: When, time: When, day: When | None = None) -> When | None:
    """After a meal, a number is more often the guests: "dinner for 4"."""
    return None if cue != When() or not _plausible(time) else merge(time, day)


def _cued_time(cue: When, time: When) -> When | None:
    return merge(cue, time) if cue.part and time.twelve_hour else None


def _tonight(time: When) -> When | None:
    return merge(time, When(period=("day", 0), part=NIGHT))


def _on_a_day_part(time: When, part: When) -> When | None:
    """Read "9 tomorrow morning"."""
    return merge(time, part) if time.twelve_hour else None


def _on_a_clock(day: When, time: When) -> When | None:
    """Read "tomorrow 7", but not "March 5 2027"."""
    return merge(day, time) if time.twelve_hour and not day.day else None


def _in_the_afternoon(day: When, hour: int) -> When | None:
    return merge(day, clock(hour % 12 + 12, exact=True)) if 1 <= hour <= 12 else None


def _spelled_clock(hour: int, minute: int) -> When | None:
    return clock(hour, minute) if minute >= 10 else None


def _plausible(time: When) -> When | None:
    """Without "pm", "at 20" is more often an age or a price."""
    return time if time.twelve_hour or (time.clock or 0) % 3600 else None


def _military(time: When) -> When:
    return time._replace(twelve_hour=None)


def with_meridiem(time: When, hours: int) -> When | None:
    """Return a time in the half of the day that starts at `hours`, 0 or 12."""
    seconds = time.clock or 0
    if time.part or time.zone or seconds >= 86400 or (seconds >= 13 * 3600 and not hours):
        return None
    return time._replace(clock=seconds % (12 * 3600) + 3600 * hours, twelve_hour=None)


def moved_by(minutes: int, time: When) -> When | None:
    """Return the time so many minutes from a full hour."""
    seconds = time.clock or 0
    if not 0 < abs(minutes) < 60 or seconds % 3600:
        return None
    return time._replace(clock=(seconds + 60 * minutes) % 86400)


def _minutes_to(minutes: int, time: When) -> When | None:
    return moved_by(-minutes, time) if minutes in (5, 10, 20, 25) else None
