import os
import shutil
import warnings
from itertools import count
from textwrap import dedent

import catalogue
import pytest

from spacy_nlpext import Assistant, Dialogue, Nlu, Responder
from spacy_nlpext.text.dates.reader import DateReader
from tests.dialogue.helpers import CAFE

MONDAY = DateReader("2027-03-01T10:00+00:00")


@pytest.fixture(scope="package")
def demo(root):
    """Give a function from a language to a new assistant of the demo's."""
    models = {}

    def make(lang="en", **options):
        if lang not in models:
            folder = root / "assets/assistant" / lang
            with warnings.catch_warnings(action="error"):
                dialogue = Dialogue.train(folder, lang=lang)
            faq = Responder.from_file(folder / "faq.csv")
            models[lang] = dialogue, Nlu.train(folder, lang=lang, encoder=None), faq
        return Assistant(*models[lang], dates=MONDAY, **options)

    return make


@pytest.fixture(scope="package")
def cafe_nlu():
    return Nlu.train(CAFE, encoder=None)


@pytest.fixture
def project(tmp_path):
    """Give a function that copies the cafe, and adds files or changes its domain's text."""
    numbers = count()

    def make(files=None, **replacements):
        folder = shutil.copytree(CAFE, tmp_path / f"project-{os.getpid()}-{next(numbers)}")
        (folder / "domain").mkdir()
        text = (folder / "domain.yml").read_text("utf-8")
        for old, new in replacements.values():
            assert old in text
            text = text.replace(old, new)
        (folder / "domain.yml").unlink()
        for name, own in {"domain/main.yml": text, **(files or {})}.items():
            (folder / name).write_text(dedent(own).lstrip("\n"), "utf-8")
        return folder

    return make


@pytest.fixture
def cafe(project, cafe_nlu):
    """Give a function that makes an assistant of the cafe, with more domain and rules."""

    def make(domain="", rules="", **options):
        folder = project({"domain/more.yml": domain, "data/more.yml": rules})
        with warnings.catch_warnings(action="ignore"):
            dialogue = Dialogue.from_bytes(Dialogue.train(folder).to_bytes())
        return Assistant(dialogue, cafe_nlu, **options)

    return make


@pytest.fixture(autouse=True)
def no_actions_left_behind():
    known = set(catalogue.REGISTRY)
    yield
    for key in set(catalogue.REGISTRY) - known:
        if key[-1].startswith(("action_", "validate_")):
            del catalogue.REGISTRY[key]
