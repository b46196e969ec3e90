"""What a base install can do: each test runs in a process where torch cannot be imported."""

import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests.layers.toy import save_model

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
BLOCK = """
import sys
from importlib.machinery import PathFinder

class Finder(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        is_hidden = name in ("torch", "transformers", "tokenizers")
        return None if is_hidden else super().find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = Finder
"""
STORED = """
import json, pathlib, spacy
from tests.stored.make import results
from tests.stored.test_stored import without_decision
from tests.test_contract import assert_close

for folder in map(pathlib.Path, sys.argv[1:]):
    nlp = spacy.load(folder / "pipeline")
    expected = json.loads((folder / "results.json").read_text())
    found = results(nlp, nlp.pipe(record["text"] for record in expected))
    assert_close(*(list(map(without_decision, one, expected)) for one in (found, expected)), 2**-7)
    print(folder.name)
"""
TRAINED = """
from spacy_nlpext import Nlu, Responder
from spacy_nlpext.responder.entries import Entry
from spacy_nlpext.textcat.model import TextClassifier

texts, labels = ["owls hunt", "the owl", "owls", "mice at night", "the mice", "mice"], "aaabbb"
print(Nlu.train(list(zip(texts, labels)), encoder=sys.argv[1]).parse("the owl")["intent"])
print(TextClassifier.train(texts, labels, encoder=sys.argv[1]).probabilities(["mice"]).argmax())
entries = [Entry(text, label) for text, label in zip(texts, labels)]
print(Responder.from_entries(entries, encoder=sys.argv[1]).respond("owls").text)
"""


def run(program, *arguments):
    command = [sys.executable, "-c", BLOCK + program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_stored_pipelines_with_a_transformer_give_their_results(tmp_path):
    names = ["relations", "graphs", "roles", "aspects", "senses", "coref"]
    names += ["linker", "responder", "neural_lm"]
    with tarfile.open(ROOT / "tests/stored/0.2.0-tasks.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    assert run(STORED, *(tmp_path / name for name in names)) == names


def test_models_are_trained_on_an_encoder(tmp_path):
    assert run(TRAINED, save_model(tmp_path, "bert", hidden_size=128)) == ["a", "1", "a"]
