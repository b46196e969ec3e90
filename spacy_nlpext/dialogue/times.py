"""The dates and times that slots hold: Duckling's values, and ISO 8601 dates, times and ranges."""

import re
from datetime import datetime, time, timedelta
from typing import Any, NamedTuple

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d[\d:.+Z-]*)?")
DAY = timedelta(1)


class Period(NamedTuple):
    """An instant or a day, or else a range. A range of days includes its last."""

    #: One end, or two of which one may be open.
    ends: tuple[datetime | None, ...]
    has_clock: bool

    def isoformat(self) -> str:
        """Return the form in which `DateReader` gives it."""
        ends = (end if self.has_clock else end and end.date() for end in self.ends)
        return "/".join(end.isoformat() if end else ".." for end in ends)


def range_ends(value: Any) -> list[Any] | None:
    """Return the two ends of Duckling's interval, if a value is one. An open end is None."""
    is_range = isinstance(value, dict) and value and value.keys() <= {"from", "to"}
    return [value.get("from"), value.get("to")] if is_range else None


def read_period(value: Any) -> Period | None:
    """Return the period that a value stands for, if any. As in Duckling, midnight is a day."""
    sides = range_ends(value) or (value.split("/") if isinstance(value, str) else [])
    given = [side for side in sides if side not in (None, "..")]
    if len(sides) > 2 or not given or not all(_ISO.fullmatch(str(side)) for side in given):
        return None
    try:
        ends = [datetime.fromisoformat(str(side)) if side in given else None for side in sides]
        has_clock = any(end and end.time() != time() for end in ends)
        if not has_clock and ends[1:] and ends[1] and "T" in str(sides[1]):
            ends[1] -= DAY
    except (ValueError, OverflowError):
        return None
    return Period(tuple(ends), has_clock)
