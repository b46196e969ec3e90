"""The words that a user has added or removed, which overrule the model in every mode."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.errors import LimitError, NlpextError
from ..core.kernel import kernel
from ..core.trie import NONE, ROOT, Trie, code_of, longest_match, step, value_at
from .characters import Characters
from .protect import HARD_BREAK, JOINED

#: Matching takes at most this many steps at each character of a text.
MAX_WORD_LENGTH = 256

_REMOVED, _ADDED = 0, 1


def check_word(word: str) -> str:
    """Return a word without the whitespace around it, or raise if it cannot be one."""
    if not isinstance(word, str):
        raise TypeError(f"a word must be a string, got {word!r}")
    if not (stripped := word.strip()):
        raise NlpextError(f"a word must hold more than whitespace, got {word!r}")
    if len(stripped) > MAX_WORD_LENGTH:
        raise LimitError(
            f"a word may have up to {MAX_WORD_LENGTH} characters, and the one that starts "
            f"{stripped[:20]!r} has {len(stripped)}"
        )
    return stripped


def empty_trie() -> Trie:
    """Return a trie with no words. It takes no kernel to build."""
    return Trie(np.zeros(1, np.int32), np.array([[0, NONE, NONE]], np.int32))


def build_user_trie(words: Mapping[str, bool], characters: Characters) -> Trie:
    """Return the trie of added (True) and removed (False) words, the latest winning."""
    if not words:
        return empty_trie()
    return Trie.build(*characters.fold(list(words)), np.array(list(words.values())))


def without_removed(trie: Trie, user_trie: Trie) -> Trie:
    """Return a lexicon's trie less the words that the user has removed."""
    symbols, offsets, values = user_trie.items()
    nodes = trie.find_nodes(symbols, offsets)[values == _REMOVED]
    if not (nodes != NONE).any():
        return trie
    trie = Trie(trie.codes, trie.nodes.copy())
    trie.values[nodes[nodes != NONE]] = NONE
    return trie


@kernel(_nrt=False)
def mark_user_words(user_trie: Any, folded: Array, gaps: Array) -> None:
    """Force cuts around the added words (leftmost longest match), except in a protected span."""
    codes, nodes = user_trie
    start = 0
    while start < len(folded):
        longest, node = start, ROOT
        if gaps[start] != JOINED:
            for end in range(start + 1, len(folded) + 1):
                node = step(nodes, node, code_of(codes, folded[end - 1]))
                if node == NONE:
                    break
                if value_at(nodes, node) == _ADDED and gaps[end] != JOINED:
                    longest = end
        if longest > start:
            keep_whole(gaps, start, longest)
        start = max(longest, start + 1)


@kernel(_nrt=False)
def keep_whole(gaps: Array, start: int, end: int) -> None:
    """Make a stretch of text one word."""
    for i in range(start + 1, end):
        gaps[i] = JOINED
    gaps[start] = gaps[end] = HARD_BREAK


@kernel(_nrt=False)
def is_removed(user_trie: Any, folded: Array, start: int, end: int) -> bool:
    """Say whether a stretch of text is a word that the user has removed."""
    match_end, value = longest_match(user_trie[0], user_trie[1], ROOT, folded, start, end)
    return match_end == end and value == _REMOVED
