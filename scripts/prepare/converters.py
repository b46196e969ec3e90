"""One converter per corpus, from its download to the files that the workflows read."""

import ast
import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from .download import Converter, Files, as_jsonl, as_lines, only_member, repository

_SPLITS = ("train", "dev", "test")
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


def unchanged(*paths: str) -> Converter:
    """Return a converter that only compresses these files of a repository."""

    def convert(folder: Path) -> Files:
        top = repository(folder)
        for path in paths:
            yield f"{PurePosixPath(path).name}.gz", (top / path).read_bytes()

    return convert


def wikitext2(folder: Path) -> Files:
    for split in ("train", "valid", "test"):
        yield f"wiki.{split}.tokens.gz", only_member(folder / f"{split}.zip")


def eltec(folder: Path) -> Files:
    """The paragraphs of each novel's body, one a line, without notes or markup."""
    splits: dict[str, list[str]] = {"train": [], "test": []}
    for novel in sorted((repository(folder) / "level1").iterdir(), key=lambda file: file.name):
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
    top = repository(folder)
    listing = (top / "splits.md").read_text("utf-8")
    sections = dict(section.split(None, 1) for section in listing.split("\n## ")[1:])
    documents = ["document\tgenre\tsplit\ttrees"]
    for split in _SPLITS:
        trees: list[str] = []
        dependencies: list[str] = []
        for name, genre in sorted(re.findall(r"(GUM_(?!reddit)([a-z]+)_\S+)", sections[split])):
            flat = " ".join((top / "const" / f"{name}.ptb").read_text("utf-8").split())
            found = [f"(ROOT {tree.strip()}" for tree in flat.split("(ROOT ")[1:]]
            documents.append(f"{name}\t{genre}\t{split}\t{len(found)}")
            trees += found
            dependencies.append((top / "dep" / f"{name}.conllu").read_text("utf-8").strip() + "\n")
        yield f"{split}.ptb.gz", as_lines(trees)
        yield f"{split}.conllu.xz", as_lines(dependencies)
    yield "docs.tsv", as_lines(documents)


def snips(folder: Path) -> Files:
    """Rows of intent, tokens and BIO tags."""
    for split in _SPLITS:
        source = repository(folder) / "data" / "snips" / split
        columns = [
            [" ".join(line.split()) for line in (source / name).read_text("utf-8").splitlines()]
            for name in ("label", "seq.in", "seq.out")
        ]
        yield f"{split}.tsv.gz", as_lines("\t".join(row) for row in zip(*columns, strict=True))


def hwu64(folder: Path) -> Files:
    """The first of the authors' ten folds. The domain is the intent up to its first underscore."""
    for split in ("train", "test"):
        data = json.loads((folder / f"{split}.json").read_bytes())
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
    for part in ("easy_train", "easy_validation", "easy_test", "challenge_train"):
        requests = gzip.decompress((folder / f"{part}.jsonl.gz").read_bytes()).splitlines()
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
    data = repository(folder) / "data"
    for split in _SPLITS:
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
    source = (repository(folder) / "benchmarks/english_golden_rules.py").read_text("utf-8")
    rules = next(node.value for node in ast.parse(source).body if isinstance(node, ast.Assign))
    records = ({"text": text, "sentences": found} for text, found in ast.literal_eval(rules))
    yield "english.jsonl.gz", as_jsonl(records)


def coarsewsd20(folder: Path) -> Files:
    """A folder for each word, without the three that have the most sentences."""
    for word in (repository(folder) / "data/CoarseWSD-20").iterdir():
        if word.is_dir() and word.name not in ("bass", "java", "pitcher"):
            for part in ("classes_map", "train.data", "train.gold", "test.data", "test.gold"):
                yield f"{word.name}/{part}.txt.gz", (word / f"{part}.txt").read_bytes()


def geoquery(folder: Path) -> Files:
    data = repository(folder) / "data"
    yield "geography.json.gz", (data / "geography.json").read_bytes()
    yield "geography-db.sqlite.gz", (data / "geography-db.added-in-2020.sqlite").read_bytes()


CONVERTERS: dict[str, Converter] = {
    "sighan2005": unchanged(
        *(
            f"gold/{corpus}_{part}.utf8"
            for corpus in ("pku", "msr")
            for part in ("test_gold", "training_words")
        )
    ),
    "ud_chinese_gsdsimp": unchanged(*(f"zh_gsdsimp-ud-{split}.conllu" for split in _SPLITS)),
    "ud_english_ewt": unchanged(*(f"en_ewt-ud-{split}.conllu" for split in _SPLITS)),
    "eltec_eng": eltec,
    "wikitext2": wikitext2,
    "gum": gum,
    "snips": snips,
    "hwu64": hwu64,
    "clinc150": unchanged("data/data_full.json", "data/domains.json"),
    "multi30k": unchanged(
        *(
            f"data/task1/tok/{split}.lc.norm.tok.{lang}"
            for split in ("train", "val", "test_2016_flickr")
            for lang in ("de", "en")
        )
    ),
    "e2e": unchanged("trainset.csv", "devset.csv", "testset_w_refs.csv"),
    "covid_q": unchanged(*(f"dataset_classes/{name}.csv" for name in ("train3", "testA", "testB"))),
    "arc": arc,
    "golden_rules": golden_rules,
    "xquad": unchanged("xquad.en.json", "xquad.zh.json"),
    "xsid": unchanged(
        *(
            f"data/xSID-0.7/{lang}.{part}.conll"
            for lang in ("en", "zh")
            for part in ("valid", "test")
        )
    ),
    "entailment_bank": entailment_bank,
    "woz2": unchanged(
        *(f"data/woz/woz_{split}_en.json" for split in ("train", "validate", "test")),
        "ontologies/ontology_dstc2_en.json",
    ),
    "wnut17": unchanged("wnut17train.conll", "emerging.dev.conll", "emerging.test.annotated"),
    "uci_sentiment": unchanged(
        *(
            f"microsoftml/202/data/sentiment_analysis/{site}_labelled.txt"
            for site in ("amazon_cells", "imdb", "yelp")
        )
    ),
    "google_analogies": unchanged("questions-words.txt"),
    "semeval2010_task8": unchanged(
        "corpus/SemEval2010_task8_training/TRAIN_FILE.TXT",
        "corpus/SemEval2010_task8_testing_keys/TEST_FILE_FULL.TXT",
    ),
    "up_ewt_srl": unchanged(*(f"UP_English-EWT/en_ewt-up-{s}.conllu" for s in ("dev", "test"))),
    "mams_absa": unchanged(*(f"data/MAMS-ATSA/raw/{s}.xml" for s in ("train", "val", "test"))),
    "coarsewsd20": coarsewsd20,
    "geoquery": geoquery,
}
