"""Stores a tiny pipeline of each text task, with its Docs and results, as this release writes them.

Usage: python -m tests.stored.make_tasks
As with `make`, never change an earlier archive.
"""

import tempfile
from contextlib import chdir
from itertools import islice
from pathlib import Path
from unittest import mock

import numpy as np
import spacy
from spacy.pipeline import TrainablePipe
from spacy.training.initialize import init_nlp
from spacy.training.loop import train

from spacy_nlpext import SubwordModel, __version__
from spacy_nlpext.cli.configs import build_config
from spacy_nlpext.cli.tasks import load_task
from spacy_nlpext.subwords.vectors import StaticVectors
from tests.pipes.neural_lm.toy import save_bert, save_gpt2
from tests.recipes import recipe_of
from tests.stored.make import ASSETS, archive, store, tiny_vectors

STEPS = {"training.max_steps": 80, "training.dropout": 0.0, "training.optimizer.learn_rate": 0.01}
#: Each task's data, encoder and settings.
TASKS = {
    "tagger": ("tagger/en.conllu", "cnn", STEPS | {"vars.width": 8, "vars.n_layers": 1}),
    "ner": ("ner/history.conll", "bilstm", STEPS | {"vars.n_layers": 1}),
    "textcat": ("textcat/reviews.csv", None, {}),
    "keywords": ("keywords/notes.csv", None, {}),
    "multiword": ("multiword/corpus.txt", None, {}),
    "linker": ("linker/linked.jsonl", "bert", {"vars.kb": "assets/linker/entities.csv"}),
    "sql": (
        "sql/questions.csv",
        None,
        {"vars.copy_database": True, "vars.width": 16, "vars.networks": 1, "vars.steps": 300},
    ),
    "responder": ("reading/lighthouse.md", None, {"vars.reader": "reader"}),
    "relations": ("relations/companies.jsonl", "bert", STEPS),
    "graphs": ("graphs/mill.conllu", "bert", STEPS),
    "roles": ("roles/train.jsonl", "bert", STEPS),
    "aspects": ("aspects/train.jsonl", "bert", STEPS),
    "senses": ("senses/words.jsonl", "bert", STEPS),
    "coref": ("coref/stories.jsonl", "bert", STEPS),
}


def narrow(section):
    """Make every layer of a config a few units wide."""
    if section.get("@architectures") == "spacy-nlpext.Encoder.v1":
        section["width"] = 8
    for key, value in section.items():
        if isinstance(value, dict):
            narrow(value)
        elif key in ("width", "hidden_width") and isinstance(value, int):
            section[key] = 8
    if section.get("@architectures") == "spacy-nlpext.PairScorer.v1":
        section["width"] = 16


def clear_hashed_tables(nlp):
    """Rows that training never reaches then compress to nothing."""
    for _, pipe in nlp.pipeline:
        for layer in pipe.model.walk() if isinstance(pipe, TrainablePipe) else ():
            if layer.name == "hashembed":
                layer.get_param("E").fill(0)


def repeat_weights(pipe):
    """Make each array repeat its first values, so that a network of full size compresses."""
    if isinstance(pipe, TrainablePipe):
        layers = pipe.model.walk()
        arrays = [x.get_param(name) for x in layers for name in x.param_names if x.has_param(name)]
    else:
        arrays = pipe.engine.weights.values()
    for array in arrays:
        array[...] = np.resize(array.ravel()[:61], array.shape)
    if not isinstance(pipe, TrainablePipe):
        pipe.engine = type(pipe.engine).from_bytes(pipe.engine.to_bytes())


def pipelines():
    """Yield each name, pipeline and a few of its training texts."""
    save_bert("bert", "BertModel")
    save_bert("reader", "BertForQuestionAnswering")
    for name, (data, encoder, settings) in TASKS.items():
        task, path = load_task(name), Path("assets", data)
        config = build_config(task, "en", encoder, {"paths.train": path, **settings})
        narrow(config["components"])
        nlp = init_nlp(config)
        clear_hashed_tables(nlp)
        train(nlp)
        yield name, nlp, list(islice(task.texts(path, "utf-8"), 3))
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_stems")
    nlp.add_pipe("nlpext_neural_lm", config={"model": str(save_gpt2("gpt2"))}).initialize()
    yield "neural_lm", nlp, ["The owls were hunting."]
    for name, text in [
        ("biaffine", "猫喜欢鱼。"),
        ("lemmatizer", "The owls were hunting."),
        ("sentiment", "The soup was cold."),
    ]:
        nlp = recipe_of(f"nlpext_{name}").pipeline(f"nlpext_{name}")
        repeat_weights(nlp.get_pipe(f"nlpext_{name}"))
        yield name, nlp, [text]


def main():
    vectors = tiny_vectors(128)
    with (
        tempfile.TemporaryDirectory() as scratch,
        chdir(scratch),
        mock.patch.object(StaticVectors, "default", lambda: vectors),
        mock.patch.object(
            SubwordModel, "default", lambda lang="en": SubwordModel.train(["a b"], 260)
        ),
    ):
        Path("assets").symlink_to(ASSETS)
        for name, nlp, texts in pipelines():
            store(nlp, texts, Path("stored", name))
        archive(Path("stored"), f"{__version__}-tasks")


if __name__ == "__main__":
    main()
