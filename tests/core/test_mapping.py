import mmap
import subprocess
import sys

import pytest

from spacy_nlpext.core import mapping

COPY_OVER = """
import os, subprocess, sys
from spacy_nlpext.core import mapping
mapping.MIN_MAPPED_BYTES = 1
old, new = sys.argv[1:]
mapped = mapping.map_file(old)
wait, go = os.pipe()
if child := os.fork():
    subprocess.run(["cp", new, old], check=True, timeout=30)
    os.write(go, b"!")
    assert os.waitpid(child, 0)[1] == 0
else:
    os.close(go)
    os.read(wait, 1)
assert bytes(mapped) == b"old" * 100_000
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses to write a mapped file")
def test_copying_over_a_mapped_file_changes_nothing_in_a_process_or_its_child(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    old.write_bytes(b"old" * 100_000)
    new.write_bytes(b"new")
    subprocess.run([sys.executable, "-c", COPY_OVER, old, new], check=True)
    assert old.read_bytes() == b"new"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows needs no lease")
def test_without_a_lease_only_a_read_only_file_is_mapped(tmp_path, monkeypatch):
    monkeypatch.setattr(mapping, "MIN_MAPPED_BYTES", 1)
    monkeypatch.setattr(mapping, "_take_lease", lambda descriptor: None)
    path = tmp_path / "model"
    path.write_bytes(b"weights")
    assert mapping.map_file(path) == bytearray(b"weights")
    assert isinstance(mapping.map_file(path), bytearray)
    path.chmod(0o444)
    assert isinstance(mapping.map_file(path), mmap.mmap)
