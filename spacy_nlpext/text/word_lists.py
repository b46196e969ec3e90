"""The English words that the word splitter treats specially, in a form that kernels search."""

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel

_MAX_LENGTH = 7


def _packed(words: str) -> Array:
    """Return lower-case ASCII words of up to seven letters as sorted numbers (int64)."""
    return np.array(sorted(int.from_bytes(word.encode()) for word in words.split()), np.int64)


#: These keep a full stop. Those that are also ordinary words ("sat", "mar") are left out.
ABBREVIATIONS = _packed(
    "mr mrs ms messrs mme mlle dr prof rev hon st sr jr esq capt col gen lt sgt maj gov sen mt "
    "inc ltd co corp bros dept univ ave blvd rd etc vs viz cf approx al "
    "jan feb apr jun jul aug sep sept oct nov dec"
)
#: These keep a full stop when a number follows.
BEFORE_NUMBERS = _packed("no nos fig figs vol vols pp ch chap sec art eq ca mar")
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
