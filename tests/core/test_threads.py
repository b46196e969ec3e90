import numpy  # noqa: F401
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from spacy_nlpext.core.threads import map_batches, one_blas_thread


def blas_threads(_=None):
    pools = threadpool_info()
    return max(pool["num_threads"] for pool in pools if pool["internal_api"] == "openblas")


@pytest.fixture
def two_blas_threads(monkeypatch):
    if not any(pool["internal_api"] == "openblas" for pool in threadpool_info()):
        pytest.skip("NumPy does not use OpenBLAS here")
    monkeypatch.setattr(one_blas_thread, "_is_wanted", True)
    import scipy.optimize  # noqa: F401

    with threadpool_limits(2, "blas"):
        yield


@pytest.mark.parametrize("threads", [1, 3])
def test_batches_run_on_one_blas_thread_and_the_setting_comes_back(two_blas_threads, threads):
    assert list(map_batches(blas_threads, range(6), threads)) == [1] * 6
    assert blas_threads() == 2


def test_blocks_nest_and_survive_an_error(two_blas_threads):
    with pytest.raises(KeyError), one_blas_thread:
        with one_blas_thread:
            pass
        assert blas_threads() == 1
        raise KeyError
    assert blas_threads() == 2
