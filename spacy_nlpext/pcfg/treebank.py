"""Reading Penn-style treebanks as they come, and cleaning their trees for training and scoring."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ..core.errors import DataError, NlpextError, NlpextWarning
from ..core.paths import PathLike
from ..formats.files import list_files, name_of, naming, read_lines
from .tree import ROOT, ROOT_LABELS, Tree, read_brackets

SUFFIXES = (".ptb", ".mrg", ".tree", ".trees", ".penn", ".parse", ".psd", ".fid", ".txt")

# Between trees: a comment, a header of the Penn Treebank, or markup of the Chinese Treebank.
_NOT_A_TREE = re.compile(r"\s*(#|;;|%%|\*x\*|<.*>\s*$)")
_CATEGORY = re.compile(r"-[^-]+-$|.[^-=|]*")


def read_treebank(path: PathLike, encoding: str = "utf-8") -> Iterator[Tree]:
    """Yield the cleaned trees of a file, or of a folder's files."""
    found = False
    for file in list_files(path, SUFFIXES):
        name = name_of(file)
        for line, tree in read_brackets(_without_comments(read_lines(file, encoding), name), name):
            with naming(name, line):
                cleaned = clean(tree)
            if cleaned is not None:
                found = True
                yield cleaned
    if not found:
        raise DataError("there are no bracketed trees here", name_of(path))


def clean_trees(trees: Iterable[Tree | str]) -> list[Tree]:
    """Clean trees given as `Tree` or as anything whose ``str`` is brackets, like NLTK's."""
    if isinstance(trees, str):
        raise TypeError("expected an iterable of trees, got a single string: put it in a list")
    cleaned: list[Tree | None] = []
    for number, item in enumerate(trees, 1):
        try:
            if isinstance(item, Tree):
                cleaned.append(clean(item))
            else:
                text = str(item).removeprefix("\ufeff")
                cleaned.extend(clean(tree) for _, tree in read_brackets(text.split("\n")))
        except DataError as error:
            raise DataError(f"tree {number}: {error.cause}") from None
    if not any(cleaned):
        raise NlpextError("there are no trees to train on")
    return [tree for tree in cleaned if tree is not None]


def clean(tree: Tree) -> Tree | None:
    """Return the tree under ROOT, without function tags, indices and traces.

    A tree that holds only traces gives None.
    """
    unclosed: list[tuple[str, list[Tree]]] = [(ROOT, [])]
    stack: list[Tree | str | None] = [tree]
    if tree.label in ROOT_LABELS and not tree.is_tag:
        stack = list(tree.children[::-1])
    while stack:
        node = stack.pop()
        if node is None:
            label, children = unclosed.pop()
            if children:
                unclosed[-1][1].append(Tree(label, children))
        elif isinstance(node, str):
            raise DataError(f"the word {node!r} needs a tag of its own, as in (NN {node})")
        elif not node.children:
            raise DataError(f"({node.label}) holds no word")
        elif node.is_tag:
            if node.label != "-NONE-":
                unclosed[-1][1].append(Tree(_category(node.label), node.children))
        elif node.label:
            unclosed.append((_category(node.label), []))
            stack.extend([None, *node.children[::-1]])
        else:
            raise DataError("a bracket inside this tree has no label: is a ')' missing?")
    return Tree(*unclosed[0]) if unclosed[0][1] else None


def commonest_top_label(trees: Iterable[Tree]) -> str:
    """Return the label that most often stands just under the root of cleaned trees."""
    tops = (top for tree in trees for top in tree.children if isinstance(top, Tree))
    counts = Counter(top.label for top in tops if not top.is_tag)
    return max(counts, key=counts.__getitem__, default="X")


@lru_cache(maxsize=4096)
def _category(label: str) -> str:
    """``NP-SBJ-1``, ``NP=2`` and ``NP|VP`` are ``NP``; ``-LRB-`` stays."""
    match = _CATEGORY.match(label)
    return match[0] if match else label


def _without_comments(lines: Iterable[str], path: str) -> Iterator[str]:
    """Blank out comments between trees, and a title above the first."""
    depth, at_top, title_line = 0, True, None
    for number, line in enumerate(lines, 1):
        if not depth and _NOT_A_TREE.match(line):
            line = ""
        elif at_top and line.strip():
            # A title may hold brackets, but does not end as a tree after an identifier would.
            at_top = not line.lstrip().startswith("(") and not line.rstrip().endswith("))")
            if at_top:
                line, title_line = "", title_line or number
            elif title_line:
                cause = "skipped the text above the first tree"
                warnings.warn(f"{path}:{title_line}: {cause}", NlpextWarning, stacklevel=2)
        depth += line.count("(") - line.count(")")
        yield line
