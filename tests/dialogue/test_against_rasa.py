"""The help desk's test stories and 40 random walks, beside a recording of Rasa 3.6.21.

``python -m benchmarks.dialogue.compare`` made the recording, with the actions in ``desk``.
"""

import json
import lzma

import pytest

from benchmarks.dialogue.compare import compare, make_manager
from tests.dialogue.helpers import DESK


@pytest.fixture(scope="module")
def recording():
    with lzma.open(DESK / "rasa_recording.jsonl.xz", "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


@pytest.mark.parametrize(("repairs", "min_turns"), [(False, 346), (True, 260)])
def test_replies_slots_events_and_requests_are_rasas(recording, repairs, min_turns):
    counts, differences = compare(make_manager(DESK, repairs), recording[1:])
    assert differences == []
    assert counts["same turns"] >= min_turns


def test_an_action_server_gets_rasas_domain(recording):
    ours, theirs = make_manager(DESK, False).domain.to_rasa(), recording[0]["domain"]
    assert ours == theirs
