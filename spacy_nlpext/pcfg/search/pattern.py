"""`TreePattern`: a Tregex pattern that searches Docs, Spans and trees."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Array, batches
from ...core.errors import LimitError
from ..tree import Tree
from .conditions import FIRST_NAME, NODE, UNBOUND, distinct, table_of
from .nodes import NO_PARENT, Nodes
from .syntax import Reader

_BATCH_WORDS = 20_000
#: A tree counts as so many words, since counting its own would take as long as the search.
_TREE_WORDS = 20


class TreeMatch(NamedTuple):
    """One match of a `TreePattern`.

    In a Doc or a Span, each node is a Span whose ``label_`` is the node's label, and empty for a
    word. In a `Tree`, it is a subtree or a word.

    Args:
        node: What the pattern's first node matched.
        named: What each name matched. A name in a part that did not match is left out.

    Example:
        >>> from spacy_nlpext.pcfg.tree import Tree
        >>> tree = Tree.from_string("(NP (JJ tawny) (NNS owls))")
        >>> TreePattern("NP < JJ=quality").find(tree)[0].named
        {'quality': <Tree (JJ tawny)>}
    """

    node: Any
    named: dict[str, Any]


class TreePattern:
    """A pattern in Tregex's syntax, for searching constituency trees.

    Args:
        pattern: Labels joined by relations, such as ``"VP < (PP <- NP=object)"``.

    Raises:
        NlpextError: If the pattern is malformed. The message says where.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> _ = nlp.add_pipe("nlpext_pcfg")
        >>> [match] = TreePattern("PP < NP=object").find(nlp("The yeast is in the dough."))
        >>> match.node, match.named["object"]
        (in the dough, the dough)
    """

    def __init__(self, pattern: str) -> None:
        self.pattern, self._read = pattern, Reader(pattern)
        #: The names of the pattern's nodes, in the order written.
        self.names = tuple(self._read.columns)

    def find(self, source: Any) -> list[TreeMatch]:
        """Search one Doc, Span or `Tree`.

        Args:
            source: A parsed Doc, a Span of one, or a `Tree`. In a Span, the first node must lie
                within it, and the others may be anywhere in the sentence.

        Returns:
            A match for each distinct choice of the first node and the named ones, in pre-order.

        Example:
            >>> from spacy_nlpext.pcfg.tree import Tree
            >>> tree = Tree.from_string("(S (NP (NNS Owls)) (VP (VBP hunt) (NP (NNS mice))))")
            >>> [str(match.node) for match in TreePattern("NP $+ VP").find(tree)]
            ['(NP (NNS Owls))']
        """
        return next(self.find_many([source]))

    def find_many(self, sources: Iterable[Any]) -> Iterator[list[TreeMatch]]:
        """Search a stream in batches, which is much faster than `find` on short texts.

        Args:
            sources: Docs, Spans or trees.

        Returns:
            The matches of each source, in order.

        Example:
            >>> trees = map(Tree.from_string, ["(NP (NNS owls))", "(VP (VBP hunt))"])
            >>> [len(found) for found in TreePattern("/^NN/").find_many(trees)]
            [1, 0]
        """
        for _, run in groupby(map(_checked, sources), lambda source: isinstance(source, Tree)):
            for batch in batches(run, _BATCH_WORDS, _size):
                yield from self._search(batch)

    def __repr__(self) -> str:
        return f"TreePattern({self.pattern!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return TreePattern, (self.pattern,)

    def _search(self, batch: Sequence[Any]) -> list[list[TreeMatch]]:
        trees: Any
        if isinstance(batch[0], Tree):
            trees = _TreeNodes(batch)
        else:
            from .docs import DocNodes

            trees = DocNodes(batch)
        table = self._matches(trees.nodes, np.flatnonzero(self._read.label.mask(trees.nodes)))
        owners = trees.owners(table[:, NODE])
        table, owners = table[owners >= 0], owners[owners >= 0]
        matches = [TreeMatch(node, {}) for node in trees.items(table[:, NODE])]
        for name, rows in zip(self.names, table.T[FIRST_NAME:], strict=True):
            bound = np.flatnonzero(rows != UNBOUND)
            for i, node in zip(bound.tolist(), trees.items(rows[bound]), strict=True):
                matches[i].named[name] = node
        bounds = np.searchsorted(owners, np.arange(len(batch) + 1)).tolist()
        return list(map(matches.__getitem__, map(slice, bounds, bounds[1:])))

    def _matches(self, nodes: Nodes, rows: Array) -> Array:
        """Return the table of the matches at some rows, in halves if they are too many at once."""
        try:
            return distinct(self._read.condition.apply(nodes, table_of(rows, len(self.names))))
        except LimitError:
            if len(rows) < 2 or nodes.root[rows[0]] == nodes.root[rows[-1]]:
                raise
        return np.concatenate([self._matches(nodes, half) for half in np.array_split(rows, 2)])


class _TreeNodes:
    """What `DocNodes` is for Docs."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        self.nodes, self._items = Nodes.of_trees(trees)

    def owners(self, rows: Array) -> Array:
        return np.cumsum(self.nodes.parent == NO_PARENT)[rows] - 1

    def items(self, rows: Array) -> list[Tree | str]:
        return list(map(self._items.__getitem__, rows.tolist()))


def _checked(source: Any) -> Any:
    if not (isinstance(source, Tree) or hasattr(source, "sents")):
        raise TypeError(
            f"expected a parsed Doc, a Span or a Tree, got {type(source).__name__}: "
            "parse text with nlp(text), and read brackets with Tree.from_string"
        )
    return source


def _size(source: Any) -> int:
    return _TREE_WORDS if isinstance(source, Tree) else len(source)
