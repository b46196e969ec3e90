"""The segmenter's speed beside jieba, rjieba and pkuseg.

    python -m benchmarks.segmenter [--training]

pkuseg trains for minutes, so that row runs only with --training.
"""

import io
import logging
import subprocess
import sys
import tempfile
from collections import deque
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import jieba
import jieba.analyse
import rjieba
import spacy

from spacy_nlpext import Segmenter
from spacy_nlpext.formats.files import read_json
from spacy_nlpext.segmenter import jieba as our_jieba
from spacy_nlpext.segmenter.corpus import read_sentences

from .harness import CORPORA, Row, compare, print_rows

GSD = CORPORA / "ud_chinese_gsdsimp"


def texts() -> list[str]:
    """Return news sentences and encyclopaedia paragraphs that no model here was trained on."""
    news = read_sentences(CORPORA / "sighan2005/msr_test_gold.utf8.gz")
    articles = read_json(CORPORA / "xquad/xquad.zh.json.gz")["data"]
    paragraphs = [part["context"] for article in articles for part in article["paragraphs"]]
    return [*map("".join, news), *paragraphs]


def each(function, items):
    """Return work that calls a function on every item, and keeps the results as ours does."""
    return lambda: [function(item) for item in items]


def class_rows(lines: list[str]) -> list[Row]:
    accurate, forward = Segmenter.default(), Segmenter.default("forward")
    document, short = "".join(lines), [line[:10] for line in lines]
    rate = partial(compare, amount=len(document) / 1e3, unit="k chars")
    by_jieba = ("jieba", each(jieba.lcut, lines))
    by_rjieba = ("rjieba, no HMM", each(partial(rjieba.cut, hmm=False), lines))
    return [
        rate("accurate, cut_many", lambda: accurate.cut_many(lines), *by_jieba, target=8),
        rate("accurate, cut on each line", each(accurate.cut, lines), *by_jieba),
        rate("jieba.lcut", each(our_jieba.lcut, lines), *by_jieba),
        rate(
            "jieba.lcut_for_search",
            each(our_jieba.lcut_for_search, lines),
            "jieba",
            each(jieba.lcut_for_search, lines),
        ),
        rate(
            "jieba.analyse.extract_tags",
            each(our_jieba.analyse.extract_tags, lines),
            "jieba",
            each(jieba.analyse.extract_tags, lines),
        ),
        rate(
            "accurate, one long text",
            lambda: accurate.cut(document),
            "jieba",
            lambda: jieba.lcut(document),
        ),
        rate(
            "accurate, texts of 10 characters",
            each(accurate.cut, short),
            "jieba",
            each(jieba.lcut, short),
            amount=sum(map(len, short)) / 1e3,
        ),
        rate(
            "accurate, search_many",
            lambda: accurate.search_many(lines),
            "jieba",
            each(lambda line: list(jieba.tokenize(line, "search")), lines),
        ),
        rate(
            "accurate, cut_many, beside Rust",
            lambda: accurate.cut_many(lines),
            "rjieba",
            each(rjieba.cut, lines),
            target=1,
            repeats=9,
        ),
        rate("forward, cut_many", lambda: forward.cut_many(lines), *by_rjieba, target=1, repeats=9),
        rate(
            "forward, boundaries_many",
            lambda: forward.boundaries_many(lines),
            *by_rjieba,
            target=4,
            repeats=9,
        ),
    ]


def tokenizer_row(lines: list[str]) -> Row:
    def tokenizing(tokenizer: dict[str, str]):
        nlp = spacy.blank("zh", config={"nlp": {"tokenizer": tokenizer}})
        return lambda: deque(nlp.pipe(lines), maxlen=0)

    return compare(
        "accurate, as spaCy's tokenizer",
        tokenizing({"@tokenizers": "spacy-nlpext.Segmenter.v1"}),
        "spaCy with jieba",
        tokenizing({"segmenter": "jieba"}),
        target=7,
        amount=sum(map(len, lines)) / 1e3,
        unit="k chars",
    )


def start_rows(lines: list[str], folder: Path) -> list[Row]:
    def run(*command: str):
        return lambda: subprocess.run([sys.executable, *command], check=True, capture_output=True)

    rows = [
        compare(
            "loading the bundled model",
            lambda: Segmenter.default().cut("研究"),
            "jieba, from its cache",
            lambda: jieba.Tokenizer().lcut("研究"),
            target=10,
            repeats=5,
        )
    ]
    nlpext = str(Path(sys.executable).with_name("nlpext"))
    for name, content in [("one line", lines[:1]), ("a million characters", lines * 4)]:
        path = folder / "input.txt"
        path.write_text("\n".join(content), "utf-8")
        ours, peer = run(nlpext, "segment", str(path)), run("-m", "jieba", str(path))
        rows.append(compare(f"command, {name}", ours, "python -m jieba", peer, repeats=2))
    return rows


def training_row(folder: Path) -> Row:
    import spacy_pkuseg

    train, dev = folder / "train.txt", folder / "dev.txt"
    for path, limit in (train, None), (dev, 1):  # pkuseg scores its second file at every epoch
        sentences = read_sentences(GSD / f"zh_gsdsimp-ud-{path.stem}.conllu.gz")[:limit]
        path.write_text("".join(" ".join(words) + "\n" for words in sentences), "utf-8")

    def ours():
        Segmenter.train(read_sentences(train)).to_disk(folder)

    def peer():
        with redirect_stdout(io.StringIO()):
            spacy_pkuseg.train(str(train), str(dev), str(folder / "pkuseg"))

    ours()
    return compare("training on GSDSimp", ours, "pkuseg", peer, target=10, repeats=1)


def rows(training: bool = False) -> list[Row]:
    jieba.setLogLevel(logging.ERROR)
    lines = texts()
    with tempfile.TemporaryDirectory() as name:
        found = [*class_rows(lines), tokenizer_row(lines), *start_rows(lines, Path(name))]
        return [*found, training_row(Path(name))] if training else found


if __name__ == "__main__":
    print_rows(rows("--training" in sys.argv))
