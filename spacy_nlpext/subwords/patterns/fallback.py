"""Matching with the `regex` module, for patterns that no automaton can match."""

import ctypes
import re

import numpy as np
import regex

from ..kernels.cells import BOUNDARY, SYMBOL
from ..kernels.patterns import AFTER_EMPTY_MATCH, IN_MATCH, MATCH_START

# Where Oniguruma's syntax differs from that of `regex`.
_REWRITTEN = {r"\z": r"\Z", r"\Z": r"(?=\n?\Z)", r"\h": "[0-9a-fA-F]", r"\H": "[^0-9a-fA-F]"}
_REWRITTEN |= {"(?m)": "(?s)", "(?m:": "(?s:", r"\e": r"\x1b"}
_CONSTRUCT = re.compile(r"\\x\{([0-9a-fA-F]+)\}|\\k<(\w+)>|\(\?m[:)]|\\.", re.DOTALL)


class BacktrackingMatcher:
    """Marks matches in cells when a kernel calls `address`. Keep it alive as long as that may be.

    Raises `ValueError` for a pattern that is not valid.
    """

    def __init__(self, pattern: str) -> None:
        try:
            self._pattern = regex.compile(_CONSTRUCT.sub(_rewrite, pattern), regex.V1 | regex.M)
        except (regex.error, RecursionError) as error:
            raise ValueError(f"the pattern {pattern!r:.200} is not valid: {error}") from None
        cells = ctypes.POINTER(ctypes.c_int64)
        self._callback = ctypes.CFUNCTYPE(None, cells, ctypes.c_int64)(self._mark)
        self.address = ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def _mark(self, pointer: "ctypes._Pointer[ctypes.c_int64]", n_cells: int) -> None:
        """Mark `n_cells` that end in a boundary, and then set the cell after them to 1."""
        cells = np.ctypeslib.as_array(pointer, (n_cells + 1,))
        points = (cells[:-1] & SYMBOL).astype("<u4")
        ends = np.flatnonzero(points == BOUNDARY)
        points[ends] = 0
        text, first = str(points.data, "utf-32-le", "surrogatepass"), 0
        for last in ends.tolist():
            word, at, previous_end = text[first:last], 0, -1
            while word and at <= len(word) and (match := self._pattern.search(word, at)):
                start, end = match.span()
                if start < end:
                    cells[first + start : first + end] |= IN_MATCH
                    cells[first + start] |= MATCH_START
                elif end != previous_end:  # Oniguruma skips an empty match right after another
                    cells[first + start] |= AFTER_EMPTY_MATCH
                at, previous_end = end + (start == end), end
            first = last + 1
        cells[-1] = 1


def _rewrite(found: re.Match[str]) -> str:
    if found[1]:
        return f"\\U{int(found[1], 16):08x}"
    return f"\\g<{found[2]}>" if found[2] else _REWRITTEN.get(found[0], found[0])
