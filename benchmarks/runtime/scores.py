"""What 8 bits cost in a task's score: ``python -m benchmarks.runtime.scores [TASK ...]``."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import spacy
from sklearn.linear_model import LogisticRegression
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from spacy_nlpext.formats.files import read_jsonl
from spacy_nlpext.layers import pretrained
from spacy_nlpext.layers.encoder import Encoder
from spacy_nlpext.layers.runtime.network import BARE
from spacy_nlpext.learn.schedule import rate_at
from spacy_nlpext.ner.formats import read_passages
from spacy_nlpext.responder.reading.evaluation import squad_f1
from spacy_nlpext.responder.reading.reader import Reader
from spacy_nlpext.responder.reading.squad import read_squad
from spacy_nlpext.responder.reading.stage import DEFAULT_READER

from ..harness import CORPORA

#: A name, then the score in float32 and in 8 bits.
Scores = Iterator[tuple[str, float, float]]


def intents(locale: str) -> Scores:
    """Score logistic regression on a frozen encoder, with twenty examples an intent of MASSIVE."""
    train, test = (
        [record for _, record in read_jsonl(CORPORA / f"massive/{locale}.{part}.jsonl.gz")]
        for part in ("train", "test")
    )
    names = sorted({record["intent"] for record in train})
    train = [r for name in names for r in [r for r in train if r["intent"] == name][:20]]
    found = []
    for quantize in (False, True):
        encoder = Encoder.load(pretrained.default_name(locale[:2]), quantize=quantize)
        seen, unseen = (
            (encoder.embed_many(r["text"] for r in part), [r["intent"] for r in part])
            for part in (train, test)
        )
        found.append(LogisticRegression(C=30, max_iter=300).fit(*seen).score(*unseen))
    yield f"MASSIVE {locale}, intent accuracy", *found


def entities(name: str, n_layers: int, steps: int) -> Scores:
    """Fine-tune spaCy's recognizer on Universal NER's EWT, and score the same run both ways."""
    from spacy_nlpext.layers.torch_utils import module_record

    fix_random_seed(0)
    nlp = spacy.blank("en")
    layer = {"@architectures": "spacy-nlpext.Encoder.v1", "name": name, "n_layers": n_layers}
    nlp.add_pipe("ner", config={"model": {"tok2vec": layer | {"shapes": True, "width": 128}}})

    def examples(part: str) -> list[Example]:
        found = []
        for passage in read_passages(CORPORA / f"uner_ewt/en_ewt-ud-{part}.iob2.gz"):
            doc = nlp.make_doc(passage.text)
            spans = (doc.char_span(*e[:3], alignment_mode="expand") for e in passage.entities)
            doc.ents = spacy.util.filter_spans(spans)
            found.append(Example(nlp.make_doc(passage.text), doc))
        return found

    train, test, optimizer = examples("train"), examples("test"), Adam(use_averages=False)
    train = [example for i, example in enumerate(train) if example.y.ents or i % 8 == 0]
    nlp.initialize(lambda: train)
    for step in range(steps):
        optimizer.learn_rate = rate_at(step, steps, 0.002)
        nlp.update([train[i] for i in np.random.choice(len(train), 12)], sgd=optimizer)
    nodes = nlp.get_pipe("ner").model.walk()
    [shim] = next(node.shims for node in nodes if node.name == "nlpext_transformer")
    rounded, weights = shim.stored, module_record(shim.trainer.module.network).arrays
    exact = replace(rounded, network=pretrained.make_network(rounded.network.config, weights, BARE))
    found = []
    for shim.stored in (exact, rounded):
        found.append(nlp.evaluate([example.copy() for example in test])["ents_f"])
    yield f"EWT entities, F1, {n_layers} layers of {name.rpartition('/')[2]}", *found


def reading() -> Scores:
    """Score the default reader on every other question of XQuAD, with the passage given."""
    asked = read_squad(CORPORA / "xquad/xquad.en.json.gz")[1][::2]
    found = []
    for quantize in (False, True):
        reader = Reader.load(DEFAULT_READER, quantize=quantize)
        answers = reader.read_many([(question, passage) for question, _, passage in asked])
        both = zip(answers, asked, strict=True)
        found.append(np.mean([squad_f1(p[a.start : a.end], gold) for a, (_, gold, p) in both]))
    yield "XQuAD, F1", *found


TASKS = {
    "english": partial(intents, "en-US"),
    "german": partial(intents, "de-DE"),
    "minilm": partial(entities, pretrained.ENGLISH, 6, 300),
    "roberta": partial(entities, "FacebookAI/roberta-base", 6, 150),
    "reading": reading,
}

if __name__ == "__main__":
    print("| Task | float32 | 8 bits | Change |\n|---|---|---|---|")
    for task in sys.argv[1:] or TASKS:
        for name, exact, rounded in TASKS[task]():
            figures = f"{100 * exact:.2f} | {100 * rounded:.2f} | {100 * (rounded - exact):+.2f}"
            print(f"| {name} | {figures} |", flush=True)
