"""The English text that the bundled n-gram model and vocabulary learn from.

A model that stores runs of words may use only text that is itself openly licensed, so corpora
whose licence covers just their annotations, such as EWT, are not here.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from spacy_nlpext.formats.files import read_json, read_jsonl, read_lines


def simple_wikipedia(corpora: Path) -> Iterator[str]:
    """Yield the paragraphs of Simple English Wikipedia."""
    for _, article in read_jsonl(corpora / "wikipedia_simple/articles.jsonl.xz"):
        yield from article["text"].split("\n")


def wikitext(corpora: Path, split: str = "train") -> Iterator[str]:
    """Yield WikiText's paragraphs with its spacing undone. Rare words stay ``<unk>``."""
    for line in read_lines(corpora / f"wikitext2/wiki.{split}.tokens.gz"):
        if line.strip() and not line.startswith(" = "):
            line = re.sub(r'" (.*?) "', r'"\1"', re.sub(r" @(.)@ ", r"\1", line.strip()))
            yield re.sub(r" (?=[.,;:!?%)\]]|'[st]\b)|(?<=[(\[$£]) ", "", line)


def textbooks(corpora: Path) -> Iterator[str]:
    """Yield the paragraphs of OpenStax's books, and science questions."""
    for _, passage in read_jsonl(corpora / "openstax/passages.jsonl.xz"):
        yield passage["text"]
    for _, record in read_jsonl(corpora / "arc/easy_train.jsonl.gz"):
        yield record["question"]


def novels(corpora: Path) -> Iterator[str]:
    """Yield the paragraphs of ELTeC's novels, the one large source of dialogue."""
    return read_lines(corpora / "eltec_eng/train.txt.xz")


def requests(corpora: Path) -> Iterator[str]:
    """Yield what people have asked of assistants."""
    for text, _ in read_json(corpora / "clinc150/data_full.json.gz")["train"]:
        yield text
    for _, record in read_jsonl(corpora / "massive/en-US.train.jsonl.gz"):
        yield record["text"]


def both_quotes(paragraphs: Iterator[str]) -> Iterator[str]:
    """Write every fourth paragraph with curly apostrophes and quotes, as word processors do."""
    for number, text in enumerate(paragraphs):
        if number % 4 == 0:
            text = re.sub(r'"([^"]*)"', r"“\1”", re.sub(r"(?<=\w)'", "’", text))
        yield text
