"""The short converters, from a corpus's upstream files to those that the workflows read."""

import ast
import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from .files import SPLITS, Files, as_jsonl, as_lines, only_member, unchanged

_TEI = "{http://www.tei-c.org/ns/1.0}"
# Five novels whose authors have no other novel in the collection.
_ELTEC_TEST = {
    "ENG18510_Kingsley",
    "ENG18630_Craik",
    "ENG18860_Hardy",
    "ENG18940_Dixon",
    "ENG19100_Forster",
}
_ELTEC_LEFT_OUT = "ENG18460_Reynolds"
_KNP_HEADER = re.compile(r"# S-ID|[*+] -?\d+[A-Z]")


def wikitext2(folder: Path) -> Files:
    for split in ("train", "valid", "test"):
        yield f"wiki.{split}.tokens.gz", only_member(folder / f"wikitext-2/wiki.{split}.tokens.zip")


def eltec(folder: Path) -> Files:
    """The paragraphs of each novel's body, one a line, without notes or markup."""
    splits: dict[str, list[str]] = {"train": [], "test": []}
    for novel in sorted((folder / "level1").iterdir(), key=lambda file: file.name):
        if novel.suffix == ".xml" and novel.stem != _ELTEC_LEFT_OUT:
            body = ElementTree.fromstring(novel.read_bytes()).find(f"{_TEI}text/{_TEI}body")
            splits["test" if novel.stem in _ELTEC_TEST else "train"].extend(_paragraphs(body))
    for split, paragraphs in splits.items():
        yield f"{split}.txt.xz", as_lines(filter(None, paragraphs))


def _paragraphs(element: ElementTree.Element) -> Iterator[str]:
    for child in element:
        if child.tag == f"{_TEI}p":
            yield " ".join(_text(child).split())
        elif child.tag != f"{_TEI}note":
            yield from _paragraphs(child)


def _text(element: ElementTree.Element) -> str:
    if element.tag == f"{_TEI}note":
        return ""
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)


def gum(folder: Path) -> Files:
    """The official splits, without Reddit, whose text is masked: a tree a line, and CoNLL-U."""
    listing = (folder / "splits.md").read_text("utf-8")
    sections = dict(section.split(None, 1) for section in listing.split("\n## ")[1:])
    documents = ["document\tgenre\tsplit\ttrees"]
    for split in SPLITS:
        trees: list[str] = []
        dependencies: list[str] = []
        for name, genre in sorted(re.findall(r"(GUM_(?!reddit)([a-z]+)_\S+)", sections[split])):
            flat = " ".join((folder / "const" / f"{name}.ptb").read_text("utf-8").split())
            found = [f"(ROOT {tree.strip()}" for tree in flat.split("(ROOT ")[1:]]
            documents.append(f"{name}\t{genre}\t{split}\t{len(found)}")
            trees += found
            dependencies.append(
                (folder / "dep" / f"{name}.conllu").read_text("utf-8").strip() + "\n"
            )
        yield f"{split}.ptb.gz", as_lines(trees)
        yield f"{split}.conllu.xz", as_lines(dependencies)
    yield "docs.tsv", as_lines(documents)


def snips(folder: Path) -> Files:
    """Rows of intent, tokens and BIO tags."""
    for split in SPLITS:
        source = folder / "data" / "snips" / split
        columns = [
            [" ".join(line.split()) for line in (source / name).read_text("utf-8").splitlines()]
            for name in ("label", "seq.in", "seq.out")
        ]
        yield f"{split}.tsv.gz", as_lines("\t".join(row) for row in zip(*columns, strict=True))


def hwu64(folder: Path) -> Files:
    """The first of the authors' ten folds. The domain is the intent up to its first underscore."""
    for split, part in (("train", "merged"), ("test", "mergedTestset")):
        (path,) = folder.glob(f"**/{part}/*.json")
        data = json.loads(path.read_bytes())
        examples = (
            {
                "text": example["text"],
                "domain": example["intent"].partition("_")[0],
                "intent": example["intent"],
                "entities": [
                    {key: entity[key] for key in ("start", "end", "entity", "value")}
                    for entity in example.get("entities", [])
                ],
            }
            for example in data["rasa_nlu_data"]["common_examples"]
        )
        yield f"{split}.jsonl.gz", as_jsonl(examples)


def arc(folder: Path) -> Files:
    """One record per question, from evaluation requests that repeat it for each choice."""
    for path in sorted(folder.glob("**/requests.jsonl.gz")):
        level, split = path.parts[-3].removeprefix("arc_"), path.parts[-2].split("_")[0]
        part = f"{level}_{'validation' if split == 'val' else split}"
        requests = gzip.decompress(path.read_bytes()).splitlines()
        questions = {doc["id"]: doc for doc in (json.loads(line)["doc"] for line in requests)}
        records = (
            {
                "id": doc["id"],
                "question": doc["query"].removeprefix("Question:").removesuffix("Answer:").strip(),
                "choices": doc["choices"],
                "answer": doc["choices"][doc["gold"]],
                "answer_index": doc["gold"],
            }
            for doc in questions.values()
        )
        yield f"{part}.jsonl.gz", as_jsonl(records)


def entailment_bank(folder: Path) -> Files:
    """Task 1, with its packed ``$name$ = value`` strings split into fields, and the facts."""
    data = folder / "data"
    for split in SPLITS:
        records = []
        source = data / f"processed_data/angles/task_1/{split}.jsonl"
        for row in map(json.loads, source.read_bytes().splitlines()):
            _, *packed = re.split(r" ; \$(\w+)\$ = ", f"{row['input']} ; {row['output']}")
            records.append({"id": row["id"], **dict(zip(packed[::2], packed[1::2], strict=True))})
        yield f"{split}.jsonl.gz", as_jsonl(records)
    facts = "worldtree_corpus_sentences_extended.json"
    release = data / "public_dataset/entailment_trees_emnlp2021_data_v2/supporting_data"
    yield f"{facts}.gz", (release / facts).read_bytes()


def golden_rules(folder: Path) -> Files:
    """pySBD's hard cases, read from its Python file without running it."""
    source = (folder / "benchmarks/english_golden_rules.py").read_text("utf-8")
    rules = next(node.value for node in ast.parse(source).body if isinstance(node, ast.Assign))
    records = ({"text": text, "sentences": found} for text, found in ast.literal_eval(rules))
    yield "english.jsonl.gz", as_jsonl(records)


def coarsewsd20(folder: Path) -> Files:
    """A folder for each word, without the three that have the most sentences."""
    for word in (folder / "data/CoarseWSD-20").iterdir():
        if word.is_dir() and word.name not in ("bass", "java", "pitcher"):
            for part in ("classes_map", "train.data", "train.gold", "test.data", "test.gold"):
                yield f"{word.name}/{part}.txt.gz", (word / f"{part}.txt").read_bytes()


def geoquery(folder: Path) -> Files:
    data = folder / "data"
    yield "geography.json.gz", (data / "geography.json").read_bytes()
    yield "geography-db.sqlite.gz", (data / "geography-db.added-in-2020.sqlite").read_bytes()


def gsdsimp(folder: Path) -> Files:
    """The official files. The training set is also written under the name that says it is UD 2."""
    yield from unchanged(folder)
    yield "zh_gsdsimp-ud-train.ud2.conllu.gz", (folder / "zh_gsdsimp-ud-train.conllu").read_bytes()


def uner_ewt(release: Path, draft: Path) -> Files:
    """The draft's tags for other names, which the release lacks, become O."""
    yield from unchanged(release)
    lines = (draft / "en_ewt-ud-train.iob2").read_text("utf-8").splitlines()
    other = re.compile(r"^(\d+\t[^\t]+)\t(?:O|B-O|[BI]-OTH)(?:\t.*)?$")
    yield "en_ewt-ud-train.iob2.gz", as_lines(other.sub(r"\1\tO\t-\t-", line) for line in lines)


def massive(folder: Path) -> Files:
    """Offsets for the ``[slot : value]`` markup, whose spacing may differ from the text's."""
    for path in sorted(folder.glob("data/*.jsonl")):
        splits: dict[str, list[dict[str, Any]]] = {split: [] for split in SPLITS}
        for row in map(json.loads, path.read_bytes().splitlines()):
            places = [at for at, character in enumerate(row["utt"]) if not character.isspace()]
            entities, seen = [], 0
            for before, slot, value in re.findall(r"(.*?)\[(\w+) : (.*?)\]", row["annot_utt"]):
                first = seen + len("".join(before.split()))
                seen = first + len("".join(value.split()))
                entities.append(
                    {"start": places[first], "end": places[seen - 1] + 1, "entity": slot}
                )
            labels = {"domain": row["scenario"], "intent": row["intent"], "entities": entities}
            splits[row["partition"]].append({"id": int(row["id"]), "text": row["utt"], **labels})
        for split, records in splits.items():
            yield f"{path.stem}.{split}.jsonl.gz", as_jsonl(records)


def japanese_words(folder: Path) -> Files:
    """A line of words for each sentence of the KNP files, without the words that are spaces."""
    for split in SPLITS:
        lines = []
        for name in (folder / f"id/{split}.id").read_text("utf-8").split():
            text = (folder / f"knp/{name[:8]}/{name}.knp").read_text("utf-8")
            for sentence in text.split("EOS\n")[:-1]:
                rows = sentence.splitlines()
                words = (row.split(" ")[0] for row in rows if not _KNP_HEADER.match(row))
                lines.append(" ".join(word for word in words if word.strip()))
        yield f"{split}.txt.gz", as_lines(lines)
