"""Build the bundled English n-gram model, and print the scores for its card.

python -m scripts.bundle.ngram CORPORA OUTPUT
"""

import random
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import count, pairwise
from pathlib import Path

import numpy as np

from spacy_nlpext import NgramModel
from spacy_nlpext.formats.files import read_lines
from spacy_nlpext.text.sentences import sentence_starts
from spacy_nlpext.text.words import split_words

from . import english
from .contacts import has_contact, without_contacts

ORDER, BITS = 3, 6
PRUNE = {
    english.simple_wikipedia: [6, 6, 6],
    english.wikitext: [1, 2, 2],
    english.textbooks: [1, 1, 2],
    english.novels: [5, 5, 6],
    english.requests: [0, 0, 1],
}
_DIGIT = re.compile(r"\d")


def sentences(paragraphs: Iterable[str], whole_every: int = 0) -> Iterator[str]:
    """Split paragraphs, but leave some whole: users also score lines of several sentences."""
    for number, text in enumerate(paragraphs, 1):
        starts = [0] if whole_every and number % whole_every == 0 else sentence_starts(text)
        yield from (text[start:end] for start, end in pairwise([*starts, len(text)]))


def training_lines(paragraphs: Iterator[str]) -> Iterator[str]:
    """Yield sentences that hold no contact details, as written or once split into words.

    Each <unk> becomes a word of its own, which pruning removes. Left as it is, it would teach
    the model that unknown words are common, and garbled text would score well.
    """
    numbers = count()
    for line in without_contacts(sentences(english.both_quotes(paragraphs), 5)):
        if not (_DIGIT.search(line) and has_contact(" ".join(split_words(line)))):
            yield re.sub("<unk>", lambda _: f"Rare{next(numbers)}", line)


def treebank(path: Path) -> list[str]:
    """Return the sentences of a CoNLL-U file as they were written."""
    return [line[9:] for line in read_lines(path) if line.startswith("# text = ")]


def build(corpora: Path) -> NgramModel:
    """Mix a pruned model of each kind of text. Only the weights are tuned on GUM and EWT."""
    models = [
        NgramModel.train(
            training_lines(read(corpora)), ORDER, tokenizer="words", lowercase=True, prune=prune
        )
        for read, prune in PRUNE.items()
    ]
    dev = treebank(corpora / "ud_english_ewt/en_ewt-ud-dev.conllu.gz")
    dev += treebank(corpora / "gum/dev.conllu.xz")
    return NgramModel.mix(models, dev=dev).quantize(BITS)


def fluency(model: NgramModel, lines: Iterable[list[str]], space: str = " ") -> dict[str, float]:
    """Return how often a sentence of five words or more beats a spoilt copy in perplexity."""
    rng = random.Random(0)
    split = [words for words in lines if len(set(words)) >= 5]

    def shuffled(words: list[str]) -> list[str]:
        while (copy := rng.sample(words, len(words))) == words:
            pass
        return copy

    def swapped(words: list[str]) -> list[str]:
        i = rng.choice([i for i in range(len(words) - 1) if words[i] != words[i + 1]])
        return [*words[:i], words[i + 1], words[i], *words[i + 2 :]]

    def garbled(words: list[str]) -> list[str]:
        spoilt = rng.sample(range(len(words)), len(words) // 3)
        scramble = {
            i: "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=len(words[i]))) for i in spoilt
        }
        return [scramble.get(i, word) for i, word in enumerate(words)]

    clean = np.array(model.perplexity_many(map(space.join, split)))
    return {
        spoil.__name__: float(
            np.mean(clean < model.perplexity_many(space.join(spoil(w)) for w in split))
        )
        for spoil in (shuffled, swapped, garbled)
    }


def main(corpora: Path, output: Path) -> None:
    model = build(corpora)
    model.to_disk(output, compress=True)
    print(model, model.ngram_counts, model.facts, f"{output.stat().st_size:,} bytes")
    for name, lines in {
        "GUM test": treebank(corpora / "gum/test.conllu.xz"),
        "EWT test": treebank(corpora / "ud_english_ewt/en_ewt-ud-test.conllu.gz"),
        "ELTeC test": list(sentences(read_lines(corpora / "eltec_eng/test.txt.xz"))),
    }.items():
        figures = model.evaluate(lines) | fluency(model, map(str.split, lines))
        print(name, {key: round(value, 4) for key, value in figures.items()})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
