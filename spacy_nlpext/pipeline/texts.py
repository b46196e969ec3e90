"""The text of a batch of Docs, several times faster than ``doc.text`` builds it."""

from collections import ChainMap
from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..core.arrays import Array

MAX_CACHED_TOKENS = 100_000
# A token's hash is XORed with this if a space follows it.
_SPACED = np.uint64(0x9E3779B97F4A7C15)


class TokenTexts(dict[int, str]):
    """A cache of ``token.text_with_ws`` for one vocabulary."""

    def __init__(self, vocab: Vocab, strings: Any = None) -> None:
        self._vocab, self._strings = vocab, vocab.strings if strings is None else strings

    def of(self, docs: Sequence[Doc], orths: Array, spaces: Array) -> list[str]:
        """Return each token with its space, given the Docs' ORTH and SPACY columns (uint64)."""
        texts, vocab = self, self._vocab
        for doc in docs:
            if doc.vocab is not vocab:
                stores: Any = {id(doc.vocab): doc.vocab.strings for doc in docs}.values()
                texts = TokenTexts(vocab, ChainMap(*stores))
                break
        if len(self) > MAX_CACHED_TOKENS:
            self.clear()
        return list(map(texts.__getitem__, (spaces * _SPACED ^ orths).tolist()))

    def __missing__(self, key: int) -> str:
        strings = self._strings
        text = self[key] = strings[key] if key in strings else strings[key ^ int(_SPACED)] + " "
        return text

    def __reduce__(self) -> tuple[type, tuple[Vocab]]:
        return type(self), (self._vocab,)
