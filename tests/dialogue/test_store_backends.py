"""What every store does, and what PostgreSQL does when its connections break."""

import json
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from spacy_nlpext.core.errors import LimitError, NlpextError
from spacy_nlpext.dialogue.stores import MemoryStore, StoreError, Update, base, open_store
from tests.postgres import cluster, empty_schema  # noqa: F401

KINDS = ["memory", "sqlite", pytest.param("postgres", marks=pytest.mark.slow)]
DAY = 24 * 3600


@pytest.fixture(params=KINDS)
def pair(request, tmp_path):
    """Two stores on the same data, as two servers have them."""
    with ExitStack() as stack:
        if request.param == "memory":
            yield [MemoryStore()] * 2
            return
        is_file = request.param == "sqlite"
        location = tmp_path / "db" if is_file else stack.enter_context(empty_schema(request))
        yield [stack.enter_context(closing(open_store(location))) for _ in range(2)]


def append(store, sender, text="hello", next_reminder=None, **more):
    with store.lock(sender):
        loaded = store.load(sender)
        count = int(loaded.conversation or 0) + 1
        store.save(loaded, Update(str(count), next_reminder, [{"n": count, "text": text}], **more))


def test_any_sender_and_text_come_back_whole(pair):
    senders = ["", "a", "a\0", "a\ud800", "'; DROP TABLE x; -- ?%s", "张" * 600]
    for sender in senders * 2:
        append(pair[0], sender, sender)
    assert sorted(pair[1].senders()) == sorted(senders)
    for sender in senders:
        assert pair[1].events(sender) == [{"n": n, "text": sender} for n in (1, 2)]


def test_senders_are_listed_across_pages(pair, monkeypatch):
    monkeypatch.setattr(base, "_PAGE_ROWS", 2)
    for sender in "abcde":
        append(pair[0], sender)
    assert list(pair[1].senders()) == list("abcde")
    assert list(pair[1].senders(time.time() + 1)) == []


def test_a_lock_holds_across_stores_and_only_for_its_sender(pair):
    with pair[0].lock("ann"):
        with pytest.raises(TimeoutError), pair[1].lock("ann", gives_up=lambda: True):
            pass
        append(pair[1], "bob")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda i: append(pair[i % 2], "ann"), range(40)))
    assert [event["n"] for event in pair[0].events("ann")] == list(range(1, 41))


def test_a_write_from_a_stale_snapshot_is_refused_whole(pair):
    for _ in range(2):  # for a new sender, and for a known one
        stale = pair[0].load("ann")
        append(pair[1], "ann")
        with pytest.raises(StoreError, match="another server"):
            pair[0].save(stale, Update("9", None, [{"n": 9}], messages=[{}], outbox="callback"))
    assert [event["n"] for event in pair[0].events("ann")] == [1, 2]
    assert pair[0].outbox_recipients() == []


def test_deletion_takes_all_of_one_sender(pair):
    for sender in ("ann", "bob"):
        append(pair[0], sender, next_reminder=1.0, messages=[{"a": 1}], request=7, outbox="page")
    assert [pair[1].delete("ann"), pair[1].delete("ann")] == [True, False]
    store = pair[0]
    assert (store.load("ann").conversation, store.events("ann")) == (None, [])
    assert (store.replies("ann", 7), store.replies("bob", 7)) == (None, [{"a": 1}])
    assert store.outbox_recipients() == [("bob", "page")]
    assert store.senders_with_due_reminders() == ["bob"]


def test_retention(pair, monkeypatch):
    store, now = pair[0], time.time()
    with monkeypatch.context() as earlier:
        earlier.setattr("time.time", lambda: now - 3 * DAY)
        append(store, "gone", messages=[{}], outbox="callback")
        append(store, "active")
        append(store, "reminded", next_reminder=now + DAY)
    append(store, "active")
    store.expire(None)
    assert (len(store.events("gone")), store.outbox_recipients()) == (1, [])
    store.expire(2 * DAY)
    kept = {sender: [event["n"] for event in store.events(sender)] for sender in store.senders()}
    assert kept == {"active": [2], "reminded": []}


def test_a_deleted_text_leaves_the_file(tmp_path):
    with closing(open_store(tmp_path / "db")) as store:
        append(store, "ann", "my secret")
        append(store, "bob")
        store.delete("ann")
        assert not any(
            b"my secret" in file.read_bytes() for file in tmp_path.glob("db*") if file.is_file()
        )


def test_one_endless_conversation_stays_within_the_memory_bound():
    store = MemoryStore(max_bytes=50_000)
    append(store, "bob")
    for _ in range(300):
        append(store, "ann", "x" * 1000)
    numbers = [event["n"] for event in store.events("ann")]
    assert numbers[-1] == 300
    assert 10 < len(numbers) < 50
    assert store.load("bob").conversation == "1"


def test_the_table_of_0_2_0_is_upgraded(tmp_path):
    old = json.dumps({"slots": {}, "time": 12.5})
    with closing(sqlite3.connect(tmp_path / "db")) as database, database:
        columns = "sender BLOB PRIMARY KEY, conversation TEXT NOT NULL"
        database.execute(f"CREATE TABLE nlpext_conversations ({columns})")
        database.execute("INSERT INTO nlpext_conversations VALUES (?, ?)", (b"ann", old))
    with closing(open_store(f"sqlite:///{tmp_path}/db")) as store:
        loaded = store.load("ann")
        assert (loaded.conversation, loaded.updated) == (old, 12.5)
        assert store.save(loaded, Update("new", None)) == store.load("ann")


@pytest.mark.parametrize(
    "location",
    ["redis://ann:secret@h/0", "mongodb+srv://h/d", "postgress://h", Path("postgresql://h/d")],
)
def test_an_unknown_scheme_is_never_a_file_name(location, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(NlpextError, match="postgresql://USER") as caught:
        open_store(location)
    assert "secret" not in str(caught.value)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
class TestPostgres:
    @pytest.mark.parametrize("wrong", ["secret", "secret%zz"])
    def test_a_wrong_password_is_not_shown(self, cluster, wrong):  # noqa: F811
        with pytest.raises(StoreError) as caught:
            open_store(cluster.url.replace(cluster.password, wrong))
        assert "secret" not in str(caught.value)

    def test_a_turn_outlasts_a_restart_and_keeps_its_lock(self, cluster):  # noqa: F811
        with closing(open_store(cluster.url)) as store, store.lock("ann"):
            loaded = store.load("ann")
            cluster.crash()
            assert not store.is_reachable()
            threading.Timer(0.2, cluster.start).start()
            store.save(loaded, Update("1", None, [{"n": 1}]))
            assert store.is_reachable()
            with closing(open_store(cluster.url)) as other:
                assert other.events("ann") == [{"n": 1}]
                with pytest.raises(TimeoutError), other.lock("ann", gives_up=lambda: True):
                    pass

    def test_a_commit_whose_answer_is_lost_is_not_written_twice(self, cluster, monkeypatch):  # noqa: F811
        from spacy_nlpext.dialogue.stores.postgres import _Connection

        execute, broken = _Connection._execute, []

        def break_after_commit(self, query, parameters=None):
            cursor = execute(self, query, parameters)
            if query == "COMMIT" and not broken:
                broken.append(self._connection.close())
                execute(self, "SELECT 1")
            return cursor

        with closing(open_store(cluster.url)) as store:
            monkeypatch.setattr(_Connection, "_execute", break_after_commit)
            append(store, "bob")
            assert (len(broken), len(store.events("bob"))) == (1, 1)

    def test_a_name_too_long_for_an_index(self, cluster):  # noqa: F811
        with closing(open_store(cluster.url)) as store, pytest.raises(LimitError, match="bytes"):
            append(store, "张" * 1000)
