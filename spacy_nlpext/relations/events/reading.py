"""From a trigger to its event: who takes part, when, and for how much.

A trigger has its own semantic roles, and takes what it lacks from the words that support it. In
"On Monday AMD announced the acquisition of Xilinx", the noun has only Xilinx, and the verb lends
AMD and Monday. "Regulators blocked the acquisition" lends nothing.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..roles.rules import NEGATIONS, RELATIVES, roles_by_rule
from ..roles.tree import ROOT, Tree
from . import words

_COMPLEMENTS = ("obj", "nsubj", "xcomp", "ccomp", "acl", "advcl", "nmod", "obl")
_OTHER_CLAUSES = ("conj", "advcl", "ccomp", "xcomp", "parataxis", "acl", "appos")
_MAX_SUPPORTS = 4


class Name(NamedTuple):
    """A run of words, with its entity label if it is a name."""

    start: int
    end: int
    label: str = ""


class Value(NamedTuple):
    """A date or an amount: its place in the list of mentions, and its words."""

    mention: int
    start: int
    end: int
    #: ``date``, ``money`` or ``measure``.
    kind: str


class Part(NamedTuple):
    """A participant. Its role is PropBank's, or else its preposition."""

    name: Name
    role: str
    preposition: str


class Reading(NamedTuple):
    """What is known of one event."""

    participants: list[Part]
    date: Value | None
    amount: Value | None
    is_negated: bool
    #: Whether its date, if it does not say, lies in the future.
    is_future: bool
    #: The words that only support it.
    supports: list[int]


@dataclass
class Scene:
    """A text's tree, roles, names and values. The last two are listed under each of their words."""

    tree: Tree
    roles: Mapping[int, Mapping[int, str]]
    names: Mapping[int, Name]
    values: Mapping[int, Value]
    #: The words with a capital inside a sentence, which may be names that were missed.
    capitals: Collection[int]

    def read(self, trigger: int, own_words: Collection[int]) -> Reading:
        """Return the event whose trigger has this head and these words."""
        tree = self.tree
        chain = [trigger, *self._supports(trigger)]
        roles = self._roles(trigger)
        self._borrow(roles, chain)
        date, dated = self._nearest(chain, "date")
        # Parsers often give "on Monday" in "said on Monday it would buy" to the second verb.
        dated = next((i for i, w in enumerate(chain) if date and 0 < date.start - w < 3), dated)
        amount = self._nearest(chain, "money")[0] or self._nearest(chain[:1], "measure")[0]
        parts = {
            name: Part(name, role, tree.marker(head))
            for head, role in roles.items()
            if head not in chain and head not in own_words and _takes_part(role)
            for member in [head, *tree.children(head, "conj")]
            if (name := self._name(member, chain, own_words)) is not None
        }
        is_negated = any(self._is_negated(word) for word in chain)
        is_negated |= any(tree.words[word] in words.NEGATING for word in chain[1:])
        is_future = self._is_future(chain[dated:])
        return Reading(sorted(parts.values()), date, amount, is_negated, is_future, chain[1:])

    def _supports(self, word: int) -> Iterator[int]:
        """Yield the words above a trigger that only announce, plan or complete it."""
        tree = self.tree
        for _, head in zip(range(_MAX_SUPPORTS), tree.ancestors(word), strict=False):
            kind, marker = tree.kind(word), tree.marker(word)
            if kind == "conj" and not self._is_verb(word) and not self._is_verb(head):
                word = head
                continue
            lends = tree.words[head] in words.SUPPORTING or tree.words[head] in words.REPORTING
            is_aside = kind in ("advcl", "nmod", "obl") and marker not in ("to", "of", "for")
            if (
                not lends
                or kind not in _COMPLEMENTS
                or is_aside
                or tree.labels[word] == "acl:relcl"
            ):
                return
            yield head
            word = head

    def _roles(self, trigger: int) -> dict[int, str]:
        """Return the learnt roles, and by rule those that they lack."""
        tree = self.tree
        roles = dict(self.roles.get(trigger, {}))
        by_rule = roles_by_rule(tree, trigger)
        if not self._is_verb(trigger):
            # Nouns are the labeller's weakest predicates, and "of", "by" and "'s" are plain.
            roles = {word: role for word, role in roles.items() if role not in by_rule.values()}
            roles |= by_rule
        for word, role in by_rule.items():
            if role not in roles.values() and roles.get(word) not in ("ARG0", "ARG1"):
                roles[word] = role
        for word, role in roles.items():
            if role == "ARG0" and tree.marker(word) in words.NO_AGENT:
                roles[word] = tree.marker(word)
        for word in tree.children(trigger, "compound", "obl", "nmod"):
            members = [word, *tree.children(word, "appos")]
            if any(member in self.names or member in self.capitals for member in members):
                bare = "ARG0" if "ARG1" in roles.values() else "ARG1"
                roles.setdefault(word, tree.marker(word) or bare)
        return {word: role for word, role in roles.items() if tree.words[word] not in RELATIVES}

    def _borrow(self, roles: dict[int, str], chain: Sequence[int]) -> None:
        """Add the subject of a support, in place of a missing agent or a pronoun."""
        tree = self.tree
        for support in chain[1:]:
            subjects = [
                word
                for word, role in self._roles(support).items()
                if role == "ARG0" and word not in chain and tree.words[word] not in words.PRONOUNS
            ]
            pronouns = [
                word
                for word in roles
                if tree.words[word] in words.PRONOUNS and tree.kind(word) in ("nsubj", "nmod")
            ]
            if subjects and pronouns:
                roles[subjects[0]] = roles.pop(pronouns[0])
            elif (
                subjects
                and "ARG0" not in roles.values()
                and tree.words[support] in words.SUPPORTING
            ):
                roles.setdefault(subjects[0], "ARG0")
            if subjects:
                return

    def _nearest(self, chain: Sequence[int], kind: str) -> tuple[Value | None, int]:
        """Return the first value of a kind, and the place in the chain of the word that has it."""
        for place, word in enumerate(chain):
            for near in self._reach(word, kind):
                if (value := self.values.get(near)) and value.kind == kind:
                    return value, place
        # "In 2019 it bought A and sold B"
        first = self.tree.heads[chain[-1]]
        if kind == "date" and self.tree.kind(chain[-1]) == "conj" and first != ROOT:
            value, _ = (
                self._nearest([first], kind) if self.tree.kind(first) != "conj" else (None, 0)
            )
            if value and value.start < first:
                return value, 0
        return None, 0

    def _reach(self, top: int, kind: str) -> list[int]:
        """Return the words that describe an event, nearest first, without other clauses."""
        tree = self.tree
        times = [word for word, role in self.roles.get(top, {}).items() if role == "ARGM-TMP"]
        found = [top, *(word for word in times if word in self.values)]
        for word in found:
            is_subject = word != top and tree.kind(word) == "nsubj"
            if word != top and (is_subject or tree.marker(word) in words.SEQUENCING):
                continue
            for child in tree.children(word):
                # "in a deal valued at $35 billion"
                is_price = kind == "money" and tree.words[child] in words.PRICING
                if tree.kind(child) not in _OTHER_CLAUSES or is_price or child in self.values:
                    found.append(child)
        return found

    def _name(self, head: int, chain: Sequence[int], own_words: Collection[int]) -> Name | None:
        """Return the entity at a participant's head or beside it, or else its bare phrase."""
        tree = self.tree
        if (value := self.values.get(head)) and value.kind != "measure":
            return None
        for word in [head, *tree.children(head, "appos", "flat")]:
            if word in self.names:
                return self.names[word]
        if tree.children(head, "nsubj", "mark") and not tree.children(head, "cop"):
            return None
        without = {*chain, *own_words, *tree.children(head, "case", "cc", *_OTHER_CLAUSES)}
        for child in tree.children(head, "nmod", "obl"):
            if child in self.values:
                without.add(child)
        return Name(*tree.stretch(head, without))

    def _is_verb(self, word: int) -> bool:
        tree = self.tree
        if tree.children(word, "det", "nmod:poss", "case") and not tree.children(word, "obj"):
            return False
        return tree.kind(word) not in ("obj", "nsubj", "obl", "nmod", "compound")

    def _is_negated(self, word: int) -> bool:
        texts = self.tree.words
        return any(
            (texts[child] in NEGATIONS or texts[child] == "no")
            and words.FOCUSING.isdisjoint(texts[child + 1 : child + 2])
            for child in self.tree.children(word)
        )

    def _is_future(self, chain: Sequence[int]) -> bool:
        """Say whether the word that has the date, the chain's first, looks ahead."""
        tree = self.tree
        for word in chain:
            helpers = {tree.words[child] for child in tree.children(word, "aux", "cop")}
            is_ongoing = tree.words[word].endswith("ing") and helpers & {"is", "are", "am"}
            if helpers & words.FUTURE or is_ongoing:
                return True
            if tree.words[word] in words.PLANNING and (word != chain[0] or helpers & {"is", "are"}):
                return True
        return False


def _takes_part(role: str) -> bool:
    """Say whether a role is a numbered one, a preposition, a place or a partner."""
    return role in ("ARGM-LOC", "ARGM-COM", "ARGM-GOL") or not role.startswith(("ARGM", "R-", "C-"))
