"""Rebuild the bundled Chinese grammar: python -m scripts.bundle.pcfg_chinese OUTPUT CONLLU...

It learns from dependency trees on the bundled segmenter's words, converted to phrase structure.
With ``--trees`` in place of OUTPUT, the converted trees are printed, to score the grammar on.
"""

import string
import sys
from collections.abc import Iterator

from spacy_nlpext import Grammar, Segmenter
from spacy_nlpext.formats.conllu import read_sentences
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


def converted(paths: list[str]) -> Iterator[Tree]:
    """Yield the phrase structure of the sentences in CoNLL-U files."""
    return (to_phrases(sentence) for path in paths for sentence in read_sentences(path))


def main(output: str, *paths: str) -> None:
    """Train and save the grammar, or print the trees."""
    trees = converted(list(paths))
    if output == "--trees":
        sys.stdout.buffer.writelines(f"{tree}\n".encode() for tree in trees)
        return
    table = variants()
    folded = (tree.with_leaves(word.translate(table) for word in tree.leaves()) for tree in trees)
    grammar = remove_contacts(Grammar.train(folded, epochs=EPOCHS))
    grammar.variants = table
    grammar.to_disk(output, compress=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
