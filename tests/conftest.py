import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Set before torch is imported. The order of its sums, and so what a small network learns, would
# otherwise depend on the machine's number of cores.
os.environ["OMP_NUM_THREADS"] = "1"
# No test downloads an encoder unless it asks for one. Child processes inherit this too.
os.environ["NLPEXT_AUTO_ENCODER"] = "none"

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


def pytest_addoption(parser):
    parser.addoption(
        "--record-kernels",
        action="store_true",
        help="Write the signatures that the tests call kernels with, for nlpext compile.",
    )


def pytest_sessionstart(session):
    if session.config.getoption("record_kernels") and not hasattr(session.config, "workerinput"):
        from spacy_nlpext.core.signatures import SIGNATURES

        SIGNATURES.write_text("{}")


def pytest_sessionfinish(session):
    if session.config.getoption("record_kernels"):
        from filelock import FileLock

        from spacy_nlpext.core.signatures import record_signatures

        with FileLock(session.config.cache.mkdir("kernels") / "lock"):
            record_signatures()


@pytest.fixture(scope="session")
def root():
    """The repository's folder."""
    return ROOT


@pytest.fixture
def example_folder(tmp_path, monkeypatch):
    """Work in a new folder that has what `nlpext examples` copies."""
    for folder in ("assets", "configs"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def corpus():
    """Give a function from a prepared corpus file's name to its path, which skips if absent."""

    def find(name):
        path = Path(os.environ.get("NLPEXT_CORPORA", ROOT / "corpora")) / name
        if not path.exists():
            pytest.skip(f"needs the corpus file {name}: set NLPEXT_CORPORA to the prepared folder")
        return path

    return find


@pytest.fixture(scope="session")
def hub_file():
    """Give a function that fetches a file from Hugging Face, which skips with no network."""
    hub = pytest.importorskip("huggingface_hub")

    def fetch(repository, name):
        try:
            return Path(hub.hf_hub_download(repository, name))
        except OSError as error:
            pytest.skip(f"needs {name} of {repository} from Hugging Face: {type(error).__name__}")

    return fetch
