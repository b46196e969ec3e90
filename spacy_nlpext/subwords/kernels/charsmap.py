"""SentencePiece's compiled normalisation rules, and its user-defined symbols.

`rules` (int64) is ``number of units, units, replacements``. The units are a darts-clone trie
over UTF-8, whose values index the replacements: a code point at its first byte, -1 at its
other bytes, and 0 after each string. They come from a file, so every index is checked.

SentencePiece applies the longest rule at each position. Hugging Face's tokenizers applies
the shortest one to a whole grapheme, and otherwise goes a character at a time.
"""

from collections.abc import Iterable

import numpy as np

from ...core.arrays import Array, code_points, code_points_many
from .. import characters as ch
from .cells import BOUNDARY, NO_ROOM, SYMBOL, covering, inlined, inner, int64, utf8_of
from .normalize import first_row, row_bounds

_MAX_GRAPHEME_BYTES = 5
_SPACE = ord(" ")


def symbol_table(symbols: Iterable[str]) -> Array:
    """Lay out user-defined symbols as a table whose keys are their first characters."""
    ordered = sorted(filter(None, symbols))
    points, offsets = code_points_many(ordered)
    return np.concatenate([[len(ordered)], points[offsets[:-1]], offsets, points]).astype(np.int64)


def rule_table(blob: bytes) -> Array:
    """Lay out SentencePiece's rules: the trie's size in bytes, the trie, the replacements."""
    n_units = int.from_bytes(blob[:4], "little") // 4
    units = np.frombuffer(blob, "<u4", n_units, 4)
    text = blob[4 + 4 * n_units :]
    points = np.full(len(text), -1)
    points[np.frombuffer(text, np.uint8) & 0xC0 != 0x80] = code_points(text.decode())
    return np.concatenate([[n_units], units, points])


def reads_on_past_space(units: Array) -> bool:
    """Say whether a rule has a space after its first character."""
    offsets = units >> 10 << ((units & 0x200) >> 6)
    bases = (np.arange(len(units)) ^ offsets)[1:][(units[1:] >> 31 == 0) & (offsets[1:] != 0)]
    spaces = np.flatnonzero((units & 0x800000FF == _SPACE) & (offsets != 0))
    return bool(np.isin(spaces ^ _SPACE, bases).any())


def _joins() -> Array:
    """Return which kinds of character stay in one grapheme, whatever came before (UAX 29)."""
    joins = np.zeros((16, 16), np.bool_)
    joins[:, [ch.G_EXTEND, ch.G_ZWJ, ch.G_LINKER, ch.G_SPACING]] = joins[ch.G_PREPEND] = True
    joins[ch.G_L, [ch.G_L, ch.G_V, ch.G_LV, ch.G_LVT]] = True
    joins[np.ix_([ch.G_LV, ch.G_V], [ch.G_V, ch.G_T])] = joins[[ch.G_LVT, ch.G_T], ch.G_T] = True
    controls = [ch.G_CONTROL, ch.G_CR, ch.G_LF]
    joins[controls] = joins[:, controls] = False
    joins[ch.G_CR, ch.G_LF] = True
    return joins


_JOINS = _joins()


@inlined()
def _grapheme_end(source: Array, start: int, classes: Array) -> tuple[int, int]:
    """Return where a grapheme ends, and its bytes. Flags are too long to matter, so they part."""
    previous = base = classes[source[start] & SYMBOL] >> ch.GRAPHEME_SHIFT & 15
    end, n_bytes, linked = start + 1, utf8_of(source[start] & SYMBOL)[1], False
    while end < len(source):
        kind = classes[source[end] & SYMBOL] >> ch.GRAPHEME_SHIFT & 15
        emoji = kind == base == ch.G_PICTURE and previous == ch.G_ZWJ
        conjunct = kind == base == ch.G_CONSONANT and linked
        if not (_JOINS[previous, kind] or emoji or conjunct):
            break
        if ch.G_EXTEND <= kind <= ch.G_LINKER:
            linked |= kind == ch.G_LINKER
        else:
            base, linked = kind, False
        n_bytes += utf8_of(source[end] & SYMBOL)[1]
        previous, end = kind, end + 1
    return end, n_bytes


@inlined()
def _children(unit: int) -> int:
    return unit >> 10 << ((unit & 0x200) >> 6)


@inlined()
def _match(source: Array, start: int, end: int, rules: Array, longest: int) -> tuple[int, int]:
    """Return where a rule's key ends and where its replacement lies, or ``(start, 0)``."""
    n_units = rules[0]
    match_end, replacement = start, 0
    node = _children(rules[1]) if n_units else 0
    for i in range(start, end):
        packed, width = utf8_of(source[i] & SYMBOL)
        unit = 0
        for _ in range(width):
            byte, packed = packed & 0xFF, packed >> 8
            node ^= byte
            if not byte or node >= n_units or rules[1 + node] & 0x800000FF != byte:
                return match_end, replacement
            unit = rules[1 + node]
            node ^= _children(unit)
        if unit & 0x100 and node < n_units:
            match_end, replacement = i + 1, 1 + n_units + (rules[1 + node] & 0x7FFFFFFF)
            if not longest:
                break
    return match_end, replacement


@inlined()
def _symbol_end(source: Array, start: int, symbols: Array) -> int:
    """Return where the longest user-defined symbol ends. Their keys are first characters."""
    point = source[start] & SYMBOL
    row, longest = first_row(symbols, point), 0
    while row < symbols[0] and symbols[1 + row] == point:
        first, last = row_bounds(symbols, row)
        n, most = 0, min(last - first, len(source) - start)
        while n < most and source[start + n] & SYMBOL == symbols[first + n]:
            n += 1
        if n == last - first:
            longest = max(longest, n)
        row += 1
    return start + longest


@inner()
def apply_rules(
    source: Array,
    target: Array,
    classes: Array,
    rules: Array,
    symbols: Array,
    longest: int,
    _b: int,
) -> int:
    """Normalise as SentencePiece does (`longest`), leaving `symbols` alone, or as tokenizers."""
    i = m = kept = grapheme_end = int64(0)
    while i < len(source):
        if m >= len(target):
            return NO_ROOM
        end = len(source) if longest else i + 1
        if longest and i >= kept:
            kept = _symbol_end(source, i, symbols)
        elif not longest and i >= grapheme_end:
            grapheme_end, n_bytes = _grapheme_end(source, i, classes)
            end = grapheme_end if n_bytes <= _MAX_GRAPHEME_BYTES else end
        match_end, at = _match(source, i, i if i < kept else end, rules, longest)
        if match_end == i:
            target[m] = source[i]
            i, m = i + 1, m + 1
            continue
        end = match_end if longest else end
        while at < len(rules) and rules[at]:
            if m >= len(target):
                return NO_ROOM
            if rules[at] > 0:
                target[m] = covering(source[i], source[end - 1]) | rules[at]
                m += 1
            at += 1
        i = end
    return m


@inner()
def isolate_symbols(
    source: Array, target: Array, _classes: Array, symbols: Array, _second: Array, _a: int, _b: int
) -> int:
    """Make each user-defined symbol a word of its own, so that no merge touches it."""
    m = end = 0
    for i in range(len(source)):
        if i >= end:
            end = _symbol_end(source, i, symbols)
            target[m] = BOUNDARY
            m += end > i
        target[m] = source[i]
        target[m + 1] = BOUNDARY
        m += 1 + (i + 1 == end)
    return m
