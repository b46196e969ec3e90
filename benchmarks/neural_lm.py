"""Neural language model scores, beside the usual loops over ``transformers``, in float32.

Each comparison also checks that the two give the same scores.
"""

import math
from collections.abc import Callable
from itertools import islice

import numpy as np
import spacy
import torch
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM, AutoTokenizer

from benchmarks.harness import CORPORA, Row, compare, print_rows
from spacy_nlpext.formats.files import read_lines

GPT2, BERT = "openai-community/gpt2", "google-bert/bert-base-cased"
Scorer = Callable[[list[str]], list[float]]


def ours(name: str, **config: object) -> Scorer:
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_neural_lm", config={"model": name, "context": "document", **config})
    return lambda texts: [doc._.log10_prob for doc in nlp.pipe(texts)]


def causal_loop() -> Scorer:
    tokenizer = AutoTokenizer.from_pretrained(GPT2)
    network = AutoModelForCausalLM.from_pretrained(GPT2)

    @torch.inference_mode()
    def score(text: str) -> float:
        ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer(text).input_ids]])
        return -network(ids, labels=ids).loss.item() * (ids.shape[1] - 1) / math.log(10)

    return lambda texts: list(map(score, texts))


def masked_loop() -> Scorer:
    """All the masked copies of a sentence are one batch."""
    tokenizer = AutoTokenizer.from_pretrained(BERT)
    network = AutoModelForMaskedLM.from_pretrained(BERT)

    @torch.inference_mode()
    def score(text: str) -> float:
        ids = torch.tensor(tokenizer(text).input_ids)
        places = torch.arange(1, len(ids) - 1)
        copies = ids.repeat(len(places), 1)
        copies[places - 1, places] = tokenizer.mask_token_id
        log_probs = network(copies).logits[places - 1, places].log_softmax(1)
        return log_probs[places - 1, ids[places]].sum().item() / math.log(10)

    return lambda texts: list(map(score, texts))


def row(name: str, scorers: tuple[Scorer, Scorer], texts: list[str]) -> Row:
    results = []
    for scorer in scorers:
        scorer(["Warm up."])
    timed = [lambda scorer=scorer: results.append(scorer(texts)) for scorer in scorers]
    found = compare(
        name, timed[0], "transformers", timed[1], repeats=1, amount=len(texts), unit="texts"
    )
    np.testing.assert_allclose(*results, rtol=1e-4)
    return found


def rows() -> list[Row]:
    torch.set_num_threads(1)
    lines = list(islice(read_lines(CORPORA / "multi30k/val.lc.norm.tok.en.gz"), 64))
    causal = ours(GPT2), causal_loop()
    return [
        row("GPT-2, sentences", causal, lines),
        row("GPT-2, a page", causal, [" ".join(lines[:48])]),
        row("BERT, sentences", (ours(BERT), masked_loop()), lines[:6]),
    ]


if __name__ == "__main__":
    print_rows(rows())
