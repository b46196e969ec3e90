"""Importing and using the package changes no setting of the program around it."""

import os
import subprocess
import sys

import pytest

HOST = """
import csv, gc, logging, os, pkgutil, signal, socket, sys, warnings
import numba, numpy, scipy.optimize, spacy, threadpoolctl, torch

def torch_threads_in_a_child():
    if not (child := os.fork()):
        os._exit(torch.get_num_threads())
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

def settings():
    return {
        "csv": csv.field_size_limit(),
        "torch": (torch.get_num_threads(), torch.get_default_dtype(), torch.is_grad_enabled()),
        "torch in a child": torch_threads_in_a_child(),
        "blas": {p["filepath"]: p["num_threads"] for p in blas.info()},
        "numpy": (numpy.geterr(), numpy.get_printoptions()),
        "numba": {name: value for name, value in vars(numba.config).items() if name.isupper()},
        "collector": (gc.isenabled(), gc.get_threshold()),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "python": (sys.getrecursionlimit(), os.getcwd(), socket.getdefaulttimeout()),
        "streams": (sys.stdout, sys.stdout.errors, sys.stderr, warnings.showwarning),
        "environment": dict(os.environ),
        "max_length": nlp.max_length,
    }

torch.set_num_threads(2)
blas = threadpoolctl.ThreadpoolController().select(user_api="blas")
blas.limit(limits=2)
nlp = spacy.util.get_lang_class("en")()
before = settings()

import spacy_nlpext
from spacy_nlpext.core.errors import MissingExtraError

for module in pkgutil.walk_packages(spacy_nlpext.__path__, "spacy_nlpext.", lambda name: None):
    if not module.name.endswith(("__main__", "spacy_plugin")):
        try:
            __import__(module.name)
        except (MissingExtraError, ModuleNotFoundError):
            pass
with open("long.csv", "w") as file:
    file.write("id,text\\n1," + "owls hunt mice " * 70_000)
nlp.add_pipe("nlpext_keywords").initialize(nlp=nlp, data="long.csv")
nlp.add_pipe("nlpext_pcfg")
list(nlp.pipe(["Owls hunt mice.", "Mice hide."]))
after = settings()
print({name: (before[name], after[name]) for name in before if before[name] != after[name]})
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_the_hosts_settings_stay_as_they_were(tmp_path):
    pytest.importorskip("torch")
    command = [sys.executable, "-c", HOST]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "{}\n", done.stderr
