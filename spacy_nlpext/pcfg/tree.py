"""Constituency trees and their bracket notation. Nothing here recurses, so any depth is fine."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from ..core.errors import DataError, NlpextError, require
from ..formats.canvas import Picture
from .heads import head_position
from .picture import picture_of

ROOT = "ROOT"
#: What treebanks call the node above the sentence.
ROOT_LABELS = frozenset({"", ROOT, "TOP", "VROOT", "S1"})

_NAMES = {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-"}
_BRACKETS = {name: bracket for bracket, name in _NAMES.items()}
_NAME = re.compile("|".join(_BRACKETS))
_UNWRITABLE = re.compile(r"[()\s]")
_UNWRITABLE_OR_BRACKET = re.compile(r"[()\[\]{}\s]")
_TOKEN = re.compile(r"\(\s*[^()\s]*|\)|[^()\s]+")

#: A label and the words that it covers, as a start and an end.
Bracket: TypeAlias = tuple[str, int, int]


class Tree:
    """A constituent: a `label` and `children`, each a tree or a word.

    In a notebook, it draws itself.

    Args:
        label: The category or tag.
        children: The trees and words just below.
        log_prob: The natural log of the tree's probability, if a grammar gave it.

    Example:
        >>> tree = Tree.from_string("(S (NP (NNS Owls)) (VP (VBP hunt)))")
        >>> tree.leaves(), tree.head
        (['Owls', 'hunt'], 'hunt')
    """

    __slots__ = ("children", "label", "log_prob")

    def __init__(
        self, label: str, children: Iterable["Tree | str"], log_prob: float | None = None
    ) -> None:
        self.label = label
        self.children = tuple(children)
        self.log_prob = log_prob

    @classmethod
    def from_string(cls, text: str) -> "Tree":
        """Read one tree in brackets. In words, ``-LRB-`` and its kin become brackets again."""
        trees = [tree for _, tree in read_brackets(text.split("\n"))]
        if len(trees) != 1:
            raise DataError(f"expected one tree in brackets, found {len(trees)}")
        return trees[0]

    @property
    def is_tag(self) -> bool:
        """Whether this is a part-of-speech tag: a node over one word."""
        return len(self.children) == 1 and isinstance(self.children[0], str)

    def walk(self) -> Iterator["Tree | str | None"]:
        """Yield nodes and words in the order they are written, and None where a node closes."""
        stack: list[Tree | str | None] = [self]
        while stack:
            item = stack.pop()
            yield item
            if isinstance(item, Tree):
                stack.append(None)
                stack.extend(item.children[::-1])

    def subtrees(self) -> list["Tree"]:
        """Return this node and all below it, in pre-order."""
        return [item for item in self.walk() if isinstance(item, Tree)]

    def leaves(self) -> list[str]:
        """Return the words."""
        return [item for item in self.walk() if isinstance(item, str)]

    def tagged_words(self) -> list[tuple[str, str]]:
        """Return each word with the label just above it."""
        labels: list[str] = []
        tagged = []
        for item in self.walk():
            if item is None:
                labels.pop()
            elif isinstance(item, Tree):
                labels.append(item.label)
            else:
                tagged.append((item, labels[-1]))
        return tagged

    def spans(self) -> list[tuple["Tree", int, int]]:
        """Return every node with the start and end of its words, in pre-order."""
        spans: list[tuple[Tree, int, int]] = []
        unclosed: list[tuple[int, Tree, int]] = []
        position = 0
        for item in self.walk():
            if item is None:
                index, node, start = unclosed.pop()
                spans[index] = (node, start, position)
            elif isinstance(item, Tree):
                unclosed.append((len(spans), item, position))
                spans.append((item, position, position))
            else:
                position += 1
        return spans

    def brackets(self) -> list[Bracket]:
        """Return the label, start and end of every node but the tags, in pre-order."""
        return [(node.label, start, end) for node, start, end in self.spans() if not node.is_tag]

    @property
    def head_child(self) -> int:
        """The position among `children` of the one that holds the head word."""
        spoken = {
            position: child.label if isinstance(child, Tree) else ""
            for position, child in enumerate(self.children)
            if isinstance(child, str) or any(isinstance(item, str) for item in child.walk())
        }
        if not spoken:
            raise NlpextError(f"{self} holds no word, so it has no head")
        return list(spoken)[head_position(self.label, list(spoken.values()))]

    @property
    def head_index(self) -> int:
        """The position of the head word among `leaves`."""
        node: Tree | str = self
        index = 0
        while isinstance(node, Tree):
            position = node.head_child
            index += len(Tree("", node.children[:position]).leaves())
            node = node.children[position]
        return index

    @property
    def head(self) -> str:
        """The head word."""
        return self.leaves()[self.head_index]

    def draw(self, heads: bool = False) -> str:
        """Return a picture of the tree as lines of text, with head words if asked."""
        return _draw(self, heads)

    def to_picture(self) -> Picture:
        """Return the tree as SVG, which is how it shows itself in a notebook."""
        return picture_of(self)

    def _repr_html_(self) -> str:
        return self.to_picture()._repr_html_()

    def with_leaves(self, words: Iterable[str]) -> "Tree":
        """Return a copy that has other words, one for each of `leaves`."""
        new = iter(words)
        steps = (next(new) if isinstance(step, str) else step for step in self._flat())
        return build_tree(steps, self.log_prob)

    def to_nltk(self) -> Any:
        """Return an ``nltk.Tree``."""
        nltk = require("nltk", "nltk")
        built: dict[int, Any] = {}
        for node in reversed(self.subtrees()):
            built[id(node)] = nltk.Tree(node.label, [built.get(id(c), c) for c in node.children])
        return built[id(self)]

    def to_string(self, all_brackets: bool = False) -> str:
        """Return one line. Round brackets in words are escaped, and the others if asked."""
        unwritable = _UNWRITABLE_OR_BRACKET if all_brackets else _UNWRITABLE
        parts = []
        for item in self.walk():
            if item is None:
                parts.append(")")
            elif isinstance(item, Tree):
                parts.append(" (" + _UNWRITABLE.sub(_escape, item.label))
            else:
                parts.append(" " + (unwritable.sub(_escape, item) or "_"))
        return "".join(parts)[1:]

    def __str__(self) -> str:
        return self.to_string()

    def __repr__(self) -> str:
        return f"<Tree {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self._flat() == other._flat()

    def __hash__(self) -> int:
        return hash(self._flat())

    def __reduce__(self) -> tuple[Any, ...]:
        return build_tree, (self._flat(), self.log_prob)

    def _flat(self) -> tuple["Step", ...]:
        return tuple(
            (item.label, len(item.children)) if isinstance(item, Tree) else item
            for item in self.walk()
            if item is not None
        )


#: A word, or a label and its number of children. A label of None leaves no node in the tree.
Step: TypeAlias = str | tuple[str | None, int]


def build_tree(steps: Iterable[Step], log_prob: float | None = None) -> Tree:
    """Build a tree from its nodes and words in pre-order."""
    built: list[Tree | str] = []  # right to left
    starts: list[int] = []  # where in `built` each finished step begins
    for step in reversed(list(steps)):
        if isinstance(step, str):
            starts.append(len(built))
            built.append(step)
            continue
        label, n_children = step
        start = starts[-n_children] if n_children else len(built)
        starts[len(starts) - n_children :] = [start]
        if label is not None:
            built[start:] = [Tree(label, built[start:][::-1])]
    (tree,) = built
    assert isinstance(tree, Tree)
    tree.log_prob = log_prob
    return tree


def _draw(tree: Tree, heads: bool) -> str:
    """Put a word on each line, so that a long sentence grows down and not across."""
    from rich.cells import cell_len

    lines = []
    # A node, the text before it on its first line, and that on the lines after.
    stack: list[tuple[Tree | str, str, str]] = [(tree, "", "")]
    while stack:
        node, line, margin = stack.pop()
        if isinstance(node, str):
            lines.append(line + node)
        elif node.is_tag or not node.children:
            lines.append(" ".join([line + node.label, *node.leaves()]))
        else:
            label = f"{node.label}[{node.head}]" if heads and node.leaves() else node.label
            line, margin = line + label, margin + " " * cell_len(label)
            first, *others = node.children
            if not others:
                stack.append((first, f"{line} ─ ", f"{margin}   "))
                continue
            stack.append((others.pop(), f"{margin} └ ", f"{margin}   "))
            stack.extend((child, f"{margin} ├ ", f"{margin} │ ") for child in reversed(others))
            stack.append((first, f"{line} ┬ ", f"{margin} │ "))
    return "\n".join(lines)


def unescape(word: str) -> str:
    """Turn ``-LRB-`` and its kin into brackets."""
    return _NAME.sub(lambda match: _BRACKETS[match[0]], word) if "B-" in word else word


def _escape(match: re.Match[str]) -> str:
    return _NAMES.get(match[0], "_")


def read_brackets(lines: Iterable[str], path: str | None = None) -> Iterator[tuple[int, Tree]]:
    """Yield each tree in some lines, with the number of the line on which it starts."""
    unclosed: list[tuple[str, list[Tree | str]]] = []
    first_line = 0
    for number, line in enumerate(lines, 1):
        for token in _TOKEN.findall(line):
            if token[0] == "(":
                first_line = first_line if unclosed else number
                unclosed.append((token[1:].lstrip(), []))
            elif not unclosed:
                cause = "one ')' too many" if token == ")" else f"{token!r} is outside any tree"
                raise DataError(cause, path, number)
            elif token == ")":
                tree = Tree(*unclosed.pop())
                if unclosed:
                    unclosed[-1][1].append(tree)
                else:
                    yield first_line, tree
            elif unclosed[-1] == ("", []):  # a label on the line after its bracket
                unclosed[-1] = (token, [])
            else:
                unclosed[-1][1].append(unescape(token))
    if unclosed:
        raise DataError("the tree that starts here lacks a ')'", path, first_line)
