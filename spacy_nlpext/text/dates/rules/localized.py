"""The grammar of any other language: general rules, filled with the words of its `Locale`.

A name that is also an ordinary word (the "mar" of março, the "sex" of sexta-feira) counts only as a
part of a longer date, or as a slot.
"""

from collections.abc import Callable
from typing import Any

from ..chart import Grammar
from ..currencies import LOWER_CASE_CODES, UPPER_CASE_CODES
from ..locales import UNITS, Locale, phrases
from ..values import (
    AFTERNOON,
    MORNING,
    NIGHT,
    SMALL_HOURS,
    Bounds,
    Duration,
    Interval,
    Ordinal,
    Quantity,
    Repeat,
    Scaled,
    When,
    clock,
    merge,
    scaled,
)
from . import amounts, money, timestamps
from .common import DASH, day_of, period, with_fields, year_of
from .connectives import CONNECTIVES
from .durations import ahead, behind, shift_by, sum_of
from .english_days import WEEKEND, restated
from .english_times import moved_by, with_meridiem
from .ranges import on_day, on_days, up_to_amount
from .recurrences import at_time

_INT = "DIGITS|SPELLED"
_NUM = f"{_INT}|FIGURE"
_ENDS = "$|.|,|;|?|!|)"
_PERIODS = {"day": "DATE", "week": "WEEKS", "month": "MONTHS", "year": "YEARS"}
_MEASURES = {
    "%": "concentr-percent",
    "°C": "temperature-celsius",
    "°": "angle-degree",
    "km": "length-kilometer",
    "m": "length-meter",
    "cm": "length-centimeter",
    "kg": "mass-kilogram",
    "g": "mass-gram",
    "L": "volume-liter",
}
_STEM_LENGTH = 5
_BUDDHIST_ERA = 543


class _Rules:
    """Adds rules in whose patterns ``{of}`` stands for the language's words for "of"."""

    def __init__(self, g: Grammar, locale: Locale) -> None:
        self.g, self.locale = g, locale
        listed = CONNECTIVES.get(locale.language, {})
        self.words = {key: text.split("|") for key, text in listed.items()}

    def __getitem__(self, key: str) -> str:
        return phrases(self.words.get(key, ()))

    def __call__(
        self, symbol: str, pattern: str, action: Callable[..., Any] = lambda v: v, **context: str
    ) -> None:
        self.g.rule(symbol, pattern.format_map(self), action, **context)

    def extend(self, key: str, words: Any) -> None:
        self.words.setdefault(key, []).extend(words)


def localized_grammar(locale: Locale) -> Grammar:
    """Build the grammar of a language."""
    g = Grammar(locale.figures())
    g.has_unknown_links = True
    rule = _Rules(g, locale)
    g.add_coordinators(",|、|{and}|{or}".format_map(rule))
    g.fillers.update("{the}|{of}|{weak_at}".format_map(rule).replace("_", "|").split("|"))
    for add in (_numbers, _scales, _durations, _periods, _days, _times, _ranges):
        add(rule)
    return g


def _numbers(rule: _Rules) -> None:
    g, locale = rule.g, rule.locale
    cardinals, scales, ordinals = locale.numerals()
    g.words("SPELLED", {phrases(names): number for number, names in cardinals.items()})
    g.words("SCALE", {phrases(names): scale for scale, names in scales.items()}, anchor=False)
    g.words("ORD", {phrases(names): number for number, names in ordinals.items()})
    rule("SPELLED", f"{_INT} SCALE", lambda n, scale: scaled(n, scale) if n < scale else None)
    rule("FIGURE", "FIGURE SCALE", lambda n, scale: scaled(n, scale) if n < scale else None)
    rule("SPELLED", "SPELLED {and}? SPELLED", _round_and_rest)
    rule("FIGURE", f"− {_NUM}", lambda n: -n if n > 0 else None)
    rule("NUMBER", "DIGITS|FIGURE|FRACTION", Quantity)
    if locale.is_spaced:  # one is also the indefinite article
        rule("NUMBER", "SPELLED", lambda n: Quantity(n) if n != 1 else None)
    rule("SLOT", "SPELLED", Quantity)
    rule("SLOT", "ORD", Ordinal)
    rule("ORDINAL", "DIGITS º|ª", Ordinal)

    money.add_signs(g, locale.own_signs())
    names = locale.currencies()
    for code in sorted({*LOWER_CASE_CODES, *UPPER_CASE_CODES, "peso"}):
        g.words("CURRENCY", {phrases([*names.get(code, ()), *rule.words.get(code, ())]): code})
    g.words("MEASURE", {unit.lower(): unit for unit in amounts.SYMBOLS}, anchor=False)
    for unit, name in _MEASURES.items():
        g.words("MEASURE", {phrases(locale.unit_names(name)): unit}, anchor=False)
    rule("AMOUNT", f"{_NUM} MEASURE", Quantity)
    rule("AMOUNT", "SPELLED|FIGURE {of} CURRENCY", lambda n, u: Quantity(n, u) if n > 999 else None)


def _scales(rule: _Rules) -> None:
    """Add "Mrd." and "billones". What may be another word, "m" or "Bio", needs a currency."""
    scales = {"k": 10**3, "m": 10**6, "bn": 10**9} | dict(rule.locale.compact_scales())
    for power in (3, 6, 9):
        scales |= dict.fromkeys(rule.words.get(f"scale {power}", ()), 10**power)
    measures = {unit.lower() for unit in amounts.SYMBOLS}
    rule.g.words("SHORT_SCALE", {"M": scales["m"]}, anchor=False)
    for name, scale in scales.items():
        bare = name.removesuffix(".")
        for form in {name, bare}:
            is_unclear = len(bare) == 1 or bare in measures or (form != name and scale > 10**9)
            symbol = "SHORT_SCALE" if is_unclear else "SCALE"
            rule.g.words(symbol, {phrases([form]): scale}, anchor=False)
    rule(
        "AMOUNT",
        f"{_NUM} SHORT_SCALE {{of}} CURRENCY",
        lambda n, scale, unit: Quantity(scaled(n, scale), unit),
    )
    # "млн." and "mld." are also written with a full stop that CLDR does not give them.
    rule("AMOUNT", f"{_NUM} SCALE . {{of}}? CURRENCY", lambda n, s, u: Quantity(scaled(n, s), u))


def _durations(rule: _Rules) -> None:
    g, locale = rule.g, rule.locale
    for unit in UNITS:
        names = locale.duration_names(unit)
        g.words("UNIT", {phrases(names): unit}, anchor=False)
        folded = {name.lower() for name in names}
        for sign, before, after in locale.shifts(unit):
            heads = [name for name in folded if after.lower().startswith(name)]
            rest = after[len(max(heads, key=len)) :].strip() if heads else None
            if before and rest == "":
                rule.extend("in" if sign > 0 else "ago", [before])
            elif rest and not before:
                rule.extend("later" if sign > 0 else "earlier", [rest])
            else:
                pattern = f"{phrases([before]) if before else ''} {_NUM} {phrases([after])}"
                symbol = "DATE" if unit in _PERIODS else "MOMENT"
                g.rule(symbol, pattern, lambda n, u=unit, s=sign: When(shift=Duration.of(s * n, u)))
    g.words("UNIT", {"h": "hour", "min": "minute"}, anchor=False)
    rule("LENGTH", f"{_NUM} UNIT", lambda n, unit: Duration.of(n, unit) if 0 <= n < 1000 else None)
    rule("LENGTH", f"{_INT} UNIT {{plus}}? {{half}}", lambda n, unit: Duration.of(n + 0.5, unit))
    g.words("LENGTH", {rule["half_hour"]: Duration.of(30, "minute")})
    rule("LENGTH", "LENGTH {and}? LENGTH", sum_of)
    rule("DURATION", "LENGTH")
    for symbol, whole_days in (("DATE", True), ("MOMENT", False)):
        for pattern, sign in (("{in} LENGTH", 1), ("{ago} LENGTH", -1)):
            rule(symbol, pattern, shift_by(sign, whole_days))
        for pattern, sign in (("LENGTH {later}", 1), ("LENGTH {earlier}", -1)):
            rule(symbol, pattern, shift_by(sign, whole_days))


def _periods(rule: _Rules) -> None:
    g, locale = rule.g, rule.locale
    for unit, count, names in locale.relative_periods():
        if unit == "day" and count == 1:
            g.words("TOMORROW", {phrases(names): period(unit, count)})
        else:
            g.words(_PERIODS[unit], {phrases(names): period(unit, count)})
        if unit != "day" and count and locale.is_spaced:
            nouns = tuple(name.lower()[:3] for name in locale.duration_names(unit))
            words = (word for name in names for word in name.lower().split())
            long = (word for word in words if len(word) >= _STEM_LENGTH)
            g.modifiers.update(word[:_STEM_LENGTH] for word in long if not word.startswith(nouns))
    rule("DATE", "TOMORROW", not_after=rule["morning_cue"])
    for count in (-2, -1, 1, 2):
        g.words("DATE", {rule[str(count)]: period("day", count)})
    g.words(
        "STEP",
        {rule["next"]: 1, rule["last"]: -1, rule["this"]: 0, rule["this_after"]: 0},
        anchor=False,
    )
    for unit in ("week", "month", "year"):
        listed = rule.words.get(unit, ())
        nouns_of_unit = phrases([*locale.duration_names(unit), *listed])
        for pattern in (f"STEP {nouns_of_unit}", f"{nouns_of_unit} STEP"):
            g.anchors.update(nouns_of_unit.split("|") if locale.is_spaced else "".join(listed))
            rule(_PERIODS[unit], pattern, lambda step, unit=unit: period(unit, step))
    g.words("DAYPART", {rule["last_night"]: When(period=("day", -1), part=NIGHT)})
    rule("INTERVAL", "{next} LENGTH", ahead)
    rule("INTERVAL", "{last} LENGTH", behind)


def _days(rule: _Rules) -> None:
    g, locale = rule.g, rule.locale
    for number, full, others in locale.months():
        g.words("MONTH", {phrases([*full, *others]): When(month=number)})
        longer = (name for name in others if len(name) >= _STEM_LENGTH or not locale.is_spaced)
        g.words("FULL_MONTH", {phrases([*full, *longer]): When(month=number)})
    for number, full, others in locale.weekdays():
        names = [
            *full,
            *(name[:-1] for name in full if name.endswith("曜日")),
            *rule.words.get(f"weekday {number}", ()),
        ]
        g.words("WEEKDAY", {phrases(names): When(weekday=number)})
        g.words("SHORT_WEEKDAY", {phrases(others): When(weekday=number)})
        longer = (name for name in others if len(name) >= _STEM_LENGTH)
        g.words("CLIPPED_WEEKDAY", {phrases(longer): When(weekday=number)})
    rule("DATE", "CLIPPED_WEEKDAY", after="$|{the}".format_map(rule), before=_ENDS)
    g.words("WEEKEND", {rule["weekend"]: WEEKEND})
    rule.extend("of", locale.literals("MMMMd") + locale.literals("yMMMM"))
    rule.extend("day_suffix", [".", "º", "°", "er", *locale.literals("d")])
    rule.extend("year_suffix", locale.literals("y"))

    rule("DAY_NUMBER", f"{{day}}? {_INT}|ORD {{day_suffix}}?", day_of)
    rule("DAY_DIGITS", "{day}? DIGITS {day_suffix}?", day_of)
    rule("YEAR", f"{_INT} {{year_suffix}}?", year_of)
    if locale.language == "th":
        rule(
            "YEAR",
            "พ.ศ.? DIGITS",
            lambda year: year_of(year - _BUDDHIST_ERA) if year > 2400 else None,
        )
    for day, month in (("DAY_DIGITS", "MONTH"), ("DAY_NUMBER", "FULL_MONTH")):
        first, second = (month, day) if locale.comes_first("M", "MMMMd") else (day, month)
        rule("MONTH_DAY", f"{first} {{of}}|-|/? {second}", merge)
    if locale.comes_first("y", "yMMMd"):
        rule("DATE", "YEAR .|{of}? MONTH_DAY", merge)
        rule("MONTHS", "YEAR .|{of}? MONTH", merge)
    else:
        rule("DATE", "MONTH_DAY .? ,|{of}|-|/? YEAR", merge)
        rule("MONTHS", "MONTH {of}? YEAR", merge)
    rule("DATE", "MONTH_DAY")
    rule("DATE", f"{{day}} {_INT}|ORD", day_of)
    rule("DATE", f"{_INT} {{day_suffix}}", day_of, before=rule["after_day"])
    rule("DATE", "DAY_NUMBER {of} {the}? MONTHS", _day_in_month)
    rule("DATE", "MONTHS {of} DAY_NUMBER", lambda month, day: _day_in_month(day, month))
    rule("DATE", "MONTH_DAY {of}? YEARS", merge)
    rule("DATE", "YEARS {of}? MONTH_DAY", merge)
    rule("DATE", "SHORT_DATE", after="{the}|{day}".format_map(rule))
    rule("DATE", "SHORT_DATE .?", lambda day: None if day.swappable else day, before=_ENDS)
    rule("SLOT", "{the}? MONTH|SHORT_WEEKDAY|DAY_NUMBER|YEAR")

    weekday = "WEEKDAY|CLIPPED_WEEKDAY"
    rule("DATE", "WEEKDAY")
    rule("DAYS", "WEEKEND")
    for symbol, named in (("DATE", weekday), ("DAYS", "WEEKEND")):
        rule(symbol, f"STEP {named}", lambda step, day: day._replace(step=step or None))
        rule(symbol, f"{named} STEP", lambda day, step: day._replace(step=step or None))
        rule(symbol, f"{named} {{of}}? {{the}}? WEEKS", merge)
        rule(symbol, f"WEEKS {{the}}? {named}", merge)
    short = "|SHORT_WEEKDAY" * locale.is_spaced
    rule("DATE", f"{weekday}{short} .? ,? {{the}}? DATE|SHORT_DATE", _with_weekday)
    rule("DATE", "DATE ,? WEEKDAY", lambda day, name: day.year and _with_weekday(name, day))
    rule("DATE", f"{weekday}{short} .? ( {{the}}? DATE|SHORT_DATE .? )", _with_weekday)
    rule("DATE", "DATE ( {the}? DATE|SHORT_DATE .? )", restated)
    rule("DATE", "DATE ( WEEKDAY|SHORT_WEEKDAY )", lambda day, name: _with_weekday(name, day))


def _times(rule: _Rules) -> None:
    g, locale = rule.g, rule.locale
    parts = locale.day_parts()
    for key, part in (("morning", MORNING), ("afternoon", AFTERNOON), ("night", NIGHT)):
        parts |= dict.fromkeys(rule.words.get(key, ()), part)
    g.words("PART", {phrases([name]): When(part=part) for name, part in parts.items()})
    # Beside a time, "morgen" and "mañana" are tomorrow unless a cue makes them the morning.
    days = {name.lower() for _, _, names in locale.relative_periods() for name in names}
    clear = {phrases([name]): When(part=part) for name, part in parts.items() if name not in days}
    g.words("CLEAR_PART", clear)
    rule("CLEAR_PART", "PART", after=rule["morning_cue"])
    g.words("MERIDIEM", {"a.m.|a._m.|a.m": 0, "pm|p.m.|p._m.|p.m": 12}, anchor=False)
    g.words("SHORT_AM", {"am": 0}, anchor=False)
    rule.extend("oclock", locale.literals("H"))
    # "5 horas" is a time only after "at", or with a day. "5 Uhr" always is.
    lengths = {"h", "hs", "u", *(name.lower() for name in locale.duration_names("hour"))}
    rule.extend("only_oclock", set(rule.words["oclock"]) - lengths)
    minute = phrases(["min", *locale.duration_names("minute")])

    rule("HOURS", _INT, clock)
    rule("OCLOCK", "HOURS|CLOCK {oclock}")
    rule("CLEAR_OCLOCK", "HOURS|CLOCK {only_oclock}", not_before="間|间")
    g.words("MINUTES", {rule["half"]: 30, rule["quarter"]: 15}, anchor=False)
    rule("FIVES", "SPELLED", lambda n: n if n % 5 == 0 else None)
    rule("MINUTES", f"{_INT} {minute}")
    for symbol in ("OCLOCK", "CLEAR_OCLOCK"):
        rule(symbol, f"{symbol} {{plus}}? MINUTES|DIGITS|FIVES", lambda at, n: moved_by(n, at))
        rule(symbol, f"{symbol} PADDED", lambda at, n: at if n == 0 else None)
        rule(symbol, f"{symbol} {{minus}} MINUTES|{_INT}", lambda at, n: moved_by(-n, at))
    rule("HOURS", f"HOURS {{plus}} MINUTES|{_INT}", lambda at, n: moved_by(n, at))
    rule("HOURS", f"HOURS {{minus}} MINUTES|{_INT}", lambda at, n: moved_by(-n, at))
    rule("HOURS", "SPELLED SPELLED", lambda h, m: clock(h, m) if m >= 10 and m % 5 == 0 else None)
    hour = "HOURS|OCLOCK|CLEAR_OCLOCK"
    rule("CLEAR_OCLOCK", f"{{half_to}} {hour}", lambda at: _before_the_hour(30, at))
    rule("CLEAR_OCLOCK", f"MINUTES|{_INT} {{past}} {hour}", moved_by)
    rule("CLEAR_OCLOCK", f"MINUTES|{_INT} {{until}} {hour}", _before_the_hour)

    rule("TIME", "CLOCK|CLEAR_OCLOCK")
    rule("TIME", "DIGITS h DIGITS?", _with_an_h)
    g.words("TIME", {phrases(names): clock(h, exact=True) for h, names in locale.named_hours()})
    rule("TIME", "{at} HOURS")
    rule("TIME", "{at}|{weak_at} OCLOCK|TIME")
    rule("TIME", "{weak_at} HOURS", before=_ENDS)
    rule("SLOT", "OCLOCK|PART")
    rule("TIME", "HOURS|TIME MERIDIEM", with_meridiem)
    rule("TIME", "HOURS|TIME SHORT_AM", with_meridiem, before=_ENDS)
    rule("TIME", "{weak_at}? HOURS|OCLOCK|TIME {the}? CLEAR_PART", _in_part)
    rule("TIME", "CLEAR_PART {the}? OCLOCK|TIME", lambda part, time: _in_part(time, part))
    rule("TIME", "{afternoon_hour} HOURS", lambda time: _in_part(time, When(part=AFTERNOON)))
    rule("TIME", "{small_hour} HOURS", lambda time: _in_part(time, When(part=SMALL_HOURS)))
    rule("CLEAR_OCLOCK", f"{_INT} {{after_six}}", lambda n: clock(18 + n) if 0 < n < 6 else None)
    rule("DAYPART", "DATE {the}? PART", merge)
    rule("DAYPART", "PART {of}? DATE", merge)
    rule("DAYPART", "{this} PART", with_fields(period=("day", 0)))
    rule("DAYPART", "PART {this_after}", with_fields(period=("day", 0)))
    day = "DATE|SHORT_DATE|DAYPART|CLIPPED_WEEKDAY"
    rule("MOMENT", f"{day} .? ,|-|{{the}}? TIME|OCLOCK", lambda on, time: _in_part(time, on))
    rule("MOMENT", "DATE|DAYPART {weak_at} HOURS", lambda on, time: _in_part(time, on))
    rule("MOMENT", f"TIME ,|{{of}}? {{the}}? {day}", _in_part)
    timestamps.add_numeric_rules(g)


def _ranges(rule: _Rules) -> None:
    to = f"{{to}}|{DASH}"
    rule("INTERVAL", f"{{from}}? DATE {to} DATE", Interval)
    rule("INTERVAL", f"{{from}}? DAY_NUMBER {to} DATE", lambda a, b: b.day and Interval(a, b))
    rule("INTERVAL", f"{{from}}? MONTH|MONTHS {to} MONTHS", Interval)
    rule("INTERVAL", f"{{from}}? MOMENT {to} MOMENT|TIME|OCLOCK", Interval)
    rule("HOUR_RANGE", f"{{from}}? HOURS|OCLOCK|TIME {to} TIME", Interval)
    rule("HOUR_RANGE", f"{{from}}? TIME {to} OCLOCK", Interval)
    rule("INTERVAL", "HOUR_RANGE")
    day = "DATE|SHORT_DATE|DAYPART|CLIPPED_WEEKDAY"
    rule("INTERVAL", f"{day} .? ,|:? HOUR_RANGE", on_day)
    rule("INTERVAL", f"HOUR_RANGE ,|{{of}}? {{the}}? {day}", lambda hours, on: on_day(on, hours))
    rule("INTERVAL", f"{{from}}? DATE {to} DATE .? ,|:? HOUR_RANGE", on_days)
    rule(
        "INTERVAL",
        f"{day} .? ,? {{from}} HOURS {to} OCLOCK",
        lambda on, first, last: on_day(on, Interval(first, last)),
    )
    rule("BOUNDS", f"{{from}}? DIGITS|FIGURE {to} AMOUNT", _with_one_scale)

    rule.g.anchors.update(rule["every"].split("|"))
    rule("REPEAT", "{every} WEEKDAY", lambda day: Repeat("week", 1, (day.weekday,)))
    rule("REPEAT", f"{{every}} {_INT}? UNIT", lambda n, unit: Repeat(unit, n or 1))
    rule("REPEAT", "{every} {month} DAY_NUMBER", lambda day: Repeat("month", when=day))
    rule("REPEAT", "{every} PART", lambda part: Repeat("day", when=part))
    rule("REPEAT", "REPEAT ,|{the}? TIME|OCLOCK", at_time)
    rule("REPEAT", "TIME ,? REPEAT", lambda time, repeat: at_time(repeat, time))


def _round_and_rest(whole: int, rest: int) -> int | None:
    step = next((scale for scale in (10**6, 10**4, 10**3, 100, 10) if whole % scale == 0), 0)
    return whole + rest if whole > 10 and 0 < rest < step else None


def _with_one_scale(low: float, high: Quantity) -> Bounds | None:
    """In "2 bis 3 Mio. Euro" the 2 is millions too."""
    is_shared = isinstance(high.number, Scaled) and low < high.number.count
    return up_to_amount(low, high) if is_shared else None


def _day_in_month(day: When, month: When) -> When | None:
    return merge(day, month) if month.period else None


def _with_weekday(weekday: When, day: When) -> When | None:
    return merge(weekday, day) if day.day else None


def _with_an_h(hour: int, minute: int | None) -> When | None:
    """Read 15h and 9h30. 2h and 1h30 are more often lengths of time."""
    return clock(hour, minute or 0) if (12 if minute is None else 4) < hour < 24 else None


def _before_the_hour(minutes: int, hour: When) -> When | None:
    """Half an hour before one is 12:30 on the same clock."""
    time = moved_by(-minutes, hour)
    return time and time._replace(clock=time.clock + 12 * 3600 * (time.clock < 3600))  # type: ignore[operator]


def _in_part(time: When, part: When) -> When | None:
    """A part of the day decides between 5:00 and 17:00, however the hour was written."""
    if part.part and 3600 <= (time.clock or 0) < 13 * 3600:
        time = time._replace(twelve_hour=True)
    return merge(time, part)
