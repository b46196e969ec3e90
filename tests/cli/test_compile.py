import os
import subprocess
import sys

import pytest

from spacy_nlpext.core import signatures

FIND = """
import numpy as np
from spacy_nlpext.core.keytable import KeyTable
print(KeyTable().find(np.zeros(1, np.uint64)))
"""


@pytest.mark.slow
def test_a_compiled_kernel_is_not_compiled_on_first_use(nlpext, tmp_path, monkeypatch):
    name = "core.keytable:_find"
    chosen = {name: signatures.read_signatures()[name], "core.keytable:gone": [["int64"]]}
    monkeypatch.setattr(signatures, "read_signatures", lambda: chosen)
    monkeypatch.setenv("NUMBA_CACHE_DIR", os.fspath(tmp_path / "cache"))
    assert "Compiled 1 " in nlpext("compile", "--workers", 1).stderr
    used = subprocess.run([sys.executable, "-c", FIND], capture_output=True, text=True)
    assert (used.stdout, used.stderr) == ("[-1]\n", "")
