"""The words of questions and answers, as arrays for the alignment kernel."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import regex
from xxhash import xxh3_64_intdigest

from ...core.arrays import Array, offsets_of, utf8
from ...subwords.vectors import StaticVectors
from ...text.chinese import FIRST_CJK
from ...text.terms import fold
from ...text.word_lists import word_list
from ...text.word_patterns import word_pattern
from ..confidence import ConfidenceModel

#: A text is aligned by its first words. TF-IDF and the encoder read all of it.
MAX_WORDS = 200
MAX_LETTERS = 20

# The bits of `WordTable.flags`.
FUNCTION, NEGATION, DETERMINER, COPULA, CONJUNCTION, TO, FROM = (1 << n for n in range(7))
WHO, WHEN, WHERE, WHY, HOW, NUMBER, UNSPACED = (1 << n for n in range(7, 14))
#: A word that is one piece of the bundled vocabulary.
COMMON = 1 << 14
#: A noun that a question word asks for has that word's bit, shifted by this.
NOUN_SHIFT = 8

FUNCTION_WORDS = word_list("function_words", "questions")
_CLASSES: dict[int, Iterable[str]] = {
    FUNCTION: FUNCTION_WORDS | word_list("negations", "questions"),
    NEGATION: word_list("negations", "questions"),
    DETERMINER: ("a", "an", "the", "my", "your", "our"),
    TO: ("to", "into", "到", "去"),
    FROM: ("from", "从"),
    COPULA: ("is", "are", "was", "were", "s"),
    CONJUNCTION: ("and", "or", "vs", "versus", "和", "与"),
    WHO: ("who", "whom", "谁"),
    WHEN: ("when",),
    WHERE: ("where",),
    WHY: ("why",),
    HOW: ("how",),
    WHEN << NOUN_SHIFT: ("time", "times", "hours", "date", "dates", "day", "year"),
    WHERE << NOUN_SHIFT: ("place", "location", "address"),
    WHY << NOUN_SHIFT: ("reason", "reasons", "cause", "causes"),
}
_WORD = word_pattern(
    numbers=r"\d+(?:[.,]\d+)+",
    suffix=r"\+\+|#",
    symbols=r"[\p{So}\p{Sm}\p{Sc}]|(?<!\p{L})[-*/^](?= ?\d)",  # 6 - 2 is not 6 / 2
)
_CONTRACTION = regex.compile(
    r"\b(?:(can)(?:['’]?t|not)|(?:won|(do|does|did|is|are|was|has|have|[cw]ould)n)['’]?t)\b"
)
_THOUSANDS = regex.compile(r"(?<=\d),(?=\d{3}\b)")
_HASHED_LENGTH, _MAX_LENGTH, _FUNCTION_WEIGHT = 0.7, 1.1, 0.4


def split(text: str) -> list[str]:
    """Return a text's folded words, with "don't" as "do not". Punctuation alone is one word."""
    folded = fold(text).replace("\u2044", "/")  # the slash of a folded ½
    if "nt" in folded or "'t" in folded or "’t" in folded or "nnot" in folded:
        folded = _CONTRACTION.sub(r"\1\2 not", folded)
    if "," in folded:
        folded = _THOUSANDS.sub("", folded)
    return _WORD.findall(folded) or text.split()[:1]


class Texts(NamedTuple):
    """Texts as the numbers of their words, end to end."""

    #: int32.
    ids: Array
    #: Where each text starts, then the number of words (int64).
    offsets: Array

    @classmethod
    def of(cls, texts: Iterable[str], numbers: dict[str, int], n_words: int = MAX_WORDS) -> Self:
        """Read each text's first `n_words`. A new word gets the next number in `numbers`."""
        rows = [
            [numbers.setdefault(word, len(numbers)) for word in split(text)[:n_words]]
            for text in texts
        ]
        return cls(np.fromiter(chain.from_iterable(rows), np.int32), offsets_of(rows))

    def followed_by(self, more: "Texts") -> "Texts":
        """Return these texts, and then `more`."""
        offsets = np.append(self.offsets, more.offsets[1:] + len(self.ids))
        return Texts(np.append(self.ids, more.ids), offsets)

    def only(self, kept: Array) -> "Texts":
        """Return the texts that a mask marks."""
        lengths = np.diff(self.offsets)
        return Texts(self.ids[np.repeat(kept, lengths)], np.append(0, np.cumsum(lengths[kept])))


class WordTable(NamedTuple):
    """What is known of some distinct words, whichever store they are in."""

    #: Of unit length: float32 ``[words, width]``.
    vectors: Array
    #: The lengths that the vectors had, which say how much a word matters.
    lengths: Array
    #: The probability that adding or dropping the word changes what a question asks.
    specificity: Array
    #: Closed classes, as bits (int32).
    flags: Array
    #: The word's scale in ``contrasts.txt`` (0 for none) and its value there: int32 ``[words, 2]``.
    contrasts: Array
    #: Code points, padded with zeros: uint32 ``[words, MAX_LETTERS]``.
    letters: Array

    @classmethod
    def of(cls, words: Sequence[str], specificity: ConfidenceModel) -> Self:
        """Describe words. A number, or a word with no vector, gets one that matches only itself."""
        static = static_vectors()
        pieces, bounds = static.piece_ids(words)
        vectors = static.pool(pieces, bounds, unit=False)
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        vectors /= np.maximum(lengths, 1e-9)[:, None]
        letters = np.array(words, f"U{MAX_LETTERS}").view(np.uint32).reshape(-1, MAX_LETTERS)
        is_number = (letters[:, 0] >= ord("0")) & (letters[:, 0] <= ord("9"))
        if len(hashed := np.flatnonzero(is_number | (lengths == 0))):
            keys = np.array(
                [xxh3_64_intdigest(utf8(words[i]).data) for i in hashed.tolist()], np.uint64
            )
            bits = np.unpackbits((keys[:, None] * _multipliers()).view(np.uint8), axis=1)
            vectors[hashed] = (bits * np.float32(2) - 1) / np.float32(static.width**0.5)
            lengths[hashed] = _HASHED_LENGTH
        # A word of many pieces is no weightier than one rare piece.
        lengths = np.minimum(lengths, _MAX_LENGTH)
        is_common = np.diff(bounds) == 1
        closed, scales = _closed_classes(), _scales()
        flags = np.fromiter((closed.get(word, 0) for word in words), np.int32, len(words))
        flags |= NUMBER * is_number | COMMON * is_common
        flags |= UNSPACED * (letters[:, 0] >= ord(FIRST_CJK))
        # A small store's IDF cannot tell that these say little.
        lengths[flags & FUNCTION > 0] *= _FUNCTION_WEIGHT
        values = np.fromiter((scales.get(word, 0) for word in words), np.int32, len(words))
        scores = specificity.predict(specificity_inputs(vectors, lengths, flags))
        contrasts = np.column_stack(np.divmod(values, 100))
        return cls(vectors, lengths, scores, flags, contrasts, letters)


def specificity_inputs(vectors: Array, lengths: Array, flags: Array) -> Array:
    """Return the rows from which a word's specificity is predicted."""
    return np.column_stack([vectors, lengths, flags & COMMON > 0])


@cache
def static_vectors() -> StaticVectors:
    """Load the bundled vectors, once. The bundled weights were fitted to these."""
    return StaticVectors.default()


@cache
def _multipliers() -> Array:
    return np.random.PCG64(0).random_raw(static_vectors().width // 64) | np.uint64(1)


@cache
def _closed_classes() -> dict[str, int]:
    flags: dict[str, int] = {}
    for flag, words in _CLASSES.items():
        for word in words:
            flags[word] = flags.get(word, 0) | flag
    return flags


@cache
def _scales() -> dict[str, int]:
    """Number each word of ``contrasts.txt``: a hundred for each scale, and one for each value."""
    return {
        word: 100 * number + value
        for number, scale in enumerate(sorted(word_list("contrasts", "scales")), 1)
        for value, words in enumerate(scale.split("|"))
        for word in words.split(",")
    }
