"""The ``nlpext_multiword`` pipe."""

import os
import warnings
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import spacy
from spacy.attrs import LENGTH, ORTH, SPACY
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ...core.arrays import batches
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
        self._texts = TokenTexts(nlp.vocab, [LENGTH, SPACY, ORTH])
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
        for i, ranges in self._find(docs).items():
            merge_ranges(docs[i], ranges)

    def find(self, docs: Sequence[Doc]) -> list[list[tuple[int, int]]]:
        """Return the ranges of tokens that are multiwords in each Doc, and merge nothing."""
        found = self._find(docs)
        return [found.get(i, []) for i in range(len(docs))]

    def _find(self, docs: Sequence[Doc]) -> dict[int, list[tuple[int, int]]]:
        """Search the Docs as one text, and return the ranges of those that have any."""
        table, bounds, pieces = self._texts.read(docs)
        found: dict[int, list[tuple[int, int]]] = {}
        if not pieces:
            return found
        signed = table.view(np.int64)
        lengths, gaps = signed[:, 0], signed[:, 1]
        if len(docs) > 1:
            lasts = [first - 1 for first in set(bounds[1:-1]) if first]
            gaps[lasts] += len(BREAK)
            for last in lasts:
                pieces[last] += BREAK
        ends = np.add.accumulate(lengths + gaps) - gaps
        text, starts = "".join(pieces), ends - lengths
        ranges = self.engine.find(text, starts, ends, numbers=self.numbers, emails=self.emails)
        for first, after in ranges:
            owner = bisect_right(bounds, first) - 1
            found.setdefault(owner, []).append((first - bounds[owner], after - bounds[owner]))
        return found


def _words(nlp: Language, texts: Iterable[str]) -> Iterator[list[str]]:
    """Phrases match by their characters, so where words have spaces a quicker splitter serves."""
    parts = track(batches(texts, _BATCH_CHARACTERS), "Counting")
    if nlp.lang not in _UNSPACED:
        return chain.from_iterable(map(split_words_many, parts))
    docs = map(nlp.tokenizer, chain.from_iterable(parts))
    return ([token.text for token in doc] for doc in docs)
