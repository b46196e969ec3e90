import multiprocessing
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from spacy_nlpext import DataError, action
from spacy_nlpext.dialogue.stores import MemoryStore
from tests.dialogue.helpers import talk

DOMAIN = "intents: [add]\nactions: [action_add]\nslots: {n: {type: any, initial_value: 0}}"
RULES = "rules: [{rule: Add, steps: [intent: add, action: action_add]}]"


@pytest.fixture
def counter(cafe):
    @action("action_add")
    def add(call):
        time.sleep(0.001)
        call.slots["n"] += 1
        return str(call.slots["n"])

    return lambda **options: cafe(DOMAIN, RULES, **options)


def test_senders_are_apart(cafe):
    assistant = cafe()
    assistant.reply("/join", "a\ud800")
    assert assistant.reply("/greet", "a") == ["Welcome!"]
    assert assistant.reply("/greet", "a\ud800") == ["Welcome back!"]


@pytest.mark.parametrize("kind", ["memory", "sqlite"])
def test_one_senders_turns_never_interleave(counter, tmp_path, kind):
    pair = [counter()] * 2 if kind == "memory" else [counter(store=tmp_path / "db") for _ in "ab"]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda i: int(pair[i % 2].reply("/add")[0]), range(60)))
    assert sorted(replies) == list(range(1, 61))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("is_in_action", [False, True])
def test_a_killed_process_loses_no_answered_turn_and_holds_no_lock(counter, tmp_path, is_in_action):
    def die(call=None):
        os.kill(os.getpid(), signal.SIGKILL)

    def serve():
        assistant = counter(store=tmp_path / "db")
        talk(assistant, *["/add"] * 20)
        if is_in_action:
            action("action_add")(die)
            assistant.reply("/add")
        die()

    process = multiprocessing.get_context("fork").Process(target=serve)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    assistant = counter(store=tmp_path / "db")
    assert assistant.slots()["n"] == 20
    (reply,) = assistant.reply("/add")
    assert reply.startswith("I can't tell whether" if is_in_action else "21")


def test_a_form_goes_on_after_a_restart(cafe, tmp_path):
    first = cafe(store=tmp_path / "db")
    talk(first, '/order{"drink": "tea"}', "/stop")
    first.close()
    assert cafe(store=tmp_path / "db").reply("/deny") == ["Stopped."]
    assert os.name != "posix" or (tmp_path / "db").stat().st_mode & 0o077 == 0


def test_a_file_that_is_no_database_is_left_alone(cafe, tmp_path):
    (tmp_path / "notes").write_text("my notes " * 50)
    with pytest.raises(DataError, match="cannot keep conversations"):
        cafe(store=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "my notes " * 50


def test_memory_is_bounded(cafe):
    store = MemoryStore(max_bytes=50_000)
    assistant = cafe(store=store)
    assistant.reply("/join")
    sizes = []
    for number in range(400):
        assistant.reply("/greet", str(number))
        assert assistant.reply("/greet") == ["Welcome back!"]
        sizes.append(len(store.load("default").conversation))
    assert len(store) < 100
    assert sizes[-1] < max(sizes[50:100]) + 50


def test_a_value_that_a_new_domain_forbids_is_asked_for_again(cafe, tmp_path):
    old = cafe(store=tmp_path / "db")
    assert talk(old, '/order{"drink": "tea"}', "12") == ["With sugar?"]
    new = cafe(store=tmp_path / "db")
    new.dialogue.domain.slots["cups"].max_value = 9
    assert new.reply("/affirm")[-1] == "How many cups?"
    assert new.slots()["cups"] is None
