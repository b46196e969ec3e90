import os
import shutil
import socket
import subprocess
import threading
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import spacy

from spacy_nlpext import NlpextError, action
from tests.dialogue.helpers import talk

DOMAIN = "intents: [pay]\nactions: [action_pay, action_mail]"
RULES = "rules: [{rule: Pay, steps: [intent: pay, action: action_pay]}]"
PAY = '/pay{"drink": "tea"}'
SORRY = ["Sorry, something went wrong on my side. Please try again."]


def test_a_function(cafe):
    assistant = cafe(DOMAIN, RULES)

    @spacy.registry.misc("action_pay")
    def pay(call):
        call.say(f"{{cups}} of {call.slots['drink']} for {call.sender}")
        call.slots["cups"] = 3
        call.follow_up("utter_ordered")

    assert assistant.reply(PAY, "Ada") == ["{cups} of tea for Ada", "3 × tea."]


def test_validation_asks_again(cafe):
    @action("validate_order_form")
    def validate(call):
        if "drink" in call.filled and call.slots["drink"] == "beer":
            call.slots["drink"] = None
            return "We have no beer."

    assistant = cafe("actions: [validate_order_form]")
    refusal = ["We have no beer.", "What would you like?"]
    assert assistant.reply('/order{"drink": "beer"}') == refusal
    assert assistant.reply('/inform{"drink": "beer"}') == refusal
    assert assistant.reply("tea") == ["How many cups?"]


@pytest.mark.parametrize("fault", ["missing", "raise", "exit", "hang", "value"])
def test_a_failure_apologises_logs_and_changes_nothing(cafe, caplog, fault):
    released = threading.Event()

    def pay(call):
        call.say("Paid.")
        call.slots["member"] = True
        if fault in ("raise", "exit"):
            raise RuntimeError("no till") if fault == "raise" else SystemExit
        if fault == "hang":
            released.wait()
        call.slots.update({"cups": {1}} if fault == "value" else {})

    if fault != "missing":
        action("action_pay")(pay)
    assistant = cafe(DOMAIN, RULES, action_timeout=0.05 if fault == "hang" else 30)
    assistant.reply("/join", "other")
    before = assistant.slots()
    assert assistant.reply(PAY) == SORRY
    released.set()
    assert assistant.slots() == before
    assert "action_pay" in caplog.text


def test_work_that_was_done_is_not_undone(cafe):
    action("action_pay")(lambda call: call.slots.update(member=True) or "Paid.")
    assistant = cafe(DOMAIN, RULES.replace("action_pay", "action_pay, action: action_mail"))
    assert assistant.reply(PAY) == ["Paid.", *SORRY]
    assert assistant.slots()["member"] is True


def test_a_session_starts_with_the_projects_own_action(cafe):
    action("action_session_start")(lambda call: call.slots.update(member=True) or "Ready.")
    assistant = cafe("actions: [action_session_start]")
    assert assistant.reply("/greet") == ["Ready.", "Welcome back!"]
    assert assistant.reply("/greet") == ["Welcome back!"]


def test_a_question_that_validation_chose_outlasts_a_digression(cafe):
    action("validate_order_form")(lambda call: call.slots.update(requested_slot="sugar"))
    assistant = cafe("actions: [validate_order_form]")
    assert talk(assistant, "/order", "/thanks") == ["My pleasure.", "With sugar?"]


def test_a_retry_after_a_timeout_collects_the_first_call(cafe):
    released, calls = threading.Event(), []
    action("action_pay")(lambda call: calls.append(call) or (released.wait() and "Paid."))
    assistant = cafe(DOMAIN, RULES, action_timeout=0.5)
    assert assistant.reply(PAY) == SORRY
    released.set()
    assert assistant.reply(PAY) == ["Paid."]
    assert len(calls) == 1


@pytest.mark.parametrize(("is_killed", "said"), [(False, ["Welcome!"]), (True, [])])
def test_a_reminder_fires_once(cafe, is_killed, said):
    due = datetime.now(UTC) - timedelta(seconds=1)
    action("action_pay")(lambda call: call.remind("greet", due, kill_on_user_message=is_killed))
    assistant = cafe(DOMAIN, RULES)
    talk(assistant, PAY, "/thanks")
    assert [item["text"] for item in assistant.fire_reminders()] == said
    assert assistant.fire_reminders() == []


def test_trigger_intent(cafe):
    assert cafe().trigger_intent("order", {"drink": "tea"})[0]["text"] == "How many cups?"
    with pytest.raises(NlpextError, match="not in the domain"):
        cafe().trigger_intent("dance")


def test_the_url_is_checked(cafe):
    with pytest.raises(NlpextError, match="http://"):
        cafe(action_url="5055")


@pytest.fixture(scope="module")
def action_url(tmp_path_factory):
    python = os.environ.get("NLPEXT_RASA_SDK_PYTHON")
    if not python:
        pytest.skip("set NLPEXT_RASA_SDK_PYTHON to an interpreter that has rasa-sdk")
    folder = tmp_path_factory.mktemp("sdk")
    shutil.copy(Path(__file__).with_name("sdk_actions.py"), folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        os.path.abspath(python),
        "-m",
        "rasa_sdk",
        "--actions",
        "sdk_actions",
        "-p",
        str(port),
    ]
    with open(folder / "log", "w") as log:
        environment = os.environ | {"SANIC_HOST": "127.0.0.1"}
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        for _ in range(1200):
            assert server.poll() is None, (folder / "log").read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/webhook"
    finally:
        server.terminate()
        server.wait()


def test_a_real_action_server(cafe, action_url):
    domain = DOMAIN.replace("action_mail", "validate_order_form")
    assistant = cafe(domain, RULES, action_url=action_url, action_timeout=60)
    assert assistant.reply('/order{"drink": "beer"}') == [
        "We have no beer.",
        "What would you like?",
    ]
    assert assistant.reply("/thanks") == ["My pleasure.", "What would you like?"]
    assert talk(assistant, "tea", "two", "no") == ["2 × TEA."]
    assert assistant.reply("/pay") == ["default pays for TEA", "7 × TEA.", "You are a member now."]
    assert assistant.slots()["member"] is True


@pytest.mark.parametrize("how", ["raise", "hang", "missing"])
def test_a_real_action_server_fails(cafe, action_url, how, caplog):
    rules = RULES.replace("action_pay", "action_mail") if how == "missing" else RULES
    assistant = cafe(
        DOMAIN, rules, action_url=action_url, action_timeout=1 if how == "hang" else 60
    )
    assert [item["text"] for item in assistant.respond(PAY, metadata={"how": how})] == SORRY
    assert assistant.slots()["drink"] is None
    assert "action_" in caplog.text
