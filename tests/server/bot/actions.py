"""A counter whose every run leaves a trace outside the conversation, and a reminder."""

import os
import threading
import time
from datetime import UTC, datetime, timedelta

from spacy_nlpext import action

#: The sender of each run. A message with the metadata ``hold`` then waits for `release`.
runs = []
release = threading.Event()


def seconds(call):
    return next((one["value"] for one in call.entities if one["entity"] == "seconds"), 0)


@action("action_count")
def count(call):
    runs.append(call.sender)
    if path := os.environ.get("COUNTER_LEDGER"):
        with open(path, "a") as ledger:
            ledger.write(f"{call.sender} {call.metadata.get('id')}\n")
    if call.metadata.get("hold"):
        release.wait(60)
    time.sleep(seconds(call))
    call.slots["count"] += 1
    return str(call.slots["count"])


@action("action_remind")
def remind(call):
    due = datetime.now(UTC) + timedelta(seconds=seconds(call))
    call.events.append({"event": "reminder", "intent": "ring", "date_time": due.isoformat()})
    return "I will."
