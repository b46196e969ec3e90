"""Lay public corpora out as the responder's workflows train on them.

python -m scripts.prepare.responder {faq,arc,chat} corpora OUTPUT_FOLDER
"""

import csv
import shutil
import sys
from importlib.resources import files
from pathlib import Path

import srsly

from spacy_nlpext.formats.files import read_json, read_lines
from spacy_nlpext.responder.formats import read_pairs

from .science import passages


def faq(corpora: Path, output: Path) -> None:
    """COVID-Q, with a question's class as its answer; also with each third of the classes gone."""
    splits = {
        name: [
            {"question": question, "answer": answer}
            for question, answer in csv.reader(read_lines(corpora / f"covid_q/{name}.csv.gz"))
        ]
        for name in ("train3", "testA", "testB")
    }
    classes = sorted({row["answer"] for row in splits["train3"]}, key=int)
    for third in range(3):
        kept = [row for row in splits["train3"] if row["answer"] not in classes[third::3]]
        splits[f"without_third_{third + 1}"] = kept
    for name, rows in splits.items():
        srsly.write_jsonl(output / f"{name}.jsonl", rows)


def arc(corpora: Path, output: Path) -> None:
    """ARC's training pairs, the facts that come with EntailmentBank, and the science passages."""
    srsly.write_jsonl(output / "passages.jsonl", passages(corpora))
    facts = read_json(corpora / "entailment_bank/worldtree_corpus_sentences_extended.json.gz")
    del facts["ET_addon:0"]  # a placeholder
    rows = ({"id": key, "passage": text} for key, text in facts.items() if text.strip())
    srsly.write_jsonl(output / "facts.jsonl", rows)
    for name in ("easy_train.jsonl.gz", "challenge_train.jsonl.gz"):
        shutil.copyfile(corpora / "arc" / name, output / name)


def chat(corpora: Path, output: Path) -> None:
    """The English conversations of chatterbot-corpus, with a tenth of the turns held out."""
    entries = read_pairs(str(files("chatterbot_corpus") / "data/english"))
    distinct = dict.fromkeys((entry.question, entry.answer, entry.history) for entry in entries)
    rows = [dict(zip(("question", "answer", "history"), row, strict=True)) for row in distinct]
    srsly.write_jsonl(output / "train.jsonl", (row for i, row in enumerate(rows) if i % 10))
    srsly.write_jsonl(output / "test.jsonl", rows[::10])


if __name__ == "__main__":
    workflow, corpora_folder, output_folder = sys.argv[1:]
    Path(output_folder).mkdir(parents=True, exist_ok=True)
    {"faq": faq, "arc": arc, "chat": chat}[workflow](Path(corpora_folder), Path(output_folder))
