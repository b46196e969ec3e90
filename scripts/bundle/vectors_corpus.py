"""The texts from which the static vectors are distilled: training splits only."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from spacy_nlpext.formats.files import read_json, read_jsonl, read_lines
from spacy_nlpext.text.chinese import HAN_RUN, has_han

from . import chinese

#: A fragment of prose is used while it holds a piece that was seen fewer times than this.
ENOUGH, ENOUGH_CHINESE = 8, 3
MAX_LENGTH = 14
_CLAUSE_END = re.compile(r"<unk>|[.!?;:,=()\"“”—]")


def requests(corpora: Path) -> dict[str, list[str]]:
    """Return the short requests and questions of each corpus, less any that it holds out."""
    clinc = read_json(corpora / "clinc150/data_full.json.gz")
    held_out = [
        text for split in ("val", "test", "oos_val", "oos_test") for text, _ in clinc[split]
    ]
    held_out += _snips(corpora, "dev") + _snips(corpora, "test")
    held_out += _field(corpora / "hwu64/test.jsonl.gz")
    barred = set(map(_letters, held_out))
    found = {
        "clinc150": [text for text, _ in clinc["train"]],
        "hwu64": _field(corpora / "hwu64/train.jsonl.gz"),
        "snips": _snips(corpora, "train")[::3],
        "arc": _field(corpora / "arc/easy_train.jsonl.gz", "question"),
    }
    return {
        name: [text for text in dict.fromkeys(texts) if _letters(text) not in barred]
        for name, texts in found.items()
    }


def prose(corpora: Path, tokenizer: Tokenizer) -> list[str]:
    """Return short fragments that between them show each piece in several contexts."""
    seen = np.zeros(tokenizer.get_vocab_size(), np.int64)
    chosen = []
    for name, step in (("wikitext2/wiki.train.tokens.gz", 1), ("eltec_eng/train.txt.xz", 6)):
        fragments = list(_fragments(list(read_lines(corpora / name))[::step]))
        random.Random(0).shuffle(fragments)
        for fragment in fragments:
            ids = tokenizer.encode(fragment, add_special_tokens=False).ids
            if ids and seen[ids].min() < ENOUGH:
                seen[ids] += 1
                chosen.append(fragment)
    return chosen


def chinese_requests(corpora: Path) -> list[str]:
    """Return half of MASSIVE's training requests, less any that it also holds out."""
    train, *held_out = (chinese.requests(corpora, split) for split in ("train", "dev", "test"))
    barred = {_letters(text) for texts in held_out for text in texts}
    return [
        text for text in dict.fromkeys(train[::2]) if _letters(text) not in barred and has_han(text)
    ]


def chinese_prose(corpora: Path) -> list[str]:
    """Return short clauses that between them show each character in several contexts."""
    paragraphs = islice(chinese.wikipedia(corpora), 0, None, 4)
    clauses = [c for text in paragraphs for c in HAN_RUN.findall(text) if 3 < len(c) <= MAX_LENGTH]
    random.Random(0).shuffle(clauses)
    seen, chosen = Counter[str](), []
    for clause in clauses:
        if min(seen[character] for character in clause) < ENOUGH_CHINESE:
            seen.update(clause)
            chosen.append(clause)
    return chosen


def _fragments(paragraphs: list[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        for clause in _CLAUSE_END.split(re.sub(" @(.)@ ", r"\1", paragraph)):
            words = clause.split()
            n_parts = -(-len(words) // MAX_LENGTH) if len(words) > 2 else 0
            for i in range(n_parts):
                yield " ".join(words[i * len(words) // n_parts : (i + 1) * len(words) // n_parts])


def _field(path: Path, name: str = "text") -> list[str]:
    return [row[name] for _, row in read_jsonl(path)]


def _snips(corpora: Path, split: str) -> list[str]:
    return [line.split("\t")[1] for line in read_lines(corpora / f"snips/{split}.tsv.gz")]


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text.lower())
