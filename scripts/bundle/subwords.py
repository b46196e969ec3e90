"""Build the bundled English vocabulary: python -m scripts.bundle.subwords CORPORA OUTPUT."""

import sys
from collections import Counter
from itertools import islice
from pathlib import Path

from spacy_nlpext import SubwordModel

from . import english
from .contacts import without_contacts

SPECIAL_TOKENS = ["<pad>", "<s>", "</s>", "<mask>"]
# The corpora have no paragraph breaks, indentation or tabs, which users' texts do.
LAYOUT = ["a\n\n", "a\r\n", "a\r\n\r\n", "\t\t", *("a\n" + " " * n for n in (1, 3, 7, 11, 15))]


def build(corpora: Path) -> SubwordModel:
    """Learn byte-level BPE, counting the small corpora of today's prose several times."""
    texts: Counter[str] = Counter(dict.fromkeys(LAYOUT, 1000))
    for paragraphs, weight in [
        (english.simple_wikipedia(corpora), 1),
        ((text.replace(" <unk>", "") for text in english.wikitext(corpora)), 4),
        (english.textbooks(corpora), 3),
        (english.requests(corpora), 10),
        (islice(english.novels(corpora), None, None, 2), 1),
    ]:
        for text in without_contacts(english.both_quotes(paragraphs)):
            texts[text.replace("<unk>", "")] += weight
    return SubwordModel.train(texts, 32_000, special_tokens=SPECIAL_TOKENS)


if __name__ == "__main__":
    build(Path(sys.argv[1])).to_disk(sys.argv[2], compress=True)
