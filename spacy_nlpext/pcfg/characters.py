"""Parsing Chinese that is tokenized into characters, as ``spacy.blank("zh")`` does.

The bundled grammar reads the segmenter's words. Each character then takes its word's place and tag.
"""

from collections.abc import Sequence
from functools import cache

from ..segmenter.model import Segmenter
from .tree import Step, Tree, build_tree


def words_of(texts: Sequence[str]) -> list[list[str]]:
    """Return each text's words, without whitespace."""
    cuts = _segmenter().cut_many(texts)
    return [[word for part in cut if (word := "".join(part.split()))] for cut in cuts]


def split_into_characters(tree: Tree) -> Tree:
    """Return a tree that has a tag over each character."""
    steps: list[Step] = []
    for node in tree.subtrees():
        if node.is_tag:
            word = str(node.children[0])
            steps.append((None, len(word)))
            steps += [step for character in word for step in ((node.label, 1), character)]
        else:
            steps.append((node.label, len(node.children)))
    return build_tree(steps, tree.log_prob)


@cache
def _segmenter() -> Segmenter:
    return Segmenter.default()
