"""English days, weeks, months and years."""

from ..chart import Grammar
from ..values import Interval, When, calendar_day, decade, full_year, merge
from .common import (
    CLOSERS,
    day_of,
    iso_week,
    nth_of,
    numbered,
    period,
    quarter,
    with_fields,
    year_of,
)

MONTHS = (
    "january|jan february|feb march|mar april|apr may june|jun july|jul august|aug "
    "september|sep|sept october|oct november|nov december|dec"
)
# The others are also verbs, names or other words' abbreviations.
_PLAIN_MONTHS = ("january", "february", "july", "september", "october", "november", "december")
_WEEKDAYS = (
    "monday tuesday|tue|tues wednesday|weds thursday|thu|thur|thurs friday|fri saturday sunday"
)
_SHORT_WEEKDAYS = {"mon": 0, "wed": 2, "sat": 5, "sun": 6}
_SEASONS = {"spring": 3, "summer": 6, "autumn|fall": 9, "winter": 12}
_DECADES = "twenties thirties forties|fourties fifties sixties seventies eighties nineties"
_STEPS = {"last|previous|this_past": -1, "this|current|this_current": 0, "next": 1}
_COMING = "coming|upcoming|this_coming|this_upcoming"
_BEFORE_MONTH = "in|during|since|until|till|through|throughout|before|after|from|of|by|for|between"
_BEFORE_DAY = "on|by|until|till|since|before|after|from|due|dated|starting|through|between"
_SUBJECTS = "i|you|we|they|he|she|it|who|which|one"
_LABELS = "room|flight|number|no|#|ext|extension|code|pin|order|id|is|apt|suite|route|box|=|+|*|x"
WEEKEND = When(weekday=5, n_days=2)


def add_rules(g: Grammar) -> None:
    g.words("STEP_WORD", _STEPS, anchor=False)
    g.rule("STEP", "STEP_WORD", not_after="my|your|his|her|its|our|their")
    _years(g)
    _months(g)
    _weeks(g)
    _days(g)
    _counted_days(g)


def _years(g: Grammar) -> None:
    g.rule("YEAR", "DIGITS|SPELLED", year_of)
    g.rule("YEAR", "SPELLED -? SPELLED", lambda a, b: year_of(100 * a + b) if 9 < b < 100 else None)
    g.rule("YEAR", "SPELLED oh|o ONES", lambda a, b: year_of(100 * a + b))
    g.rule("YEAR", "' DIGITS", lambda n: When(year=full_year(n)) if n < 100 else None)
    # A round number is more often a count: "2000 people".
    g.rule(
        "YEARS",
        "DIGITS",
        lambda n: year_of(n) if 1900 < n < 2100 and n != 2000 else None,
        not_after=_LABELS,
    )
    g.rule("YEARS", "YEAR", after="in|since|until|till|during|year|circa", before=CLOSERS)
    g.rule("YEARS", "YEAR", lambda y: y if y.year % 50 else None, after="in|since|during|year")
    g.rule(
        "YEARS",
        "YEAR",
        lambda y: y if 1900 < y.year != 2000 else None,
        after="from|of",
        before=CLOSERS,
    )
    g.rule("YEARS", "the year YEAR", after="before|after|since|until|by|from")
    g.rule("SLOT", "YEAR")
    for unit in ("year", "decade", "century"):
        g.rule("YEARS", f"STEP {unit}", lambda step, unit=unit: period(unit, step))
    g.words("YEARS", {"year_after_next": period("year", 2), "year_before_last": period("year", -2)})
    g.words("NAMED_DECADE", {name: decade(n) for name, n in numbered(_DECADES, 20, 10).items()})
    g.rule("DECADE", "'? DIGITS '? s", decade)
    g.rule("YEARS", "DIGITS '? s", lambda n: decade(n) if n > 1000 else None)
    g.rule("YEARS", "the DECADE")
    g.rule("YEARS", "NAMED_DECADE", not_after="my|your|his|her|our|their|early|mid|late|-")
    g.rule("DECADE", "NAMED_DECADE")
    g.rule("SLOT", "DECADE")
    g.rule("YEARS", "the? ORD -? century", _century)


def _months(g: Grammar) -> None:
    months = {name: When(month=n) for name, n in numbered(MONTHS, 1).items()}
    g.words("MONTH", months)
    g.words(
        "MONTHS",
        {
            name: when
            for names, when in months.items()
            for name in names.split("|")
            if name in _PLAIN_MONTHS
        },
    )
    g.words("SEASON", {name: When(month=n, n_months=3) for name, n in _SEASONS.items()})
    g.rule("QUARTER", "q DIGITS", quarter)
    g.rule("QUARTER", "the? ORD quarter|qtr", quarter)
    g.rule("MONTHS", "DIGITS q DIGITS", lambda n, year: _in_short_year(quarter(n), year))
    g.rule("MONTHS", "DIGITS h YEAR", lambda n, year: (half := _half(n)) and merge(half, year))
    g.rule("MONTHS", "the? ORD|NTH month of YEARS", _nth_month)
    g.rule("HALF", "the? ORD half", _half)
    g.rule("HALF", "h DIGITS", _half)
    g.rule("MONTHS", "MONTH", after=_BEFORE_MONTH)
    g.rule("MONTHS", "the? SEASON", after="in|during|until|over", before=CLOSERS)
    g.rule("MONTHS", "q DIGITS", quarter, after=_BEFORE_MONTH)
    g.rule("SLOT", "the? MONTH|SEASON|QUARTER")
    g.rule("MONTHS", "MONTH|SEASON|QUARTER|HALF .? ,|of|in|-|/? YEAR|YEARS", _in_year)
    g.rule("MONTHS", "YEAR -? QUARTER|HALF", merge)
    g.rule("MONTHS", "YEARS 's QUARTER|HALF", lambda year, part: _in_year(part, year))
    g.rule("MONTHS", "YEARS -|/? MONTH", _after_year, not_before="be|have|not|also|well")
    g.rule("MONTHS", "MONTH of DIGITS", _in_late_year, before=CLOSERS)
    g.rule("MONTHS", "YEARS in MONTH", lambda year, month: _in_year(month, year))
    g.rule("MONTHS", "STEP MONTH|SEASON", _stepped, not_before="be|have|not|also|seem|sound|well")
    g.rule("MONTHS", f"{_COMING} MONTH|SEASON", with_fields(step=1))
    for unit in ("month", "quarter"):
        g.rule("MONTHS", f"STEP {unit}", lambda step, unit=unit: period(unit, step))
    g.words("MONTHS", {"coming_month|upcoming_month": period("month", 1)})
    g.words("MONTHS", {"month_after_next": period("month", 2)})
    # "The month" is this one only after "the end of" and the like.
    g.words("THE", {f"the_{unit}": period(unit, 0) for unit in ("month", "quarter", "year")})
    for unit in ("week", "month", "quarter", "year"):
        g.words("DAYS", {f"end_of_{unit}": When(period=(unit, 0), third=2)})
    thirds = "early|beginning_of|start_of mid|middle_of late|end_of"
    g.rule("INTERVAL", "the? rest of THE|THE_WEEK", lambda when: Interval(period("day", 0), when))
    g.words("THIRD", numbered(thirds), anchor=False)
    whole = "MONTH|SEASON|QUARTER|MONTHS|WEEKS|YEAR|YEARS|DECADE|THE|THE_WEEK"
    g.rule("DAYS", f"the? THIRD -|in? {whole}", lambda n, when: merge(when, When(third=n)))


def _weeks(g: Grammar) -> None:
    g.rule("WEEKS", "STEP week", lambda step: period("week", step))
    for unit, symbol in (("week", "WEEKS"), ("month", "MONTHS"), ("year", "YEARS")):
        g.words(symbol, {f"next_next_{unit}": period(unit, 2)})
    g.rule("WEEKS", "calendar? week DIGITS of|,|in? YEAR|YEARS", iso_week)
    g.rule("WEEKS", "the? ORD|NTH week of|in YEARS|THE", iso_week)
    g.rule("WEEKS", "calendar_week|cw DIGITS", lambda n: iso_week(n, period("year", 0)))
    g.rule("WEEKS", "the? week of|beginning|commencing|starting on? DATE", _whole_week)
    g.rule("SLOT", "STEP weeks", lambda step: period("week", step))
    g.words("WEEKS", {"coming_week|upcoming_week|this_coming_week": period("week", 1)})
    g.words("WEEKS", {"week_after_next": period("week", 2), "week_before_last": period("week", -2)})
    g.words("THE_WEEK", {"the_week": period("week", 0)})
    g.rule("WEEKS", "THE_WEEK", after="for|during", before=CLOSERS)
    g.words("NTH", {"last|final": -1}, anchor=False)
    g.rule("DAYS", "the? ORD|NTH week of|in MONTH|MONTHS|THE", lambda n, m: nth_of(n, None, m))
    g.words("WEEKEND", {"weekend|week-end|week_end|wkend": WEEKEND})
    g.rule("DAYS", f"the|{_COMING} WEEKEND")
    g.rule("DAYS", "STEP WEEKEND", _stepped_day)
    g.rule("DAYS", "the? WEEKEND after next", with_fields(period=("week", 2)))
    g.rule("SLOT", "WEEKEND")


def _days(g: Grammar) -> None:
    near = {"today|todays": 0, "tomorrow|tomorrows|tomorow|tommorow|tommorrow": 1}
    near |= {"tmrw|tmr|tmw|tmrow|tomoz|2moro|2morrow": 1}
    near |= {"yesterday|yesterdays": -1}
    g.words("DATE", {name: period("day", n) for name, n in near.items()})

    g.rule(
        "DATE", "the? end_of the? day", lambda: period("day", 0), after="by|before", before=CLOSERS
    )
    g.rule("DATE", "eod|end_of_day", lambda: period("day", 0))
    g.rule("DATE", "eod|end_of_day on? DATE")
    g.rule("DATE", "DATE eod|end_of_day")

    g.words("WEEKDAY", {name: When(weekday=n) for name, n in numbered(_WEEKDAYS).items()})
    g.words("SHORT_WEEKDAY", {name: When(weekday=n) for name, n in _SHORT_WEEKDAYS.items()})
    weekday = "WEEKDAY|SHORT_WEEKDAY"
    g.rule("DATE", f"{_COMING}? WEEKDAY")
    g.rule("DATE", "SHORT_WEEKDAY", after="on|by|until|till")
    g.rule("SLOT", "SHORT_WEEKDAY")
    g.rule("DATE", f"STEP {weekday}", _stepped_day)
    g.rule("DATE", f"{weekday} ,|of? WEEKS", merge)
    g.rule("DATE", f"WEEKS ,|on? {weekday}", merge)
    g.rule("DATE", "WEEKDAY after next", with_fields(period=("week", 2)))
    g.rule("DATE", "next_next WEEKDAY", with_fields(period=("week", 2)))
    g.rule("DATE", f"the? ORD|NTH {weekday} of|in the? MONTH|MONTHS|YEARS|THE", nth_of)
    g.rule("DAYS", "the? ORD|NTH WEEKEND of|in MONTH|MONTHS|THE", nth_of)

    day = "ORD|DIGITS|SPELLED"
    # "It may one day fail" has no date, but "make it May 1" has.
    for context in ({"not_after": _SUBJECTS}, {"after": "it", "before": CLOSERS}):
        g.rule("MONTH_DAY", f"MONTH .|-|/? the? {day}", lambda m, n: day_of(n, m), **context)
    g.rule("MONTH_DAY", f"the? {day} day? of MONTH", day_of)
    g.rule("DAY_MONTH", f"the? {day} -|/? MONTH", day_of)
    # "These 3 may fail" has no date.
    g.rule("MONTH_DAY", "DAY_MONTH", lambda when: None if when.month == 5 else when)
    g.rule("MONTH_DAY", "DAY_MONTH", before=CLOSERS)
    g.rule("MONTH_DAY", "DAY_MONTH", after=_BEFORE_DAY)
    g.rule("MONTH_DAY", "the? DIGITS st|nd|rd|th MONTH", day_of, not_before="be|have|not")
    g.rule("DATE", "MONTH_DAY")
    g.rule("DATE", "MONTH_DAY|DAY_MONTH|HOLIDAY .? ,|of|in|-|/? YEAR|YEARS", _in_year)
    g.rule(
        "DATE", "DIGITS MONTH DIGITS", lambda y, m, d: _with_dashes(y, m, d) if y > 1900 else None
    )
    g.rule("DATE", "DIGITS -|/ MONTH -|/ DIGITS", _with_dashes)
    g.rule("DATE", "DAY_MONTH of? DIGITS", _in_late_year, before=CLOSERS)
    g.rule("DATE", "MONTH_DAY , DIGITS", _in_late_year, before="$|.|)")
    g.rule("DATE", "DAY_MONTH DIGITS", _in_short_year, after=f"$|,|:|{_BEFORE_DAY}", before=CLOSERS)
    g.rule("DATE", "MONTH , DIGITS st|nd|rd|th", lambda month, n: day_of(n, month), before=CLOSERS)
    g.rule("DATE", "STEP MONTH_DAY|HOLIDAY", _stepped)
    g.rule("DATE", "SHORT_DATE", after=_BEFORE_DAY)
    # With a number above 12 it is no fraction, and seldom a score.
    g.rule("DATE", "SHORT_DATE", _unmistakable, after="for|$", before=CLOSERS)
    g.rule("DATE", "SHORT_DATE", _unmistakable, before="的|号|去|出|回|那")
    g.rule("DATE", "the? ORD|NTH day? of the? MONTHS|THE", day_of, not_before="'")
    g.rule(
        "DATE",
        "the? ORD|NTH day of MONTH|YEARS",
        lambda n, m: day_of(n, m) if n in (1, -1) else None,
    )
    g.rule("DATE", "MONTHS on? the ORD", lambda months, n: day_of(n, months))
    g.rule("DATE", "DIGITS of MONTHS", lambda n, m: m.period and day_of(n, m), before=CLOSERS)
    g.rule("DATE", "the ORD MONTHS", day_of)
    g.rule("DATE", "the? ORD", day_of, after="on|until|till|by|before|since|due", before=CLOSERS)
    g.rule("DATE", "the DIGITS st|nd|rd|th", day_of, after="for|$", before="$|.|?|!|,|at|please")
    g.rule("MOMENT", "the ORD ,|at TIME", lambda n, time: (day := day_of(n)) and merge(day, time))
    g.rule("DAY_NUMBER", f"the? {day}", day_of)
    g.rule("SLOT", "DAY_NUMBER")
    g.rule("DATE", f"{weekday} ,? the? ORD", lambda weekday, n: day_of(n, weekday), before=CLOSERS)
    g.rule("DATE", f"{weekday} ,? the DIGITS st|nd|rd|th", lambda weekday, n: day_of(n, weekday))
    g.rule("DATE", "WEEKDAY DIGITS", _weekday_and_day, before=CLOSERS)
    g.rule("DATE", "this|next|last WEEKDAY ,|(? MONTH_DAY|SHORT_DATE )?", _with_weekday)
    g.rule("DATE", f"{weekday} .? ,? DATE|SHORT_DATE|DAY_MONTH", _with_weekday)
    g.rule("DATE", "DATE , MONTH_DAY", lambda said, day: day if not said.month else None)
    g.rule("DATE", f"{weekday} .? ( DATE|SHORT_DATE|DAY_MONTH )", _with_weekday)
    g.rule("DATE", f"{weekday} .? ( the ORD )", lambda weekday, n: day_of(n, weekday))
    g.rule("MOMENT", f"{weekday} .? ( MOMENT )", _with_weekday)
    g.rule("DATE", "DATE ( DATE|SHORT_DATE|DAY_MONTH )", restated)
    g.rule("DATE", "DATE ,|( WEEKDAY )?", lambda day, name: _with_weekday(name, day))


def _counted_days(g: Grammar) -> None:
    """A weekday that is counted from another day: "the Monday after Easter", "two Fridays ago"."""
    today = period("day", 0)
    for word, sign in (("after|following", 1), ("before", -1)):
        g.rule(
            "DATE",
            f"the? ORD? WEEKDAY {word} DATE",
            lambda n, weekday, day, sign=sign: _counted(day, weekday.weekday, sign * (n or 1)),
        )
    g.rule("DATE", "the? WEEKDAY before last", lambda day: _counted(today, day.weekday, -2))
    for word, sign in (("from_now|from_today", 1), ("ago|back", -1)):
        g.rule(
            "DATE",
            f"DIGITS|SPELLED PLURAL_DAYS {word}",
            lambda n, days, sign=sign: _counted(today, days[0], sign * n) if not days[1:] else None,
        )


def _counted(day: When, weekday: int, count: int) -> When | None:
    is_countable = count and not day.offset
    return merge(day, When(counted_weekday=(weekday, count))) if is_countable else None


def _whole_week(day: When) -> When | None:
    return None if day.offset else merge(day, When(whole_week=True))


def _weekday_and_day(weekday: When, day: int) -> When | None:
    """Read "Monday 21". Up to 12, the number is more often an hour."""
    return day_of(day, weekday) if day > 12 else None


def _nth_month(number: int, year: When) -> When | None:
    return _in_year(When(month=number % 13), year) if number == -1 or 1 <= number <= 12 else None


def _after_year(year: When, month: When) -> When | None:
    return _in_year(month, year) if year.year else None


def _in_short_year(when: When | None, year: int) -> When | None:
    fits = when and (year < 100 or year_of(year))
    return merge(when, When(year=full_year(year))) if fits else None


def _in_late_year(when: When, year: int) -> When | None:
    """Read "12 March 98". A number up to 31 may be a day or an hour."""
    return _in_short_year(when, year) if year > 59 else None


def _century(number: int) -> When | None:
    return When(year=100 * (number - 1), n_months=1200) if 1 < number < 30 else None


def _half(number: int) -> When | None:
    return When(month=6 * number - 5, n_months=6) if number in (1, 2) else None


def _in_year(when: When, year: When) -> When | None:
    return (
        None if year.n_months or (year.period and year.period[0] != "year") else merge(when, year)
    )


def _stepped(step: int, when: When) -> When | None:
    return merge(when, When(step=step))


def _stepped_day(step: int, weekday: When) -> When | None:
    """Next Friday is in next week, and last Friday is the latest one."""
    return merge(weekday, period("week", 1) if step == 1 else When(step=step or None))


def _with_weekday(weekday: When, day: When) -> When | None:
    """The name of a day adds nothing to its date, but may tell the year."""
    return merge(weekday, day) if day.day and not day.lunar else None


def restated(said: When, day: When) -> When | None:
    """Read "tomorrow (2 March)" as the date in the brackets."""
    is_relative = (said.period or said.shift or said.step) and not said.day
    return day if is_relative and day.day and not said.offset else None


def _unmistakable(day: When) -> When | None:
    return None if day.swappable or (day.day, day.month) == (24, 7) else day


def _with_dashes(first: int, month: When, last: int) -> When | None:
    """Read 05-Mar-27 and 2027-Mar-05."""
    year, day = (first, last) if first > 31 else (last, first)
    return calendar_day(full_year(year), month.month, day)
