"""The ``spacy-nlpext.Subwords.v1`` tokenizer: the pieces are the Doc's tokens."""

from itertools import pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from .alignment import align
from .component import RESULTS, VocabularyHolder
from .doc_texts import LENGTH, SPACED
from .encoder import Encoded


class SubwordTokenizer(VocabularyHolder):
    """Cuts text where the pieces part. The tokens spell the text exactly, without markers.

    Pieces that share a character make one token, and a single space goes with the token
    before it, as is usual in spaCy. The pieces are kept under the name ``tokenizer``.
    """

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab
        RESULTS.register()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        RESULTS.register()

    def __call__(self, text: str) -> Doc:
        encoded = self.engine.encode_flat([text], offsets=True)
        words, spaces = _tokens(text, encoded)
        doc = Doc(self.vocab, words, spaces)
        tokens, ranges = np.zeros((len(words), 4), np.int64), np.empty((len(words), 2), np.int32)
        tokens[:, SPACED], tokens[:, LENGTH] = spaces, list(map(len, words))
        align(
            tokens, np.array([0, len(words)]), encoded.starts, encoded.ends, encoded.bounds, ranges
        )
        RESULTS.store(
            doc, "tokenizer", (encoded.ids, self.engine.spell([text], encoded)[0], ranges)
        )
        return doc


def _tokens(text: str, encoded: Encoded) -> tuple[list[str], list[bool]]:
    """Return the words of a text, and whether a space follows each."""
    reached = np.maximum.accumulate(encoded.ends[:-1])
    cuts = encoded.starts[1:][encoded.starts[1:] >= reached].tolist()
    words: list[str] = []
    spaces: list[bool] = []
    for start, end in pairwise([0, *cuts, len(text)]):
        part = text[start:end]
        word = part.strip()
        before, _, after = part.partition(word) if word else (part, "", "")
        for run in (before, word, after):
            if run[:1] == " " and spaces and not spaces[-1] and not words[-1].isspace():
                spaces[-1], run = True, run[1:]
            if run:
                words.append(run)
                spaces.append(False)
    return words, spaces
