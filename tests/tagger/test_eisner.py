from itertools import product

import numpy as np
import pytest

from spacy_nlpext.tagger.biaffine.eisner import best_trees


def is_projective_tree(heads):
    def ancestors(word):
        found = [word]
        for _ in heads:
            found.append(heads[found[-1]])
        return found

    roots = [word for word, head in enumerate(heads) if word == head]
    return len(roots) == 1 and all(
        head in ancestors(between) and roots[0] in ancestors(word)
        for word, head in enumerate(heads)
        for between in range(min(word, head), max(word, head) + 1)
    )


@pytest.mark.parametrize("length", [1, 2, 3, 5])
def test_it_finds_the_tree_that_a_search_of_all_trees_does(length):
    trees = list(filter(is_projective_tree, product(range(length), repeat=length)))
    scores = np.random.default_rng(length).normal(size=(20, 6, 6)).astype(np.float32)
    for arcs, heads in zip(scores, best_trees(scores, np.full(20, length)), strict=True):
        best = max(trees, key=lambda tree: arcs[range(length), tree].sum())
        assert tuple(heads[:length]) == best
