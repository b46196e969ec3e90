"""The examples in the README and the manual run, and give the output shown.

A page's ``pycon``, ``python`` and ``console`` blocks run in order, in one folder. An ``sh`` or a
``bash`` block is for commands that need the reader's own files, and does not run.
"""

import doctest
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from spacy_nlpext.segmenter import jieba

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(r"^```(pycon|python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
#: These pages fine-tune an encoder, and check no output. One epoch shows that they run.
FINE_TUNING = ("aspects", "relations", "senses")
#: The pretrained model that a page's examples download.
MODELS = {
    "neural-lm": "openai-community/gpt2",
    "reading": "distilbert/distilbert-base-cased-distilled-squad",
    **dict.fromkeys([*FINE_TUNING, "vectors"], "sentence-transformers/all-MiniLM-L6-v2"),
}
#: What else they import, which `make install` leaves out.
MODULES = {"linker": "en_core_web_sm", "ngram": "pyctcdecode"}


def text_of(page):
    return page.read_text(encoding="utf-8")


def run_commands(block):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command, shown in COMMAND.findall(block):
        done = subprocess.run(
            command, shell=True, capture_output=True, text=True, env=os.environ | {"PATH": path}
        )
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        is_as_shown = doctest.OutputChecker().check_output(shown, done.stdout, FLAGS)
        assert not shown.strip() or is_as_shown, f"{command}\n{done.stdout}"


@pytest.fixture
def shared_state(monkeypatch):
    """Undo what examples change for the whole process, which later tests also run in."""
    # One example puts our module in KenLM's place.
    monkeypatch.setitem(sys.modules, "kenlm", sys.modules.get("kenlm"))
    for extractor in jieba.analyse.default_tfidf, jieba.analyse.default_textrank:
        monkeypatch.setattr(extractor, "stop_words", set())
    imported = set(sys.modules)
    yield
    for name in sys.modules.keys() - imported:
        if name.startswith("pyctcdecode"):  # it holds on to the module that it found
            del sys.modules[name]
    jieba.dt.FREQ.reset(None)


@pytest.mark.slow
@pytest.mark.usefixtures("shared_state")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(text_of(page))], ids=lambda page: page.stem
)
def test_examples_give_the_output_shown(page, example_folder, hub_file):
    if page.stem in MODELS:
        hub_file(MODELS[page.stem], "config.json")
    # Not imported here: a page may prepare for the import.
    if page.stem in MODULES and not find_spec(MODULES[page.stem]):
        pytest.skip(f"needs {MODULES[page.stem]}")
    names = {}
    for kind, block in EXAMPLE.findall(text_of(page)):
        if kind == "console":
            options = "--epochs 1 " * (page.stem in FINE_TUNING)
            run_commands(block.replace("--output ", f"{options}--output "))
        elif kind == "python":
            exec(block, names)
        else:
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            outcome = doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False)
            assert outcome.attempted and not outcome.failed
            names = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text_of(page), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
