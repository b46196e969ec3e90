"""The text of a batch of Docs, several times faster than ``doc.text`` builds it."""

from collections import ChainMap
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from spacy.attrs import ORTH, SPACY
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..core.arrays import Array

MAX_CACHED_TOKENS = 100_000
# This is added to a token's hash if a space follows it.
_SPACED = 0x9E3779B97F4A7C15


class TokenTexts(dict[int, str]):
    """A cache of ``token.text_with_ws`` for one vocabulary.

    `columns` are the attributes to read of each token, among them ``ORTH`` and ``SPACY``.
    """

    def __init__(self, vocab: Vocab, columns: list[int], strings: Any = None) -> None:
        self._vocab, self._strings = vocab, vocab.strings if strings is None else strings
        self._columns: Any = columns
        self._weights = np.array([{ORTH: 1, SPACY: _SPACED}.get(c, 0) for c in columns], np.uint64)

    def read(self, docs: Sequence[Doc]) -> tuple[Array, list[int], list[str]]:
        """Return all tokens' columns (uint64), each Doc's bounds, and each token with its space."""
        texts, vocab, columns = self, self._vocab, self._columns
        for doc in docs:
            if doc.vocab is not vocab:
                stores: Any = {id(doc.vocab): doc.vocab.strings for doc in docs}.values()
                texts = TokenTexts(vocab, columns, ChainMap(*stores))
                break
        if len(docs) == 1:
            table = docs[0].to_array(columns)
            bounds = [0, len(table)]
        else:
            tables = [doc.to_array(columns) for doc in docs]
            table = np.concatenate(tables) if docs else np.empty((0, len(columns)), np.uint64)
            bounds = [0, *accumulate(map(len, tables))]
        if len(self) > MAX_CACHED_TOKENS:
            self.clear()
        return table, bounds, list(map(texts.__getitem__, table.dot(self._weights).tolist()))

    def __missing__(self, key: int) -> str:
        strings, bare = self._strings, (key - _SPACED) % (1 << 64)
        text = self[key] = strings[key] if key in strings else strings[bare] + " "
        return text

    def __reduce__(self) -> tuple[type, tuple[Vocab, list[int]]]:
        return type(self), (self._vocab, self._columns)
