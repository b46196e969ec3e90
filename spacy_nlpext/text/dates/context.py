"""What a mention takes from its neighbours.

In "Wednesday evening next week" two mentions are one. In a list, an item takes what it leaves out
from the item before it (下周二、周四), or from the last item (March and April 2025).
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from .chart import Cell, Grammar, Match
from .occurrences import cycle_of
from .rules.common import CLOSERS, HAN_CLOSERS
from .values import Duration, Interval, Ordinal, Quantity, Repeat, When, merge

_HALF_DAY = 12 * 3600
_MAX_LINK_LENGTH = 2
#: After these, the second mention depends on the first; after "of", the first on the second.
_POSSESSIVES = (("的",), ("'", "s"))
_OF = (("of",), ("of", "the"))
_LINKS = frozenset([(), ("in",), ("in", "the"), (",",), *_POSSESSIVES, *_OF])
_FILLERS = frozenset(("at", "on", "in", "the"))
#: These fix a weekday's week, though they add nothing to its value.
_DEMONSTRATIVES = frozenset(("this", "coming", "upcoming", "current"))
_CLOSERS = frozenset(f"{CLOSERS}|{HAN_CLOSERS}".replace("$", "$$").split("|"))
#: The symbols under which a bare number is an item like the one beside it.
_BARE = {"day": "HOURS", "week": "NAMED_DAY", "month": "DAY_NUMBER", "year": "MONTH_NUMBER"}


def in_context(
    matches: list[Match], tokens: Sequence[str], chart: list[Cell], grammar: Grammar
) -> list[Match]:
    """Return the matches of one run of tokens, joined and completed."""
    if not any(isinstance(match.value, When | Interval | Repeat) for match in matches):
        return matches
    if grammar.coordinators.isdisjoint(tokens):
        return _nested(matches, tokens)
    lists = _Lists(tokens, chart, grammar.coordinators)
    return lists.shared(_nested(lists.with_bare_items(matches), tokens))


def across_unknown_links(
    matches: Iterable[Match], tokens: Sequence[str], coordinators: set[str]
) -> list[Match]:
    """Join a day and a time that a word or two part, as in "завтра в 15:30"."""
    kept: list[Match] = []
    for match in matches:
        if kept and match.start - kept[-1].end <= _MAX_LINK_LENGTH:
            link, time = tokens[kept[-1].end : match.start], match.value
            is_link = link and link[0].isalpha() and coordinators.isdisjoint(link)
            first = time.first if isinstance(time, Interval) else time
            is_time = isinstance(first, When) and cycle_of(first) == "day"
            if is_link and is_time and (joined := _within(time, kept[-1].value)):
                kept[-1] = Match(kept[-1].start, match.end, (joined,))
                continue
        kept.append(match)
    return kept


def _nested(matches: list[Match], tokens: Sequence[str]) -> list[Match]:
    """Join a mention with the period that holds it. If they cannot be joined, it has no value."""
    kept: list[Match] = []
    for match in matches:
        last = kept[-1] if kept else None
        if not last or not isinstance(match.value, When | Interval):
            kept.append(match)
            continue
        link = tuple(tokens[last.end : match.start])
        if joined := _join(last.value, match.value, link):
            kept[-1] = Match(last.start, match.end, (joined,))
        elif link in _OF and isinstance(last.value, When | Interval | Ordinal):
            kept[-1] = match
        elif not link and isinstance(last.value, Ordinal) and _is_counted(match, tokens):
            kept.pop()
        elif link not in _POSSESSIVES or not isinstance(last.value, When):
            kept.append(match)
    return kept


def _is_counted(match: Match, tokens: Sequence[str]) -> bool:
    """Say whether an ordinal before a mention changes it: the 2nd Tuesday, the 2nd last day."""
    is_weekday = isinstance(match.value, When) and cycle_of(match.value) == "week"
    return is_weekday or tokens[match.start] == "last"


def _join(first: Any, second: Any, link: tuple[str, ...]) -> Any:
    if not isinstance(first, When | Interval):
        return None
    is_weekday = isinstance(first, When) and cycle_of(first) == "week"
    if link == ("from",) and is_weekday and (joined := _within(first, second)):
        return joined  # Sunday from last week
    if link in (("for",), ("at",), ("from",)):  # Saturday for 9am
        is_time = isinstance(second, When) and cycle_of(second) == "day"
        return _within(second, first) if is_time else None
    if link not in _LINKS:
        return None
    # After a comma, "next year" more often starts a clause.
    may_follow = link != (",",) or (isinstance(second, When) and second.year)
    return _within(second, first) or (_within(first, second, True) if may_follow else None)


def _within(part: When | Interval, whole: Any, follows: bool = False) -> When | Interval | None:
    """Place a time on a day, a weekday in a week, a day in a month or a month in a year."""
    if not isinstance(whole, When):
        return None
    if isinstance(part, Interval):
        start, end = part.first, part.last
        if end and (not start or (follows and cycle_of(end) == "year")):
            placed = _within(end, whole)
            return placed and replace(part, last=placed)  # type: ignore[arg-type]
        placed = start and _within(start, whole)
        return placed and replace(part, first=placed)  # type: ignore[arg-type]
    n_weeks = whole.shift.days // 7 if whole.shift else 0
    if n_weeks and whole == When(shift=Duration(days=7 * n_weeks)):
        whole = When(period=("week", n_weeks))  # Monday two weeks from now
    cycle = cycle_of(part)
    return merge(part, whole) if cycle and not part.step and cycle == _unit_of(whole) else None


def _unit_of(when: When) -> str | None:
    """Return the unit of the calendar that a mention fills exactly, if there is one."""
    if when.clock is not None or when.part or when.third is not None or when.shift:
        return None
    if when.n_months or when.n_days or when.whole_week or when.offset:
        return None
    if when.day or when.feast or when.weekday is not None or when.counted_weekday:
        return "day"
    if when.nth:
        return None
    if when.month:
        return "month"
    return when.period[0] if when.period else "year" if when.year else None


class _Lists:
    """The lists of days and times in one run of tokens."""

    def __init__(self, tokens: Sequence[str], chart: list[Cell], coordinators: set[str]) -> None:
        self.tokens, self.chart, self.coordinators = tokens, chart, coordinators

    def with_bare_items(self, matches: list[Match]) -> list[Match]:
        """Read the 4 of "May 3 and 4" and the 3 of "3 or 4pm" as the item beside it is read."""
        by_start = {match.start: match for match in matches}
        for start in range(len(self.tokens)):
            if (match := by_start.get(start)) and (item := self._item_after(match, by_start)):
                by_start[item.start] = item
        for end in range(len(self.tokens), 0, -1):
            if (match := by_start.get(end)) and (item := self._item_before(match, by_start)):
                by_start[item.start] = item
        return sorted(by_start.values(), key=lambda match: match.start)

    def shared(self, matches: list[Match]) -> list[Match]:
        """Complete each item from the one before it, and what is then left from the one after."""
        pairs = [i for i in range(1, len(matches)) if self._are_listed(*matches[i - 1 : i + 1])]
        for i in pairs:
            if self.tokens[matches[i].start] not in _DEMONSTRATIVES:
                matches[i] = _completed(matches[i], matches[i - 1].value, forward=True)
        for i in reversed(pairs):
            item, source = matches[i - 1 : i + 1]
            if isinstance(item.value, When) and self.tokens[item.start] not in _DEMONSTRATIVES:
                cycles = {cycle_of(head) for head in self._heads(source)}
                cycle = cycle_of(item.value)
                if cycle in cycles or (cycle == "year" and "month" in cycles):
                    matches[i - 1] = _completed(item, source.value, forward=False)
        return matches

    def _are_listed(self, first: Match, second: Match) -> bool:
        between = set(self.tokens[first.end : second.start]) - _FILLERS
        return between <= self.coordinators and (bool(between) or first.end == second.start)

    def _heads(self, match: Match) -> Iterator[When]:
        """Yield the parts that a mention starts with: the Thursday of "Thursday next week"."""
        if isinstance(whole := match.value, When):
            for found in self.chart[match.start].values():
                for end, head in found:
                    if end <= match.end and isinstance(head, When) and _is_part(head, whole):
                        yield head

    def _item_after(self, match: Match, by_start: dict[int, Match]) -> Match | None:
        start = match.end
        while self.tokens[start] in self.coordinators and start < len(self.tokens) - 1:
            start += 1
        if start == match.end or not isinstance(when := match.value, When):
            return None
        cycle = "day" if when.clock is not None else "month" if when.day else "week"
        if cycle == "week" and when.weekday is None:
            return None
        item = self._bare(start, cycle, by_start)
        if not item or self.tokens[item.end] not in _CLOSERS or not _rises(when, item.value):
            return None
        # After a comma alone, a plain number is more often a count.
        is_plain = self.tokens[match.end : start] == (",",) and item.end - start == 1
        goes_on = self.tokens[item.end] in self.coordinators
        return None if is_plain and not goes_on else _completed(item, when, forward=True)

    def _item_before(self, match: Match, by_start: dict[int, Match]) -> Match | None:
        joint = self.tokens[match.start - 1]
        if joint not in self.coordinators or joint == "/":
            return None
        for head in self._heads(match):
            cycle = cycle_of(head)
            if cycle in (None, "week") or (cycle == "day" and joint in (",", "and", "和")):
                continue
            if joint == "," and self.tokens[match.end] not in self.coordinators:
                continue
            for start in range(max(match.start - 4, 1), match.start - 1):
                item = self._bare(start, cycle or "", by_start)
                if item and item.end == match.start - 1 and _rises(item.value, head):
                    return item
        return None

    def _bare(self, start: int, cycle: str, by_start: dict[int, Match]) -> Match | None:
        """Return the item at a token, unless it is a part of any mention but a plain number."""
        found = self.chart[start].get(_BARE[cycle])
        if not found:
            return None
        end, value = max(found, key=lambda entry: entry[0])
        for other in by_start.values():
            if other.start < end and start < other.end:
                unit = other.value.unit if isinstance(other.value, Quantity) else ""
                is_plain = unit is None or isinstance(other.value, Ordinal)
                if not is_plain or (other.start, other.end) != (start, end):
                    return None
        return Match(start, end, (value,))


def _is_part(part: When, whole: When) -> bool:
    return all(field in (None, other) for field, other in zip(part, whole, strict=True))


def _rises(first: When, second: When) -> bool:
    """Say whether two items are in the order in which people list them."""
    if first.clock is not None and second.clock is not None:
        is_hour = first.twelve_hour or second.twelve_hour
        return bool(is_hour) and 0 < (second.clock - first.clock) % _HALF_DAY <= _HALF_DAY // 3
    for name in ("day", "weekday", "month"):
        if None not in (pair := (getattr(first, name), getattr(second, name))):
            return pair[0] < pair[1]
    return False


def _completed(match: Match, source: Any, forward: bool) -> Match:
    """Give an item the larger units that it lacks and `source` has."""
    item = match.value
    if not isinstance(item, When) or item.step:
        return match
    cycle = cycle_of(item)
    completed: Any = None
    if isinstance(source, Repeat) and cycle == "day" and source.when.clock is not None:
        when = _on_the_same_day(item, source.when, forward)
        completed = when and not when.zone and replace(source, when=when)
    elif not isinstance(source, When) or source.shift or source.offset or source.counted_weekday:
        return match
    elif cycle == "day" and (source.clock is not None or source.part):
        completed = _on_the_same_day(item, source, forward)
    elif cycle == "week" and source.weekday is not None and not (source.day or source.nth):
        completed = merge(item, When(period=source.period, step=source.step))
    elif cycle == "month" and source.day and not (source.days_off or source.whole_week):
        completed = merge(item, When(source.period, None, source.year, source.month))
        completed = completed and completed._replace(lunar=source.lunar, step=source.step)
    elif cycle == "year" and source.month and (source.year or source.period):
        completed = _in_the_same_year(item, source, forward)
    return match._replace(values=(completed,)) if completed else match


def _on_the_same_day(item: When, source: When, forward: bool) -> When | None:
    if item.twelve_hour and not item.part and source.clock is not None:
        hours, theirs = (item.clock or 0) % _HALF_DAY, source.clock % _HALF_DAY
        if hours > theirs if forward else hours < theirs:  # both are in one half of the day
            item = item._replace(part=source.part)
            if not source.twelve_hour and not source.part:
                item = item._replace(clock=source.clock - theirs + hours, twelve_hour=None)
    day = source._replace(part=None, clock=None, twelve_hour=None, has_seconds=None)
    return merge(item, day._replace(zone=None) if item.zone else day)


def _in_the_same_year(item: When, source: When, forward: bool) -> When | None:
    """In "December 2024 and January" and "December and January 2025" the year turns."""
    sign = 1 if forward else -1
    turns = sign * (sign * ((source.month or 0) - (item.month or source.month or 0)) > 8)
    if source.year:
        return merge(item, When(year=source.year + turns))
    unit, count = source.period or ("", 0)
    return merge(item, When(period=(unit, count + turns))) if unit == "year" else None
