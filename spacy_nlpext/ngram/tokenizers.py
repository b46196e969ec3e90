"""A model's tokenizer, which is stored with it."""

import json
import os
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias

import numpy as np

from ..core.arrays import Array, code_points, offsets_of, utf8, utf8_many
from ..core.errors import DataError, NlpextError
from ..core.kernel import kernel
from ..core.machine import bytes_within, trailing_zeros
from ..core.record import Record
from ..text.characters import SPACE, character_at, character_kinds, character_offsets, kind_of
from ..text.words import find_words
from .normalizers import NORMALIZATIONS, normalize, source_offsets
from .segmented import fold_word, join_segmented, split_segmented

if TYPE_CHECKING:
    from ..segmenter.model import Segmenter
    from ..subwords.model import SubwordModel

#: A tokenizer's name, a model, or the path of a subword model.
TokenizerChoice: TypeAlias = "str | SubwordModel | Segmenter"

_NAMES = ("whitespace", "words", "characters", "subwords", "segmenter")
_KEPT = re.compile(r"\S+")


class Tokens(NamedTuple):
    """The tokens of a batch of texts, each a slice of `data` (UTF-8)."""

    data: Array
    starts: Array  #: int64
    ends: Array  #: int64
    firsts: Array  #: int64: each text's first token, then the number of tokens

    def strings(self) -> list[str]:
        """Return all the tokens."""
        bounds = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [str(self.data[start:end].data, "utf-8", "surrogatepass") for start, end in bounds]


@kernel(_nrt=False)
def split_at_spaces(data: Array, start: int, end: int, bounds: Array, n_words: int) -> int:
    """Append the starts and ends of words to the two rows of `bounds`; return their new number.

    Only ASCII whitespace splits, as in KenLM: a word of an ARPA file may hold any other.
    """
    n_edges = 2 * n_words
    one, carry = np.uint64(1), np.uint64(0)
    for base in range(start, end, 64):
        inside = np.uint64(0)  # a bit for each byte that is part of a word
        if len(data) >= 64:
            at = min(base, len(data) - 64)
            spaces = bytes_within(data, at, 9, 13) | bytes_within(data, at, 32, 32)
            inside = ~spaces >> np.uint64(base - at) & ~inside >> np.uint64(max(base + 64 - end, 0))
        else:
            for j in range(end - base):
                byte = data[base + j]
                inside |= np.uint64((byte != 32) & (np.uint8(byte - 9) > 4)) << np.uint64(j)
        edges, carry = inside ^ (inside << one | carry), inside >> np.uint64(63)
        while edges:
            bounds[np.uint64(n_edges & 1), np.uint64(n_edges >> 1)] = base + trailing_zeros(edges)
            n_edges += 1
            edges &= edges - one
    if carry:
        bounds[1, n_edges >> 1] = end
    return n_edges + 1 >> 1


@kernel(_nrt=False)
def _split_texts(data: Array, offsets: Array, bounds: Array, firsts: Array) -> None:
    for i in range(len(offsets) - 1):
        firsts[i + 1] = split_at_spaces(data, offsets[i], offsets[i + 1], bounds, firsts[i])


@kernel(_nrt=False)
def _split_characters(
    kinds: Array, data: Array, offsets: Array, bounds: Array, firsts: Array
) -> None:
    """Make each character a token, and each inner run of whitespace one space (in `data` too)."""
    n_tokens = 0
    for text in range(len(offsets) - 1):
        i, end = offsets[text], offsets[text + 1]
        while i < end:
            point, after = character_at(data, i, end)
            if kind_of(kinds, point) != SPACE:
                if n_tokens > firsts[text] and bounds[1, n_tokens - 1] < i:
                    gap = bounds[1, n_tokens - 1]
                    data[gap], bounds[0, n_tokens], bounds[1, n_tokens] = 32, gap, gap + 1
                    n_tokens += 1
                bounds[0, n_tokens], bounds[1, n_tokens] = i, after
                n_tokens += 1
            i = after
        firsts[text + 1] = n_tokens


def split_fields(data: Array, offsets: Array) -> Tokens:
    """Split UTF-8 texts at whitespace."""
    bounds = np.empty((2, (len(data) + len(offsets)) // 2), np.int64)
    firsts = np.zeros(len(offsets), np.int64)
    _split_texts(data, offsets, bounds, firsts)
    return Tokens(data, bounds[0, : firsts[-1]], bounds[1, : firsts[-1]], firsts)


class Tokenizer:
    """One of the ways to split text, perhaps after lower-casing or normalising it."""

    def __init__(
        self,
        how: TokenizerChoice = "whitespace",
        lowercase: bool = False,
        normalization: str | None = None,
    ) -> None:
        """``"subwords"`` and ``"segmenter"`` are the bundled ones, for English and Chinese."""
        if normalization not in (None, *NORMALIZATIONS):
            raise NlpextError(
                f"normalize must be {' or '.join(NORMALIZATIONS)}, got {normalization!r}"
            )
        self.name, model = _resolve(how)
        self.subwords: Any = model if self.name == "subwords" else None
        self.segmenter: Any = model if self.name == "segmenter" else None
        self.lowercase, self.normalization = bool(lowercase), normalization
        #: Whether the data of `Tokens` has a character for each of the texts'.
        self.keeps_characters = self.subwords is None and not normalization

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tokenizer) and self._identity() == other._identity()

    def normalize(self, text: str) -> str:
        """Return a text as it is split. Lower-casing keeps every character at its offset."""
        if self.normalization:
            return normalize(text, self.normalization)
        return text.replace("İ", "i").lower() if self.lowercase else text

    def normalize_word(self, word: str) -> str:
        """Return one token as the model spells it."""
        word = self.normalize(word)
        return word if self.segmenter is None else fold_word(self.segmenter, word)

    def split_one(self, text: str) -> Tokens:
        """Split one text, with less overhead than `split`."""
        if self.name != "words":
            return self.split([text])
        data = utf8(self.normalize(text))
        return Tokens(data, *find_words(data, np.array((0, len(data)), np.int64)))

    def split(self, texts: Sequence[str]) -> Tokens:
        """Split a batch of texts."""
        if set(map(type, texts)) != {str}:
            texts = list(map(as_text, texts))
        if self.lowercase or self.normalization:
            texts = [self.normalize(text) for text in texts]
        if self.subwords is not None:
            return self._split_subwords([" ".join(text.split()) for text in texts])
        if self.segmenter is not None:
            return Tokens(*split_segmented(self.segmenter, texts))
        data, offsets = utf8_many(texts)
        if self.name == "whitespace":
            return split_fields(data, offsets)
        if self.name == "words":
            return Tokens(data, *find_words(data, offsets))
        bounds, firsts = np.empty((2, len(data)), np.int64), np.zeros(len(offsets), np.int64)
        _split_characters(character_kinds(), data, offsets, bounds, firsts)
        return Tokens(data, bounds[0, : firsts[-1]], bounds[1, : firsts[-1]], firsts)

    def split_start(self, text: str) -> Tokens:
        """Split the start of a sentence. To a character model, a space at its end counts."""
        if self.name != "characters" or not as_text(text)[-1:].isspace():
            return self.split([text])
        data, starts, ends, firsts = self.split([as_text(text) + "."])
        return Tokens(data, starts[:-1], ends[:-1], np.maximum(firsts - 1, 0))

    def locate(self, texts: Sequence[str], tokens: Tokens) -> Array:
        """Return the character at which each token starts in the joined texts (int64)."""
        if self.subwords is not None:
            starts = self._locate_subwords([self.normalize(text) for text in texts])
        else:
            starts = character_offsets(tokens.data, tokens.starts)
        return source_offsets(texts, self.normalization)[starts] if self.normalization else starts

    def _locate_subwords(self, texts: Sequence[str]) -> Array:
        squeezed = [" ".join(text.split()) for text in texts]
        encoded = self.subwords.encode_flat(squeezed, offsets=True)
        # An empty piece, such as "</w>", belongs to the word before, and a space to the next.
        starts = np.maximum(encoded.starts - (encoded.ends <= encoded.starts), 0)
        starts = starts + np.repeat(offsets_of(squeezed)[:-1], np.diff(encoded.bounds))
        starts += code_points("".join(squeezed))[starts] == ord(" ")
        # Squeezing moved each word by a distance of its own.
        before, after = _word_starts(texts), _word_starts(squeezed)
        return starts + (before - after)[np.searchsorted(after, starts, "right") - 1]

    def join(self, tokens: Sequence[str]) -> str:
        """Return the text of tokens: the reverse of `split`."""
        if self.subwords is not None:
            found = map(self.subwords.piece_to_id, tokens)
            ids = (self.subwords.unk_id if i is None else i for i in found)
            return self.subwords.decode(i for i in ids if i is not None)
        if self.segmenter is not None:
            return join_segmented(tokens)
        return ("" if self.name == "characters" else " ").join(tokens)

    def describe(self) -> str:
        """Return the name and the settings as words, such as ``words lowercase``."""
        return " ".join(filter(None, [self.name, "lowercase" * self.lowercase, self.normalization]))

    @classmethod
    def from_description(cls, description: str) -> Self:
        """Undo `describe`. A subword model or a segmenter cannot be had from its name."""
        name, *settings = description.split()
        if name not in ("whitespace", "words", "characters"):
            raise DataError(
                f"its text was split by {name!r}, which it does not hold: name that tokenizer"
            )
        normalization = next((word for word in settings if word in NORMALIZATIONS), None)
        return cls(name, "lowercase" in settings, normalization)

    def to_record(self) -> Record:
        """Return the settings, and a copy of the subword model or segmenter if there is one."""
        record = Record({"name": self.name, "lowercase": self.lowercase})
        if self.normalization:
            record.meta["normalization"] = self.normalization
        if self.subwords is not None:
            record.arrays["subwords"] = np.frombuffer(self.subwords.to_bytes(), np.uint8)
            record.notices.update(self.subwords.notices)
        if self.segmenter is not None:
            record.add_part("segmenter", self.segmenter.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Return the tokenizer that `to_record` stored.

        Only a bundled model's file names the segmenter without holding a copy of it.
        """
        how = record.meta["name"]
        if how not in _NAMES:
            raise ValueError(f"there is no tokenizer {how!r}")
        if how == "subwords":
            how = _subword_class().from_bytes(record.array("subwords", np.uint8).tobytes())
        elif "segmenter" in record.meta:
            how = _segmenter_class().from_record(record.part("segmenter"))
        return cls(how, record.meta["lowercase"], record.meta.get("normalization"))

    def _identity(self) -> tuple[Any, ...]:
        model = self.segmenter if self.subwords is None else self.subwords
        content = model is not None and model.to_record()
        arrays = content and {name: array.tobytes() for name, array in content.arrays.items()}
        settings = content and json.dumps(content.meta)
        return self.name, self.lowercase, self.normalization, settings, arrays

    def _split_subwords(self, texts: Sequence[str]) -> Tokens:
        data, offsets = self._pieces
        encoded = self.subwords.encode_flat(texts)
        starts, ends = offsets[encoded.ids], offsets[encoded.ids + 1]
        # CCNet's models have learned what SentencePiece gives for an unknown piece: its text.
        if self.normalization and (unknown := encoded.ids == self.subwords.unk_id).any():
            located = self.subwords.encode_flat(texts, offsets=True)
            owners = located.bounds.searchsorted(unknown.nonzero()[0], "right") - 1
            spans = zip(owners, located.starts[unknown], located.ends[unknown], strict=True)
            spelt = [unicodedata.normalize("NFKC", texts[i][start:end]) for i, start, end in spans]
            more, bounds = utf8_many(spelt)
            starts[unknown], ends[unknown] = len(data) + bounds[:-1], len(data) + bounds[1:]
            data = np.concatenate([data, more])
        return Tokens(data, starts, ends, encoded.bounds)

    @cached_property
    def _pieces(self) -> tuple[Array, Array]:
        unknown = self.subwords.unk_id
        return utf8_many(
            ["<unk>" if i == unknown else p for i, p in enumerate(self.subwords.vocab)]
        )


def as_text(text: str | bytes) -> str:
    """Accept UTF-8 bytes, as the ``kenlm`` module does."""
    if isinstance(text, bytes):
        return text.decode("utf-8", "surrogateescape")
    if not isinstance(text, str):
        raise TypeError(f"expected a string, got {type(text).__name__}")
    return text


def _resolve(how: TokenizerChoice) -> tuple[str, Any]:
    """Return a tokenizer's name, and its model if it has one."""
    if how == "subwords":
        return "subwords", _subword_class().default()
    if how == "segmenter":
        return "segmenter", _segmenter_class().default()
    if isinstance(how, (str, os.PathLike)):
        if how in _NAMES:
            return str(how), None
        try:
            return "subwords", _subword_class().from_file(how)
        except NlpextError:
            if os.path.exists(how) or "/" in os.fspath(how):  # else more likely a misspelt name
                raise
    elif isinstance(how, _subword_class()):
        return "subwords", how
    elif isinstance(how, _segmenter_class()):  # a copy, as words may yet be added to this one
        return "segmenter", type(how).from_record(how.to_record())
    raise NlpextError(
        f"tokenizer must be one of {', '.join(_NAMES)}, a segmenter, or a subword model or its "
        f"path; got {how!r}"
    )


def _segmenter_class() -> Any:
    from ..segmenter.model import Segmenter  # slow to import, and seldom needed

    return Segmenter


def _subword_class() -> Any:
    from ..subwords.model import SubwordModel  # slow to import, and seldom needed

    return SubwordModel


def _word_starts(texts: Sequence[str]) -> Array:
    bases = offsets_of(texts).tolist()
    starts = [
        base + word.start()
        for base, text in zip(bases, texts, strict=False)
        for word in _KEPT.finditer(text)
    ]
    return np.array(starts, np.int64)
