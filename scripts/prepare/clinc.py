"""Write CLINC150's splits as JSON Lines: train (in scope only), dev and test."""

import json
from pathlib import Path

import typer

from spacy_nlpext.core.atomic import atomic_file
from spacy_nlpext.formats.files import read_json

SPLITS = {"train": ["train"], "dev": ["val", "oos_val"], "test": ["test", "oos_test"]}


def main(corpus: Path, output: Path) -> None:
    """Convert the prepared folder CORPUS into the folder OUTPUT."""
    data, domains = read_json(corpus / "data_full.json.gz"), read_json(corpus / "domains.json.gz")
    domain_of = {intent: domain for domain, intents in domains.items() for intent in intents}
    for name, parts in SPLITS.items():
        with atomic_file(output / f"{name}.jsonl") as file:
            for text, intent in (row for part in parts for row in data[part]):
                record = {"text": text, "intent": intent, "domain": domain_of.get(intent)}
                file.write(f"{json.dumps(record)}\n".encode())


if __name__ == "__main__":
    typer.run(main)
