"""Labels that hold a word, such as ``obl:in``, are learnt as ``obl:*`` and filled in afterwards.

So a preposition that training never saw is still right, and 300 labels become far fewer.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

#: The head's position, the child's, and the label.
Arc: TypeAlias = tuple[int, int, str]

_SLOT = ":*"


def without_markers(words: Sequence[str], arcs: Sequence[Arc]) -> list[str]:
    """Return the labels, with a slot for each word that `with_markers` would put back."""
    graph = _Graph(words, arcs)
    labels = []
    for head, child, label in arcs:
        base, _, word = label.rpartition(":")
        labels.append(base + _SLOT if base and word == graph.marker(head, child, base) else label)
    return labels


def with_markers(words: Sequence[str], arcs: Sequence[Arc]) -> list[str]:
    """Return the labels with their slots filled in, or left off where no word fits."""
    graph = _Graph(words, arcs)
    labels = []
    for head, child, label in arcs:
        if label.endswith(_SLOT):
            base = label.removesuffix(_SLOT)
            word = graph.marker(head, child, base)
            label = f"{base}:{word}" if word else base
        labels.append(label)
    return labels


class _Graph:
    def __init__(self, words: Sequence[str], arcs: Sequence[Arc]) -> None:
        self.words = words
        self.children: dict[tuple[int, str], list[int]] = defaultdict(list)
        self.first_conjuncts: dict[int, int] = {}
        for head, child, label in sorted(arcs):
            kind = label if label.startswith("cc") else label.partition(":")[0]
            self.children[head, kind].append(child)
            if kind == "conj":
                self.first_conjuncts[child] = head

    def marker(self, head: int, child: int, base: str) -> str:
        """Return the child's preposition or conjunction, or the one that it shares."""
        if base == "conj":
            later = [other for other in self.children[head, "conj"] if other >= child]
            found = [self.children[owner, "cc"] for owner in later]
        else:
            owners = (child, self.first_conjuncts.get(child, child))
            found = [self.children[owner, kind] for owner in owners for kind in ("mark", "case")]
        for markers in filter(None, found):
            parts = [markers[0], *self.children[markers[0], "fixed"]]
            return "_".join(self.words[part].lower() for part in parts)
        return ""
