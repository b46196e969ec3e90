"""Rebuild the bundled English vocabulary: ``subwords_bundle.py CORPORA OUTPUT``."""

import re
import sys
from collections import Counter
from pathlib import Path

from spacy_nlpext import SubwordModel
from spacy_nlpext.formats.files import read_lines

# The novels are six times as long as the encyclopaedia, which alone has today's words.
WIKITEXT_WEIGHT = 4
# Neither corpus has paragraph breaks, indentation or tabs, which users' texts do.
LAYOUT = ["a\n\n", "a\r\n", "a\r\n\r\n", "\t\t", *("a\n" + " " * n for n in (1, 3, 7, 11, 15))]


def untokenize(line: str) -> str:
    """Undo WikiText's spacing, and drop its marks for rare words and headings."""
    line = re.sub(r" @(.)@ ", r"\1", line).replace(" <unk>", "").strip("= ")
    return re.sub(r" (?=[.,;:!?%)\]]|'s\b)|(?<=[(\[$£]) ", "", re.sub(r'" (.*?) "', r'"\1"', line))


def main(corpora: Path, output: Path) -> None:
    texts = Counter(read_lines(corpora / "eltec_eng/train.txt.xz"))
    for line in read_lines(corpora / "wikitext2/wiki.train.tokens.gz"):
        texts[untokenize(line)] += WIKITEXT_WEIGHT
    texts.update(dict.fromkeys(LAYOUT, 1000))
    model = SubwordModel.train(texts, 32_000, special_tokens=["<pad>", "<s>", "</s>", "<mask>"])
    model.to_disk(output, compress=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
