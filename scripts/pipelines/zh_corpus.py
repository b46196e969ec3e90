"""Choose the text that the teacher of `zh_nlpext_sm` labels, and read it with Chinese BERT.

    python -m scripts.pipelines.zh_corpus CORPORA FOLDER

FOLDER holds what `chinese_treebank` wrote. It gets ``words.txt`` (all raw text, segmented),
``silver.txt`` (the chosen sentences) and BERT's state for each word. BERT is not tuned, so it
reads each sentence once. A run that was stopped goes on where it was.
"""

import random
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from spacy_nlpext import Segmenter
from spacy_nlpext.core.arrays import Array, batches
from spacy_nlpext.formats.files import read_jsonl, read_lines
from spacy_nlpext.layers.encoder import Encoder

from ..bundle.chinese import requests, wikipedia
from ..bundle.chinese_treebank import cut, read_rows
from ..bundle.ngram import sentences

BERT, N_LAYERS = "google-bert/bert-base-chinese", 8
N_WORDS, SHARD_SENTENCES, MAX_WORDS, MIN_NEW_SHARE = 250_000, 1000, 45, 0.2
#: BERT's time sets this limit: it reads about 30 sentences a second on one core.
MAX_SENTENCES = 10_000
#: Headlines and requests end with no full stop, and nearly all of the treebank ends with one.
UNFINISHED_SHARE = 0.08
# BERT's vocabulary has no capitals, curly quotes, dashes or ellipsis.
_KNOWN_FORMS = str.maketrans("“”‘’—…", "「」『』-.")


def read_words(path: Path) -> list[list[str]]:
    """Read sentences whose words have spaces between them."""
    return [line.split() for line in read_lines(path)]


def write_words(path: Path, found: Iterable[list[str]]) -> None:
    path.write_text("".join(" ".join(words) + "\n" for words in found), encoding="utf-8")


def segmented(texts: Iterable[str]) -> list[list[str]]:
    """Return the words of each distinct text, in random order."""
    distinct, segmenter = list(dict.fromkeys(texts)), Segmenter.default()
    random.Random(0).shuffle(distinct)
    return [words for some in batches(distinct, 1 << 18) for words in cut(segmenter, some)]


def with_new_words(found: list[list[str]], seen: Counter[str], n_words: int) -> Iterator[list[str]]:
    """Yield sentences that teach new words, which leaves out Wikipedia's formulaic stubs."""
    for words in found:
        n_new = sum(seen[word] < 2 and not word.isascii() for word in words)
        if n_words > 0 and 2 < len(words) <= MAX_WORDS and n_new >= MIN_NEW_SHARE * len(words):
            seen.update(words)
            n_words -= len(words)
            yield words


def choose(corpora: Path, folder: Path) -> None:
    turns = [row["text"] for _, row in read_jsonl(corpora / "crosswoz/train.jsonl.gz")]
    sources = [
        (segmented(requests(corpora)), 0.04),
        (segmented(sentences(turns)), 0.02),
        (segmented(sentences(wikipedia(corpora))), 0.94),
    ]
    write_words(folder / "words.txt", (words for found, _ in sources for words in found))
    seen, chance = Counter[str](), random.Random(0)
    chosen = [
        words[:-1] if words[-1] == "。" and chance.random() < UNFINISHED_SHARE else words
        for found, share in sources
        for words in with_new_words(found, seen, int(share * N_WORDS))
    ]
    chance.shuffle(chosen)
    write_words(folder / "silver.txt", chosen[:MAX_SENTENCES])


def read_states(folder: Path, name: str) -> Array:
    """Return BERT's states for the words of ``train``, ``dev`` or ``silver``, as far as it got."""
    return np.concatenate([np.load(path) for path in sorted(folder.glob(f"bert-{name}-*.npy"))])


def main(corpora: Path, folder: Path) -> None:
    if not (folder / "silver.txt").exists():
        choose(corpora, folder)
    texts = {
        split: [[row.form for row in rows] for rows in read_rows(folder / f"gsd-{split}.conllu")]
        for split in ("dev", "train")
    }
    encoder = Encoder.load(BERT, N_LAYERS)
    for name, found in (texts | {"silver": read_words(folder / "silver.txt")}).items():
        for start in range(0, len(found), SHARD_SENTENCES):
            if not (path := folder / f"bert-{name}-{start:06}.npy").exists():
                pieces = [
                    encoder.tokenize_words([word.lower().translate(_KNOWN_FORMS) for word in words])
                    for words in found[start : start + SHARD_SENTENCES]
                ]
                np.save(path, encoder.embed_pieces(pieces)[1].astype(np.float16))
                print(f"{path.name}, {time.process_time():.0f} s", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
