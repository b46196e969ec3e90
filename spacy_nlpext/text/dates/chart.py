"""A small bottom-up chart parser for rules over tokens.

A pattern is elements separated by spaces. An element is alternatives separated by ``|``, and is
optional if it ends in ``?``. An alternative is a SYMBOL in capitals or a literal phrase, in
which ``_`` stands for a space. A rule's action gets the value of each element that has symbols
(None if it was left out or matched a literal), and returns None to refuse the match.

    grammar.rule("DATE", "MONTH the? DAY", lambda month, day: calendar_day(None, month, day))

A match is at most `MAX_LENGTH` tokens, so parsing takes linear time.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from .tokens import CASED, is_numeric, numeric_readings, split

MAX_LENGTH = 48
#: Stands for the token beyond either end of the text, as ``$`` does in a rule's context.
EDGE = "$$"

#: What starts at one token: for each symbol, the (end, value) of its matches.
Cell: TypeAlias = dict[str, list[tuple[int, Any]]]


class Match(NamedTuple):
    """Tokens ``start:end``, and their readings, the best first."""

    start: int
    end: int
    values: tuple[Any, ...]

    @property
    def value(self) -> Any:
        """The best reading."""
        return self.values[0]


class _Rule(NamedTuple):
    symbol: str
    action: Callable[..., Any]
    #: For each of the action's arguments, which matched element it is; -1 if left out.
    arguments: tuple[int, ...]
    #: Tests of the neighbours: the side (0 before, 1 after), tokens, and whether it must be one.
    context: tuple[tuple[int, frozenset[str], bool], ...]


@dataclass
class _Node:
    """A prefix of some patterns, or of some phrases."""

    children: dict[str, "_Node"] = field(default_factory=dict)
    by_symbol: dict[str, list["_Node"]] = field(default_factory=dict)
    ends: list[Any] = field(default_factory=list)


class Grammar:
    """Phrases with values, and rules that combine them."""

    def __init__(self, groups: Callable[[str], str] | None = None) -> None:
        #: What `split` needs for this language's figures.
        self.groups = groups
        #: The tokens that stand between the items of a list.
        self.coordinators: set[str] = set()
        #: Whether the rules may lack the word between a day and its time, the "at".
        self.has_unknown_links = False
        #: What a slot's text may hold beside its value.
        self.fillers = set(".,!?。")
        #: The starts of words that change the weekday beside them, as "next" does.
        self.modifiers: set[str] = set()
        #: Every token of a phrase or of a rule's context.
        self.vocabulary: set[str] = set()
        self.neighbours: set[str] = {EDGE}
        #: Every match holds one of these tokens, or a numeric one.
        self.anchors: set[str] = set()
        self._phrases = _Node()
        self._patterns = _Node()

    def words(self, symbol: str, values: Mapping[str, Any], *, anchor: bool = True) -> None:
        """Give values to phrases. Without `anchor`, they occur only beside other symbols."""
        for phrases, value in values.items():
            for phrase in phrases.split("|"):
                self._add_phrase(phrase, symbol, value, anchor)

    def add_coordinators(self, phrases: str) -> None:
        """Name what stands between the items of a list."""
        for phrase in phrases.split("|"):
            self.coordinators.update(split(phrase)[1::2])
        self.vocabulary |= self.coordinators

    def rule(
        self,
        symbol: str,
        pattern: str,
        action: Callable[..., Any] = lambda value: value,
        *,
        after: str = "",
        not_after: str = "",
        before: str = "",
        not_before: str = "",
    ) -> None:
        """Add a rule, which may depend on the token that it comes `after` or `before`."""
        tests = ((0, after, True), (0, not_after, False), (1, before, True), (1, not_before, False))
        context = tuple(
            (side, frozenset(tokens.replace("$", EDGE).split("|")), wanted)
            for side, tokens, wanted in tests
            if tokens
        )
        self.neighbours.update(*(tokens for _, tokens, _ in context))
        elements = pattern.split()
        valued = [i for i, element in enumerate(elements) if element != element.lower()]
        for i, element in enumerate(elements):
            for phrase in element.removesuffix("?").split("|"):
                if not phrase.isupper():
                    self._add_phrase(phrase, phrase, None, not valued and i == len(elements) - 1)
        options = [(True, False) if element.endswith("?") else (True,) for element in elements]
        for present in product(*options):
            used = [i for i in range(len(elements)) if present[i]]
            node = self._patterns
            for i in used:
                node = _child(node, elements[i].removesuffix("?"))
            arguments = tuple(used.index(i) if present[i] else -1 for i in valued)
            node.ends.append(_Rule(symbol, action, arguments, context))

    def parse(self, tokens: Sequence[str]) -> list[Cell]:
        """Return the matches that start at each token. The first and last are only context."""
        chart: list[Cell] = [{} for _ in tokens]
        # From the right, so that all that a match can go on with is already known.
        for start in range(len(tokens) - 2, 0, -1):
            agenda = list(self._lexical(tokens, start))
            for symbol, end, value in agenda:
                if value is None and symbol.isupper():
                    continue
                matches = chart[start].setdefault(symbol, [])
                if (end, value) not in matches:
                    matches.append((end, value))
                    for node in self._patterns.by_symbol.get(symbol, ()):
                        _extend(node, (value,), start, end, tokens, chart, agenda)
        return chart

    def _add_phrase(self, phrase: str, symbol: str, value: Any, anchor: bool) -> None:
        tokens = [phrase] if phrase in CASED else split(phrase.replace("_", " "))[1::2]
        if not tokens:
            return
        self.vocabulary.update(tokens)
        if anchor:
            self.anchors.add(max(reversed(tokens), key=len))
        node = self._phrases
        for token in tokens:
            node = node.children.get(token) or node.children.setdefault(token, _Node())
        if (symbol, value) not in node.ends:
            node.ends.append((symbol, value))

    def _lexical(self, tokens: Sequence[str], start: int) -> Iterator[tuple[str, int, Any]]:
        if is_numeric(tokens[start]):
            for symbol, value in numeric_readings(tokens[start]):
                yield symbol, start + 1, value
        node: _Node | None = self._phrases
        end = start
        while node and end < len(tokens) - 1 and (node := node.children.get(tokens[end])):
            end += 1
            for symbol, value in node.ends:
                yield symbol, end, value


def _child(node: _Node, element: str) -> _Node:
    if element not in node.children:
        node.children[element] = _Node()
        for symbol in element.split("|"):
            node.by_symbol.setdefault(symbol, []).append(node.children[element])
    return node.children[element]


def _extend(
    node: _Node,
    values: tuple[Any, ...],
    start: int,
    end: int,
    tokens: Sequence[str],
    chart: list[Cell],
    agenda: list[tuple[str, int, Any]],
) -> None:
    """Apply the rules that end at `node`, and follow it with each match that starts at `end`."""
    for symbol, action, arguments, context in node.ends:
        for side, neighbours, wanted in context:
            if (tokens[end if side else start - 1] in neighbours) != wanted:
                break
        else:
            value = action(*[None if i < 0 else values[i] for i in arguments])
            if value is not None:
                agenda.append((symbol, end, value))
    if following := node.by_symbol:
        for symbol, matches in chart[end].items():
            for child in following.get(symbol, ()):
                for further, value in matches:
                    if further - start <= MAX_LENGTH:
                        _extend(child, (*values, value), start, further, tokens, chart, agenda)
