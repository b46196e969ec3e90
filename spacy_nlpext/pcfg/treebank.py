"""Reading Penn-style treebanks as they come, and cleaning their trees for training and scoring."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from ..core.errors import DataError, NlpextError, NlpextWarning
from ..core.paths import PathLike
from ..formats.files import list_files, name_of, naming, read_lines
from .bare_words import is_stand_in, stand_in
from .tree import ROOT, ROOT_LABELS, Step, Tree, build_tree, read_brackets, unescape

SUFFIXES = (".ptb", ".mrg", ".tree", ".trees", ".penn", ".parse", ".psd", ".fid", ".txt")

# Between trees: a comment, a header of the Penn Treebank, or markup of the Chinese Treebank.
_NOT_A_TREE = re.compile(r"\s*(#|;;|%%|\*x\*|<.*>\s*$)")
_CATEGORY = re.compile(r"-[^-]+-$|.[^-=|]*")
# The Penn corpora of historical languages write their notes as nodes, and tag no trace -NONE-.
_NOTES = ("CODE", "META", "METADATA")
_TRACE = re.compile(r"\*(?:T|ICH|EXP|RNR|PPA|OP|PRO|U|CL|\?|con|pro|exp|arb)\*(?:-\d+)?|\*-\d+")
_MAY_BE_EMPTY = re.compile(r"C|W(?:H?(?:NP|PP|ADJP|ADVP|QP))")


def read_trees(path: PathLike, encoding: str = "utf-8") -> Iterator[tuple[str, int, Tree]]:
    """Yield the trees of a file or a folder as they are written, each after its file and line."""
    for file in list_files(path, SUFFIXES):
        name = name_of(file)
        for line, tree in read_brackets(_without_comments(read_lines(file, encoding), name), name):
            yield name, line, tree


def read_treebank(path: PathLike, encoding: str = "utf-8") -> Iterator[Tree]:
    """Yield the cleaned trees of a file, or of a folder's files."""
    found = False
    for name, line, tree in read_trees(path, encoding):
        with naming(name, line):
            cleaned = clean(tree)
        if cleaned is not None:
            found = True
            yield cleaned
    if not found:
        raise DataError("there are no bracketed trees here", name_of(path))


def clean_trees(trees: Iterable[Tree | str]) -> list[Tree]:
    """Clean trees given as `Tree`, as NLTK's trees, or as anything whose ``str`` is brackets."""
    if isinstance(trees, str):
        raise TypeError("expected an iterable of trees, got a single string: put it in a list")
    cleaned: list[Tree | None] = []
    for number, item in enumerate(trees, 1):
        try:
            if isinstance(item, Tree):
                cleaned.append(clean(item))
            elif _is_nltk(item):
                cleaned.append(clean(_from_nltk(item)))
            else:
                text = str(item).removeprefix("\ufeff")
                cleaned.extend(clean(tree) for _, tree in read_brackets(text.split("\n")))
        except DataError as error:
            raise DataError(f"tree {number}: {error.cause}") from None
    if not any(cleaned):
        raise NlpextError("there are no trees to train on")
    return [tree for tree in cleaned if tree is not None]


def clean(tree: Tree) -> Tree | None:
    """Return the tree under ROOT, without function tags, indices, traces and notes.

    A word with no tag gets a stand-in. A tree that is left with no word gives None.
    """
    has_id = any(isinstance(c, Tree) and c.label == "ID" and c.is_tag for c in tree.children)
    has_id = has_id and tree.label in ROOT_LABELS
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
            if not _TRACE.fullmatch(node):
                unclosed[-1][1].append(Tree(stand_in(node), [node]))
        elif node.label in _NOTES or (has_id and node.label == "ID"):
            continue
        elif not node.children:
            raise DataError(f"({node.label}) holds no word")
        elif node.is_tag:
            if not _is_trace(node, has_id):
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


def _is_trace(tag: Tree, is_historical: bool) -> bool:
    word, category = str(tag.children[0]), _category(tag.label)
    if category == "-NONE-":
        return True
    if word == "0":
        return bool(_MAY_BE_EMPTY.fullmatch(category)) or (is_historical and category != "NUM")
    if word == "*":
        return is_historical or category == "NP"
    return bool(_TRACE.fullmatch(word))


def _is_nltk(item: Any) -> bool:
    return isinstance(item, list) and callable(getattr(item, "label", None))


def _from_nltk(tree: Any) -> Tree:
    """Copy a tree, since NLTK writes the brackets in its words unescaped."""
    steps: list[Step] = []
    stack = [tree]
    while stack:
        if _is_nltk(item := stack.pop()):
            steps.append((str(item.label()), len(item)))
            stack.extend(reversed(item))
        elif isinstance(item, tuple) and len(item) == 2:  # a chunker's word and tag
            steps += [(str(item[1]), 1), unescape(str(item[0]))]
        else:
            steps.append(unescape(str(item)))
    return build_tree(steps)


@lru_cache(maxsize=4096)
def _category(label: str) -> str:
    """``NP-SBJ-1``, ``NP=2`` and ``NP|VP`` are ``NP``; ``-LRB-`` stays."""
    match = None if is_stand_in(label) else _CATEGORY.match(label)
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
