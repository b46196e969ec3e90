"""One subword vocabulary for sources and targets, so that a piece can be copied across."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
import regex

from ...core.arrays import Array
from ...core.record import Record
from ...subwords.model import SubwordModel
from ...text.chinese import HAN
from .shape import END

# A word must have the same pieces in "name[Zizzi]" as in "at Zizzi", so each is given a space
# before it, and this mark says that the text had none. Chinese and Japanese have no such words.
_GLUE = "\x01"
_SPACED = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{HAN}\p{{Hiragana}}\p{{Katakana}}]]"
_GLUED_WORD = regex.compile(rf"(?V1)(?<=[^ {_SPACED}])(?={_SPACED})|(?<=\[)(?=\w)")
_SAMPLED_TEXTS = 200_000


def _spaced(text: str) -> str:
    return " " + _GLUED_WORD.sub(_GLUE + " ", text.replace(_GLUE, ""))


class Vocabulary:
    """Byte-level BPE, renumbered: `END`, the pieces seen in targets, then all the others.

    The output layer, where most of the time goes, covers only the first `n_outputs`.
    """

    def __init__(self, subwords: SubwordModel, order: Array, n_outputs: int) -> None:
        self.subwords, self.n_outputs = subwords, n_outputs
        self._order = order
        self._numbers = np.argsort(order) + 1

    @classmethod
    def train(cls, sources: Sequence[str], targets: Sequence[str], size: int) -> Self:
        """Learn at most `size` pieces."""
        stride = len(sources) // _SAMPLED_TEXTS + 1
        spaced_targets = [_spaced(text) for text in targets]
        texts = [*map(_spaced, sources[::stride]), *spaced_targets[::stride]]
        subwords = SubwordModel.train(texts, vocab_size=size, exact_size=False)
        is_output = np.zeros(subwords.vocab_size, bool)
        is_output[subwords.encode_flat(spaced_targets).ids] = True
        return cls(subwords, np.argsort(~is_output, kind="stable"), int(is_output.sum()) + 1)

    def __len__(self) -> int:
        return len(self._order) + 1

    def encode_many(self, texts: Sequence[str]) -> list[Array]:
        """Return each text's pieces (int64), closed by `END`."""
        encoded = self.subwords.encode_flat([_spaced(text) for text in texts])
        pieces = np.insert(self._numbers[encoded.ids], encoded.bounds[1:], END)
        bounds = encoded.bounds + np.arange(len(encoded.bounds))
        return [pieces[start:end] for start, end in pairwise(bounds.tolist())]

    def lengths(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[int, int]]:
        """Return the number of pieces on each side of (source, target) texts."""
        counts = list(map(len, self.encode_many([text for pair in pairs for text in pair])))
        return list(zip(counts[::2], counts[1::2], strict=True))

    def decode(self, pieces: Array) -> str:
        """Return the text of some pieces."""
        text = self.subwords.decode(self._order[pieces[pieces != END] - 1].tolist())
        return text.replace(_GLUE + " ", "").replace(_GLUE, "").removeprefix(" ")

    def labels(self, pieces: Array) -> list[str]:
        """Return a readable name for each piece; `END` is ``</s>``."""
        return [
            "</s>" if piece == END else self.decode(pieces[i : i + 1])
            for i, piece in enumerate(pieces)
        ]

    def to_record(self) -> Record:
        """Return the vocabulary as a part of a model's record."""
        record = Record({"n_outputs": self.n_outputs}, {"order": self._order})
        record.add_part("subwords", self.subwords.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Undo `to_record`."""
        subwords = SubwordModel.from_record(record.part("subwords"))
        order = record.array("order", np.int64, (subwords.vocab_size,))
        n_outputs = int(record.meta["n_outputs"])
        if (np.sort(order) != np.arange(len(order))).any() or not 0 < n_outputs <= len(order) + 1:
            raise ValueError("the pieces are not numbered from 0")
        return cls(subwords, order, n_outputs)
