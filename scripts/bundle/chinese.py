"""Build the bundled Chinese n-gram model and vocabulary, and print the scores for their cards.

    python -m scripts.bundle.chinese CORPORA FOLDER

Both learn from the bundled segmenter's words. It needs the package OpenCC.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from opencc import OpenCC

from spacy_nlpext import NgramModel, Segmenter, SubwordModel
from spacy_nlpext.core.atomic import atomic_file
from spacy_nlpext.core.container import write_container
from spacy_nlpext.formats.files import read_jsonl, read_lines
from spacy_nlpext.subwords.formats.sentencepiece import marker_decoders

from .contacts import without_contacts
from .ngram import BITS, ORDER, fluency, sentences, treebank
from .subwords import LAYOUT, SPECIAL_TOKENS

PRUNE = {"wikipedia": [3, 3, 3], "requests": [0, 0, 1]}
N_PIECES, REQUESTS_WEIGHT = 48_000, 10
#: Taiwan's and Hong Kong's forms of the characters, and how much each counts beside Simplified.
SCRIPTS = {"s2tw": 0.75, "s2hk": 0.25}


def wikipedia(corpora: Path, split: str = "train") -> Iterator[str]:
    """Yield the paragraphs of Chinese Wikipedia."""
    return filter(None, read_lines(corpora / f"wikipedia_zh/{split}.txt.xz"))


def requests(corpora: Path, split: str = "train") -> list[str]:
    """Return MASSIVE's requests to an assistant."""
    return [row["text"] for _, row in read_jsonl(corpora / f"massive/zh-CN.{split}.jsonl.gz")]


def training_texts(corpora: Path) -> dict[str, list[str]]:
    """Return the sentences of each kind of text that hold no contact details."""
    turns = [row["text"] for _, row in read_jsonl(corpora / "crosswoz/train.jsonl.gz")]
    return {
        "wikipedia": list(without_contacts(sentences(wikipedia(corpora), 5))),
        "requests": list(without_contacts([*requests(corpora), *turns])),
    }


def build_ngram(texts: dict[str, list[str]], dev: list[str]) -> NgramModel:
    """Mix a pruned model of each kind of text."""
    models = [
        NgramModel.train(lines, ORDER, tokenizer="segmenter", prune=PRUNE[name])
        for name, lines in texts.items()
    ]
    return NgramModel.mix(models, dev=dev).quantize(BITS)


def save_without_segmenter(model: NgramModel, path: Path) -> None:
    """Save a model that only names the bundled segmenter, which lies beside it."""
    record = model.to_record()
    del record.meta["tokenizer"]["segmenter"]
    record.arrays = {k: v for k, v in record.arrays.items() if not k.startswith("tokenizer/")}
    record.notices.clear()
    with atomic_file(path) as file:
        write_container(file, model.kind, model.format_version, record, compress=True)


def count_words(texts: dict[str, list[str]]) -> Counter[str]:
    """Count the segmenter's words, as written and in Traditional characters."""
    segmenter, counts = Segmenter.default(), Counter[str]()
    for name, lines in texts.items():
        for start in range(0, len(lines), 10_000):
            words = list(chain.from_iterable(segmenter.cut_many(lines[start : start + 10_000])))
            counts.update(words * (REQUESTS_WEIGHT if name == "requests" else 1))
    common = {word: counts[word] for word in without_contacts(counts) if counts[word] > 1}
    counts = Counter({word: 4 * count for word, count in common.items() if word.strip()})
    simplified = dict(counts)
    for name, share in SCRIPTS.items():
        converted = OpenCC(name).convert("\n".join(simplified)).split("\n")
        for word, count in zip(converted, simplified.values(), strict=True):
            counts[word.translate(str.maketrans("“”‘’", "「」『』"))] += int(share * count)
    return counts


def build_subwords(words: Counter[str]) -> SubwordModel:
    """Learn a Unigram model whose pieces lie within words. Chinese marks none with a space."""
    texts = {f"\n{word}": count for word, count in words.items()} | dict.fromkeys(LAYOUT, 1000)
    model = SubwordModel.train(texts, N_PIECES, "unigram", special_tokens=SPECIAL_TOKENS)
    return SubwordModel(replace(model.spec, normalizers=[], decoders=marker_decoders(False, True)))


def print_scores(corpora: Path, model: NgramModel, subwords: SubwordModel) -> None:
    """Print the figures of the cards, for Simplified text and its Traditional form."""
    news = read_lines(corpora / "sighan2005/pku_test_gold.utf8.gz")
    segmenter, traditional = Segmenter.default(), OpenCC("s2tw").convert
    for name, lines in {
        "Wikipedia": list(sentences(wikipedia(corpora, "test"))),
        "GSDSimp": treebank(corpora / "ud_chinese_gsdsimp/zh_gsdsimp-ud-test.conllu.gz"),
        "PKU": list(sentences("".join(line.split()) for line in news if line.strip())),
        "MASSIVE": requests(corpora, "test"),
    }.items():
        words = segmenter.cut_many(lines)
        print(name, fluency(model, words, ""))
        for texts in (lines, list(map(traditional, lines))):
            n_pieces = len(subwords.encode_flat(texts).ids)
            print(
                f"  {model.evaluate(texts)}; {n_pieces / sum(map(len, words)):.3f} pieces a word, "
                f"{sum(map(len, texts)) / n_pieces:.3f} characters a piece"
            )


def main(corpora: Path, folder: Path) -> None:
    texts = training_texts(corpora)
    dev = treebank(corpora / "ud_chinese_gsdsimp/zh_gsdsimp-ud-dev.conllu.gz")
    model = build_ngram(texts, dev + requests(corpora, "dev")[::4])
    save_without_segmenter(model, folder / "ngram-zh.nlpext")
    subwords = build_subwords(count_words(texts))
    subwords.to_disk(folder / "subwords-zh.nlpext", compress=True)
    print(model, model.ngram_counts, model.facts, subwords)
    print_scores(corpora, model, subwords)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
