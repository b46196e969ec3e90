"""The terms by which passages are found: stems of content words, and Chinese character n-grams."""

from collections.abc import Iterable
from itertools import pairwise

import regex
import Stemmer

from ...text.chinese import HAN
from ...text.terms import fold
from ...text.word_lists import word_list

FUNCTION_WORDS = word_list("function_words", "questions")

_RUN = regex.compile(rf"(?V1)[{HAN}]+|[[\p{{L}}\p{{M}}\p{{N}}]--[{HAN}]]+")
_CAMEL_CASE_PART = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})")
_HAN = regex.compile(f"[{HAN}]")
_MAX_CACHED = 500_000


class Analyzer:
    """Turns texts into terms. A language with no Snowball stemmer keeps its words whole."""

    def __init__(self, lang: str) -> None:
        self.lang = lang
        self._terms: dict[str, tuple[str, ...]] = {}

    def terms(self, text: str) -> list[str]:
        """Return a text's terms in order. ``AsyncClient`` gives its parts too."""
        if len(self._terms) > _MAX_CACHED:
            self._terms = {}
        runs, known = _RUN.findall(text), self._terms
        if new := {run for run in runs if run not in known}:
            known.update(self._analyze(new))
        return [term for run in runs for term in known[run]]

    def _analyze(self, runs: set[str]) -> Iterable[tuple[str, tuple[str, ...]]]:
        try:  # a stemmer is cheap to make, and threads cannot share one
            stem = Stemmer.Stemmer(self.lang, 0).stemWords
        except KeyError:
            stem = list
        for run in runs:
            if _HAN.match(run):
                words = [*run, *map("".join, pairwise(run))]
            else:
                parts = () if run[1:].islower() else _CAMEL_CASE_PART.findall(run)
                words = list(map(fold, [run, *parts] if len(parts) > 1 else [run]))
            yield run, tuple(stem([word for word in words if word not in FUNCTION_WORDS]))
