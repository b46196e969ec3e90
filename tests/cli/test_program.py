"""The program as a process."""

import os
import signal
import subprocess
import sys
from importlib.metadata import distribution

import pytest
import spacy

from spacy_nlpext.cli.main import app

NLPEXT = [sys.executable, "-m", "spacy_nlpext"]
HEAVY = {"spacy", "thinc", "torch"}


def imported_by(*arguments, input=""):
    """Return what Python printed, and the top-level modules that it imported."""
    command = [sys.executable, "-X", "importtime", *arguments]
    done = subprocess.run(command, input=input, capture_output=True, encoding="utf-8", check=True)
    return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_imports_nothing_heavy():
    output, modules = imported_by("-m", "spacy_nlpext", "--help")
    assert "segment" in output
    assert not modules & {*HEAVY, "numpy", "numba"}


@pytest.mark.slow
@pytest.mark.parametrize("command", ["segment", "encode", "score", "parse"])
def test_a_filter_imports_neither_spacy_nor_torch(command):
    output, modules = imported_by("-m", "spacy_nlpext", command, input="Owls hunt.\n\n研究生命\n")
    assert output.count("\n") == 3
    assert not modules & HEAVY


@pytest.mark.slow
def test_spacy_loads_no_more_of_us_than_the_factories():
    code = "import spacy; print(spacy.blank('en').has_factory('nlpext_pcfg'))"
    output, modules = imported_by("-c", code)
    assert output == "True\n"
    assert not modules & {"numba", "transformers", "scipy.sparse"}


@pytest.mark.slow
def test_it_is_a_command_of_spacy_too():
    command = [sys.executable, "-m", "spacy", "nlpext", "segment"]
    done = subprocess.run(command, input="研究生命", capture_output=True, encoding="utf-8")
    assert done.stdout.split() == ["研究", "生命"]


@pytest.mark.parametrize("name", [command.name for command in app.registered_commands])
def test_help_shows_an_example(nlpext, name):
    _, example = nlpext(name, "--help").stdout.split("Example", 1)
    assert f"nlpext {name}" in example


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["close the pipe", "interrupt"])
def test_a_filter_streams_and_stops_quietly(stop):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    # A test run started in the background would otherwise pass on its deafness to Ctrl-C.
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen([*NLPEXT, "segment"], bufsize=0, preexec_fn=listen, **pipes) as process:
        process.stdin.write("研究生命\n".encode())
        assert process.stdout.readline().decode().split() == ["研究", "生命"]
        if stop == "interrupt":
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
            process.stdin.write(b"more\n")
        assert process.wait(60) == (130 if stop == "interrupt" else 141)
        assert b"Traceback" not in process.stderr.read()


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_output_survives_a_console_that_is_not_utf8(encoding):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    done = subprocess.run([*NLPEXT, "segment", "--help"], capture_output=True, env=environment)
    assert "研究生命" in done.stdout.decode()


def test_every_registered_name_is_an_entry_point():
    """spaCy resolves parts of a config before it imports the factories' entry point."""
    import spacy_nlpext.registry  # noqa: F401

    declared = {
        (point.group, point.name): point.load()
        for point in distribution("spacy-nlpext").entry_points
        if point.name.startswith("spacy-nlpext.")
    }
    registered = {
        ("_".join(namespace), name): function
        for (*namespace, name), function in spacy.util.catalogue.REGISTRY.items()
        if name.startswith("spacy-nlpext.")
    }
    assert declared == registered
