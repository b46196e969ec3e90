"""Kernels for the n-gram lines of an ARPA file: ``log10 p``, the words, ``log10 back-off``."""

import math

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel

FAULTS = (
    "",
    "a line of the {0}-grams must be a log probability, {0} word(s) and perhaps a back-off weight",
    "a log probability must be a number that is not above 0",
    "a line of the {0}-grams has {0} word(s), and what follows them must be a number",
)
_SHAPE, _PROBABILITY, _BACKOFF = 1, 2, 3
_MINUS, _PLUS, _POINT, _ZERO, _E, _I, _N, _F, _BACKSLASH, _TAB, _SPACE, _LF, _CR = (
    b"-+.0einf\\\t \n\r"
)
_POWERS = 10.0 ** np.arange(61)
_NEVER = -99.0  # how ARPA files spell the logarithm of 0
#: The most bytes that `format_lines` adds to a line's words.
LINE_OVERHEAD = 64
#: Starts a line before ``\data\``, where other toolkits skip it.
TOKENIZER_COMMENT = "# spacy-nlpext tokenizer: "


@kernel(_nrt=False, forceinline=True)
def _parse_number(data: Array, i: int, end: int) -> float:
    """Return the decimal number or ``-inf`` in a field, or NaN."""
    negative = data[i] == _MINUS
    i += negative or data[i] == _PLUS
    first, point, digits = i, -1, 0.0
    while i < end:
        digit = np.int64(data[np.uint64(i)]) - _ZERO
        if 0 <= digit <= 9:
            digits = digits * 10 + digit
        elif digit == _POINT - _ZERO and point < 0:
            point = i
        else:
            break
        i += 1
    if i - first == (point >= 0):
        spelt = end - i in (3, 8) and data[i] | 32 == _I and data[i + 1] | 32 == _N
        return -math.inf if negative and spelt and data[i + 2] | 32 == _F else math.nan
    exponent = point + 1 - i if point >= 0 else 0
    if i + 1 < end and data[i] | 32 == _E:
        sign = -1 if data[i + 1] == _MINUS else 1
        i += 1 + (i + 2 < end and data[i + 1] in (_MINUS, _PLUS))
        written = 0
        while i < end and _ZERO <= data[i] <= _ZERO + 9:
            written = min(10 * written + data[i] - _ZERO, 1000)
            i += 1
        exponent += sign * written
    if i < end:
        return math.nan
    power = _POWERS[abs(exponent)] if abs(exponent) < len(_POWERS) else 10.0 ** float(abs(exponent))
    value = digits / power if exponent < 0 else digits * power
    return -value if negative else value


@kernel(_nrt=False, forceinline=True)
def _count_breaks(data: Array, start: int, end: int) -> int:
    """Count the line ends (LF, CRLF or CR) in whitespace of a block that ends in one."""
    n_breaks = 0
    for i in range(start, end):
        byte = data[np.uint64(i)]
        n_breaks += byte == _LF or (byte == _CR and data[i + 1] != _LF)
    return n_breaks


@kernel(_nrt=False)
def parse_lines(
    data: Array, starts: Array, ends: Array, length: int, line: int, weights: Array, lines: Array
) -> tuple[int, int, int, int]:
    """Parse a block's fields as n-grams of `length` words, up to a line that starts with ``\\``.

    The words' bounds move to the front of `starts` and `ends`. `line` counts the lines before
    the block. Return the numbers of n-grams, bytes and lines read, and an index into `FAULTS`.
    """
    n_fields, field, n_rows = len(starts), 0, 0
    line += _count_breaks(data, 0, starts[0] if n_fields else len(data))
    while field < n_fields:
        if data[starts[field]] == _BACKSLASH:
            return n_rows, starts[field], line, 0
        last, n_breaks = field - 1, 0
        while not n_breaks:
            last += 1
            following = starts[last + 1] if last + 1 < n_fields else len(data)
            n_breaks = _count_breaks(data, ends[last], following)
        if not length <= last - field <= length + 1:
            return n_rows, 0, line, _SHAPE
        prob = _parse_number(data, starts[field], ends[field])
        if not prob <= 0:
            return n_rows, 0, line, _PROBABILITY
        backoff = _parse_number(data, starts[last], ends[last]) if last - field > length else 0.0
        if not backoff < 1e38:
            return n_rows, 0, line, _BACKOFF
        weights[n_rows, 0], weights[n_rows, 1], lines[n_rows] = prob, backoff, line + 1
        for j in range(length):
            starts[n_rows * length + j] = starts[field + 1 + j]
            ends[n_rows * length + j] = ends[field + 1 + j]
        field, n_rows, line = last + 1, n_rows + 1, line + n_breaks
    return n_rows, len(data), line, 0


@kernel(_nrt=False)
def _format_number(value: float, out: Array, at: int) -> int:
    """Write nine significant digits, which read back as the same float32. Return the end."""
    size = min(abs(value), 1e9) if math.isfinite(value) else -_NEVER
    if value < 0:
        out[at] = _MINUS
        at += 1
    n_decimals = 0
    while n_decimals < 18 and size * _POWERS[n_decimals] < 1e8:
        n_decimals += 1
    digits = int(size * _POWERS[n_decimals] + 0.5)
    while n_decimals and digits % 10 == 0:
        digits, n_decimals = digits // 10, n_decimals - 1
    n_digits = n_decimals + 1
    while digits >= _POWERS[n_digits]:
        n_digits += 1
    end = at + n_digits + (n_decimals > 0)
    for i in range(end - 1, at - 1, -1):
        if n_decimals and i == end - 1 - n_decimals:
            out[i] = _POINT
        else:
            out[i] = _ZERO + digits % 10
            digits //= 10
    return end


@kernel(_nrt=False)
def format_lines(
    rows: Array, probs: Array, backoffs: Array, text: Array, offsets: Array, out: Array
) -> int:
    """Write n-grams as lines, with their `backoffs` if there are any. Return the bytes written."""
    at = int(np.int64(0))  # a literal would compile what it is passed to twice
    for row in range(len(rows)):
        at = _format_number(probs[row], out, at)
        for j in range(rows.shape[1]):
            out[at] = _SPACE if j else _TAB
            at += 1
            for i in range(offsets[rows[row, j]], offsets[rows[row, j] + 1]):
                out[at] = text[i]
                at += 1
        if len(backoffs):
            out[at] = _TAB
            at = _format_number(backoffs[row], out, at + 1)
        out[at] = _LF
        at += 1
    return at
