"""Days that count from the date before them: "away until 2 January, back on the 3rd"."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from .calendars import DAY, add
from .chart import Match
from .occurrences import cycle_of
from .resolve import Resolved, Resolver
from .values import Duration, Interval, When, stated_ends

#: The most tokens between a date and the day that counts from it.
MAX_DISTANCE = 12
_STOPS = frozenset(".!?;。")
#: Just after one of these, a day is no earlier than the date before it.
_RETURNS = frozenset(
    """back return returns returning 回 返
    zurück wieder vuelvo vuelta regreso retour ritorno torno volto volta terug""".split()  # noqa: SIM905
)


class Discourse:
    """Resolves the mentions of one text in order, and remembers the last date that was named."""

    def __init__(self, resolver: Resolver, tokens: Sequence[str]) -> None:
        self._resolver, self._tokens = resolver, tokens
        #: The last day of the latest mention, if that named its month, and that mention.
        self._antecedent: tuple[date, Match] | None = None

    def resolve(self, match: Match) -> Resolved | None:
        """Return the normal form of the next mention."""
        value = match.value
        if not isinstance(value, When | Interval):
            return self._resolver.resolve(value)
        if self._antecedent and match.start - self._antecedent[1].end <= MAX_DISTANCE:
            day, before = self._antecedent
            between = self._tokens[before.end : match.start]
            after = self._tokens[match.end : match.end + 1]
            returns = not _RETURNS.isdisjoint([*between[-3:], *after])
            is_near = returns or _STOPS.isdisjoint(between)
            if is_near and not any(map(str.isspace, between)):  # a blank line
                ends_absence = returns and isinstance(before.value, Interval)
                value = _counted_from(value, day, returns, ends_absence)
        found, self._antecedent = self._resolver.resolve(value), None
        if found and any(when.month and when.day for when in stated_ends(value)):
            day = date.fromisoformat(found.value.strip("./").rpartition("/")[2][:10])
            # "I joined on 5 June 2019, and am paid on the 15th" goes back to the present.
            today = self._resolver.reference.moment.date()
            if day >= today if self._resolver.forward else day <= today:
                self._antecedent = day, match
        return found


def _counted_from(value: Any, antecedent: date, is_later: bool, weekdays: bool) -> Any:
    """Give a day with no month the antecedent's month, or the next. `weekdays` count too."""
    if isinstance(value, Interval):
        side = "first" if value.first else "last"
        if value.last and cycle_of(value.last) in ("year", None):  # 3 to 5 May
            return value
        when = _counted_from(getattr(value, side), antecedent, is_later, weekdays)
        return replace(value, **{side: when})
    if value.step is not None or value.lunar:
        return value
    cycle = cycle_of(value)
    if cycle == "week" and weekdays and not value.n_days:
        day = antecedent + DAY * ((value.weekday - antecedent.weekday() - 1) % 7 + 1)
        return value._replace(year=day.year, month=day.month, day=day.day)
    if cycle != "month" or not value.day or value.day < 0:
        return value
    days_before = antecedent.day - value.day
    turns = days_before > (0 if is_later else 15)
    month = add(antecedent.replace(day=1), Duration(months=int(turns)))
    if value.weekday not in (None, (month.weekday() + value.day - 1) % 7):
        return value
    return value._replace(year=month.year, month=month.month)
