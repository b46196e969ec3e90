"""Reading date and time slots in their sentence.

The tagger may mark only a part of what the date reader takes for one mention, and that part has
another value: the Monday of "Monday, 11 January", or the 3 of "tomorrow at 3".
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any, TypeAlias

from ..text.dates.reader import DateReader, Mention
from .values import Values

Slot: TypeAlias = dict[str, Any]

_POINTS = ("date", "time")
_KINDS = (*_POINTS, "date_range", "time_range")
#: A time before this may belong to the night of the day before.
_NIGHT_ENDS = "05:00"


def read_in_context(text: str, slots: list[Slot], values: Values, dates: DateReader) -> list[Slot]:
    """Return a text's slots, with its dates and times read as the mentions that they lie in."""
    if not any(values.kinds.get(slot["name"]) in _POINTS for slot in slots):
        return slots
    sentence = _Sentence(text, slots, values, dates)
    sentence.drop_lookalikes()
    sentence.merge_parts()
    for slot in sentence.of_kind("date"):
        sentence.complete(slot, dates)
    for slot in sentence.of_kind("time"):
        if day := sentence.day_beside(slot):
            on_that_day = replace(dates, default_day=day)
            sentence.reread(slot, on_that_day)
            sentence.complete(slot, on_that_day)
        else:
            sentence.complete(slot, dates)
    return sentence.slots


class _Sentence:
    """A text's slots, which are changed in place, and its mentions."""

    def __init__(self, text: str, slots: list[Slot], values: Values, dates: DateReader) -> None:
        self.text, self.slots, self.values, self.dates = text, slots, values, dates
        self.mentions = dates.find(text)

    def of_kind(self, kind: str, among: Sequence[Slot] | None = None) -> list[Slot]:
        """Return the slots whose entity is of a kind."""
        slots = self.slots if among is None else among
        return [slot for slot in slots if self.values.kinds.get(slot["name"]) == kind]

    def drop_lookalikes(self) -> None:
        """Drop what is a date anywhere but beside these words: the Morgen of "Guten Morgen"."""
        for slot in self.of_kind("date") + self.of_kind("time"):
            if not _overlapping(slot, self.mentions) and self._is_spelled_out(slot):
                elsewhere = self.dates.find(f"xx {slot['text']} xx")
                if [mention.value for mention in elsewhere] == [slot["value"]]:
                    self.slots.remove(slot)

    def merge_parts(self) -> None:
        """Make one slot of those that follow each other in one mention with one label."""
        for slot in self.of_kind("date") + self.of_kind("time"):
            mention, group = self._mention_of(slot, self.mentions)
            at = next((i for i, other in enumerate(group) if other is slot), 0)
            if not (mention and at) or self._ends(mention, slot, group):
                continue
            before = group[at - 1]
            if all(before[key] == slot[key] for key in ("name", "role", "group")):
                self.slots.remove(before)
                slot["confidence"] = min(before["confidence"], slot["confidence"])
                self._widen(slot, before["start"], before["end"])
                self.reread(slot, self.dates)

    def reread(self, slot: Slot, dates: DateReader) -> None:
        """Give a slot the value of its own text."""
        slot.pop("kind", None)
        _write(slot, self.values.read(slot["name"], slot["text"], dates))

    def day_beside(self, slot: Slot) -> date | None:
        """Return the day of the nearest date slot, unless that has another role or group."""
        days = [
            other
            for other in self.of_kind("date")
            if all(None in (slot[k], other[k]) or slot[k] == other[k] for k in ("role", "group"))
        ]
        gaps = [max(day["start"] - slot["end"], slot["start"] - day["end"]) for day in days]
        nearest = days[gaps.index(min(gaps))] if days else {}
        if nearest.get("kind") not in ("date", "time", "time_range") or ".." in nearest["value"]:
            return None
        return date.fromisoformat(nearest["value"][:10])

    def complete(self, slot: Slot, dates: DateReader) -> None:
        """Give a slot its share of its mention's value. If that is new, widen the slot."""
        mentions = self.mentions if dates is self.dates else dates.find(self.text)
        mention, group = self._mention_of(slot, mentions)
        if not mention or (value := self._share(mention, slot, group)) == slot["value"]:
            return
        kind = ("time" if "T" in value else "date") + "_range" * ("/" in value)
        _write(slot, {"value": value, "kind": kind})
        others = [other for other in group if other["start"] != slot["start"]]
        if not others:
            self._widen(slot, mention.start, mention.end)
        elif kind == "date":
            start = max([mention.start, *(o["end"] for o in others if o["end"] <= slot["start"])])
            end = min([mention.end, *(o["start"] for o in others if o["start"] >= slot["end"])])
            for part in dates.find(self.text[start:end]):
                if part.value == value and start + part.start < slot["end"] <= start + part.end:
                    self._widen(slot, start + part.start, start + part.end)

    def _share(self, mention: Mention, slot: Slot, group: list[Slot]) -> str:
        """Return the part of a mention's value that a slot stands for."""
        own, kind = slot["value"], slot.get("kind")
        points = [point for point in mention.value.split("/") if point != ".."]
        if ends := self._ends(mention, slot, group):
            point = points[ends[0] is not slot]
            return point[:10] if kind == "date" else point
        if kind == "date" and _is_a_day_of(own, points, ".." in mention.value):
            return own
        if self.of_kind("date", [slot]) and self.of_kind("time", group):
            if ".." in mention.value and mention.kind == "date_range":
                return mention.value
            return "/".join(dict.fromkeys(point[:10] for point in points))
        if kind == "time" and mention.kind == "time_range":
            return next((p for p in points if _on_the_dial(p) == _on_the_dial(own)), mention.value)
        if kind == "time_range" and mention.kind == "time" and self.of_kind("time", group)[1:]:
            return own  # the evening of "8 in the evening"
        return mention.value

    def _ends(self, mention: Mention, slot: Slot, group: list[Slot]) -> list[Slot]:
        """Return a slot and its like if they are the two ends of a range."""
        pair = self.of_kind(self.values.kinds[slot["name"]], group)
        is_closed = mention.kind.endswith("_range") and ".." not in mention.value
        is_pair = len(pair) == 2 and pair[0]["end"] < pair[1]["start"]
        are_points = all(end.get("kind") in _POINTS for end in pair)
        return pair if is_closed and is_pair and are_points else []

    def _mention_of(self, slot: Slot, mentions: list[Mention]) -> tuple[Mention | None, list[Slot]]:
        """Return the one mention that a slot is a part of, and all the slots in that."""
        found = _overlapping(slot, mentions)
        if len(found) != 1 or found[0].kind not in _KINDS:
            return None, []
        group = [other for other in self.slots if _overlapping(other, found)]
        # Where the tagger saw a name or a count, the reader took too much.
        agree = all(
            self.values.kinds.get(other["name"]) in _POINTS and self._is_spelled_out(other)
            for other in group
        )
        return (found[0], group) if agree else (None, [])

    def _is_spelled_out(self, slot: Slot) -> bool:
        return not self.values.is_renamed(slot["name"], slot["text"])

    def _widen(self, slot: Slot, start: int, end: int) -> None:
        start, end = min(start, slot["start"]), max(end, slot["end"])
        slot.update(text=self.text[start:end], start=start, end=end)


def _write(slot: Slot, reading: dict[str, Any]) -> None:
    """Replace a slot's value, and keep the order of its keys."""
    last = {key: slot.pop(key) for key in ("role", "group", "confidence")}
    slot.pop("unit", None)
    slot.update(reading | last)


def _overlapping(slot: Slot, mentions: list[Mention]) -> list[Mention]:
    return [m for m in mentions if m.start < slot["end"] and slot["start"] < m.end]


def _is_a_day_of(day: str, points: list[str], is_open: bool) -> bool:
    """Say whether a mention starts or ends on a day, in its night, or "before" or "after" it."""
    for point in points:
        days_later = (date.fromisoformat(point[:10]) - date.fromisoformat(day)).days
        is_night = "T" in point and point[11:16] < _NIGHT_ENDS and days_later == 1
        if not days_later or is_night or (is_open and abs(days_later) == 1):
            return True
    return False


def _on_the_dial(moment: str) -> timedelta:
    time = datetime.fromisoformat(moment)
    return timedelta(hours=time.hour % 12, minutes=time.minute)
