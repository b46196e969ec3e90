"""What Dask does when a part of a cluster is lost. The cluster lives in this process."""

import logging
import threading

import pytest

from spacy_nlpext import NlpextError
from spacy_nlpext.core.cluster import cluster, map_shards

distributed = pytest.importorskip("distributed")


@pytest.fixture
def local():
    settings = {"dashboard_address": None, "silence_logs": logging.CRITICAL, "protocol": "inproc"}
    with distributed.LocalCluster(n_workers=0, processes=False, **settings) as local:
        yield local


def test_a_lost_scheduler_is_one_line(local):
    """With no worker the shard waits, until the scheduler drops its client."""

    def drop_clients():
        for stream in list(local.scheduler.client_comms.values()):
            stream.abort()

    with cluster(scheduler=local.scheduler_address):
        threading.Timer(0.2, local.loop.add_callback, [drop_clients]).start()
        with pytest.raises(NlpextError, match="scheduler was lost"):
            list(map_shards(abs, [1]))
