import gc
import importlib
import sys
from types import SimpleNamespace

import pytest
from numba.core import caching
from numba.core.errors import TypingError

from spacy_nlpext.core.kernel import _CompileNotice, kernel

HEADER = "from spacy_nlpext.core.kernel import kernel\n"


def test_an_edit_to_a_callee_in_another_file_is_seen(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "toy_caller.py").write_text(
        f"{HEADER}from toy_callee import value\n@kernel\ndef twice():\n    return 2 * value()\n"
    )

    def run(value):
        if value is not None:
            source = f"{HEADER}@kernel\ndef value():\n    return {value}\n"
            (tmp_path / "toy_callee.py").write_text(source)
        importlib.invalidate_caches()
        for name in ("toy_caller", "toy_callee"):
            sys.modules.pop(name, None)
        twice = importlib.import_module("toy_caller").twice
        return twice(), bool(twice.stats.cache_hits)

    assert [run(1), run(None), run(20)] == [(2, False), (2, True), (40, False)]


def test_a_kernel_runs_where_no_folder_is_writable(monkeypatch):
    def refuse(self):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    double = kernel(lambda x: 2 * x)
    assert double(4) == 8
    assert double.stats.cache_path is None


def test_compiling_is_announced_once(caplog):
    notice = _CompileNotice()
    started = SimpleNamespace(data={"dispatcher": SimpleNamespace(py_func=kernel)})
    with caplog.at_level("INFO", "spacy_nlpext"):
        notice.on_start(started)
        notice.on_start(started)
    assert caplog.text.count("Compiling") == 1


@pytest.mark.parametrize("collects", [True, False])
def test_compiling_leaves_the_collector_as_it_was(collects):
    def faulty(x):
        return x.missing

    faulty.__module__ = "spacy_nlpext.core.kernel"
    (gc.enable if collects else gc.disable)()
    try:
        with pytest.raises(TypingError):
            kernel(faulty)(1)
        assert gc.isenabled() == collects
    finally:
        gc.enable()
