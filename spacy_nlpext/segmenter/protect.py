"""Hard constraints on segmentation: where a text may not be cut, and where it must be.

A text of n characters has n + 1 `gaps` (uint8): gap i lies before character i.
"""

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from .characters import (
    DASH,
    DIGIT,
    EMOJI,
    EXTEND,
    FLAG,
    KATAKANA,
    LEADING,
    LETTER,
    PUNCTUATION,
    SPACE,
    UNSPACED,
)

#: The model decides; no cut; a cut unless a listed word spans it; a cut.
OPEN, JOINED, BREAK, HARD_BREAK = range(4)

_ZWJ, _KEYCAP = 0x200D, 0x20E3
_DOT, _COMMA, _COLON, _SLASH, _AT, _HYPHEN, _PERCENT, _PLUS, _HASH, _W = b".,:/@-%+#w"
_OPEN_BRACKET, _CLOSE_BRACKET = b"()"

# What each ASCII character may be part of.
_IN_WORD, _IN_MAILBOX, _IN_URL, _ENDS_URL = 1, 2, 4, 8
_ROLES = np.zeros(129, np.uint8)
_ROLES[[*b"abcdefghijklmnopqrstuvwxyz0123456789"]] = _IN_MAILBOX | _IN_URL | _ENDS_URL
_ROLES[[*b"'&_-."]] |= _IN_WORD
_ROLES[[*b"._%+-"]] |= _IN_MAILBOX
_ROLES[[*b"-._~:/?#@!$&'()*+,;=%"]] |= _IN_URL
_ROLES[[*b"-_~/#=)"]] |= _ENDS_URL
_APOSTROPHE = ord("’")
# Before a slash, these endings make a URL of a name with no scheme. Each is packed backwards.
_DOMAINS = np.array(
    [
        int.from_bytes(domain, "little")
        for domain in b"com net org edu gov cn hk tw sg jp uk io co me tv ly be".split()
    ]
)


@kernel(_nrt=False)
def mark_gaps(points: Array, folded: Array, kinds: Array, protect: bool, gaps: Array) -> None:
    """Keep whitespace runs, emoji and a character's marks whole; with `protect`, also Latin
    words, numbers, dates, URLs, e-mail addresses, dashes and ellipses."""
    n = len(points)
    end = searched_to = 0
    for start in range(n):
        kind = kinds[start]
        if kind <= PUNCTUATION or kind == KATAKANA or start < end:
            continue
        end, stands_alone = start + 1, True
        if kind == SPACE:
            while end < n and kinds[end] == SPACE:
                end += 1
        elif kind == EXTEND:
            stands_alone = False
            if gaps[start] == OPEN:
                gaps[start] = JOINED
        elif kind == LEADING:
            stands_alone = False
            end += end < n and kinds[end] == UNSPACED
        elif kind in (EMOJI, FLAG) or _is_keycap(folded, start):
            if kind == FLAG and end < n and kinds[end] == FLAG:
                end += 1
            while end < n and (
                kinds[end] == EXTEND or (kinds[end] == EMOJI and folded[end - 1] == _ZWJ)
            ):
                end += 1
        elif protect and kind == DASH:
            stands_alone = False
            while end < n and folded[end] == folded[start]:
                end += 1
        elif protect:
            end = _url_end(points, folded, start)
            if end == start and start >= searched_to:
                end, searched_to = _address_end(folded, start)
            if end == start:
                end = _date_end(folded, kinds, start)
            if end == start:
                end = _word_end(points, folded, kinds, start)
                stands_alone = _at(folded, end) == _SLASH and _is_site(folded, start, end)
                if stands_alone:
                    end = max(end, _path_end(points, folded, start, end))
        else:
            continue
        for i in range(start + 1, end):
            gaps[i] = JOINED
        if stands_alone:
            gaps[start] = gaps[end] = BREAK
    gaps[0] = gaps[n] = HARD_BREAK


@kernel(_nrt=False)
def _at(folded: Array, i: int) -> int:
    return folded[i] if i < len(folded) else 0


@kernel(_nrt=False)
def _has_role(folded: Array, i: int, role: int) -> bool:
    return bool(_ROLES[min(_at(folded, i), 128)] & role)


@kernel(_nrt=False)
def _is_keycap(folded: Array, i: int) -> bool:
    return _at(folded, i + 1) == _KEYCAP or (
        _at(folded, i + 1) == 0xFE0F and _at(folded, i + 2) == _KEYCAP
    )


@kernel(_nrt=False)
def _url_end(points: Array, folded: Array, start: int) -> int:
    """Return the end of the URL that starts here with a scheme or ``www.``, or else `start`."""
    i = start
    while i < start + 10 and 97 <= _at(folded, i) <= 122:
        i += 1
    has_scheme = _at(folded, i) == _COLON and _at(folded, i + 1) == _at(folded, i + 2) == _SLASH
    is_www = _at(folded, i) == _DOT and i == start + 3
    if not (i > start and has_scheme) and not (
        is_www and folded[start] == folded[start + 1] == folded[start + 2] == _W
    ):
        return start
    return _path_end(points, folded, start, i)


@kernel(_nrt=False)
def _is_site(folded: Array, start: int, end: int) -> bool:
    """Say whether a word ends as t.cn and example.com do, and node.js does not."""
    letters = 0
    for i in range(end - 1, max(start, end - 5), -1):
        if folded[i] == _DOT:
            for domain in _DOMAINS:  # noqa: SIM110
                if domain == letters:
                    return True
            return False
        letters = letters << 8 | min(folded[i], 255)
    return False


@kernel(_nrt=False)
def _path_end(points: Array, folded: Array, start: int, i: int) -> int:
    """Return the end of the URL that begins at `start` and goes on at `i`."""
    end, depth = start, 0
    # A comma or bracket of the other width belongs to the Chinese sentence around the URL.
    while _has_role(folded, i, _IN_URL) and (points[i] < 128) == (points[start] < 128):
        depth += int(folded[i] == _OPEN_BRACKET) - int(folded[i] == _CLOSE_BRACKET)
        if depth < 0:
            break
        if _has_role(folded, i, _ENDS_URL):
            end = i + 1
        i += 1
    return end


@kernel(_nrt=False)
def _date_end(folded: Array, kinds: Array, start: int) -> int:
    """Return the end of a date such as 2024-01-15 or 2024/1/5, or else `start`."""
    i = start
    for part in range(3):
        first = i
        while i < min(len(folded), first + 5) and kinds[i] == DIGIT:
            i += 1
        if not (i - first == 4 if part == 0 else 1 <= i - first <= 2):
            return start
        if part < 2 and _at(folded, i) not in (_HYPHEN, _SLASH):
            return start
        i += 1
    return i - 1


@kernel(_nrt=False)
def _address_end(folded: Array, start: int) -> tuple[int, int]:
    """Return the end of the e-mail address here, or else `start`; and how far none can start."""
    at = start
    while _has_role(folded, at, _IN_MAILBOX):
        at += 1
    end, i, has_dot = start, at + 1, False
    if at > start and _at(folded, at) == _AT:
        while _has_role(folded, i, _IN_MAILBOX):
            has_dot |= folded[i] == _DOT
            i += 1
            if has_dot and 97 <= folded[i - 1] <= 122:
                end = i
    return end, at


@kernel(_nrt=False)
def _word_end(points: Array, folded: Array, kinds: Array, start: int) -> int:
    """Return the end of a word or number: don't, COVID-19, C++, 3.75, 1,000, 12:30, 5%."""
    n = len(folded)
    i = group = start
    while True:
        while i < n and (kinds[i] in (LETTER, DIGIT, EXTEND)) and not _is_keycap(folded, i):
            i += 1
        if i == start:
            return start + 1
        link = _at(folded, i)
        if i + 1 >= n or kinds[i + 1] not in (LETTER, DIGIT):
            break
        if kinds[i - 1] == kinds[i + 1] == DIGIT:
            digits = i + 1
            while digits < min(n, i + 5) and kinds[digits] == DIGIT:
                digits += 1
            same_width = (points[i] < 128) == (points[i - 1] < 128)
            thousands = link == _COMMA and i - group <= 3 and digits == i + 4 and same_width
            linked = thousands or link in (_DOT, _COLON)
        elif link == _DOT and kinds[start] == DIGIT and i - start <= 2:
            linked = False  # the number of an item in a list
        else:
            linked = _has_role(folded, i, _IN_WORD) or link == _APOSTROPHE
        if not linked:
            break
        i = group = i + 1
    if kinds[i - 1] == DIGIT:
        return i + 1 if link == _PERCENT else i
    if link == _PLUS and _at(folded, i + 1) == _PLUS:
        return i + 2
    # Only after one letter (C#), since Weibo closes its #topics# with this sign.
    opens_topic = start > 0 and folded[start - 1] == _HASH
    return i + 1 if link == _HASH and i == start + 1 and not opens_topic else i
