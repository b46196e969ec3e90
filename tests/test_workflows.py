"""The workflows run through ``spacy project run``."""

import json
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest
from weasel.util import load_project_config

from spacy_nlpext.cli.main import app
from spacy_nlpext.cli.tasks import TASKS


def run_project(name, folder):
    command = [sys.executable, "-m", "spacy", "project", "run", name, str(folder)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_the_template_trains_and_scores(root, tmp_path):
    shutil.copytree(root / "templates/pipeline", tmp_path / "mine")
    settings = tmp_path / "mine/project.yml"
    settings.write_text(settings.read_text().replace('options: ""', "options: --encoder none"))
    run_project("all", tmp_path / "mine")
    assert json.loads((tmp_path / "mine/metrics/test.json").read_text())["score"] >= 0.7


@pytest.mark.slow
def test_the_demo_needs_no_network(root, tmp_path, monkeypatch):
    shutil.copy(root / "project.yml", tmp_path)
    for folder in ("assets", "configs", "scripts"):
        (tmp_path / folder).symlink_to(root / folder)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "no-models"))
    shown = run_project("demo", tmp_path)
    assert "Maria Lopez (PER)" in shown
    assert "北京 (LOC)" in shown
    assert "from Oslo to Beijing" in shown


def test_every_step_names_a_module_a_command_and_a_task_that_exist(root):
    commands = {command.name for command in app.registered_commands}
    project = load_project_config(root)
    for line in (line for step in project["commands"] for line in step["script"]):
        _, _, module, *arguments = shlex.split(line)
        assert find_spec(module), line
        if module == "spacy_nlpext":
            assert arguments[0] in commands, line
            assert arguments[0] != "train" or arguments[1] in TASKS, line
