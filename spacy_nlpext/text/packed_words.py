"""The English words that the word splitter treats specially, in a form that kernels search."""

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from .word_lists import word_list

_MAX_LENGTH = 7


def _packed(words: str) -> Array:
    """Return lower-case ASCII words of up to seven letters as sorted numbers (int64)."""
    return np.array(sorted(int.from_bytes(word.encode()) for word in words.split()), np.int64)


#: These keep a full stop, always or when a number follows.
ABBREVIATIONS = _packed(" ".join(word_list("abbreviations", "tokens")))
BEFORE_NUMBERS = _packed(" ".join(word_list("abbreviations", "tokens before numbers")))
#: These are split off with their apostrophe.
CLITICS = _packed("s m d re ve ll")
#: These are split after three letters: can not, gon na.
FUSED = _packed("cannot gonna wanna gotta lemme gimme")
#: These keep a hyphen and what follows it.
PREFIXES = _packed(
    "e x co re de un ex bi pre pro non mid sub tri neo anti semi post vice mini multi inter intra "
    "macro micro ultra quasi pseudo counter"
)
WWW = _packed("www")


@kernel(_nrt=False)
def listed(words: Array, data: Array, start: int, end: int) -> bool:
    """Say whether the letters ``data[start:end]``, in any case, are among `words`."""
    if end - start > _MAX_LENGTH:
        return False
    wanted = 0
    for i in range(start, end):
        wanted = wanted << 8 | data[i] | 32
    for word in words:
        if word >= wanted:
            return word == wanted
    return False
