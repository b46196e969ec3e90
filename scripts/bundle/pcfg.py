"""Rebuild the bundled English grammar: python -m scripts.bundle.pcfg CORPORA OUTPUT.

A parser with a pretrained encoder learns from the genres of GUM whose licence allows it, and
labels plain text. The bundled grammar learns from both sets of trees.
"""

import csv
import random
import sys
import time
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from spacy_nlpext import Grammar
from spacy_nlpext.formats.conllu import read_sentences
from spacy_nlpext.formats.files import read_lines
from spacy_nlpext.layers.torch_utils import autocast, current_device
from spacy_nlpext.pcfg.tree import Tree
from spacy_nlpext.pcfg.treebank import read_treebank
from spacy_nlpext.text.sentences import sentence_starts
from spacy_nlpext.text.words import split_words

from .pcfg_contacts import remove_contacts

GENRES = {"academic", "bio", "court", "interview", "news", "voyage"}
#: Its text comes from a corpus that states no licence.
LEFT_OUT = "GUM_court_carpet"
ENCODER = "FacebookAI/roberta-base"
NOVEL_WORDS, WIKIPEDIA_WORDS = 130_000, 130_000
MAX_SENTENCE_LENGTH = 60
EPOCHS = 7


def licensed_trees(gum: Path) -> list[Tree]:
    """Return the training trees that a redistributed model may learn from."""
    allowed = [
        row["genre"] in GENRES and row["document"] != LEFT_OUT
        for row in csv.DictReader(read_lines(gum / "docs.tsv"), delimiter="\t")
        if row["split"] == "train"
        for _ in range(int(row["trees"]))
    ]
    trees = read_treebank(gum / "train.ptb.gz")
    return [tree for tree, keep in zip(trees, allowed, strict=True) if keep]


def web_sentences(path: Path) -> Iterator[list[str]]:
    """Yield the words of a CoNLL-U file's sentences."""
    for sentence in read_sentences(path):
        yield [word.form for word in sentence.words]


def wikipedia_paragraphs(path: Path) -> Iterator[str]:
    """Yield WikiText's paragraphs, with the marks of its tokenizer undone."""
    for line in read_lines(path):
        for mark, meaning in [(" @-@ ", "-"), (" @,@ ", ","), (" @.@ ", "."), (" '", "'")]:
            line = line.replace(mark, meaning)
        if not line.startswith(" = "):
            yield line


def sample_sentences(paragraphs: Iterable[str], n_words: int) -> Iterator[list[str]]:
    """Yield the sentences of random paragraphs, until they hold so many words."""
    shuffled = list(paragraphs)
    random.Random(0).shuffle(shuffled)
    for paragraph in shuffled:
        for start, end in pairwise([*sentence_starts(paragraph), len(paragraph)]):
            words = split_words(paragraph[start:end])
            if 0 < len(words) <= MAX_SENTENCE_LENGTH and "<unk>" not in paragraph[start:end]:
                yield words
                n_words -= len(words)
        if n_words <= 0:
            return


def say(message: str) -> None:
    """Report a finished step."""
    print(f"{time.process_time():5.0f} s  {message}", file=sys.stderr)


def main(corpora: Path, output: Path) -> None:
    """Train the teacher, label the text, and train and save the grammar."""
    gold = licensed_trees(corpora / "gum")
    wikipedia = wikipedia_paragraphs(corpora / "wikitext2/wiki.train.tokens.gz")
    text = [
        *web_sentences(corpora / "ud_english_ewt/en_ewt-ud-train.conllu.gz"),
        *sample_sentences(read_lines(corpora / "eltec_eng/train.txt.xz"), NOVEL_WORDS),
        *sample_sentences(wikipedia, WIKIPEDIA_WORDS),
    ]
    teacher = Grammar.train(gold, encoder=ENCODER)
    say(f"trained the teacher on {len(gold):,} trees")
    with autocast(current_device()):
        labelled = [tree for tree in teacher.parse_many(sorted(text, key=len)) if tree]
    say(f"labelled {len(text):,} sentences of {sum(map(len, text)):,} words")
    grammar = Grammar.train([*gold, *labelled], epochs=EPOCHS)
    remove_contacts(grammar).to_disk(output, compress=True)
    say(f"saved {output}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
