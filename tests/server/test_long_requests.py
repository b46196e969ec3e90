"""Worker processes: deadlines, clients that leave, shutdown, and which model they load."""

import multiprocessing
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy

from tests.server.helpers import (
    call,
    eventually,
    metric,
    post_without_reading,
    refusal,
    server_process,
)

psutil = pytest.importorskip("psutil")
pytestmark = pytest.mark.slow
# Hours of work for spaCy's tokenizer, which holds the GIL throughout.
ENDLESS = {"text": "=" * 500_000}
SHORT, LONG = "owl", "owl " * 600
TOKEN = {"token": "secret"}


def annotate(url, text, **options):
    reply = call("POST", f"{url}/annotate", json={"text": text}, **options)
    assert reply.ok, reply.text
    return reply.json()


def save(folder, label):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": label, "pattern": "owl"}])
    shutil.rmtree(folder, ignore_errors=True)
    nlp.to_disk(folder)
    return str(folder)


def label(url, text):
    return annotate(url, text, params=TOKEN)["entities"][0]["label"]


def wait_until_busy(worker):
    before = worker.cpu_times().user
    eventually(lambda: worker.cpu_times().user > before + 0.1)


def test_work_stops_when_its_client_leaves_or_its_time_is_up(serve):
    with serve("blank:en", workers=1) as url:
        assert annotate(url, LONG)["tokens"] == LONG.split()
        (worker,) = multiprocessing.active_children()
        with post_without_reading(url, "/annotate", ENDLESS):
            wait_until_busy(psutil.Process(worker.pid))
            assert annotate(url, SHORT)["tokens"] == [SHORT]
        assert annotate(url, LONG)["tokens"] == LONG.split()
        assert multiprocessing.active_children() == [worker]
        assert (
            metric(url, 'nlpext_requests_total{method="POST",route="/annotate",status="499"') == 1
        )
    with serve("blank:en", timeout=0.2) as url:
        assert refusal(call("POST", f"{url}/annotate", json=ENDLESS)) == 504
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_the_server(tmp_path, number):
    (tmp_path / "tmp").mkdir()
    (tmp_path / "mine.py").write_text(
        "from spacy.language import Language\nLanguage.component('mine', func=lambda doc: doc)\n"
    )
    nlp = spacy.blank("en")
    nlp.add_pipe("merge_entities", "mine")
    nlp.to_disk(tmp_path / "model")
    config = tmp_path / "model/config.cfg"
    config.write_text(config.read_text().replace("merge_entities", "mine"))
    options = {"folder": tmp_path, "TMPDIR": str(tmp_path / "tmp")}
    with server_process("model", "--code", "mine.py", **options) as (server, url):
        annotate(url, LONG)
        children = psutil.Process(server.pid).children()
        with post_without_reading(url, "/annotate", ENDLESS):
            wait_until_busy(max(children, key=lambda child: child.memory_info().rss))
            server.send_signal(number)
            server.wait(60)

        def has_ended(child):
            try:
                return child.status() == psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return True

        eventually(lambda: all(map(has_ended, children)))
    assert not list((tmp_path / "tmp").glob("nlpext-*"))


def test_long_and_short_requests_get_one_model_and_a_reload_drops_none(serve, tmp_path):
    with (
        serve(save(tmp_path / "model", "OLD"), token="secret") as url,
        ThreadPoolExecutor() as pool,
    ):
        before = call("GET", f"{url}/status", params=TOKEN).json()["model_id"]
        save(tmp_path / "model", "NEW")
        assert [label(url, SHORT), label(url, LONG)] == ["OLD", "OLD"]

        def ask_until_new():
            labels = [label(url, SHORT)]
            while labels[-1] != "NEW" and len(labels) < 10_000:
                labels.append(label(url, SHORT))
            return labels[-1]

        asking = pool.submit(ask_until_new)
        assert call("PUT", f"{url}/model", params=TOKEN).status_code == 204
        assert [asking.result(), label(url, LONG)] == ["NEW", "NEW"]
        assert call("GET", f"{url}/pipeline", params=TOKEN).json()["model_id"] != before
        eventually(lambda: len(multiprocessing.active_children()) == 1)

        (tmp_path / "model/tokenizer").write_bytes(b"damaged")
        assert refusal(call("PUT", f"{url}/model", params=TOKEN)) == 400
        assert label(url, SHORT) == "NEW"


def test_watch_loads_a_changed_folder(serve, tmp_path):
    with serve(save(tmp_path / "model", "OLD"), watch=True) as url:
        save(tmp_path / "model", "NEW")
        eventually(lambda: label(url, SHORT) == "NEW")


@pytest.mark.skipif(os.name != "posix", reason="needs SIGHUP")
def test_sighup_reloads(tmp_path):
    with server_process(save(tmp_path / "model", "OLD"), folder=tmp_path) as (server, url):
        save(tmp_path / "model", "NEW")
        server.send_signal(signal.SIGHUP)
        eventually(lambda: label(url, SHORT) == "NEW")
