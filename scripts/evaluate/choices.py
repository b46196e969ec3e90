"""Fit the weights with which the responder ranks choices, for ``choices/chooser.py``.

The store holds the science passages, WorldTree's own facts and ARC's training pairs, less those
that are being asked: every third training question, and all validation questions.

    python -m scripts.evaluate.choices corpora
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from spacy_nlpext.formats.files import read_json
from spacy_nlpext.layers.pretrained import ENGLISH
from spacy_nlpext.responder.choices import library
from spacy_nlpext.responder.choices.chooser import Chooser
from spacy_nlpext.responder.entries import Entry, Question
from spacy_nlpext.responder.formats import read_pairs
from spacy_nlpext.responder.model import Responder

from ..prepare.science import passages

N_BY_WORDS, N_BY_ENCODER = 11, 5


def measured(corpora: Path) -> tuple[np.ndarray, np.ndarray, int]:
    """Return (questions, 4, measures), the right choices, and how many are for validation."""
    facts = read_json(corpora / "entailment_bank/worldtree_corpus_sentences_extended.json.gz")
    # The added facts were written for training and validation questions, and would flatter both.
    store = [Entry(None, text) for key, text in facts.items() if not key.startswith("ET_addon")]
    train = read_pairs(corpora / "arc/easy_train.jsonl.gz")
    store += [entry for index, entry in enumerate(train) if index % 3]
    store += read_pairs(corpora / "arc/challenge_train.jsonl.gz")
    store += [Entry(None, row.pop("passage"), meta=row) for row in passages(corpora)]
    validation, held_out = (
        [entry for entry in entries if len(entry.meta["choices"]) == 4]
        for entries in (read_pairs(corpora / "arc/easy_validation.jsonl.gz"), train[::3])
    )
    asked = validation + held_out
    chooser = Chooser(Responder.from_entries(store, ENGLISH, reranker=None).passages)
    found = chooser.measure([Question(entry.key, choices=entry.meta["choices"]) for entry in asked])
    gold = np.array([entry.meta["answer_index"] for entry in asked])
    return np.stack([measures for measures, _ in found]), gold, len(validation)


def fit(measures: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """Return the weights of a conditional logit, with a penalty on the standardised ones."""
    spread = (measures - measures.mean(1, keepdims=True)).std((0, 1))

    def loss(weights: np.ndarray) -> float:
        log_probs = log_softmax(measures @ (weights / spread), axis=1)
        return 10 * weights @ weights - log_probs[np.arange(len(gold)), gold].sum()

    return minimize(loss, np.zeros(len(spread))).x / spread


def main(corpora: Path) -> None:
    measures, gold, n = measured(corpora)
    sources = np.repeat([0, 1, 2], [N_BY_WORDS, N_BY_ENCODER, library.N_MEASURES])
    for key in product((False, True), repeat=2):
        own = measures[..., np.array([True, *key])[sources]]
        right = (own[:n] @ fit(own[n:], gold[n:])).argmax(1) == gold[:n]
        print(f"# Validation accuracy, fitted on the training questions alone: {right.mean():.3f}")
        print(f"{key}: {tuple(np.round(fit(own, gold), 2).tolist())},")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
