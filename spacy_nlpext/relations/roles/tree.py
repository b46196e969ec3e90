"""Dependency trees, from which an argument's phrase is cut around its head word."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Self

#: The head of a word that has none.
ROOT = -1
# The labels of spaCy's English parser, and of older treebanks, in Universal Dependencies.
_UNIVERSAL = {
    "nsubjpass": "nsubj:pass",
    "csubjpass": "csubj:pass",
    "auxpass": "aux:pass",
    "dobj": "obj",
    "dative": "iobj",
    "poss": "nmod:poss",
    "prt": "compound:prt",
    "relcl": "acl:relcl",
    "npadvmod": "obl:npmod",
    "neg": "advmod",
}
# What a word that heads a clause governs as the clause's head, and not as a phrase's.
_OF_THE_CLAUSE = frozenset(
    ("nsubj", "csubj", "cop", "aux", "mark", "expl", "advcl", "parataxis", "discourse", "obl")
)
_PARTNERS = dict(zip('()[]“”（）"', ')(][”“）（"', strict=True))


class Tree:
    """Words with their heads and labels. A cycle among predicted heads is cut."""

    def __init__(self, words: Sequence[str], heads: Sequence[int], labels: Sequence[str]) -> None:
        self.words = [word.lower().replace("’", "'") for word in words]
        self.heads, self.labels = list(heads), list(labels)
        #: The words that lost their head to end a cycle.
        self.cut: list[int] = []
        reached_from = [ROOT] * len(words)
        for start in range(len(words)):
            at = last = start
            while at != ROOT and reached_from[at] == ROOT:
                reached_from[at] = start
                last, at = at, self.heads[at]
            if at != ROOT and reached_from[at] == start:
                self.heads[last] = ROOT
                self.cut.append(last)
        self._children: list[list[int]] = [[] for _ in words]
        for word, head in enumerate(self.heads):
            if head != ROOT:
                self._children[head].append(word)

    @classmethod
    def universal(cls, words: Sequence[str], heads: Sequence[int], labels: Sequence[str]) -> Self:
        """Make a tree in which a preposition depends on its object, from one of either style."""
        new_heads, new_labels = list(heads), [_UNIVERSAL.get(label, label) for label in labels]
        for word, (head, label) in enumerate(zip(heads, labels, strict=True)):
            if label in ("pobj", "pcomp") and head != ROOT:
                new_heads[word], new_labels[word] = (
                    heads[head],
                    "obl" if label == "pobj" else "advcl",
                )
                new_heads[head], new_labels[head] = word, "case" if label == "pobj" else "mark"
        return cls(words, new_heads, new_labels)

    def kind(self, word: int) -> str:
        """Return a word's label without its subtype: ``nsubj`` for ``nsubj:pass``."""
        return self.labels[word].partition(":")[0]

    def children(self, word: int, *labels: str) -> list[int]:
        """Return a word's children, or those with one of these labels or kinds."""
        return [
            child
            for child in self._children[word]
            if not labels or self.labels[child] in labels or self.kind(child) in labels
        ]

    def marker(self, word: int) -> str:
        """Return the preposition or conjunction that introduces a word, if there is one."""
        return next((self.words[child] for child in self.children(word, "case", "mark")), "")

    def ancestors(self, word: int) -> Iterator[int]:
        """Yield a word's head, that one's head, and so on."""
        while (word := self.heads[word]) != ROOT:
            yield word

    def below(self, words: Iterable[int], without: Collection[int] = ()) -> list[int]:
        """Return some words and all that depends on them, but for the branches `without`."""
        found = [word for word in words if word not in without]
        for word in found:
            found.extend(child for child in self._children[word] if child not in without)
        return found

    def phrase(self, head: int, predicate: int, others: Collection[int] = ()) -> tuple[int, int]:
        """Return the first word of an argument, and the one after its last.

        It leaves out the predicate's branch and the `others`, which head its other arguments.
        """
        path = [predicate, *self.ancestors(predicate)]
        without = {*path, *others} - {head}
        if head in path and self.labels[predicate] in ("cop", "aux", "aux:pass"):
            without.update(self.children(head, *_OF_THE_CLAUSE, "cc"))
            without.update(c for c in self.children(head, "conj") if self.children(c, "nsubj"))
        return self.stretch(head, without)

    def stretch(self, head: int, without: Collection[int] = ()) -> tuple[int, int]:
        """Return the unbroken run of a word's branch around it, without marks at its ends."""
        members = set(self.below([head], without))
        start, end = head, head + 1
        while start - 1 in members:
            start -= 1
        while end in members:
            end += 1
        while start < head and _is_loose(self.words[start], self.words[start + 1 : end]):
            start += 1
        while end - 1 > head and _is_loose(self.words[end - 1], self.words[start : end - 1]):
            end -= 1
        return start, end


def _is_loose(word: str, rest: Sequence[str]) -> bool:
    """Say whether the word at one end of a phrase is punctuation with no partner in the rest."""
    if word in _PARTNERS:
        return _PARTNERS[word] not in rest
    return not word.strip().strip(".,;:!?-–—…。，；：！？、")


def heads_for(
    phrases: Iterable[tuple[int, int]], predicates: Collection[int], n_words: int
) -> tuple[dict[tuple[int, int], int], list[int]]:
    """Give each phrase and each word a head, so that phrases are their heads' branches.

    A phrase's head is one of its words in no smaller phrase: the first predicate, or else the last.
    """
    heads, chosen = [ROOT] * n_words, dict[tuple[int, int], int]()
    taken: set[int] = set()
    for start, end in sorted(set(phrases), key=lambda bounds: (bounds[1] - bounds[0], bounds)):
        tops = [word for word in range(start, end) if heads[word] == ROOT] or [end - 1]
        free = [word for word in tops if word not in taken] or tops
        head = chosen[start, end] = next((word for word in free if word in predicates), free[-1])
        taken.add(head)
        for word in tops:
            if word != head:
                heads[word] = head
    return chosen, heads
