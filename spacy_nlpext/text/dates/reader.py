"""Finding and normalising the dates, times and quantities of a text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import date
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Self

from ...core.errors import NlpextError
from .anaphora import Discourse
from .fragments import is_name, whole_mentions
from .locales import is_day_first
from .matching import find_matches
from .reference import Reference, TimeLike, ZoneLike
from .resolve import Resolved, Resolver
from .rules import grammar
from .tokens import split
from .values import Interval, When

KINDS = (
    *("date", "date_range", "time", "time_range", "recurrence", "duration", "duration_range"),
    *("number", "number_range", "ordinal", "amount", "amount_range"),
)
#: The kinds that a slot of each type accepts, the preferred first.
_ACCEPTED = {
    "date": ("date", "date_range", "time", "time_range", "recurrence"),
    "time": ("time", "time_range", "date", "date_range", "recurrence"),
    "duration": ("duration", "duration_range"),
    "number": ("number", "ordinal", "number_range"),
    "ordinal": ("ordinal", "number"),
    "amount": ("amount", "amount_range", "number", "number_range"),
}
_ANY = tuple(dict.fromkeys(("number", "ordinal", *KINDS)))


class Mention(NamedTuple):
    """A stretch of text and what it means."""

    text: str
    #: Offsets in characters.
    start: int
    end: int
    #: One of `KINDS`.
    kind: str
    #: An ISO 8601 string, a recurrence rule, a number, or the ``[low, high]`` of a range.
    value: Any
    #: An amount's currency or measure.
    unit: str | None = None


@dataclass(frozen=True)
class DateReader:
    """Finds dates, times and quantities, and gives each a normal form.

    Example:
        >>> reader = DateReader("2027-03-01")
        >>> [(found.text, found.value) for found in reader.find("Pay $20 by tomorrow")][0]
        ('$20', 20)
        >>> reader.normalize("next Friday").kind
        'date'
    """

    #: What "today" and "in an hour" are counted from; None is the time of each call.
    reference: TimeLike = None
    #: The zone of the results; None is that of the reference time, or else the machine's.
    timezone: ZoneLike = None
    #: Whether "Tuesday" and "5 March" are in the ``future`` or the ``past``.
    prefer: str = "future"
    #: Whether 3/4/2027 is 3 April; None is the order of `lang`.
    day_first: bool | None = None
    #: A language such as ``pt`` or ``en-GB``. None, or one that `reads_language` does not know,
    #: is English and Chinese.
    lang: str | None = None
    #: The day of a time that names none, such as "at 5"; None is the nearest to `reference`.
    default_day: date | None = None

    def __post_init__(self) -> None:
        if self.prefer not in ("future", "past"):
            raise NlpextError(f"prefer must be 'future' or 'past', got {self.prefer!r}")
        if not isinstance(self.lang, str | None):
            raise NlpextError(f"lang must be a language's code, such as 'pt', got {self.lang!r}")
        if not isinstance(self.default_day, date | None):
            raise NlpextError(f"default_day must be a datetime.date, got {self.default_day!r}")
        Reference.of(self.reference, self.timezone)

    def find(
        self, text: str, reference: TimeLike = None, timezone: ZoneLike = None
    ) -> list[Mention]:
        """Return the mentions in a text, in order. They do not overlap.

        Args:
            text: Any text.
            reference: This call's reference time, in place of the reader's.
            timezone: This call's zone.
        """
        rules = grammar(self.lang)
        parts = split(text, groups=rules.groups)
        matches = find_matches(rules, parts[1::2], as_slot=False)
        if not matches:
            return []
        discourse = Discourse(self._resolver(reference, timezone), parts[1::2])
        return [
            Mention(text[start:end], start, end, *found)
            for match, start, end in whole_mentions(matches, text, parts, rules.modifiers)
            if (found := discourse.resolve(match))
        ]

    def find_many(self, texts: Iterable[str]) -> list[list[Mention]]:
        """Return the mentions of each text.

        Args:
            texts: The texts.
        """
        if isinstance(texts, str):
            raise TypeError("expected an iterable of texts, got a single string: put it in a list")
        return [self.find(text) for text in texts]

    def normalize(
        self,
        text: str,
        kind: str | None = None,
        reference: TimeLike = None,
        timezone: ZoneLike = None,
    ) -> Mention | None:
        """Return the mention in a text that is one value, such as a slot's, or else None.

        Since it is known to be a value, "may", "the fifth" and 三 count too.

        Args:
            text: The value as it was typed.
            kind: ``date``, ``time``, ``duration``, ``number``, ``ordinal`` or ``amount``. With one,
                "seven" can be a time, and other words may stand around the value.
            reference: This call's reference time, in place of the reader's.
            timezone: This call's zone.
        """
        if kind is not None and kind not in _ACCEPTED:
            raise NlpextError(f"kind must be one of {', '.join(_ACCEPTED)}, got {kind!r}")
        rules = grammar(self.lang)
        parts = split(text, groups=rules.groups)
        tokens, offsets = parts[1::2], list(accumulate(map(len, parts)))
        resolver = self._resolver(reference, timezone)
        accepted = _ACCEPTED[kind] if kind else _ANY
        mentions = []
        for first, last, values in find_matches(rules, tokens, as_slot=True):
            if not rules.fillers.issuperset(tokens[:first] + tokens[last:]):
                break
            start, end = offsets[2 * first], offsets[2 * last - 1]
            found = _best(map(resolver.resolve, values), accepted, by_kind=True)
            if found and not is_name(text, start, end):
                mentions.append(Mention(text[start:end], start, end, *found))
        if kind and len(mentions) != 1:
            matches = find_matches(rules, tokens, as_slot=False)
            mentions = [
                Mention(text[start:end], start, end, *found)
                for match, start, end in whole_mentions(matches, text, parts, rules.modifiers)
                if (found := _best(map(resolver.resolve, match.values), accepted, by_kind=False))
            ]
        return mentions[0] if len(mentions) == 1 else None

    def stated_time(self, text: str) -> When | Interval | None:
        """Return what the words of one date or time state, and so which parts they leave out.

        :meta private:
        """
        rules = grammar(self.lang)
        matches = find_matches(rules, split(text, groups=rules.groups)[1::2], as_slot=True)
        values = (value for _, _, own in matches for value in own)
        return next((value for value in values if isinstance(value, When | Interval)), None)

    def _resolver(self, reference: TimeLike, timezone: ZoneLike) -> Resolver:
        now = Reference.of(reference or self.reference, timezone or self.timezone)
        day_first = is_day_first(self.lang) if self.day_first is None else self.day_first
        return Resolver(now, self.prefer == "future", day_first, self.default_day)


class BatchReader(DateReader):
    """A reader for one batch: it looks at the clock once, and resolves each date once."""

    @classmethod
    def like(cls, reader: DateReader) -> Self:
        """Return one with a reader's settings."""
        return cls(*(getattr(reader, setting.name) for setting in fields(reader)))

    @cached_property
    def _own_resolver(self) -> Resolver:
        return super()._resolver(None, None)

    def _resolver(self, reference: TimeLike, timezone: ZoneLike) -> Resolver:
        return (
            super()._resolver(reference, timezone) if reference or timezone else self._own_resolver
        )


def _best(
    readings: Iterable[Resolved | None], accepted: Sequence[str], by_kind: bool
) -> Resolved | None:
    fitting = [reading for reading in readings if reading and reading.kind in accepted]
    if by_kind:
        fitting.sort(key=lambda reading: accepted.index(reading.kind))
    return fitting[0] if fitting else None
