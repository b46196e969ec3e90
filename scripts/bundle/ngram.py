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
from spacy_nlpext.formats.files import read_json, read_jsonl, read_lines
from spacy_nlpext.text.sentences import sentence_starts

ORDER, BITS = 3, 6
PRUNE = {
    "novels": [2, 2, 3],
    "wikipedia": [1, 1, 1],
    "web": [0, 0, 0],
    "science": [0, 0, 1],
    "requests": [0, 0, 1],
}


def sentences(paragraphs: Iterable[str], whole_every: int = 0) -> Iterator[str]:
    """Split paragraphs, but leave some whole: users also score lines of several sentences."""
    for number, text in enumerate(paragraphs, 1):
        starts = [0] if whole_every and number % whole_every == 0 else sentence_starts(text)
        yield from (text[start:end] for start, end in pairwise([*starts, len(text)]))


def wikipedia(path: Path) -> Iterator[str]:
    """Yield WikiText's paragraphs with its escapes undone.

    Each <unk> becomes a word of its own, which pruning removes. Left as it is, it would teach
    the model that unknown words are common, and garbled text would score well.
    """
    numbers = count()
    for line in read_lines(path):
        if line.strip() and not line.startswith(" = "):
            line = re.sub(r" @(.)@ ", r"\1", line).replace(" 't ", "'t ")
            yield re.sub("<unk>", lambda _: f"Rare{next(numbers)}", line)


def treebank(path: Path) -> list[str]:
    """Return the sentences of a CoNLL-U file as they were written."""
    return [line[9:] for line in read_lines(path) if line.startswith("# text = ")]


def both_quotes(lines: Iterable[str]) -> Iterator[str]:
    """Write every fourth line with curly apostrophes and quotes, as word processors do."""
    for number, line in enumerate(lines):
        if number % 4 == 0:
            line = re.sub(r'"([^"]*)"', r"“\1”", re.sub(r"(?<=\w)'", "’", line))
        yield line


def build(corpora: Path) -> NgramModel:
    """Mix a pruned model of each kind of text, with weights tuned on web text and Wikipedia."""
    questions = read_jsonl(corpora / "arc/easy_train.jsonl.gz")
    texts = {
        "novels": sentences(read_lines(corpora / "eltec_eng/train.txt.xz"), 4),
        "wikipedia": sentences(wikipedia(corpora / "wikitext2/wiki.train.tokens.gz"), 4),
        "web": treebank(corpora / "ud_english_ewt/en_ewt-ud-train.conllu.gz"),
        "science": sentences(record["question"] for _, record in questions),
        "requests": [
            text for text, _ in read_json(corpora / "clinc150/data_full.json.gz")["train"]
        ],
    }
    models = [
        NgramModel.train(
            both_quotes(lines), ORDER, tokenizer="words", lowercase=True, prune=PRUNE[name]
        )
        for name, lines in texts.items()
    ]
    dev = treebank(corpora / "ud_english_ewt/en_ewt-ud-dev.conllu.gz")
    dev += list(sentences(wikipedia(corpora / "wikitext2/wiki.valid.tokens.gz")))[::10]
    return NgramModel.mix(models, dev=dev).quantize(BITS)


def fluency(model: NgramModel, lines: list[str]) -> dict[str, float]:
    """Return how often a sentence of five words or more beats a spoilt copy in perplexity."""
    rng = random.Random(0)
    split = [words for line in lines if len(set(words := line.split())) >= 5]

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

    clean = np.array(model.perplexity_many(map(" ".join, split)))
    return {
        spoil.__name__: float(
            np.mean(clean < model.perplexity_many(" ".join(spoil(w)) for w in split))
        )
        for spoil in (shuffled, swapped, garbled)
    }


def main(corpora: Path, output: Path) -> None:
    model = build(corpora)
    model.to_disk(output, compress=True)
    print(model, model.ngram_counts, model.facts, f"{output.stat().st_size:,} bytes")
    for name, lines in {
        "GUM dev": treebank(corpora / "gum/dev.conllu.xz"),
        "GUM test": treebank(corpora / "gum/test.conllu.xz"),
        "EWT test": treebank(corpora / "ud_english_ewt/en_ewt-ud-test.conllu.gz"),
        "ELTeC test": list(sentences(read_lines(corpora / "eltec_eng/test.txt.xz"))),
    }.items():
        figures = model.evaluate(lines) | fluency(model, lines)
        print(name, {key: round(value, 4) for key, value in figures.items()})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
