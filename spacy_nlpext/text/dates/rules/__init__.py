"""The grammars: one for English and Chinese together, and one for each other language."""

from functools import cache

from ..chart import Grammar
from ..locales import NATIVE_LANGUAGES, base_language, locale_of
from . import (
    amounts,
    chinese_days,
    chinese_times,
    durations,
    english_days,
    english_times,
    holidays,
    money,
    numerals,
    ranges,
    recurrences,
    timestamps,
)
from .localized import localized_grammar

_PARTS = (
    *(numerals, amounts, money, durations, holidays, english_days, english_times),
    *(timestamps, chinese_days, chinese_times, ranges, recurrences),
)
_FILLERS = (
    "at on in for by the of about around approximately exactly sharp please ' s "
    "在 于 的 大 约 概 左 右 吧 个 位 名 人 张 份 间"
)


@cache
def grammar(lang: str | None = None) -> Grammar:
    """Return a language's grammar. Without one, it is that of English and Chinese."""
    if lang is not None:
        locale = None if base_language(lang) in NATIVE_LANGUAGES else locale_of(lang)
        return localized_grammar(locale) if locale else grammar(None)
    built = Grammar()
    built.add_coordinators(",|、|/|&|and|or|和|与|及|以及|或|或者|还是|跟")
    built.fillers.update(_FILLERS.split())
    for part in _PARTS:
        part.add_rules(built)
    return built
