"""The stored questions and answers, in the forms in which they are searched and saved."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from ...core.arrays import Array, unit_length
from ...core.record import Record
from ...layers.encoder import Encoder
from ...text.index import TfidfIndex
from ..entries import Entry
from .words import Texts

_MAX_ANSWER_WORDS, _MAX_ANSWER_CHARACTERS = 60, 400
#: Unrelated questions. Their mean vector is what an encoder gives to every question, which differs
#: much between encoders, and is subtracted.
_BACKGROUND = """
    Who won the race?|Is the bridge made of stone?|play some jazz|How do bees find flowers?
    |When does the tax year end?|my shoes are wet|Can a violin be tuned lower?|Why is the soup cold?
    |Where do I sign?|What is a prime number?|the cat is asleep|Do you sell maps?
    |How deep is the lake?|I need a plumber|Which glue holds glass?|Was the king popular?
    |turn left here|Are these pills safe?|How much is the rent?|What rhymes with green?
    |the server crashed|Will it snow tonight?|Should I learn Greek?|How are films edited?
"""


class PairIndex:
    """Pairs by position, as in a list: their words, TF-IDF terms and any encoder's vectors."""

    def __init__(self, encoder: Encoder | None) -> None:
        self.encoder = encoder
        self.pairs: list[Entry] = []
        #: The number of each word of `questions` and `answers`.
        self.numbers: dict[str, int] = {}
        self.questions = self.answers = Texts.of([], {})
        self.sparse = TfidfIndex(word_ngrams=(1, 1), char_ngrams=(4, 4))
        #: Unit vectors of each question and of its answer: float32 ``[pairs, 2, width]``.
        self.encoded = np.empty((0, 2, encoder.width if encoder else 0), np.float32)

    def encode(self, texts: Sequence[str]) -> Array:
        """Return the encoder's unit vectors, less what it gives to every text."""
        if self.encoder is None or not texts:
            return np.empty((len(texts), self.encoded.shape[2]), np.float32)
        distinct = {text: number for number, text in enumerate(dict.fromkeys(texts))}
        vectors = self.encoder.embed_many(distinct) - self._background
        vectors = unit_length(vectors)
        return vectors[[distinct[text] for text in texts]]

    def add(self, pairs: Sequence[Entry]) -> None:
        """Append pairs."""
        questions = [pair.key for pair in pairs]
        answers = [pair.answer.lstrip()[:_MAX_ANSWER_CHARACTERS] for pair in pairs]
        encoded = np.stack([self.encode(questions), self.encode(answers)], 1)
        self.encoded = np.concatenate([self.encoded, encoded])
        self.sparse.add(questions)
        self.questions = self.questions.followed_by(Texts.of(questions, self.numbers))
        self.answers = self.answers.followed_by(Texts.of(answers, self.numbers, _MAX_ANSWER_WORDS))
        self.pairs += pairs

    def keep(self, kept: Array) -> None:
        """Delete the pairs that a mask does not mark, and the words that only they had."""
        self.sparse.remove(np.flatnonzero(~kept))
        self.pairs, self.encoded = list(compress(self.pairs, kept)), self.encoded[kept]
        questions, answers = self.questions.only(kept), self.answers.only(kept)
        used = np.zeros(len(self.numbers), bool)
        used[questions.ids] = used[answers.ids] = True
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        self.questions = Texts(renumbered[questions.ids], questions.offsets)
        self.answers = Texts(renumbered[answers.ids], answers.offsets)
        self.numbers = {word: n for n, word in enumerate(compress(self.numbers, used))}

    def to_record(self) -> Record:
        """Return all but the pairs themselves and the encoder."""
        record = Record(arrays={"encoded": self.encoded})
        record.add_strings("words", list(self.numbers))
        record.add_part("sparse", self.sparse.to_record())
        for name in ("questions", "answers"):
            record.add_part(name, Record(arrays=getattr(self, name)._asdict()))
        return record

    @classmethod
    def from_record(cls, record: Record, pairs: list[Entry], encoder: Encoder | None) -> Self:
        """Undo `to_record`."""
        self = cls(encoder)
        self.pairs, self.sparse = pairs, TfidfIndex.from_record(record.part("sparse"))
        if len(self.sparse) != len(pairs):
            raise ValueError("the index does not fit the entries")
        self.numbers = {word: number for number, word in enumerate(record.strings("words"))}
        for name in ("questions", "answers"):
            part = record.part(name)
            ids = part.array("ids", np.int32, within=(0, len(self.numbers)))
            offsets = part.offsets("offsets", len(ids), len(pairs))
            setattr(self, name, Texts(np.array(ids), np.array(offsets)))
        shape = (len(pairs), *self.encoded.shape[1:])
        self.encoded = record.array("encoded", np.float32, shape, finite=True)
        return self

    @cached_property
    def _background(self) -> Array:
        assert self.encoder is not None
        return self.encoder.embed_many([text.strip() for text in _BACKGROUND.split("|")]).mean(0)
