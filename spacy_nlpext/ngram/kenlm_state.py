"""Keeping our context in the ``kenlm`` module's own `State` objects.

Decoders such as pyctcdecode make their states with ``kenlm.State()``, whichever model they were
given. That class has no attributes and takes none, so the context goes into the C struct that
it wraps: ``uint32 words[n]; float backoff[n]; uint8 length``. Its copying, comparing and hashing
then work as they do with KenLM's models.
"""

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.errors import LimitError
from .state import State


def read_state(foreign: Any) -> State:
    """Return the context that `write_state` put into a ``kenlm.State``. A new one has none."""
    state, words = State(), _words_of(foreign)[: len(State().nodes)]
    state.nodes[: len(words)] = words
    state.nodes[: len(words)] -= 1
    return state


def write_state(foreign: Any, state: State) -> None:
    """Put a context into a ``kenlm.State``."""
    words = _words_of(foreign)
    used = np.flatnonzero(state.nodes >= 0)
    length = int(used[-1]) + 1 if len(used) else 0
    if length > len(words):
        raise LimitError(
            f"the installed kenlm's states serve models up to order {len(words) + 1}: use this "
            "package's, with spacy_nlpext.ngram.kenlm.install()"
        )
    words[:length], words[length:] = state.nodes[:length] + 1, 0
    _view_of(foreign.__class__)(foreign).length = length


def _words_of(foreign: Any) -> Array:
    return np.frombuffer(_view_of(foreign.__class__)(foreign).words, np.uint32)


@cache
def _view_of(kind: type) -> Callable[[Any], Any]:
    """Return a function from an object to its struct, if the class is KenLM's and of that size."""
    n_words, rest = divmod(kind.__basicsize__ - object.__basicsize__ - 8, 8)
    is_kenlms = (kind.__module__, kind.__name__) == ("kenlm", "State")
    if not is_kenlms or sys.implementation.name != "cpython" or rest or n_words < 1:
        raise TypeError(f"expected a State, got {kind.__module__}.{kind.__name__}")

    class Struct(ctypes.Structure):
        _fields_ = (
            ("words", ctypes.c_uint32 * n_words),
            ("backoff", ctypes.c_float * n_words),
            ("length", ctypes.c_uint8),
        )

    return lambda foreign: Struct.from_address(id(foreign) + object.__basicsize__)
