"""The parts of a turn that are compared with Rasa. Rasa's interpreter imports this file too."""

import json
import zlib

#: What differs from run to run, or only names the program that ran.
_IGNORED = ("timestamp", "policy", "message_id", "model_id", "assistant_id", "date_time")
_EVENTS_SHOWN = 6


def comparable(value):
    """Return JSON without times, identifiers, empty metadata and the confidence of an action."""
    if isinstance(value, (list, tuple)):
        return [comparable(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {key: comparable(item) for key, item in value.items() if key not in _IGNORED}
    if "event" in kept:
        kept.pop("confidence", None)
    return {key: item for key, item in kept.items() if key != "metadata" or item}


def request_summary(request):
    """Return a request to the action server, with a checksum in place of its older events."""
    tracker = comparable(request["tracker"])
    events = tracker.pop("events")
    del tracker["latest_event_time"]
    return {
        "next_action": request["next_action"],
        **tracker,
        "last_events": events[-_EVENTS_SHOWN:],
        "all_events": [len(events), zlib.crc32(json.dumps(events, sort_keys=True).encode())],
    }
