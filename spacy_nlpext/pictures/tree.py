"""A constituency tree, with its words on one line."""

from typing import TYPE_CHECKING

from ..core.errors import NlpextError
from ..formats.canvas import Picture
from ..pcfg.tree import Tree

if TYPE_CHECKING:
    from spacy.tokens import Span


def draw_tree(tree: "Tree | Span | str") -> Picture:
    """Draw a constituency tree.

    Args:
        tree: A `Tree`, a string of brackets, or a parsed sentence or constituent.

    Returns:
        An SVG picture.

    Example:
        >>> str(draw_tree("(S (NP (NNS Owls)) (VP (VBP hunt)))")).startswith("<svg")
        True
    """
    if not isinstance(tree, Tree):
        brackets = tree if isinstance(tree, str) else tree._.parse_string
        if brackets is None:
            raise NlpextError("there is no tree to draw: the grammar did not parse the sentence")
        tree = Tree.from_string(brackets)
    return tree.to_picture()
