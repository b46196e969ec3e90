"""What holds for every folder in pipelines/."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from scripts.bundle.contacts import has_contact
from scripts.pipelines.package import MAX_BYTES
from spacy_nlpext.bundled import bundled_path
from tests.layers.test_without_torch import BLOCK

ROOT = Path(__file__).parents[2]
FOLDERS = sorted(path.parent for path in ROOT.glob("pipelines/*/pyproject.toml"))
each_package = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
LOAD = """
import spacy
doc = spacy.load(sys.argv[1])("Ann sold the boat. 她卖了船。")
print(sys.modules[sys.argv[1]].__file__, doc.has_annotation("DEP"))
"""


def files_of(folder):
    files = (folder / folder.name).rglob("*")
    return [file for file in files if file.is_file() and "__pycache__" not in file.parts]


@each_package
def test_it_is_small_and_copies_no_bundled_model(folder):
    files = files_of(folder)
    assert sum(file.stat().st_size for file in files) <= MAX_BYTES
    bundled = {path.stem.partition("-")[0] for path in bundled_path("x").parent.glob("*.nlpext")}
    assert [file for file in files if file.suffix == ".nlpext" and file.stem in bundled] == []


@each_package
def test_it_holds_no_contact_details(folder):
    strings = json.loads((folder / folder.name / "vocab/strings.json").read_text("utf-8"))
    assert list(filter(has_contact, strings)) == []


@pytest.mark.slow
@each_package
def test_its_wheel_loads_without_torch(folder, tmp_path):
    source = shutil.copytree(folder, tmp_path / "source")
    build = "import sys, setuptools.build_meta as backend; backend.build_wheel(sys.argv[1])"
    subprocess.run([sys.executable, "-c", build, tmp_path], cwd=source, check=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    path = os.pathsep.join([str(tmp_path / "site"), str(ROOT)])
    done = subprocess.run(
        [sys.executable, "-c", BLOCK + LOAD, folder.name],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert done.stdout == f"{tmp_path / 'site' / folder.name / '__init__.py'} True\n", done.stderr
