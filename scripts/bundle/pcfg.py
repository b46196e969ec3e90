"""Rebuild the bundled English grammar: python -m scripts.bundle.pcfg CORPORA WORK OUTPUT.

A parser with a pretrained encoder learns from the English Web Treebank, and labels plain text. The
bundled grammar learns from both sets of trees. The teacher and its trees are kept in the folder
WORK, and a second run takes them from there.
"""

import sys
import time
from pathlib import Path

from spacy_nlpext import Grammar
from spacy_nlpext.core.arrays import batches
from spacy_nlpext.pcfg.tree import Tree
from spacy_nlpext.pcfg.treebank import read_treebank

from .pcfg_contacts import remove_contacts
from .pcfg_text import unlabelled_sentences

TEACHER = {
    "encoder": "FacebookAI/roberta-base",
    "epochs": 5,
    "tune_epochs": 0,
    "grammars": 1,
    "rounds": 3,
}
#: How many sentences the teacher labels. It reads about 35 a second on one core.
N_LABELLED = 14_043
EPOCHS = 9
_SAVED_WORDS = 20_000


def say(message: str) -> None:
    """Report a finished step."""
    print(f"{time.process_time():5.0f} s  {message}", file=sys.stderr)


def teacher_trees(corpora: Path, work: Path, gold: list[Tree]) -> list[Tree]:
    """Return the teacher's trees for the unlabelled text, going on from what WORK holds."""
    teacher, labelled = work / "teacher.nlpext", work / "labelled.ptb"
    if not teacher.exists():
        Grammar.train(gold, **TEACHER).to_disk(teacher)
        say(f"trained the teacher on {len(gold):,} trees")
    n_done = len(list(read_treebank(labelled))) if labelled.exists() else 0
    if text := unlabelled_sentences(corpora)[n_done:N_LABELLED]:
        grammar = Grammar.from_disk(teacher)
        for batch in batches(text, _SAVED_WORDS):
            trees = grammar.parse_many(sorted(batch, key=len))
            with labelled.open("a", encoding="utf-8") as file:
                file.write("".join(f"{tree}\n" for tree in trees))
        say(f"labelled {len(text):,} sentences of {sum(map(len, text)):,} words")
    return list(read_treebank(labelled))


def main(corpora: Path, work: Path, output: Path) -> None:
    """Train the teacher, label the text, and train and save the grammar."""
    work.mkdir(parents=True, exist_ok=True)
    gold = list(read_treebank(corpora / "ewt_propbank/train.ptb.gz"))
    trees = gold + teacher_trees(corpora, work, gold)
    remove_contacts(Grammar.train(trees, epochs=EPOCHS)).to_disk(output, compress=True)
    say(f"saved {output}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
