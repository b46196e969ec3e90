"""How a response shows a value: by a format spec, or else in a form that people can read."""

from datetime import datetime
from typing import Any

from .times import Period, range_ends, read_period

#: A range with both ends, with only its start, and with only its end.
_RANGES = {
    "en": ("{0} to {1}", "{0} or later", "up to {1}"),
    "zh": ("{0}至{1}", "{0}起", "至{1}"),
}
_NEUTRAL_RANGES = ("{0} – {1}", "{0} –", "– {1}")


def display(value: Any, spec: str, lang: str) -> str:
    """Return a value's text. A spec with ``%`` codes formats a date, or each end of a range."""
    if isinstance(value, list) and any(range_ends(one) or read_period(one) for one in value):
        return ", ".join(display(one, spec, lang) for one in value)
    period = read_period(value)
    if period and "%" in spec:
        return _joined([format(end, spec) if end else None for end in period.ends], lang)
    if period and not spec and (period.ends[1:] or "T" in value):
        return _readable(period, lang)
    if ends := range_ends(value):
        texts = [None if end is None else display(end, spec, lang) for end in ends]
        return _joined(texts, lang, is_time=period is not None)
    try:
        return format(value, spec)
    except (TypeError, ValueError):  # the slot is empty, or holds "any"
        return str(value)


def _joined(ends: list[str | None], lang: str, is_time: bool = True) -> str:
    if len(ends) == 1:
        return str(ends[0])
    form = _RANGES.get(lang, _NEUTRAL_RANGES)[2 if ends[0] is None else ends[1] is None]
    return (form if is_time else form.replace("later", "more")).format(*ends)


def _readable(period: Period, lang: str) -> str:
    texts: list[str | None] = []
    day = None
    for end in period.ends:
        if end is None:
            texts.append(None)
            continue
        parts = [_day(end, lang)] * (end.date() != day or not period.has_clock)
        parts += [f"{end:%H:%M:%S}".removesuffix(":00")] * period.has_clock
        texts.append((", " if lang == "en" else " ").join(parts))
        day = end.date()
    return _joined(texts, lang)


def _day(moment: datetime, lang: str) -> str:
    if lang == "zh":
        return (
            f"{moment.year}年{moment.month}月{moment.day}日周{'一二三四五六日'[moment.weekday()]}"
        )
    return f"{moment:%A} {moment.day} {moment:%B %Y}" if lang == "en" else f"{moment:%Y-%m-%d}"
