from pathlib import Path

CAFE = Path(__file__).with_name("cafe")
BIKES = Path(__file__).with_name("bikes")
DESK = Path(__file__).with_name("desk")


def talk(assistant, *messages, sender="default"):
    """Return the replies to the last of some messages."""
    return [assistant.reply(message, sender) for message in messages][-1]
