"""Rebuild the bundled Chinese grammar: python -m scripts.bundle.pcfg_chinese FOLDER OUTPUT.

It learns from dependency trees on the bundled segmenter's words, converted to phrase structure.
FOLDER holds ``gsd-train.conllu``, ``gsd-test.conllu`` and a teacher's ``silver.conllu``.
"""

import string
import sys
from pathlib import Path

from spacy_nlpext import Grammar, Segmenter
from spacy_nlpext.formats.conllu import read_sentences
from spacy_nlpext.pcfg.parseval import parseval
from spacy_nlpext.pcfg.tree import Tree
from spacy_nlpext.text.chinese import is_han

from .pcfg_contacts import remove_contacts
from .pcfg_phrases import to_phrases

EPOCHS = 8
_FULL_WIDTH = 0xFEE0


def variants() -> dict[int, int]:
    """Return how Traditional characters, and the other forms of letters and signs, are read."""
    folds = enumerate(Segmenter.default().characters.folds.tolist())
    return {
        **{old: new for old, new in folds if old != new and is_han(chr(old))},
        **{ord(c) + _FULL_WIDTH: ord(c) for c in string.ascii_letters + string.digits + "%"},
        **{ord(c): ord(c) + _FULL_WIDTH for c in ",;:?!()"},
        **str.maketrans("「」『』", "“”‘’"),
    }


def converted(path: Path) -> list[Tree]:
    """Return the phrase structure of a CoNLL-U file's sentences."""
    return list(map(to_phrases, read_sentences(path)))


def main(folder: Path, output: Path) -> None:
    """Train and save the grammar, and print its scores."""
    trees = converted(folder / "gsd-train.conllu") + converted(folder / "silver.conllu")
    table = variants()
    folded = (tree.with_leaves(word.translate(table) for word in tree.leaves()) for tree in trees)
    grammar = remove_contacts(Grammar.train(folded, epochs=EPOCHS))
    grammar.variants = table
    grammar.to_disk(output, compress=True)
    test = converted(folder / "gsd-test.conllu")
    scores = parseval(test, grammar.parse_many(tree.leaves() for tree in test))
    print({name: round(value, 3) for name, value in scores.items() if name != "labels"})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
