"""The words of questions and answers, as arrays for the alignment kernel."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, repeat
from typing import NamedTuple, Self

import numpy as np
import regex
from xxhash import xxh3_64_intdigest

from ...core.arrays import Array, batches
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
_PLAIN, _LETTERS = re.compile("[a-z ?!.,']*"), re.compile("[a-z]+")
_THOUSANDS = regex.compile(r"(?<=\d),(?=\d{3}\b)")
_BATCH_CHARACTERS, _BATCH_WORDS = 1 << 16, 1 << 11
_HASHED_LENGTH, _MAX_LENGTH, _FUNCTION_WEIGHT = 0.7, 1.1, 0.4


def split(text: str) -> list[str]:
    """Return a text's folded words, with "don't" as "do not". Punctuation alone is one word."""
    folded = fold(text).replace("\u2044", "/")  # the slash of a folded ½
    if "nt" in folded or "'t" in folded or "’t" in folded or "nnot" in folded:
        folded = _CONTRACTION.sub(r"\1\2 not", folded)
    if _PLAIN.fullmatch(folded):  # most questions are, and this is three times as fast
        return _LETTERS.findall(folded) or text.split()[:1]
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
        ids, lengths = [np.empty(0, np.int32)], [0]
        for batch in batches(texts, _BATCH_CHARACTERS):
            rows = [split(text)[:n_words] for text in batch]
            words = list(chain.from_iterable(rows))
            for word in dict.fromkeys(words):
                numbers.setdefault(word, len(numbers))
            ids.append(np.fromiter(map(numbers.__getitem__, words), np.int32, len(words)))
            lengths += map(len, rows)
        return cls(np.concatenate(ids), np.cumsum(lengths, dtype=np.int64))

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
    def of(cls, words: Sequence[str], static: StaticVectors, specificity: ConfidenceModel) -> Self:
        """Describe words. A number, or a word with no vector, gets one that matches only itself."""
        pieces, bounds = static.piece_ids(words)
        vectors = static.pool(pieces, bounds, unit=False)
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        letters = np.array(words, f"U{MAX_LETTERS}").view(np.uint32).reshape(-1, MAX_LETTERS)
        is_number = (letters[:, 0] >= ord("0")) & (letters[:, 0] <= ord("9"))
        is_hashed = is_number | (lengths == 0)
        flags, values = (
            np.fromiter(map(table.get, words, repeat(0)), np.int32, len(words))
            for table in (_closed_classes(), _scales())
        )
        flags |= NUMBER * is_number | COMMON * (np.diff(bounds) == 1)
        flags |= UNSPACED * (letters[:, 0] >= ord(FIRST_CJK))
        # A word of many pieces is no weightier than one rare piece.
        weights = np.where(is_hashed, np.float32(_HASHED_LENGTH), np.minimum(lengths, _MAX_LENGTH))
        # A small store's IDF cannot tell that these say little.
        weights[flags & FUNCTION > 0] *= _FUNCTION_WEIGHT
        scores = np.empty(len(words), np.float32)
        for start in range(0, len(words), _BATCH_WORDS):  # a batch stays in the processor's cache
            some = slice(start, start + _BATCH_WORDS)
            own, hashed = vectors[some], np.flatnonzero(is_hashed[some])
            own /= np.maximum(lengths[some], 1e-9)[:, None]
            own[hashed] = _hashed([words[i] for i in (hashed + start).tolist()], static.width)
            scores[some] = specificity.predict(specificity_inputs(own, weights[some], flags[some]))
        contrasts = np.column_stack(np.divmod(values, 100))
        return cls(vectors, weights, scores, flags, contrasts, letters)


def specificity_inputs(vectors: Array, lengths: Array, flags: Array) -> Array:
    """Return the rows from which a word's specificity is predicted."""
    return np.column_stack([vectors, lengths, flags & COMMON > 0])


def _hashed(words: Sequence[str], width: int) -> Array:
    """Return a unit vector of pseudo-random signs for each word."""
    hashes = [xxh3_64_intdigest(word.encode(errors="surrogatepass")) for word in words]
    keys = np.array(hashes, np.uint64)[:, None] * _multipliers(width)
    bits = np.unpackbits(keys.view(np.uint8), axis=1, count=width)
    return (bits.view(np.int8) * 2 - 1) * np.float32(width**-0.5)


@cache
def _multipliers(width: int) -> Array:
    return np.random.PCG64(0).random_raw(-(-width // 64)) | np.uint64(1)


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
