"""What Dask does when a part of a cluster is lost. The cluster lives in this process."""

import logging

import pytest

from spacy_nlpext import NlpextError
from spacy_nlpext.core.cluster import cluster, map_shards

distributed = pytest.importorskip("distributed")


@pytest.fixture
def local():
    settings = {"dashboard_address": None, "silence_logs": logging.CRITICAL, "protocol": "inproc"}
    with distributed.LocalCluster(n_workers=0, processes=False, **settings) as local:
        yield local


def drop_clients(local):
    for stream in list(local.scheduler.client_comms.values()):
        stream.abort()
    # A client may connect again before its shard is sent, and would then rightly wait for ever.
    local.loop.call_later(0.2, drop_clients, local)


def test_a_scheduler_with_no_workers_says_so_and_its_loss_is_one_line(local, caplog):
    """With no worker the shard waits, until the scheduler drops its client."""

    def drop_once_waiting(record):
        local.loop.add_callback(drop_clients, local)
        return True

    log = logging.getLogger("spacy_nlpext.core.cluster")
    log.addFilter(drop_once_waiting)
    try:
        with cluster(scheduler=local.scheduler_address):
            with pytest.raises(NlpextError, match="scheduler was lost"):
                list(map_shards(abs, [1]))
            # By now the client is closing or closed, and fails in other ways.
            with pytest.raises(NlpextError, match="scheduler was lost"):
                list(map_shards(abs, [1]))
    finally:
        log.removeFilter(drop_once_waiting)
    assert "has no workers" in caplog.text


def test_an_error_of_the_work_is_not_taken_for_a_lost_scheduler(local):
    local.scale(1)
    with cluster(scheduler=local.scheduler_address), pytest.raises(FileNotFoundError):
        list(map_shards(open, ["no such file"]))
