"""Checks on settings, which may come from a config or from an edited file."""

from numbers import Integral, Real
from typing import Any

from ...core.errors import NlpextError

_MAX_VALUE = (1 << 31) - 1


def check_number(
    name: str, value: Any, low: float = 0, high: float = _MAX_VALUE, *, whole: bool = True
) -> None:
    """Refuse what is not a number, or a whole one, from `low` to `high`."""
    if not isinstance(value, Integral if whole else Real):
        raise NlpextError(f"{name} must be a {'whole ' * whole}number, got {value!r:.40}")
    if not low <= value <= high:  # type: ignore[operator]
        is_open = high >= _MAX_VALUE and not value > high  # type: ignore[operator]
        bounds = f"at least {low}" if is_open else f"from {low} to {high}"
        raise NlpextError(f"{name} must be {bounds}, got {value}")
