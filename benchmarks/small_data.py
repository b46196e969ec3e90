"""Entities and tags from a few sentences, from scratch and from a base model.

python -m benchmarks.small_data TASK N_SENTENCES SPLIT [OPTION...] trains on a seeded sample of
EWT's training sentences, with the options of ``nlpext train``, and scores on ``dev`` or ``test``.
"""

import json
import random
import sys
import tempfile
import time
from pathlib import Path

from spacy_nlpext.cli.main import app
from spacy_nlpext.formats.files import read_text

from .harness import CORPORA

FILES = {"ner": "uner_ewt/en_ewt-ud-{}.iob2.gz", "tagger": "ud_english_ewt/en_ewt-ud-{}.conllu.gz"}


def main(task: str, n_sentences: str, split: str, *options: str) -> None:
    """Train, and print the scores with the processor time of the training."""
    sentences = read_text(CORPORA / FILES[task].format("train")).strip().split("\n\n")
    with tempfile.TemporaryDirectory() as name:
        data, model, scores = (Path(name, own) for own in ("train.conll", "model", "scores.json"))
        data.write_text("\n\n".join(random.Random(0).sample(sentences, int(n_sentences))), "utf-8")
        start = time.process_time()
        app(["train", task, str(data), "-o", str(model), *options], standalone_mode=False)
        seconds = time.process_time() - start
        test = CORPORA / FILES[task].format(split)
        app(["evaluate", str(model), str(test), "-o", str(scores)], standalone_mode=False)
        found = json.loads(scores.read_text())
    shown = [
        f"{key} {100 * found[key]:.1f}" for key in ("f1", "upos", "lemmas", "las") if key in found
    ]
    print("Result:", task, n_sentences, split, *options, *shown, f"{seconds:.0f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
