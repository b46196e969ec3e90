"""Which pieces belong to which token, given the characters of both."""

from ..core.arrays import Array
from ..core.kernel import kernel
from .doc_texts import LENGTH, SPACED


@kernel(_nrt=False)
def align(
    tokens: Array, token_bounds: Array, starts: Array, ends: Array, bounds: Array, ranges: Array
) -> None:
    """Write each token's first piece and the end of its last, counted within its Doc.

    `tokens` (int64) is laid out as in `doc_texts`.
    A piece belongs to every token that it overlaps. One that overlaps none, such as a lone
    space, goes to the next token, or at the end of the text to the last.
    """
    for doc in range(len(bounds) - 1):
        base, n_pieces = bounds[doc], bounds[doc + 1] - bounds[doc]
        first = last = start = previous_end = 0
        for token in range(token_bounds[doc], token_bounds[doc + 1]):
            end = start + tokens[token, LENGTH]
            while (
                first < n_pieces
                and starts[base + first] < previous_end
                and ends[base + first] <= start
            ):
                first += 1
            while last < n_pieces and starts[base + last] < end:
                last += 1
            ranges[token, 0], ranges[token, 1] = first, max(first, last)
            start, previous_end = end + tokens[token, SPACED], end
        if token_bounds[doc] < token_bounds[doc + 1]:
            ranges[token_bounds[doc + 1] - 1, 1] = n_pieces
