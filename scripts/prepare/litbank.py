"""LitBank's coreference as one JSON object a document. The split is ours."""

import re
from pathlib import Path
from typing import Any

from .files import SPLITS, Files, as_jsonl

#: Of each ten documents, in the order of their Gutenberg numbers.
_HELD_OUT = {4: "dev", 9: "test"}


def convert(folder: Path) -> Files:
    splits: dict[str, list[dict[str, Any]]] = {split: [] for split in SPLITS}
    paths = sorted(folder.glob("coref/conll/*.conll"), key=lambda p: int(p.name.split("_")[0]))
    for number, path in enumerate(paths):
        document = _document(path, folder / f"coref/tsv/{path.stem}.ann")
        splits[_HELD_OUT.get(number % 10, "train")].append(document)
    for split, documents in splits.items():
        yield f"{split}.jsonl.gz", as_jsonl(documents)


def _document(conll: Path, standoff: Path) -> dict[str, Any]:
    """Words and clusters are in the CoNLL-2012 file, and types and forms in the standoff one."""
    words: list[str] = []
    sentences, mentions = [], []
    opened: dict[str, list[int]] = {}
    for block in conll.read_text("utf-8").split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines() if "\t" in line]
        sentences += [len(words)] if rows else []
        for row in rows:
            for opens, cluster, closes in re.findall(r"(\(?)(\d+)(\)?)", row[-1]):
                if opens:
                    opened.setdefault(cluster, []).append(len(words))
                if closes:
                    mentions.append((opened[cluster].pop(), len(words) + 1, cluster))
            words.append(row[3])
    kinds = {}
    for row in (line.split("\t") for line in standoff.read_text("utf-8").splitlines()):
        if row[0] == "MENTION":
            start, last = (sentences[int(row[at])] + int(row[at + 1]) for at in (2, 4))
            kinds[start, last + 1] = {"type": row[7], "form": row[8]}
    numbers: dict[str, int] = {}
    spans = [
        {"start": start, "end": end, "cluster": numbers.setdefault(cluster, len(numbers))}
        | kinds[start, end]
        for start, end, cluster in sorted(mentions, key=lambda mention: (mention[0], -mention[1]))
    ]
    name = conll.stem.removesuffix("_brat")
    return {"id": name, "words": words, "sentences": sentences, "spans": spans}
