"""The commands on a real local Dask cluster."""

import json
import os
import signal
import threading
import time
from pathlib import Path

import pytest

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=2, **settings) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.slow
@pytest.mark.parametrize("task", ["subwords", "ngram"])
def test_counting_on_a_cluster_gives_the_same_model(nlpext, client, task):
    lines = (
        f"the {n * 7919 % 5003} owls of w{n % 997}x hunt {n % 89} mice" for n in range(400_000)
    )
    Path("text.txt").write_text("\n".join(lines))
    nlpext("train", task, "text.txt", "-o", "alone")
    with distributed.get_task_stream(client) as stream:
        nlpext("train", task, "text.txt", "-o", "shared", "--scheduler", client.scheduler.address)
    assert len(stream.data) > 1
    model = f"nlpext_{task}/{task}.nlpext"
    assert Path("shared", model).read_bytes() == Path("alone", model).read_bytes()


@pytest.mark.slow
def test_a_killed_worker_loses_and_doubles_nothing(nlpext, client):
    texts = [f"line number {n}" for n in range(20_000)]
    Path("in.txt").write_text("\n".join(texts))
    victim = next(iter(client.run(os.getpid).values()))
    n_shards_at_kill = []

    def kill_on_the_way():
        deadline = time.monotonic() + 120
        while not Path("out/part-00000005.jsonl").exists() and time.monotonic() < deadline:
            time.sleep(0.005)
        os.kill(victim, signal.SIGKILL)
        n_shards_at_kill.append(len(list(Path("out").glob("part-*"))))

    killer = threading.Thread(target=kill_on_the_way)
    killer.start()
    options = ["--scheduler", client.scheduler.address, "--shard-size", 100]
    nlpext("annotate", "blank:en", "in.txt", "-o", "out", *options)
    killer.join()
    assert 5 < n_shards_at_kill[0] < 200
    lines = [line for part in sorted(Path("out").glob("part-*")) for line in part.open()]
    assert [json.loads(line)["text"] for line in lines] == texts
