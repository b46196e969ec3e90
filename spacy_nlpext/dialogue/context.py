"""Where a turn comes from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Context:
    """The sender of a message, and what came with it."""

    sender: str = "default"
    metadata: dict[str, Any] = field(default_factory=dict)
    #: The input channel: ``rest``, ``socketio`` or ``callback``.
    channel: str = "rest"
    message_id: str | None = None
    #: Stores a conversation's JSON durably. It is called before each action that has an effect.
    checkpoint: Callable[[str], None] | None = None
