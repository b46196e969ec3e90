"""What a transformer asks of its `SubwordModel`."""

from typing import Any

import numpy as np
import regex

from ..core.arrays import Array
from ..core.errors import NlpextError
from ..core.unicode import without_surrogates
from ..subwords.model import SubwordModel

# GPT-2's pre-tokenizer.
_BYTE_LEVEL_WORD = regex.compile(
    r"'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
)


def split_text(subwords: SubwordModel, text: str) -> tuple[Array, Array, Array]:
    """Return a text's pieces (int64), and their starts and ends. "[SEP]" in it is plain text."""
    ids, _, starts, ends = subwords.encode_flat([without_surrogates(text)], offsets=True)
    return ids.astype(np.int64), starts, ends


def word_numbers(subwords: SubwordModel, text: str, ids: Array, starts: Array) -> Array:
    """Return a number for each piece of a text, which rises where the vocabulary starts a word."""
    spec = subwords.spec
    if spec.byte_level:
        ends = [word.end() for word in _BYTE_LEVEL_WORD.finditer(text)]
        return np.searchsorted(ends, starts, "right")
    pieces = [spec.pieces[piece] for piece in ids.tolist()]
    if spec.prefix:
        is_first = [not piece.startswith(spec.prefix) for piece in pieces]
    elif spec.suffix:
        is_first = [piece.endswith(spec.suffix) for piece in ["", *pieces][:-1]]
    else:
        is_first = [piece.startswith("▁") for piece in pieces]
    return np.cumsum(is_first, dtype=np.int64)


def special_pieces(template: list[list[Any]]) -> list[Array]:
    """Return the special pieces before, between and after the texts of a template (int64)."""
    parts: list[list[int]] = [[]]
    for item, _ in template:
        if isinstance(item, str):
            parts.append([])
        else:
            parts[-1].append(item)
    return [np.array(part, np.int64) for part in parts]


def check_ids(subwords: SubwordModel, n_pieces: int) -> None:
    """Refuse a vocabulary that may give an id past a network's table of `n_pieces`."""
    framing = {item for item, _ in subwords.spec.single + subwords.spec.pair} | {subwords.unk_id}
    never_given = set(subwords.special_ids) - framing
    if any(piece not in never_given for piece in range(n_pieces, len(subwords))):
        raise NlpextError("the model's tokenizer has pieces that its network does not")
