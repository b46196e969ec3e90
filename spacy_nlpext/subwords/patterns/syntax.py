"""Parsing patterns in Oniguruma's syntax, which ``tokenizer.json`` uses.

The parser takes what a finite automaton can match with one character of lookahead. For anything
else, valid or not, it raises `NotCompilable`, and `fallback` has the last word.
"""

import re
from dataclasses import dataclass
from typing import TypeAlias

import regex

from ...core.arrays import Array
from . import sets


class NotCompilable(Exception):
    """The pattern needs a backtracking engine. The message names the construct."""


@dataclass(frozen=True, eq=False)
class Chars:
    """One character of a set."""

    members: Array


@dataclass(frozen=True, eq=False)
class Lookahead:
    """The empty string, if what follows is in a set, which may hold `sets.END`."""

    members: Array


@dataclass(frozen=True)
class Concat:
    """Each part in turn."""

    parts: "tuple[Node, ...]"


@dataclass(frozen=True)
class Alternation:
    """The first part that leads to a match."""

    parts: "tuple[Node, ...]"


@dataclass(frozen=True)
class Repeat:
    """A part from `low` to `high` times, or without limit."""

    part: "Node"
    low: int
    high: int | None
    lazy: bool = False


Node: TypeAlias = Chars | Lookahead | Concat | Alternation | Repeat

_AT_END = sets.between(sets.END, sets.END)
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "v": "\v", "a": "\a", "e": "\x1b"}
_SHORTHANDS = {"s": "space", "d": "Nd", "w": "word"}
_SIMPLE_BOUNDS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
# The only characters outside ASCII whose simple case folding is in it.
_FOLDED = {"s": "\u017f", "k": "\u212a"}
_NOT_ASCII = sets.between(0x80, sets.END - 1)
_COUNT = r"\{(\d+)\}|\{(?!,\})(\d*),(\d*)\}"
_CODE_POINT = r"\\(?:x\{([0-9a-fA-F]{1,6})\}|x([0-7][0-9a-fA-F])|u([0-9a-fA-F]{4}))"


def parse(pattern: str) -> Node:
    """Return a pattern's syntax tree."""
    parser = _Parser(pattern)
    tree = parser.alternation()
    if parser.at < len(pattern):
        raise NotCompilable("an unmatched )")
    return tree


def matches_empty(node: Node) -> bool:
    """Say whether a node can match without taking a character."""
    if isinstance(node, Repeat):
        return not node.low or matches_empty(node.part)
    if isinstance(node, Concat):
        return all(map(matches_empty, node.parts))
    if isinstance(node, Alternation):
        return any(map(matches_empty, node.parts))
    return isinstance(node, Lookahead)


def from_tiktoken(pattern: str) -> str:
    """Rewrite a pattern of tiktoken's (fancy-regex) so that Oniguruma reads it alike.

    They differ on ``^`` and ``$``, on ``{m,n}+``, and on how some escapes and flags are spelt.
    """
    pattern = re.sub(
        r"\\([pP])(\w)|\\[uU](\{)|\\.",
        lambda m: f"\\{m[1]}{{{m[2]}}}" if m[1] else r"\x{" if m[3] else m[0],
        pattern,
    )
    multiline = pattern.startswith("(?m)")
    renamed = {"(?s)": "(?m)", "(?s:": "(?m:", "(?P<": "(?<", "(?m)": ""}
    renamed |= {} if multiline else {"^": r"\A", "$": r"\z"}
    tokens = regex.findall(
        r"(\\[pPx]\{[^}]*\}|\\x\w\w|\\u\w{4}|\\.|(\[\^?\]?(?:\\.|(?2)|[^\]])*+\])"
        r"|\(\?(?:s[:)]|m\)|P<)|\{[\d,]+\}\+|.)",
        pattern,
        regex.DOTALL,
    )
    written: list[str] = []
    open_groups: list[int] = []
    atom = 0
    for token, _ in tokens:
        if token.endswith("}+"):
            written[atom:] = ["(?>", *written[atom:], token[:-1], ")"]
            continue
        atom = open_groups.pop() if token == ")" and open_groups else len(written)
        if token[0] == "(" and token[-1] != ")":
            open_groups.append(atom)
        written.append(renamed.get(token, token))
    return "".join(written)


class _Parser:
    """A recursive-descent parser."""

    def __init__(self, pattern: str) -> None:
        self._pattern, self.at, self._ignore_case = pattern, 0, False

    def alternation(self) -> Node:
        parts = [self._concat()]
        while self._take(r"\|"):
            parts.append(self._concat())
        return Alternation(tuple(parts)) if len(parts) > 1 else parts[0]

    def _take(self, expected: str) -> re.Match[str] | None:
        found = re.compile(expected, re.DOTALL).match(self._pattern, self.at)
        self.at = found.end() if found else self.at
        return found

    def _concat(self) -> Node:
        parts = []
        while not self._take(r"(?=[|)]|\Z)"):
            parts.append(self._quantified(self._atom()))
        return Concat(tuple(parts)) if len(parts) != 1 else parts[0]

    def _quantified(self, node: Node) -> Node:
        while True:
            if found := self._take(r"([?*+])([?+]?)"):
                node = Repeat(node, *_SIMPLE_BOUNDS[found[1]], lazy=found[2] == "?")
                node = _atomic(node) if found[2] == "+" else node
            elif not (found := self._take(_COUNT)):
                return node
            elif found[1]:
                node = Repeat(node, int(found[1]), int(found[1]))
            else:
                low, high = int(found[2] or 0), int(found[3]) if found[3] else None
                if high is not None and high < low:
                    raise NotCompilable(f"the count {found[0]}")
                node = Repeat(node, low, high, lazy=bool(self._take(r"\?")))

    def _atom(self) -> Node:
        if found := self._take(r"\((?:\?(i?:|-i:|[=!>]|<\w+>)|(?!\?))"):
            return self._group(found[1] or ":")
        if self.at == 0 and self._take(r"\(\?i\)"):
            self._ignore_case = True
            return Concat(())
        if self._take(r"\["):
            return Chars(self._bracket())
        if self._take(r"\."):
            return Chars(sets.complement(sets.of("\n")))
        if found := self._take(r"\$|\\z"):
            return Lookahead(sets.union(_AT_END, sets.of("\n" * (found[0] == "$"))))
        if found := self._take(r"\(\?.?.?|[\^?*+]"):
            raise NotCompilable(found[0])
        return Chars(self._fold(self._member()))

    def _group(self, kind: str) -> Node:
        outside = self._ignore_case
        self._ignore_case = {"i:": True, "-i:": False}.get(kind, outside)
        inner = self.alternation()
        self._ignore_case = outside
        if not self._take(r"\)"):
            raise NotCompilable("an unmatched (")
        if kind in ("=", "!"):
            return _lookahead(inner, negated=kind == "!")
        return _atomic(inner) if kind == ">" else inner

    def _bracket(self) -> Array:
        """Read a character class, whose ``[`` has been taken."""
        negated, operands = self._take(r"\^"), [sets.EMPTY]
        opening = self.at
        while self.at == opening or not self._take(r"\]"):
            if self._take(r"\[:"):
                raise NotCompilable("a POSIX class")
            if self._take("&&"):
                operands.append(sets.EMPTY)
                continue
            members = self._bracket() if self._take(r"\[") else self._member()
            if _is_single(members) and self._take(r"-(?!\])"):
                last = self._member()
                if not _is_single(last) or last[0] < members[0]:
                    raise NotCompilable("a range whose ends are not two characters in order")
                members = sets.between(members[0], last[0])
            operands[-1] = sets.union(operands[-1], self._fold(members))
        members = sets.intersection(*operands)
        return sets.complement(members) if negated else members

    def _member(self) -> Array:
        """Read one character, or an escape that stands for a set."""
        if found := self._take(r"\\([pP])\{(\^?)([\w =-]+)\}"):
            try:
                members = sets.named(found[3])
            except regex.error:
                raise NotCompilable(found[0]) from None
            return sets.complement(members) if (found[1] == "P") != bool(found[2]) else members
        if found := self._take(r"\\([sdwSDW])"):
            members = sets.named(_SHORTHANDS[found[1].lower()])
            return sets.complement(members) if found[1].isupper() else members
        if (found := self._take(_CODE_POINT)) and found.lastindex:
            return sets.of(chr(int(found[found.lastindex], 16)))
        if found := self._take(r"\\([tnrfvae])"):
            return sets.of(_CONTROLS[found[1]])
        if found := self._take(r"\\([^A-Za-z0-9])|([^\\])"):
            return sets.of(found[1] or found[2])
        raise NotCompilable(self._pattern[self.at : self.at + 2] or "an unmatched [")

    def _fold(self, members: Array) -> Array:
        """Add the other case of each letter, where case is ignored."""
        if not self._ignore_case:
            return members
        cased = sets.union(sets.named("Lu"), sets.named("Ll"))
        if not len(sets.intersection(sets.complement(members), cased)):
            return members
        if len(sets.intersection(members, _NOT_ASCII, cased)):
            raise NotCompilable("(?i) with letters outside ASCII")
        letters = [chr(p).lower() for p in range(0x80) if sets.contains(members, p)]  # type: ignore[arg-type]
        return sets.union(
            members, sets.of("".join(c + c.upper() + _FOLDED.get(c, "") for c in letters))
        )


def _is_single(members: Array) -> bool:
    return len(members) == 2 and members[1] - members[0] == 1


def _lookahead(inner: Node, negated: bool) -> Lookahead:
    choices = inner.parts if isinstance(inner, Alternation) else (inner,)
    simple = [choice.members for choice in choices if isinstance(choice, Chars | Lookahead)]
    if len(simple) < len(choices):
        raise NotCompilable("a lookahead of more than one character")
    members = sets.union(*simple)
    return Lookahead(sets.complement(members, sets.END + 1) if negated else members)


def _atomic(node: Node) -> Node:
    """Rewrite a possessive repeat of one character: it ends at its limit, or before no other."""
    if not (isinstance(node, Repeat) and isinstance(node.part, Chars) and not node.lazy):
        raise NotCompilable("an atomic group of more than a repeated character")
    exhausted = Concat((node, _lookahead(node.part, negated=True)))
    if node.high is None:
        return exhausted
    return Alternation((Repeat(node.part, node.high, node.high), exhausted))
