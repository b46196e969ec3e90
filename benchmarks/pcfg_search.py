"""Tregex patterns beside NLTK's tgrep, on the bundled grammar's trees for EWT's test set.

Each side starts from its own form of the trees and a compiled pattern, and must find as many nodes.
"""

from itertools import chain

import nltk
import spacy
from nltk import tgrep
from spacy.tokens import Doc

from spacy_nlpext import TreePattern
from spacy_nlpext.pcfg.treebank import read_treebank

from .harness import CORPORA, Row, compare, print_rows

PATTERNS = [
    "SBAR < WHNP",
    "NP < PP",
    "VP < VBN < (PP < (IN < by))",
    "S << (NP $. VP) !<< SBAR",
    "/^NN/ . /^VB/",
]
SENTENCES_PER_DOC = 20


def rows() -> list[Row]:
    """Time all the patterns, through each way of giving trees."""
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_pcfg")
    words = [tree.leaves() for tree in read_treebank(CORPORA / "ewt_propbank/test.ptb.gz")]
    starts = ([i == 0 for i in range(len(own))] for own in words)
    short = list(
        nlp.pipe(Doc(nlp.vocab, w, sent_starts=s) for w, s in zip(words, starts, strict=True))
    )
    groups = (words[i : i + SENTENCES_PER_DOC] for i in range(0, len(words), SENTENCES_PER_DOC))
    long = [
        nlp(
            Doc(
                nlp.vocab,
                list(chain(*own)),
                sent_starts=[not i for w in own for i in range(len(w))],
            )
        )
        for own in groups
    ]
    trees = [doc[:]._.tree for doc in short]
    their_trees = [nltk.ParentedTree.convert(tree.to_nltk()) for tree in trees]
    ours, theirs = list(map(TreePattern, PATTERNS)), list(map(tgrep.tgrep_compile, PATTERNS))

    def peer() -> list[int]:
        return [sum(map(len, tgrep.tgrep_nodes(pattern, their_trees))) for pattern in theirs]

    ways = {
        f"find_many, Docs of {SENTENCES_PER_DOC} sentences": lambda p: p.find_many(long),
        f"find, Docs of {SENTENCES_PER_DOC} sentences": lambda p: map(p.find, long),
        "find_many, Docs of one sentence": lambda p: p.find_many(short),
        "find_many, trees": lambda p: p.find_many(trees),
    }
    found, wanted = [], peer()
    for name, way in ways.items():

        def work(way=way) -> list[int]:  # type: ignore[no-untyped-def]
            return [sum(map(len, way(pattern))) for pattern in ours]

        assert work() == wanted
        amount = len(PATTERNS) * len(trees)
        found.append(
            compare(name, work, "NLTK", peer, repeats=1, target=10, amount=amount, unit="sent")
        )
    return found


if __name__ == "__main__":
    print_rows(rows())
