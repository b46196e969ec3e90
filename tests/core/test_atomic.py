import signal
import subprocess
import sys

import pytest

from spacy_nlpext.core.atomic import atomic_file, rename_all

WRITER = """
import sys
from spacy_nlpext.cli.console import unwinding_on_termination
from spacy_nlpext.core.atomic import atomic_file, atomic_folder
with unwinding_on_termination(), atomic_file("file"), atomic_folder("folder"):
    print(flush=True)
    sys.stdin.read()
"""


def write(path):
    with atomic_file(path) as file:
        file.write(b"whole")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and locks")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM"])
def test_only_a_dead_writers_drafts_are_removed(tmp_path, name):
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", WRITER], cwd=tmp_path, **pipes) as writer:
        writer.stdout.readline()
        write(tmp_path / "other")
        assert len(list(tmp_path.glob(".*"))) == 2
        writer.send_signal(getattr(signal, name))
        writer.wait()
    assert len(list(tmp_path.glob(".*"))) == (2 if name == "SIGKILL" else 0)
    (tmp_path / ".other.0123abcd.tmp").mkdir()  # as release 0.2.0 named its drafts
    (tmp_path / ".mine.0123abcd.tmp").touch()
    write(tmp_path / "other")
    assert sorted(path.name for path in tmp_path.iterdir()) == [".mine.0123abcd.tmp", "other"]


def test_renames_are_undone_after_an_error(tmp_path):
    a, b, c = (tmp_path / name for name in "abc")
    a.write_text("a")
    b.write_text("b")
    with pytest.raises(FileNotFoundError):
        rename_all([(a, c), (b, a), (tmp_path / "gone", b)])
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "a", "b": "b"}
