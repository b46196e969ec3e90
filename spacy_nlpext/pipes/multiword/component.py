"""The ``nlpext_multiword`` pipe."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
import spacy
from spacy.attrs import LENGTH, ORTH, SPACY
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ...core.arrays import Array, batches
from ...core.errors import NlpextWarning
from ...core.paths import PathLike
from ...core.progress import track
from ...formats.files import name_of
from ...pipeline.base import EnginePipe
from ...pipeline.texts import TokenTexts
from ...text.words import split_words_many
from .formats import read_corpus, read_phrases
from .merging import merge_ranges
from .model import BREAK, Multiwords

_UNSPACED = ("zh", "ja", "th")
_BATCH_CHARACTERS = 1 << 18


class MultiwordPipe(EnginePipe[Multiwords]):
    """Merges the tokens of each multiword, in place."""

    engine_class = Multiwords
    task = "multiword"
    bundled_lang = "en"
    uses_blas = False

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        phrases: list[str] | None,
        builtin: bool,
        numbers: bool,
        emails: bool,
    ) -> None:
        super().__init__(nlp, name)
        self.numbers, self.emails = numbers, emails
        self._texts = TokenTexts(nlp.vocab)
        if not builtin or nlp.lang != self.bundled_lang:
            self.engine = Multiwords()
        if phrases is not None:
            self.add_phrases(phrases)

    def add_phrases(self, phrases: Iterable[str] | PathLike, encoding: str = "utf-8") -> None:
        """List more phrases, or those in a file. They are saved with the pipeline."""
        if isinstance(phrases, (str, os.PathLike)):
            phrases = read_phrases(phrases, encoding)
        self.engine = self.engine.extended(phrases)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        data: Path | None = None,
        phrases: list[str] | Path | None = None,
        encoding: str = "utf-8",
        min_count: int | None = None,
        threshold: float = 0.5,
        max_words: int = 4,
    ) -> None:
        """List `phrases`, and learn the collocations of `data` in place of any before."""
        if phrases is not None:
            self.add_phrases(phrases, encoding)
        if data is None:
            return
        nlp = nlp or spacy.blank(self.vocab.lang)
        learned = Multiwords.train(
            _words(nlp, read_corpus(data, encoding)),
            stop_words=nlp.Defaults.stop_words,
            min_count=min_count,
            threshold=threshold,
            max_words=max_words,
        ).learned
        if not learned and phrases is None:
            warnings.warn(
                f"{name_of(data)}: no phrase recurs often enough to be learned. Give more text or "
                "a lower --min-count; if the file is a list of phrases, name it with --phrases too",
                NlpextWarning,
                stacklevel=2,
            )
        self.engine = Multiwords(self.engine.listed, learned)

    def annotate(self, docs: Sequence[Doc]) -> None:
        for doc, ranges in zip(docs, self.find(docs), strict=True):
            if ranges:
                merge_ranges(doc, ranges)

    def find(self, docs: Sequence[Doc]) -> list[list[tuple[int, int]]]:
        """Return the ranges of tokens that are multiwords in each Doc, and merge nothing."""
        engine, firsts = self.engine, [0, *accumulate(map(len, docs))]
        found: list[list[tuple[int, int]]] = [[] for _ in docs]
        if not firsts[-1]:
            return found
        ranges = engine.find(*self._joined(docs, firsts), numbers=self.numbers, emails=self.emails)
        owner = 0
        for first, after in ranges:
            while firsts[owner + 1] <= first:
                owner += 1
            found[owner].append((first - firsts[owner], after - firsts[owner]))
        return found

    def _joined(self, docs: Sequence[Doc], firsts: list[int]) -> tuple[str, Array, Array]:
        """Return the Docs as one text, with each token's start and end."""
        tables = [doc.to_array([ORTH, SPACY, LENGTH]) for doc in docs]
        table = tables[0] if len(docs) == 1 else np.concatenate(tables)
        pieces = self._texts.of(docs, table[:, 0], table[:, 1])
        signed = table.view(np.int64)
        gaps, lengths = signed[:, 1], signed[:, 2]
        if lasts := [first - 1 for first in set(firsts[1:-1]) if first]:
            gaps[lasts] += len(BREAK)
            for last in lasts:
                pieces[last] += BREAK
        ends = (lengths + gaps).cumsum() - gaps
        return "".join(pieces), ends - lengths, ends


def _words(nlp: Language, texts: Iterable[str]) -> Iterator[list[str]]:
    """Phrases match by their characters, so where words have spaces a quicker splitter serves."""
    parts = track(batches(texts, _BATCH_CHARACTERS), "Counting")
    if nlp.lang not in _UNSPACED:
        return chain.from_iterable(map(split_words_many, parts))
    docs = map(nlp.tokenizer, chain.from_iterable(parts))
    return ([token.text for token in doc] for doc in docs)
