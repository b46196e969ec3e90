"""The assistant: a simulated user, a comparison with Rasa, and the time of a turn."""

from ..harness import Row


def rows() -> list[Row]:
    """Import `speed` only now, so that the modules which it imports can run as programs."""
    from . import speed

    return speed.rows()
