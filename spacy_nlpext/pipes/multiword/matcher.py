"""Finding phrases in tokenized text, by their characters, so that any tokenizer will do.

A match starts and ends with a token. A space in a phrase stands for any run of whitespace with
no tab and at most one line break. Beside a Chinese or Japanese character, spaces do not count.
"""

import re
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from ...core.arrays import Array, code_points
from ...core.kernel import kernel
from ...core.trie import NONE, ROOT, Trie, code_of, step, value_at

_TAB, _NEWLINE, _SPACE, _HYPHEN = b"\t\n -"
_WIDE_START, _WIDE_END = 0x2E80, 0xA000
_WIDE = f"[{chr(_WIDE_START)}-{chr(_WIDE_END - 1)}]"
_IDLE_SPACE = re.compile(f"(?<={_WIDE}) | (?={_WIDE})")


def spelling(phrase: str) -> str:
    """Return a phrase with plain apostrophes, and only the spaces that count."""
    return _IDLE_SPACE.sub("", " ".join(phrase.replace("\u2019", "'").split()))


class PhraseMatcher:
    """A phrase in lower case matches in any case; another as written, or all in capitals."""

    def __init__(self, phrases: Sequence[str]) -> None:
        self._spellings: dict[str, set[str]] = {}
        # An accent may be typed as a character of its own.
        for phrase in (
            normalize(form, spelling(own)) for own in phrases for form in ("NFC", "NFD")
        ):
            self._spellings.setdefault(_folded(phrase), set()).update((phrase, phrase.upper()))
        self._keys = list(self._spellings)
        self._trie = Trie.from_strings(self._keys) if phrases else None

    def find(self, text: str, starts: Array, ends: Array) -> list[tuple[int, int, int]]:
        """Return each match's first token, the token after its last, and the phrase's rank.

        `starts` and `ends` (int64) are the tokens' characters. Matches may overlap.
        """
        if self._trie is None:
            return []
        trie, points, matches = self._trie, code_points(_folded(text)), []
        room, n_found = 0, len(starts) // 8 + 8
        while n_found > room:
            room, found = n_found, np.empty((n_found, 6), np.int64)
            n_found = _find(trie.codes, trie.nodes, points, starts, ends, found)
        for first, after, rank, start, end, is_glued in found[:n_found].tolist() if n_found else ():
            key = self._keys[rank]
            spellings, written = self._spellings[key], text[start:end]
            # "no one-way street" holds no "no one", but "New York-based" holds "New York".
            if key in spellings:
                fits = not is_glued
            else:
                fits = written in spellings or spelling(written) in spellings
            if fits:
                matches.append((first, after, rank))
        return matches


def _folded(text: str) -> str:
    """Return lower case of the same length. Only the dotted capital I would grow."""
    return text.replace("\u0130", "i").replace("\u2019", "'").lower()


@kernel(_nrt=False, forceinline=True)
def _is_space(point: int) -> bool:
    if point < 0x85:
        return point == _SPACE or _TAB <= point <= 13
    return point in (0x85, 0xA0, 0x202F, 0x3000) or 0x2000 <= point <= 0x200A


@kernel(_nrt=False)
def _is_glued(points: Array, hyphen: int, beyond: int) -> bool:
    """Say whether a hyphen at this place joins a match to another word."""
    if not 0 <= beyond < len(points) or points[hyphen] != _HYPHEN:
        return False
    return points[beyond] != _HYPHEN and not _is_space(points[beyond])


@kernel(_nrt=False)
def _find(
    codes: Array, nodes: Array, points: Array, starts: Array, ends: Array, found: Array
) -> int:
    """Return the number of matches, and write those that fit to `found`.

    A row holds: first token, token after, phrase, start, end, whether it is glued.
    """
    n_found = 0
    for first in range(len(starts) - 1):
        start = at = starts[first]
        node, last = int(np.int64(ROOT)), first
        while node != NONE and at < len(points):
            point = points[np.uint64(at)]
            if _is_space(point):
                gap, breaks = at, 0
                while gap > start and at < len(points) and _is_space(points[at]):
                    breaks += (points[at] == _NEWLINE) + 2 * (points[at] == _TAB)
                    at += 1
                if gap == start or breaks > 1 or at == len(points):
                    break
                left, right = points[gap - 1], points[at]
                if not (_WIDE_START <= left < _WIDE_END or _WIDE_START <= right < _WIDE_END):
                    node = step(nodes, node, code_of(codes, _SPACE))
                continue
            node = step(nodes, node, code_of(codes, point))
            at += 1
            if node != NONE and value_at(nodes, node) != NONE:
                while last < len(ends) - 1 and ends[last] < at:
                    last += 1
                if last > first and ends[last] == at:
                    row = found[min(n_found, len(found) - 1)]
                    row[0], row[1], row[2] = first, last + 1, value_at(nodes, node)
                    glued = _is_glued(points, at, at + 1) or _is_glued(points, start - 1, start - 2)
                    row[3], row[4], row[5] = start, at, glued
                    n_found += 1
    return n_found
