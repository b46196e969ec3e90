"""The ``nlpext_multiword`` pipe."""

import os
import warnings
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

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
from ...text.words import split_words_many
from .formats import read_corpus, read_phrases
from .merging import merge_ranges
from .model import BREAK, Multiwords

_UNSPACED = ("zh", "ja", "th")
_BATCH_CHARACTERS = 1 << 18
_FEW_TOKENS = 200
#: What follows a token, by its length.
_GAPS = np.array(["", " ", BREAK], object)


class MultiwordPipe(EnginePipe[Multiwords]):
    """Merges the tokens of each multiword, in place."""

    engine_class = Multiwords
    task = "multiword"
    bundled_lang = "en"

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
        ranges = engine.find(*_joined(docs, firsts), numbers=self.numbers, emails=self.emails)
        owner = 0
        for first, after in ranges:
            while firsts[owner + 1] <= first:
                owner += 1
            found[owner].append((first - firsts[owner], after - firsts[owner]))
        return found


def _joined(docs: Sequence[Doc], firsts: list[int]) -> tuple[str, Array, Array]:
    """Return the Docs as one text, with each token's start and end. ``doc.text`` is far slower."""
    table = np.concatenate([doc.to_array([ORTH, LENGTH, SPACY]) for doc in docs])
    lengths, gaps = table.view(np.int64)[:, 1:].T
    gaps[[first - 1 for first in firsts[1:] if first]] = len(BREAK)
    pieces = [""] * (2 * len(table))
    pieces[::2] = map(_speller(docs, len(table)), table[:, 0].tolist())
    pieces[1::2] = _GAPS[gaps].tolist()
    ends = (lengths + gaps).cumsum() - gaps
    return "".join(pieces), ends - lengths, ends


def _speller(docs: Sequence[Doc], n_tokens: int) -> Callable[[int], str]:
    stores: list[Any] = list({id(doc.vocab): doc.vocab.strings for doc in docs}.values())
    spell = (ChainMap(*stores) if len(stores) > 1 else stores[0]).__getitem__
    return cache(spell) if n_tokens > _FEW_TOKENS else spell


def _words(nlp: Language, texts: Iterable[str]) -> Iterator[list[str]]:
    """Phrases match by their characters, so where words have spaces a quicker splitter serves."""
    parts = track(batches(texts, _BATCH_CHARACTERS), "Counting")
    if nlp.lang not in _UNSPACED:
        return chain.from_iterable(map(split_words_many, parts))
    docs = map(nlp.tokenizer, chain.from_iterable(parts))
    return ([token.text for token in doc] for doc in docs)
