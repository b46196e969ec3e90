"""Relations and dependency graphs, beside the bare encoder that they run on.

    python -m benchmarks.relations [FOLDER]

FOLDER (training) holds the pipelines of the workflow steps ``relations`` and ``graphs``. No peer
comes trained for these corpora, so the other side is the same network in `transformers`, reading
the same texts in batches of 32 and doing nothing with its output.
"""

import sys
from itertools import islice
from pathlib import Path

import spacy
import torch
from transformers import AutoModel, AutoTokenizer

from spacy_nlpext.relations.corpus import examples_of, read_samples
from spacy_nlpext.relations.graphs.corpus import read_graphs

from .harness import CORPORA, Row, compare, print_rows, seconds

N_TEXTS = 96
PEER = "transformers, encoder only"


def pipeline_rows(task: str, folder: Path, samples: list) -> list[Row]:
    """Time a corpus, single texts and one long Doc."""
    nlp = spacy.load(folder / task)
    name = nlp.config["vars"]["encoder"]
    n_layers = nlp.config["vars"]["n_layers"]
    cut = {"num_hidden_layers": n_layers} if n_layers else {}
    tokenizer, network = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name, **cut)
    texts = [sample.text for sample in samples]
    key = nlp.pipeline[-1][1].group_key
    given = [example.predicted for example in examples_of(nlp, samples, key)]

    def bare(some: list[str], size: int) -> None:
        with torch.inference_mode():
            for start in range(0, len(some), size):
                network(**tokenizer(some[start : start + size], padding=True, return_tensors="pt"))

    def beside(what: str, ours, some: list[str], size: int) -> Row:
        settings = {"repeats": 2, "amount": len(some), "unit": "sentences"}
        return compare(f"{task}, {what}", ours, PEER, lambda: bare(some, size), **settings)

    long_doc = seconds(lambda: nlp(" ".join(texts)))
    return [
        beside("tokens and spans given", lambda: list(nlp.pipe(given)), texts, 32),
        beside("nlp.pipe on raw text", lambda: list(nlp.pipe(texts)), texts, 32),
        beside("nlp(text)", lambda: list(map(nlp, texts[:40])), texts[:40], 1),
        Row(f"{task}, one long Doc", "", long_doc, None, amount=len(texts), unit="sentences"),
    ]


def rows(folder: Path = Path("training")) -> list[Row]:
    """Time the pipelines that have been trained."""
    corpora = {
        "relations": read_samples(CORPORA / "semeval2010_task8/TEST_FILE_FULL.TXT.gz"),
        "graphs": read_graphs(CORPORA / "ud_english_ewt/en_ewt-ud-test.conllu.gz"),
    }
    found = []
    for task, samples in corpora.items():
        if (folder / task).is_dir():
            found += pipeline_rows(task, folder, list(islice(samples, N_TEXTS)))
        else:
            print(f"{task}: skipped, until 'spacy project run {task}' has run", file=sys.stderr)
    return found


if __name__ == "__main__":
    print_rows(rows(*map(Path, sys.argv[1:])))
