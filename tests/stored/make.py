"""Stores tiny pipelines, a DocBin and a conversation as this release writes them.

Usage: python -m tests.stored.make
Run it once for each release that changes a format, and never change an earlier archive.
"""

import json
import lzma
import tarfile
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import spacy
from spacy.tokens import DocBin

from spacy_nlpext import Assistant, Responder, Segmenter, SubwordModel, __version__
from spacy_nlpext.pipeline.annotation.runner import Runner, to_json_line
from spacy_nlpext.responder.generator.shape import Shape
from spacy_nlpext.subwords.vectors import StaticVectors

ASSETS = Path(__file__).parents[2] / "assets"
CHINESE = Path(__file__).parents[1] / "chinese"
SENTENCES = (CHINESE / "sentences.txt").read_text("utf-8").splitlines()
TEXTS = ["帮我订一张明天去北京的机票。", "天空为什么是蓝色的？他喜欢下象棋。"]
NOW = {"reference": "2027-03-01T10:00+00:00"}


def results(nlp, docs):
    """Return what the components wrote on Docs, as JSON values."""
    return [json.loads(to_json_line(Runner(nlp).to_json(doc.text, doc))) for doc in docs]


def build():
    tokenizer = {"@tokenizers": "spacy-nlpext.Segmenter.v1"}
    nlp = spacy.blank("zh", config={"nlp": {"tokenizer": tokenizer}})
    nlp.tokenizer.engine = Segmenter.train(Segmenter.default().cut_many(SENTENCES), background=[])
    small_grammar = {"rounds": 1, "grammars": 1}
    for factory, data, settings in [
        ("nlpext_subwords", CHINESE / "sentences.txt", {"vocab_size": 400}),
        ("nlpext_ngram", CHINESE / "sentences.txt", {}),
        ("nlpext_pcfg", CHINESE / "trees.ptb", {"settings": small_grammar}),
        ("nlpext_nlu", "assistant/zh/data", {}),
        ("nlpext_responder", "science/zh.csv", {}),
        ("nlpext_dialogue", "assistant/zh", {}),
    ]:
        pipe = nlp.add_pipe(factory, config=NOW if factory == "nlpext_nlu" else {})
        pipe.initialize(list, nlp=nlp, data=ASSETS / data, **settings)
    nlp.add_pipe("nlpext_dates", config=NOW)
    echo = nlp.add_pipe(
        "nlpext_responder", "generator", before="nlpext_responder", config={"half_precision": False}
    )
    echo.engine = Responder.train(
        [(text, text[:2]) for text in TEXTS], always_generate=True, steps=150, shape=Shape(16, 1, 1)
    )
    return nlp


def tiny_vectors(width=128):
    """Random vectors stand in for the bundled ones, which are too large to commit again."""
    pieces = SubwordModel.train(SENTENCES, vocab_size=300)
    rows = np.random.default_rng(0).normal(size=(len(pieces), width))
    return StaticVectors.quantize(pieces, rows)


def store(nlp, texts, folder):
    """Save a pipeline, its Docs and what it wrote on them."""
    folder.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(folder / "pipeline")
    docs = list(nlp.pipe(texts))
    DocBin(docs=docs, store_user_data=True).to_disk(folder / "docs.spacy")
    (folder / "results.json").write_text(json.dumps(results(nlp, docs)))


def archive(folder, name):
    path = Path(__file__).with_name(f"{name}.tar.xz")
    with tarfile.open(path, "x:xz", preset=9 | lzma.PRESET_EXTREME) as file:
        file.add(folder, ".")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with mock.patch.object(StaticVectors, "default", tiny_vectors):
            nlp = build()
        store(nlp, TEXTS, folder)
        Assistant.from_pipeline(nlp, store=folder / "talks.sqlite").reply(TEXTS[0], "ann")
        archive(folder, __version__)


if __name__ == "__main__":
    main()
