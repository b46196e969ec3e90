"""Choosing the mentions of a text from the grammar's chart."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from .chart import EDGE, Cell, Grammar, Match
from .context import across_unknown_links, in_context
from .rules.common import MENTIONS, SLOTS
from .tokens import is_numeric
from .values import PRECEDENCE, Idiom

_RANKS = {kind: rank for rank, kind in enumerate(PRECEDENCE)}
_MAX_CACHED_TOKENS = 32
_MOVES = frozenset(
    "move moved change changed switch reschedule rescheduled postpone postponed push".split()  # noqa: SIM905
)
_BEFORE_A_NOUN = frozenset(("a", "the", "no", "any", "my", "your", "our", "each", "every", "oil"))
_MOVE_REACH = 12


def find_matches(rules: Grammar, tokens: list[str], as_slot: bool) -> list[Match]:
    """Return the mentions among some tokens. `as_slot`: they are known to be a value."""
    matches = _parse_runs(rules, tokens, as_slot)
    if rules.has_unknown_links:
        return across_unknown_links(matches, tokens, rules.coordinators)
    return list(matches)


def _parse_runs(rules: Grammar, tokens: list[str], as_slot: bool) -> Iterator[Match]:
    """Parse each run of the grammar's own tokens that can hold a mention."""
    anchors, vocabulary = rules.anchors, rules.vocabulary
    if not _MOVES.isdisjoint(tokens):
        tokens = _without_moves(tokens)
    end = 0
    for anchor in [i for i, token in enumerate(tokens) if token in anchors or is_numeric(token)]:
        if anchor < end:
            continue
        start = end = anchor
        while start and tokens[start - 1] in vocabulary:
            start -= 1
        while end < len(tokens) and (tokens[end] in vocabulary or is_numeric(tokens[end])):
            end += 1
        before, after = (
            tokens[start - 1] if start else EDGE,
            tokens[end] if end < len(tokens) else EDGE,
        )
        # Neighbours that no rule asks about are all alike, which lets more runs share a parse.
        run = (
            before if before in rules.neighbours else "",
            *tokens[start:end],
            after if after in rules.neighbours else "",
        )
        parse = _cached_parse if len(run) <= _MAX_CACHED_TOKENS else _parse
        for first, last, values in parse(rules, run, as_slot):
            yield Match(start - 1 + first, start - 1 + last, values)


def _without_moves(tokens: list[str]) -> list[str]:
    """Read the "to" of "move it from Monday to Friday" as "for", which makes no range."""
    tokens, reach = list(tokens), 0
    for i, token in enumerate(tokens):
        if token in _MOVES and (i == 0 or tokens[i - 1] not in _BEFORE_A_NOUN):
            reach = i + _MOVE_REACH
        elif token in ("?", "!", ".", ",", ";", "between"):
            reach = 0
        elif token == "to" and i < reach and tokens[i - 1] != "quarter":
            tokens[i], reach = "for", 0
    return tokens


def _parse(rules: Grammar, tokens: tuple[str, ...], as_slot: bool) -> list[Match]:
    """Choose matches that do not overlap, with the greatest sum of squared lengths."""
    chart = rules.parse(tokens)
    for cell in chart:
        if "WITH_CUE" in cell:  # it starts after its cue, and comes before the other readings
            start = max(end for end, _ in cell["CUE"])
            chart[start] = {"CUED": cell["WITH_CUE"]} | chart[start]
    symbols = MENTIONS | SLOTS if as_slot else MENTIONS
    scores = [0] * (len(tokens) + 1)
    ends = [0] * len(tokens)
    for start in range(len(tokens) - 2, 0, -1):
        scores[start] = scores[start + 1]
        # Of equal choices, a shorter first match wins: "for 2 May 5" is for two.
        for end in sorted(
            {end for s in symbols & chart[start].keys() for end, _ in chart[start][s]}
        ):
            score = (end - start) ** 2 + scores[end]
            if score > scores[start] or (score == scores[start] and not ends[start]):
                scores[start], ends[start] = score, end
    matches = []
    start = 1
    while start < len(tokens):
        if end := ends[start]:
            values = _readings(chart[start], symbols, end)
            readings = tuple(value for value in values if value != Idiom())
            if readings and (as_slot or not isinstance(values[0], Idiom)):
                matches.append(Match(start, end, readings))
        start = end or start + 1
    return in_context(matches, tokens, chart, rules)


def _readings(cell: Cell, symbols: frozenset[str], end: int) -> list[Any]:
    """Return the values of one span: those that need no context first, then by their type."""
    ranked = [
        (symbol in SLOTS, _RANKS[type(value)], value)
        for symbol, matches in cell.items()
        if symbol in symbols
        for stop, value in matches
        if stop == end
    ]
    return [value for *_, value in sorted(ranked, key=lambda entry: entry[:2])]


_cached_parse = lru_cache(4096)(_parse)
