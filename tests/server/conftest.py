import socket
import threading
from contextlib import contextmanager

import pytest
import spacy

from tests.server.bot import actions
from tests.server.helpers import train_bot

pytest.importorskip("fastapi")
uvicorn = pytest.importorskip("uvicorn")


@pytest.fixture(scope="package")
def pipeline(root, tmp_path_factory):
    """The folder of a pipeline with every layer, and the demo's assistant."""
    nlp = spacy.blank("en")
    for factory in ("nlpext_subwords", "nlpext_ngram", "nlpext_pcfg"):
        nlp.add_pipe(factory)
    data = {
        "nlpext_nlu": "assistant/en/data",
        "nlpext_responder": "science/en.csv",
        "nlpext_dialogue": "assistant/en",
    }
    for factory, path in data.items():
        nlp.add_pipe(factory).initialize(list, nlp=nlp, data=root / "assets" / path)
    folder = tmp_path_factory.mktemp("pipeline")
    nlp.to_disk(folder)
    return str(folder)


@pytest.fixture(scope="package")
def serve():
    """Give a context manager that runs a real server on a free local port, and gives its URL."""
    from spacy_nlpext.server.app import create_app
    from spacy_nlpext.server.settings import Settings

    @contextmanager
    def running(pipeline, port=0, **settings):
        app = create_app(pipeline, Settings(**settings))
        server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=5))
        with socket.create_server(("127.0.0.1", port)) as listener:
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                server.should_exit = True
                thread.join()

    return running


@pytest.fixture(scope="package")
def url(serve, pipeline):
    with serve(pipeline) as address:
        yield address


@pytest.fixture(scope="package")
def bot(tmp_path_factory):
    """The folder of a small assistant with a counter and a reminder."""
    return train_bot(tmp_path_factory.mktemp("bot"))


@pytest.fixture
def counter():
    """The module of that assistant's actions, with no run so far."""
    actions.runs.clear()
    actions.release.clear()
    yield actions
    actions.release.set()
