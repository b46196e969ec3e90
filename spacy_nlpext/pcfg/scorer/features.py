"""What the scorer sees of a word: its form, its endings, its beginnings and its shape."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from ...core.arrays import Array
from ..lexicon import normal_form, shape

#: The id of a feature that training did not keep.
UNKNOWN = 0
# From here on come Chinese, Japanese and Korean, where a character is a whole syllable.
_FIRST_SYLLABIC = "\u2e80"
_MAX_FEATURES = 28_000
_MIN_WORD_COUNT = 2
_MIN_AFFIX_TYPES = 3
_MIN_AFFIX_COUNT = 12


def features_of(word: str) -> tuple[str, ...]:
    """Return a word's features. The first is the word itself, in lower case."""
    word = normal_form(word)
    lower = word.lower()
    endings = [f"{n}{lower[-n:]}" for n in (1, 2, 3, 4)]
    lengths = (1, 2, 3) if word >= _FIRST_SYLLABIC else (2, 3, 5)
    beginnings = [f"{n + 4}{lower[:n]}" for n in lengths]
    return (f"w{lower}", f"s{shape(word)}", *endings, *beginnings)


class Features:
    """The features that have an embedding. Ids follow `names`, from 1."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        ids = dict(zip(names, range(1, len(names) + 1), strict=True))
        self._ids_of = lru_cache(maxsize=1 << 15)(
            lambda word: tuple([ids.get(name, UNKNOWN) for name in features_of(word)])
        )

    @classmethod
    def fit(cls, words: Iterable[str]) -> "Features":
        """Keep the words seen again, and the other features that are frequent or widespread."""
        tokens: Counter[str] = Counter()
        types: Counter[str] = Counter()
        for word, count in Counter(words).items():
            for name in features_of(word):
                tokens[name] += count
                types[name] += 1
        kept = (
            name
            for name, count in tokens.most_common()
            if count >= (_MIN_WORD_COUNT if name[0] in "ws" else _MIN_AFFIX_COUNT)
            or types[name] >= _MIN_AFFIX_TYPES
        )
        return cls(sorted(islice(kept, _MAX_FEATURES)))

    def ids(self, sentences: Iterable[Sequence[str]]) -> Array:
        """Return the features of all words: int64 ``[words, 9]``."""
        return np.array([self._ids_of(word) for words in sentences for word in words], np.int64)
