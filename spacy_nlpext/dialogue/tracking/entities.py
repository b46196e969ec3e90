"""Entities that need no examples, in the shapes in which Rasa takes them from Duckling."""

import re
from collections.abc import Collection, Iterator
from datetime import date, datetime, timedelta, tzinfo
from typing import Any

from ...text.dates.reader import DateReader, Mention
from ...text.dates.reference import Reference

_PATTERNS = {
    "email": re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII),
    "url": re.compile(r"(?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)]"),
    "phone-number": re.compile(r"(?<![\d-])(?!\d{4}-\d\d-\d\d\b)\+?\(?\d(?:[ ().-]{0,2}\d){6,14}"),
}
_QUANTITIES = ("number", "ordinal", "time", "duration", "amount-of-money")
BUILT_IN_ENTITIES = (*_QUANTITIES, *_PATTERNS)
_CURRENCY = re.compile("[A-Z]{3}|cent")
_SIGNS = {"USD": "$", "GBP": "£"}
_SECONDS = {"year": 31_536_000, "month": 2_592_000, "week": 604_800, "day": 86_400}
_SECONDS |= {"hour": 3600, "minute": 60, "second": 1}
_DURATION = re.compile(
    "P{}?{}?{}?{}?(?:T{}?{}?{}?)?".format(*(rf"(?:([\d.]+){u})" for u in "YMWDHMS"))
)


def find_entities(text: str, names: Collection[str], dates: DateReader) -> list[dict[str, Any]]:
    """Return the built-in entities of these names in a text, each with ``additional_info``."""
    found = [
        _entity(name, text, *match.span(), {"value": match[0]})
        for name in _PATTERNS
        if name in names
        for match in _PATTERNS[name].finditer(text)
    ]
    taken = {place for entity in found for place in range(entity["start"], entity["end"])}
    for mention in dates.find(text) if any(name in names for name in _QUANTITIES) else ():
        if taken.isdisjoint(range(mention.start, mention.end)):
            readings = [own for own in _readings(mention, dates) if own[0] in names]
            # Only a bare numeral has several readings at once: 1999 is a year and a number.
            for name, info in readings[: None if mention.text.isdecimal() else 1]:
                found.append(_entity(name, text, mention.start, mention.end, info))
    return found


def time_entity(text: str, mention: Mention, zone: tzinfo | None) -> dict[str, Any]:
    """Return the mention of a date or a time as Duckling's entity."""
    return _entity("time", text, mention.start, mention.end, _time(mention.value, zone) or {})


def time_value(value: str, zone: tzinfo | None) -> Any:
    """Return an ISO 8601 date, time or interval as Duckling's value."""
    return _value(_time(value, zone) or {})


def _value(info: dict[str, Any]) -> Any:
    if info.get("type") == "interval":
        return {side: info.get(side, {}).get("value") for side in ("to", "from")}
    return info.get("value")


def _entity(name: str, text: str, start: int, end: int, info: dict[str, Any]) -> dict[str, Any]:
    place = {"start": start, "end": end, "text": text[start:end]}
    reading = {"value": _value(info), "confidence": 1.0, "additional_info": info}
    return {"entity": name, **place, **reading, "extractor": "DucklingEntityExtractor"}


def _readings(mention: Mention, dates: DateReader) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the entities that a mention can be, the closest first, with Duckling's reading."""
    kind, value, unit = mention.kind, mention.value, mention.unit or ""
    number = None
    if kind in ("number", "ordinal"):
        yield kind, {"value": value, "type": "value"}
    elif kind in ("amount", "amount_range") and _CURRENCY.fullmatch(unit):
        unit = _SIGNS.get(unit, unit)
        if kind == "amount":
            yield "amount-of-money", {"value": value, "type": "value", "unit": unit}
        else:
            yield "amount-of-money", _interval(*(v and {"value": v, "unit": unit} for v in value))
    elif kind == "duration" and (match := _DURATION.fullmatch(value)) and any(match.groups()):
        parts = {unit: float(n) for unit, n in zip(_SECONDS, match.groups(), strict=True) if n}
        unit, seconds = list(parts)[-1], sum(n * _SECONDS[unit] for unit, n in parts.items())
        number = _whole(seconds / _SECONDS[unit])
        normalized = {"value": _whole(seconds), "unit": "second"}
        yield (
            kind,
            {
                "value": number,
                unit: number,
                "type": "value",
                "unit": unit,
                "normalized": normalized,
            },
        )
    elif kind.removesuffix("_range") in ("date", "time"):
        zone = Reference.of(dates.reference, dates.timezone).zone
        if info := _time(value, zone):
            yield "time", info
        number = int(mention.text) if mention.text.isdecimal() else None
    if (number := value if kind == "amount" else number) is not None:
        yield "number", {"value": number, "type": "value"}


def _whole(number: float) -> float:
    return int(number) if number.is_integer() else number


def _interval(start: Any, end: Any) -> dict[str, Any]:
    sides = {side: own for side, own in (("to", end), ("from", start)) if own}
    return {**sides, "type": "interval"}


def _time(value: str, zone: tzinfo | None) -> dict[str, Any] | None:
    """Turn an ISO 8601 date, time or interval into Duckling's instant and grain, or two of them."""
    first, slash, last = value.partition("/")
    try:
        start = None if first == ".." else _instant(first, zone)
        end = _instant(last, zone, days_later=1) if slash and last != ".." else None
        grain = _calendar_unit(first, last) if start and end else None
    except (ValueError, OverflowError):
        return None
    if start and (grain or not slash):
        info = start | {"grain": grain or start["grain"], "type": "value"}
    else:
        info = _interval(start, end)
    return {"values": [info], **info}


def _instant(text: str, zone: tzinfo | None, days_later: int = 0) -> dict[str, Any]:
    moment = datetime.fromisoformat(text)
    grain = "second" if moment.second else "minute" if moment.minute else "hour"
    if moment.tzinfo is None:
        moment, grain = moment + timedelta(days_later), "day"
        moment = moment.replace(tzinfo=zone) if zone else moment.astimezone()
    return {"value": moment.isoformat(timespec="milliseconds"), "grain": grain}


def _calendar_unit(first: str, last: str) -> str | None:
    """Return week, month, quarter or year, if the days from first to last are exactly one."""
    if "T" in first + last:
        return None
    start, end = date.fromisoformat(first), date.fromisoformat(last) + timedelta(1)
    if start.weekday() == 0 and (end - start).days == 7:
        return "week"
    months = 12 * (end.year - start.year) + end.month - start.month
    is_whole = start.day == end.day == 1 and months > 0 and (start.month - 1) % months == 0
    return {1: "month", 3: "quarter", 12: "year"}.get(months) if is_whole else None
