"""The constituency parser beside NLTK, and beside the Berkeley parser's stated figures.

Berkeley 1.7 is not run here. Its figures are for GUM, 5 split-merge rounds and one thread.
"""

import math
import subprocess
import sys
from pathlib import Path

import nltk
import spacy
from spacy.tokens import Doc

from spacy_nlpext import Grammar
from spacy_nlpext.formats.files import read_lines
from spacy_nlpext.pcfg.treebank import read_treebank

from .harness import CORPORA, Row, print_rows, seconds

BERKELEY = "Berkeley 1.7 (stated)"
SENTENCES_PER_SECOND, WORDS_PER_SECOND, TRAINING_SECONDS, LOADING_SECONDS = 17.6, 341, 515, 1


def _parsing(sentences: list[list[str]]) -> list[Row]:
    nlp = spacy.blank("en")
    grammar = nlp.add_pipe("nlpext_pcfg").engine
    nlp("This compiles or loads the kernels.")

    def docs() -> list[Doc]:
        starts = ([i == 0 for i in range(len(words))] for words in sentences)
        return [Doc(nlp.vocab, w, sent_starts=s) for w, s in zip(sentences, starts, strict=True)]

    def command() -> None:
        arguments = [str(Path(sys.executable).with_name("nlpext")), "parse", "--tokenized"]
        text = "\n".join(map(" ".join, sentences)).encode()
        subprocess.run(arguments, input=text, capture_output=True, check=True)

    ways = {
        "nlp.pipe": lambda: list(nlp.pipe(docs())),
        "nlp(doc), one at a time": lambda: [nlp(doc) for doc in docs()],
        "Grammar.parse_many": lambda: grammar.parse_many(sentences),
        "nlpext parse, with start-up": command,
    }
    n, peer = len(sentences), len(sentences) / SENTENCES_PER_SECOND
    rows = [
        Row(f"Parse GUM test: {name}", BERKELEY, min(map(seconds, [work] * 2)), peer, 10, n, "sent")
        for name, work in ways.items()
    ]
    novel = "\n\n".join(read_lines(CORPORA / "eltec_eng/test.txt.xz"))[:500_000]
    n = sum(not token.is_space for token in nlp.make_doc(novel))
    spent = seconds(lambda: nlp(novel))
    return [
        *rows,
        Row("Parse a novel as one Doc", BERKELEY, spent, n / WORDS_PER_SECOND, 10, n, "words"),
    ]


def _exact(sentences: list[list[str]]) -> Row:
    """Both parse with the same plain treebank grammar, and must find the same probability."""
    trees = list(read_treebank(CORPORA / "gum/train.ptb.gz"))
    ours = Grammar.from_text(Grammar.train(trees, method="plain").to_text())
    productions = [rule for tree in trees for rule in tree.to_nltk().productions()]
    grammar = nltk.induce_pcfg(nltk.Nonterminal("ROOT"), productions)
    theirs = nltk.ViterbiParser(grammar, max_time=None)
    plain = (words for words in sentences if len(words) == 14 and all(map(str.isalpha, words[:-1])))
    words = next(words for words in plain if ours.parse(words))
    best: list[nltk.ProbabilisticTree] = []
    their_seconds = seconds(lambda: best.extend(theirs.parse(words)))
    assert abs(math.log(best[0].prob()) - ours.parse(words).log_prob) < 1e-6
    our_seconds = seconds(lambda: ours.parse_many([words] * 100)) / 100
    return Row("Exact parse of 14 words, plain grammar", "NLTK", our_seconds, their_seconds, 1000)


def rows() -> list[Row]:
    """Time loading, parsing and training."""
    sentences = [tree.leaves() for tree in read_treebank(CORPORA / "gum/test.ptb.gz")]
    loading = min(seconds(Grammar.default) for _ in range(5))
    training = seconds(lambda: Grammar.train_file(CORPORA / "gum/train.ptb.gz"))
    return [
        Row("Load the bundled grammar", BERKELEY, loading, LOADING_SECONDS, 10),
        *_parsing(sentences),
        _exact(sentences),
        Row("Train on GUM", BERKELEY, training, TRAINING_SECONDS, 3),
    ]


if __name__ == "__main__":
    print_rows(rows())
