import errno
import gc
import importlib
import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from numba import typeof
from numba.core import caching, config
from numba.core.errors import TypingError

from spacy_nlpext.core import signatures
from spacy_nlpext.core.kernel import _CompileNotice, kernel
from spacy_nlpext.text.tfidf import Rows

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


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """Give a function that imports a module's kernel afresh, as another process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(config, "CACHE_DIR", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user"))

    def load(factor=2):
        source = f"{HEADER}@kernel\ndef times(x):\n    return {factor} * x\n"
        file = tmp_path / "toy_kernel.py"
        if not file.exists() or file.read_text() != source:  # older Numbas go by the file's time
            file.write_text(source)
        sys.modules.pop("toy_kernel", None)
        importlib.invalidate_caches()
        return importlib.import_module("toy_kernel").times

    return load


def result_and_hit(times):
    return times(4), bool(times.stats.cache_hits)


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_truncated_cache_is_compiled_again(toy, tmp_path, ending):
    toy()(4)
    (file,) = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(file.read_bytes()[:30])
    assert [result_and_hit(toy()), result_and_hit(toy())] == [(8, False), (8, True)]


def test_a_full_disk_is_no_error_and_leaves_no_stale_code(toy, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    toy()(4)
    with monkeypatch.context() as patch:
        patch.setattr(caching.IndexDataCacheFile, "_save_data", full)
        assert toy(30)(4) == 120
    assert result_and_hit(toy(30)) == (120, False)


@pytest.mark.parametrize("locator", [caching.InTreeCacheLocator, caching._CacheLocator])
def test_a_read_only_install_uses_its_cache(toy, monkeypatch, locator):
    """The user's own cache folder may be writable, or not."""

    def refuse(self):
        raise PermissionError

    toy()(4)
    monkeypatch.setattr(locator, "ensure_cache_path", refuse)
    assert result_and_hit(toy()) == (8, True)
    assert toy()(0.25) == 0.5


def test_a_kernel_is_called_from_python_and_from_others():
    @kernel
    def factorial(n):
        return 1 if n < 2 else n * factorial(n - 1)

    @kernel
    def checked(n):
        if n < 0:
            raise ValueError("negative")
        return factorial(n)

    outer = kernel(lambda n: checked(n) + 1)
    assert (outer(5), checked(4), factorial(3)) == (121, 24, 6)
    with pytest.raises(ValueError, match="negative"):
        outer(-1)


def test_new_arrays_are_numpys():
    def make(like, n):
        kind = np.int16
        for _ in range(2):  # the second time, in memory that has been used
            made = np.zeros((n, len(like)), like.dtype), np.ones(n, np.bool_), np.zeros(n)
            dirty = np.full((n, len(like)), 7.5, like.dtype)
        left_to_numba = np.full(n, 3), np.zeros(n, kind), np.ones(n, dtype=np.int8)
        return *made, dirty, np.full(n, -np.inf, np.float32), np.empty((0, n)), *left_to_numba

    compiled, like = kernel(make), np.zeros(5, np.uint8)
    for ours, numpys in zip(compiled(like, np.int32(3)), make(like, 3), strict=True):
        np.testing.assert_array_equal(ours, numpys, strict=True)
    with pytest.raises(ValueError, match="negative"):
        compiled(like, np.int32(-1))
    with pytest.raises(ValueError, match="too big"):
        kernel(lambda n: np.zeros((n, n)))(1 << 40)


def test_recorded_types_are_numbas_own():
    matrix = np.zeros((2, 3), np.float32)
    rows = Rows(matrix, matrix.T, np.frombuffer(b"ab", np.uint8))
    for value in [1, 0.5, True, None, "a", (1, 2), (matrix[:, 0], np.uint64(1)), rows]:
        described = json.loads(json.dumps(signatures.describe(typeof(value))))
        assert signatures.numba_type(described) == typeof(value)


def test_compiling_is_announced_once(caplog):
    notice = _CompileNotice()
    started = SimpleNamespace(data={"dispatcher": SimpleNamespace(py_func=kernel)})
    with caplog.at_level("WARNING", "spacy_nlpext"):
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
