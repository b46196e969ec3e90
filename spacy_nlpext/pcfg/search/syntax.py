"""Reading a Tregex pattern, by recursive descent.

pattern  = node [either]
node     = "(" pattern ")" | label ["=" name] | "=" name | "~" name
either   = all {"|" all}
all      = relation {["&"] relation}
relation = ["!" | "?"] ("[" either "]" | "(" either ")" | symbol node)
"""

import re
from collections.abc import Callable

from ...core.errors import NlpextError
from .conditions import FIRST_NAME, AllOf, AnyOf, Condition, Label, Maybe, Name, Not, Related
from .relations import SYMBOL, relation_of, relation_through

MAX_DEPTH = 50

_REGEX = r"/((?:[^/\\]|\\.)+)/"
_QUOTED = r'"((?:[^"\\]|\\.)+)"'
# A dollar sign is the sister relation, but for the two Penn tags that end in one.
_BARE = r"(?:PRP|WP)\$(?![^\s)\]|=])|[^\s()\[\]/|@!#&=?<>~.,$:;{}%\"]+"
_NAME = r"[^\W\d]\w*"
_ANYTHING = Label(lambda _: True)


class Reader:
    """A pattern's first node as a `label` and a `condition`, and the `columns` of its names."""

    def __init__(self, text: str) -> None:
        self._text, self._at, self._depth, self._negations = text, 0, 0, 0
        self._set: set[str] = set()
        self.columns: dict[str, int] = {}
        self.label, self.condition = self._pattern()
        self._expect(r"\Z", "a relation such as < or $, or the end")

    def _pattern(self) -> tuple[Label, Condition]:
        label, condition = self._node()
        if self._sees_relation():
            condition = AllOf([condition, self._either()])
        return label, condition

    def _node(self) -> tuple[Label, Condition]:
        if self._take(r"\("):
            self._nest(1)
            found = self._pattern()
            self._expect(r"\)", "a relation or ')'")
            self._nest(-1)
            return found
        if reference := self._take(rf"([=~])({_NAME})"):
            mark, name = reference.groups()
            if name not in self._set:
                raise self._error(f"no earlier node is named {name!r}", reference.start())
            use = "same node" if mark == "=" else "same label"
            return _ANYTHING, Name(self.columns[name], use)
        label = self._label()
        if (naming := self._take(rf"=({_NAME})")) is None:
            return label, AllOf([])
        name = naming[1]
        if self._negations:
            raise self._error("a node under '!' cannot be named", naming.start())
        if name in self._set:
            raise self._error(
                f"{name!r} names two nodes: refer to the first as ={name}", naming.start()
            )
        self._set.add(name)
        return label, Name(self.columns.setdefault(name, FIRST_NAME + len(self.columns)), "bind")

    def _label(self) -> Label:
        is_negated, is_basic = bool(self._take("!")), bool(self._take("@"))
        words: set[str] = set()
        tests: list[Callable[[str], object]] = []
        while True:
            if found := self._take(_REGEX):
                try:
                    tests.append(re.compile(found[1]).search)
                except re.error as error:
                    raise self._error(
                        f"bad regular expression: {error.msg}", found.start()
                    ) from None
            elif found := self._take(_QUOTED):
                words.add(re.sub(r"\\(.)", r"\1", found[1]))
            elif (
                word := self._expect(_BARE, 'a label, a "quoted" word, a /regex/ or __')[0]
            ) == "__":
                tests.append(_ANYTHING.accepts)
            else:
                words.add(word)
            before = self._at
            if not self._take(r"\|") or self._sees_relation():
                self._at = before
                break
        if words:
            tests.append(words.__contains__)
        accepts = tests[0] if len(tests) == 1 else lambda name: any(test(name) for test in tests)
        return Label(accepts, is_negated, is_basic)

    def _either(self) -> Condition:
        earlier, later = self._set, set[str]()
        parts: list[Condition] = []
        while not parts or self._take(r"\|"):
            self._set = earlier.copy()  # each alternative may use the same names
            parts.append(self._all())
            later |= self._set
        self._set = later
        return parts[0] if len(parts) == 1 else AnyOf(parts)

    def _all(self) -> Condition:
        parts = [self._relation()]
        while self._take("&") or self._sees_relation():
            parts.append(self._relation())
        return AllOf(parts)

    def _relation(self) -> Condition:
        if self._take("!"):
            self._negations += 1
            negated = Not(self._plain_relation())
            self._negations -= 1
            return negated
        return Maybe(self._plain_relation()) if self._take(r"\?") else self._plain_relation()

    def _plain_relation(self) -> Condition:
        if opening := self._take(r"[\[(]"):
            self._nest(1)
            group, closing = self._either(), "]" if opening[0] == "[" else ")"
            self._expect(re.escape(closing), f"a relation or {closing!r}")
            self._nest(-1)
            return group
        if through := self._take(r"([<>]\+)\("):
            relation = relation_through(through[1], self._label().mask)
            self._expect(r"\)", "')'")
        else:
            relation = relation_of(self._expect(SYMBOL.pattern, "a relation such as < or $")[0])
        return Related(relation, *self._node())

    def _sees_relation(self) -> bool:
        return bool(re.compile(r"\s*(?:[!?\[(<>$.,]|==)").match(self._text, self._at))

    def _take(self, pattern: str) -> re.Match[str] | None:
        while self._text[self._at : self._at + 1].isspace():
            self._at += 1
        if found := re.compile(pattern).match(self._text, self._at):
            self._at = found.end()
        return found

    def _expect(self, pattern: str, wanted: str) -> re.Match[str]:
        if (found := self._take(pattern)) is None:
            raise self._error(f"expected {wanted}", self._at)
        return found

    def _nest(self, change: int) -> None:
        self._depth += change
        if self._depth > MAX_DEPTH:
            raise self._error(f"brackets may nest {MAX_DEPTH} deep", self._at)

    def _error(self, cause: str, at: int) -> NlpextError:
        return NlpextError(f"in the pattern {self._text[:200]!r}, at character {at + 1}: {cause}")
