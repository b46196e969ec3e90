"""Showing capitals and paragraph starts to a transformer whose vocabulary hides them.

BERT adds a segment's vector to each piece. Here the segment is the word's case, so every layer
sees it at no cost. All segments start as the first, which leaves the pretrained outputs unchanged.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..core.arrays import Array
from ..core.errors import NlpextError
from .pretrained import make_network
from .runtime.bert import SEGMENTS
from .runtime.network import Network
from .runtime.quantization import Weights

_LOWER, _TITLE, _UPPER, _MIXED = range(4)
_N_CASES = 4
#: Each case has a second segment, for the first word after a blank line.
N_SEGMENTS = 2 * _N_CASES


def segments_of(words: Sequence[str], spans: Array, n_pieces: int) -> Array:
    """Return each piece's segment, given each word's first piece and the one after its last."""
    segments, offset = np.zeros(n_pieces, np.int64), 0
    for word, (start, end) in zip(words, spans.tolist(), strict=True):
        if word.isspace():
            offset = _N_CASES * (word.count("\n") > 1)
        elif segment := _case_of(word) + offset:
            segments[start:end], offset = segment, 0
    return segments


def _case_of(word: str) -> int:
    if word == word.lower():
        return _LOWER
    return _TITLE if word.istitle() else _UPPER if word.isupper() else _MIXED


def with_case_segments(network: Network) -> Network:
    """Return a network with `N_SEGMENTS` copies of its first segment's vector."""
    if SEGMENTS not in network.weights:
        raise NlpextError("cases = true needs an encoder with segments, such as BERT or MiniLM")

    config = network.config | {"type_vocab_size": N_SEGMENTS}
    result = make_network(config, _widened(network.weights), network.head)
    result.read_originals = partial(_widened_originals, network)
    return result


def _widened(weights: Weights) -> Weights:
    return weights | {SEGMENTS: weights[SEGMENTS][:1].repeat(N_SEGMENTS, 0)}


def _widened_originals(network: Network) -> Weights:
    return _widened(network.float_weights())
