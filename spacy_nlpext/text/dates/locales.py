"""What the libraries know of a language: CLDR through Babel and unicode-rbnf, and dateparser.

They are imported only for a language other than English and Chinese.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

import regex

from .values import AFTERNOON, EVENING, MIDDAY, MORNING, NIGHT, SMALL_HOURS, DayPart

#: The languages of the grammar in `rules/`.
NATIVE_LANGUAGES = ("en", "zh")
UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTHS = "january february march april may june july august september october november december"
_RELATIVE = re.compile(r"(in )?(\d+) (day|week|month|year)(?: ago)?")
_SCALES = (10**3, 10**4, 10**5, 10**6, 10**8, 10**9)
_MAX_SCALE = 10**12
_MIN_UNACCENTED_LENGTH = 5


def base_language(lang: str) -> str:
    """Return the ``pt`` of ``pt-BR``."""
    return lang.replace("_", "-").partition("-")[0].lower()


def reads_language(lang: str) -> bool:
    """Say whether `DateReader` knows the dates and numbers of a language, such as ``pt-BR``."""
    return base_language(lang) in NATIVE_LANGUAGES or locale_of(lang) is not None


@cache
def is_day_first(lang: str | None) -> bool:
    """Say whether a language writes the day before the month in 3/4/2027."""
    if lang is None or lang in NATIVE_LANGUAGES or not (cldr := _cldr(lang)):
        return False
    pattern = cldr.date_formats["short"].pattern
    return bool(pattern.find("d") < pattern.find("M"))


@cache
def locale_of(lang: str) -> "Locale | None":
    """Return the words of a language, or None if the libraries lack it."""
    from dateparser.languages.loader import default_loader

    if not (cldr := _cldr(lang)):
        return None
    try:
        return Locale(cldr, default_loader.get_locale(base_language(lang)).info)
    except ValueError:
        return None


def _cldr(lang: str) -> Any:
    import babel

    for name in (lang.replace("-", "_"), base_language(lang)):
        try:
            return babel.Locale.parse(name)
        except (ValueError, babel.UnknownLocaleError):
            continue
    return None


def phrases(texts: Iterable[str]) -> str:
    """Return some words as a rule's alternatives, also as they are typed with no accents."""
    found = set()
    for text in texts:
        text = "_".join(text.replace("\xad", "").replace("İ", "i").lower().split())
        decomposed = unicodedata.normalize("NFD", text)
        plain = regex.sub(r"(?<=\p{Latin}\p{Mn}*)\p{Mn}", "", decomposed)
        found |= {text, decomposed} if plain != decomposed else {text}
        if plain != decomposed and len(plain) >= _MIN_UNACCENTED_LENGTH:
            found.add(plain)
    # No text holds a NUL, so with no words the rule never applies.
    return "|".join(sorted(found - {""})) or "\0"


class Locale:
    """One language's words for dates and numbers."""

    def __init__(self, cldr: Any, dateparser: dict[str, Any]) -> None:
        self._cldr, self._dateparser = cldr, dateparser
        self.language: str = cldr.language
        #: Whether spaces part its words. If not, a short word may be a part of a longer one.
        self.is_spaced = self.language not in ("ja", "th", "lo", "km", "my", "bo", "yue", "ko")

    def months(self) -> Iterator[tuple[int, list[str], list[str]]]:
        """Yield each month's number, its full names, and its other names."""
        return self._names(self._cldr.months, enumerate(_MONTHS.split(), 1))

    def weekdays(self) -> Iterator[tuple[int, list[str], list[str]]]:
        """Yield the same for the days of the week. Monday is 0."""
        return self._names(self._cldr.days, enumerate(_WEEKDAYS.split()))

    def relative_periods(self) -> Iterator[tuple[str, int, list[str]]]:
        """Yield a unit, a count from the present one, and its names: ("day", 1, ["amanhã"])."""
        for meaning, names in self._dateparser.get("relative-type", {}).items():
            if found := _RELATIVE.fullmatch(meaning):
                yield found[3], int(found[2]) * (1 if found[1] else -1), names

    def unit_names(self, unit: str) -> set[str]:
        """Return what follows a number of a CLDR unit, such as ``duration-hour``."""
        patterns = self._cldr._data["unit_patterns"].get(unit, {}).get("long", {})
        return {text[3:].strip() for text in patterns.values() if text.startswith("{0}")} - {""}

    def duration_names(self, unit: str) -> set[str]:
        """Return the names of one of `UNITS`, in all its cases."""
        others, shortest = self._dateparser.get(unit, ()), 3 if self.is_spaced else 2
        names = self.unit_names(f"duration-{unit}")
        stems = tuple(name.lower()[:shortest] for name in names)
        return names | {n for n in others if len(n) >= shortest and n.lower().startswith(stems)}

    def shifts(self, unit: str) -> Iterator[tuple[int, str, str]]:
        """Yield the sign of "in 3 days" and "3 days ago", and the words around the number."""
        for direction, sign in (("future", 1), ("past", -1)):
            for pattern in (
                self._cldr._data["date_fields"].get(unit, {}).get(direction, {}).values()
            ):
                before, found, after = pattern.partition("{0}")
                if found:
                    yield sign, before.strip(), after.strip()

    def literals(self, skeleton: str) -> list[str]:
        """Return the words of a CLDR date format: the "de" of "d 'de' MMMM"."""
        pattern = getattr(self._cldr.datetime_skeletons.get(skeleton), "pattern", "")
        found = regex.findall(r"'([^']+)'|([^\P{L}A-Za-z]+)", pattern)
        return [(quoted or plain).strip() for quoted, plain in found]

    def comes_first(self, field: str, skeleton: str) -> bool:
        """Say whether a CLDR date format starts with a field, such as the y of yMMMd."""
        pattern = getattr(self._cldr.datetime_skeletons.get(skeleton), "pattern", "")
        return bool(pattern.startswith(field))

    def day_parts(self) -> dict[str, DayPart]:
        """Return the names of the parts of the day."""
        rules, parts = self._cldr.day_period_rules.get(None, {}), {}
        for table in self._day_periods():
            for key, name in table.items():
                hours = rules.get(key, [{}])[0]
                if "from" in hours and "before" in hours:
                    parts[name.lower()] = _day_part(hours["from"], hours["before"])
        return parts

    def named_hours(self) -> Iterator[tuple[int, list[str]]]:
        """Yield 12 and 24 with the words for noon and midnight."""
        tables = self._day_periods()
        parts = self.day_parts()
        for hour, key in ((12, "noon"), (24, "midnight")):
            yield hour, [t[key] for t in tables if key in t and t[key].lower() not in parts]

    def currencies(self) -> dict[str, list[str]]:
        """Return the full names of each currency that is in use."""
        plurals = self._cldr._data["currency_names_plural"]
        names = self._cldr.currencies
        return {code: [name, *plurals.get(code, {}).values()] for code, name in names.items()}

    def own_signs(self) -> dict[str, str]:
        """Return the currency that $, ¥ or kr means here, where CLDR gives it one."""
        signs = {
            unicodedata.normalize("NFKC", s): c for c, s in self._cldr.currency_symbols.items()
        }
        return {sign: signs[sign] for sign in ("$", "¥", "kr", "kr.") if sign in signs}

    def figures(self) -> Callable[[str], str] | None:
        """Return the function that rewrites 1.234,5 as 1,234.5, if the language needs one."""
        from babel.numbers import get_decimal_symbol

        return _from_decimal_comma if get_decimal_symbol(self._cldr) == "," else None

    def compact_scales(self) -> Iterator[tuple[str, int]]:
        """Yield each word of CLDR's compact numbers, in every plural form: ("mrd.", 10**9)."""
        for forms in self._cldr.compact_decimal_formats.values():
            for patterns in forms.values():
                for size, pattern in patterns.items():
                    found = re.fullmatch(r"(0+)\s*([^0;]+)", pattern.pattern.replace("'", ""))
                    if found and (scale := int(size) // 10 ** (len(found[1]) - 1)) <= _MAX_SCALE:
                        yield found[2].lower(), scale

    def numerals(self) -> tuple[dict[int, set[str]], dict[int, set[str]], dict[int, set[str]]]:
        """Return the spellings of cardinals, of scales such as "million", and of ordinals."""
        from unicode_rbnf import FormatPurpose, RbnfEngine

        if self.language not in RbnfEngine.get_supported_languages():
            return {}, {}, {}
        engine = RbnfEngine.for_language(self.language)

        def spell(number: int, purpose: Any = FormatPurpose.CARDINAL, **options: Any) -> set[str]:
            try:
                texts = engine.format_number(number, purpose, **options).text_by_ruleset.values()
            except Exception:  # its errors have no common class; a language may lack ordinals
                return set()
            return {text for text in texts if text and not regex.search(r"\d", text)}

        # Every gender and case of the round numbers, and the plain form of the rest.
        round_numbers = (*range(101), *range(200, 1000, 100), *range(1000, 21_000, 1000))
        cardinals = {number: spell(number) for number in round_numbers}
        for number in (*range(101, 1000), *range(1900, 2051), *range(25_000, 100_001, 5000)):
            cardinals.setdefault(number, spell(number, ruleset_names=["spellout-numbering"]))
        scales: dict[int, set[str]] = defaultdict(set)
        for scale in _SCALES:
            for count in (1, 2, 5):
                for text in spell(count * scale):
                    heads = [head for head in cardinals[count] if text.startswith(head)]
                    scales[scale] |= {text[len(max(heads, key=len)) :]} if heads else set()
        ordinals = {number: spell(number, FormatPurpose.ORDINAL) for number in range(1, 32)}
        return cardinals, scales, ordinals

    def _day_periods(self) -> list[Any]:
        periods = self._cldr.day_periods
        return [periods[c][w] for c in ("stand-alone", "format") for w in ("wide", "abbreviated")]

    def _names(
        self, cldr: Any, keys: Iterable[tuple[int, str]]
    ) -> Iterator[tuple[int, list[str], list[str]]]:
        for number, key in keys:
            full = [cldr[context]["wide"][number] for context in ("format", "stand-alone")]
            yield number, full, self._dateparser.get(key, [])


def _day_part(start: int, end: int) -> DayPart:
    """Return the part of the day that is most like some seconds since midnight."""
    start, end = start // 3600, end // 3600
    if start < end <= 6:
        return SMALL_HOURS
    if start < end <= 12:
        return MORNING
    if start < end <= 14:
        return MIDDAY
    if start < 16:
        return AFTERNOON
    return EVENING if start < end < 23 else NIGHT


_GROUPED = re.compile(
    r"(?<![\d.,:/])(?:[1-9]\d{0,2}(?:[.\u00a0\u202f ]\d{3})+(?:,\d+)?|\d+,\d+)(?![\d:]|[.,]\d)"
)
_DAY_AND_MONTH = re.compile(r"(?<![\d.,:/])(\d\d?)\.(0?[1-9]|1[0-2])\.(?!\d)")
_SWAPPED = str.maketrans(",.\u00a0\u202f ", ".,,,,")


def _from_decimal_comma(text: str) -> str:
    """Rewrite 1.234,5 as 1,234.5, and the date 25.3. as 25/3."""
    text = _DAY_AND_MONTH.sub(r"\1/\2.", text)
    return _GROUPED.sub(lambda found: found[0].translate(_SWAPPED), text)
