"""The answers that are kept from a generator, and whether any generator could write them."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..core.errors import NlpextError
from .entries import Entry
from .metrics import tokens

_HELD_OUT_SHARE, _MAX_HELD_OUT, _MIN_HELD_OUT = 0.1, 300, 10
#: A generator may answer only if it writes at least this many held-out answers rightly.
MIN_RIGHT = 8
_MIN_WRITABLE_SHARE = 0.1
_MAX_CHECKED = 20_000
_COPIED = "<copied>"


def held_out_answers(pairs: Sequence[Entry], seed: int) -> set[str]:
    """Draw a tenth of the distinct answers, or none if that would be too few to judge by."""
    answers = sorted({entry.answer for entry in pairs})
    size = _n_held_out(len(answers))
    return {answers[i] for i in np.random.default_rng(seed).choice(len(answers), size, False)}


def wants_generator(generate: bool | str, entries: Sequence[Entry]) -> bool:
    """Settle a ``generate`` setting: true, false, or "auto" for `can_generalize`."""
    if generate not in (True, False, "auto"):
        raise NlpextError(f"generate must be true, false or 'auto', got {generate!r}")
    pairs = [entry for entry in entries if entry.question is not None]
    return can_generalize(pairs) if generate == "auto" else bool(generate and pairs)


def can_generalize(pairs: Sequence[Entry]) -> bool:
    """Say, with no training, whether a generator could write answers that it was never shown.

    It can only copy from the question and recombine other answers. So each bigram of such an answer
    must be in another, once the words that each copies are masked. In an FAQ, hardly any is.
    """
    questions = {entry.answer: entry.key for entry in pairs}
    checked = list(questions.items())[:: len(questions) // _MAX_CHECKED + 1]
    bigrams = [_bigrams(answer, question) for answer, question in checked]
    counts = Counter(bigram for own in bigrams for bigram in own)
    share = sum(all(counts[bigram] > 1 for bigram in own) for own in bigrams) / max(len(bigrams), 1)
    return share >= _MIN_WRITABLE_SHARE and share * _n_held_out(len(questions)) >= MIN_RIGHT


def _n_held_out(n_answers: int) -> int:
    size = min(int(n_answers * _HELD_OUT_SHARE), _MAX_HELD_OUT)
    return size if size >= _MIN_HELD_OUT else 0


def _bigrams(answer: str, question: str) -> set[tuple[str, str]]:
    asked = set(tokens(question))
    return set(pairwise(["", *(_COPIED if word in asked else word for word in tokens(answer)), ""]))
